// Gets prompts, and completes their arguments and those of templates.
#include "codec/uri_template.h"
#include "suite/probes/probes.h"
#include "suite/variables.h"

constexpr int MOST_PROMPTS = 20;
constexpr int MOST_COMPLETED = 4;

static size_t count_prompts(plan *of) {
    return sample_size(of, LIST_PROMPTS, MOST_PROMPTS);
}

static const cJSON *arguments_of(const probe *p, listed *prompt) {
    return json_get(survey_entry(p->plan->survey, prompt), "arguments");
}

static request prompt_request(probe *p, listed *prompt) {
    p->doing = arena_format(p->memory, "prompts/get of %.80s", prompt->key);
    return probe_request(
        p, "prompts/get", "{'name':%s,'arguments':%j}", prompt->key,
        arguments_for_prompt(p->plan->survey, p->memory, p->run->options->config, prompt));
}

static void set_argument(request *get, const char *name, cJSON *value) {
    json_set(get->memory, json_at(get->body, "/params/arguments"), name, value);
}

static void get_with_every_argument(probe *p, listed *prompt) {
    request get = prompt_request(p, prompt);
    const cJSON *given = json_at(get.body, "/params/arguments");
    size_t before = json_count(given);
    JSON_EACH (argument, arguments_of(p, prompt)) {
        const char *name = json_get_text(argument, "name");
        if (name && !json_get(given, name)) {
            set_argument(&get, name, json_string(p->memory, "1"));
        }
    }
    if (json_count(given) > before) {
        probe_drop(p, ask_to_the_end(p, &get));
    }
}

static void test_prompt(probe *p) {
    listed *prompt = sample_entry(p, LIST_PROMPTS, MOST_PROMPTS);
    request get = prompt_request(p, prompt);
    exchange *control = ask_to_the_end(p, &get);
    get_with_every_argument(p, prompt);
    JSON_EACH (argument, arguments_of(p, prompt)) {
        const char *name = json_get_text(argument, "name");
        if (name && cJSON_IsTrue(json_get(argument, "required")) && control->result) {
            get = prompt_request(p, prompt);
            set_argument(&get, name, NULL);
            p->control = control;
            p->doing =
                arena_format(p->memory, "%s without its required argument %.80s", p->doing, name);
            exchange *x = probe_ask(p, &get);
            probe_expect(p, x, "prompts.get.missing-argument",
                         x->code == ERROR_INVALID_PARAMS || x->code == ERROR_MISSING_CAPABILITY ||
                             exchange_needs_input(x),
                         "error -32602");
            return;
        }
    }
}

// The first prompt that has an argument.
static listed *prompt_with_argument(const probe *p, const char **name) {
    const listing *all = &p->plan->survey->lists[LIST_PROMPTS];
    for (size_t i = 0; i < sample_size(p->plan, LIST_PROMPTS, MOST_PROMPTS); i++) {
        *name = json_get_text(json_first(arguments_of(p, all->entries.items[i])), "name");
        if (*name) {
            return all->entries.items[i];
        }
    }
    return NULL;
}

static void test_argument_type(probe *p) {
    const char *name = NULL;
    listed *prompt = prompt_with_argument(p, &name);
    if (prompt) {
        request get = prompt_request(p, prompt);
        set_argument(&get, name, json_build(p->memory, "{'not':'a string'}"));
        get.invalid = true;
        p->doing =
            arena_format(p->memory, "%s with an object as the argument %.80s", p->doing, name);
        exchange *x = probe_ask(p, &get);
        probe_expect(p, x, "prompts.get.validates-arguments", exchange_refused(x), "an error");
    }
}

static void complete(probe *p, const cJSON *reference, const char *argument) {
    p->doing = "completion/complete";
    exchange *x = probe_call(p, "completion/complete",
                             "{'ref':%j,'argument':{'name':%s,'value':''}}", reference, argument);
    if (probe_has(p, "completions")) {
        probe_pass(p, "completion.capability-declared");
        return;
    }
    if (!cJSON_IsObject(p->session->server_capabilities)) {
        return;
    }
    p->doing = "completion/complete, whose capability is not declared,";
    if (json_first(json_at(x->result, "/completion/values"))) {
        probe_expect(p, x, "completion.capability-declared", false,
                     "an error, or the capability declared");
    } else {
        probe_expect(p, x, "completion.unsupported", x->code == ERROR_METHOD_NOT_FOUND,
                     "error -32601");
    }
}

static void test_prompt_completion(probe *p) {
    listed *prompt = sample_entry(p, LIST_PROMPTS, MOST_PROMPTS);
    size_t count = 0;
    JSON_EACH (argument, arguments_of(p, prompt)) {
        if (json_get_text(argument, "name") && count++ < MOST_COMPLETED) {
            complete(p, json_build(p->memory, "{'type':'ref/prompt','name':%s}", prompt->key),
                     json_get_text(argument, "name"));
        }
    }
}

static size_t count_completed_templates(plan *of) {
    return sample_size(of, LIST_TEMPLATES, MOST_COMPLETED);
}

static void test_template_completion(probe *p) {
    const char *pattern = p->plan->survey->lists[LIST_TEMPLATES].entries.items[p->item]->key;
    const char *variable = uri_template_first_variable(p->memory, pattern);
    if (variable) {
        complete(p, json_build(p->memory, "{'type':'ref/resource','uri':%s}", pattern), variable);
    }
}

static void test_nothing_to_complete(probe *p) {
    const char *name = NULL;
    if (!prompt_with_argument(p, &name) && !count_completed_templates(p->plan)) {
        complete(p, json_build(p->memory, "{'type':'ref/prompt','name':'mcpassay_no_such_prompt'}"),
                 "example");
    }
}

const probe_kind prompt_probes[] = {
    {"a prompt", "", "", PLACE_MAIN, test_prompt, count_prompts},
    {"completing a prompt's arguments", "", "", PLACE_MAIN, test_prompt_completion, count_prompts},
    {"completing a template's variable", "", "", PLACE_MAIN, test_template_completion,
     count_completed_templates},
    {"completion without the capability", "completion.unsupported", "!completions", PLACE_MAIN,
     test_nothing_to_complete, NULL},
    {"a prompt argument that is no string", "prompts.get.validates-arguments", "prompts",
     PLACE_INVALID, test_argument_type, NULL},
    {0},
};
