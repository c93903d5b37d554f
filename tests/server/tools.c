// tools/call, and the tools that do more than give a fixed answer.
#include "hook.h"
#include "http.h"
#include "offer.h"

#include <stdio.h>

constexpr int SLOW_STEPS = 4;
constexpr int SLOW_STEP_MS = 50;
constexpr int REPORT_STEPS = 3;

static cJSON *text_result(call *self, const char *text) {
    cJSON *block = json_new(self->memory, cJSON_Object);
    json_append(block, "type", json_string(self->memory, "text"));
    json_append(block, "text", json_string(self->memory, text));
    cJSON *content = json_new(self->memory, cJSON_Array);
    json_append(content, NULL, block);
    cJSON *result = json_new(self->memory, cJSON_Object);
    json_append(result, "content", content);
    return result;
}

void tool_say(call *self, const char *text, bool is_error) {
    cJSON *result = text_result(self, text);
    if (is_error) {
        json_append(result, "isError", json_new(self->memory, cJSON_True));
    }
    call_result(self, result);
}

static void echo(call *self) {
    const char *text = json_get_text(json_get(self->params, "arguments"), "text");
    tool_say(self, text ? text : "", false);
}

static void add(call *self) {
    double sum = 0;
    JSON_EACH (term, json_get(self->params, "arguments")) {
        sum += cJSON_IsNumber(term) && text_among(term->string, "a b") ? term->valuedouble : 0;
    }
    cJSON *structured = json_build(self->memory, "{'sum':%f}", sum);
    cJSON *result = text_result(self, json_print(self->memory, structured));
    if (json_get(self->tool, "outputSchema")) {
        json_append(result, "structuredContent", structured);
    }
    call_result(self, result);
}

static void send_progress(call *self, unsigned done, int total) {
    const cJSON *token = call_meta(self, "progressToken");
    if (!cJSON_IsString(token) && !json_is_integer(token)) {
        return;
    }
    cJSON *params = json_build(self->memory, "{'progressToken':%j,'progress':%d,'total':%d}", token,
                               (int)done, total);
    if (self->revision >= REVISION_2025_03_26) {
        json_append(params, "message", json_string(self->memory, "Counting."));
    }
    call_notify(self, "notifications/progress", params);
}

static void send_log(call *self, int level) {
    bool wanted = level >= self->log_level ||
                  !duty(self, self->log_level == LEVEL_NONE ? "log-unasked" : "log-threshold");
    if (wanted && json_get(catalogue_part(self, "capabilities"), "logging")) {
        call_notify(self, "notifications/message",
                    json_build(self->memory, "{'level':%s,'logger':'report','data':{'step':%d}}",
                               level_name(level), level));
    }
}

static void report(call *self) {
    for (unsigned step = 1; step <= REPORT_STEPS; step++) {
        send_progress(self, step, REPORT_STEPS);
    }
    for (int level = 0; level < LEVEL_NONE; level++) {
        send_log(self, level);
    }
    tool_say(self, "Reported.", false);
}

static void slow(call *self) {
    if (self->round == SLOW_STEPS) {
        self->server->slow_finished++;
        tool_say(self, "Finished.", false);
        return;
    }
    if (self->http && self->server->options.stream) {
        exchange_open_stream(self->http, self);
    }
    send_progress(self, ++self->round, SLOW_STEPS);
    call_wait(self, SLOW_STEP_MS, slow);
}

static void slow_count(call *self) {
    tool_say(self, arena_format(self->memory, "%zu", self->server->slow_finished), false);
}

static void change_list(call *self) {
    const char *list = json_get_text(self->behaviour, "list");
    list_kind kind = text_is(list, "tools")     ? TOOLS
                     : text_is(list, "prompts") ? PROMPTS
                                                : RESOURCES;
    self->server->changes[kind]++;
    announce_list_change(self, kind);
    tool_say(self, "Changed.", false);
}

static void touch(call *self) {
    self->server->touches++;
    announce_update(self, json_get_text(self->behaviour, "uri"));
    tool_say(self, "Touched.", false);
}

static void close_subscriptions(call *self) {
    subscriptions_close_all(self->server);
    tool_say(self, "Closed.", false);
}

static const struct {
    const char *name;
    call_step *run;
} runners[] = {
    {"echo", echo},
    {"add", add},
    {"report", report},
    {"slow", slow},
    {"slow_count", slow_count},
    {"change_list", change_list},
    {"touch", touch},
    {"close_subscriptions", close_subscriptions},
    {"ask", input_gather},
};

static void record(const call *self) {
    const char *path = self->server->options.record_path;
    FILE *file = path ? fopen(path, "ae") : NULL;
    if (file) {
        fprintf(file, "%s\n", self->target);
        fclose(file);
    } else if (path) {
        perror(path);
    }
}

static void run(call *self) {
    record(self);
    const char *runner = json_get_text(self->behaviour, "run");
    for (size_t i = 0; i < COUNT(runners); i++) {
        if (text_is(runners[i].name, runner)) {
            runners[i].run(self);
            return;
        }
    }
    const cJSON *result = json_get(self->behaviour, "result");
    call_result(self, result ? json_copy(self->memory, result) : text_result(self, "Done."));
}

void tools_call(call *self) {
    self->tool = catalogue_find(self, TOOLS, self->target);
    self->behaviour = catalogue_behaviour(self, self->target);
    const cJSON *schema = json_get(self->tool, "inputSchema");
    const cJSON *given = json_get(self->params, "arguments");
    const cJSON *arguments = cJSON_IsObject(given) ? given : json_new(self->memory, cJSON_Object);
    if (refuse_if(self, !self->tool, "unknown-tool", INVALID_PARAMS, "Unknown tool.") ||
        !parameter_headers_agree(self, schema, arguments) ||
        !auth_grants_scope(self, json_get_text(self->behaviour, "scope"))) {
        return;
    }
    if (!schema_fits(self, schema, arguments) && duty(self, "arguments")) {
        self->refusal = "arguments";
        tool_say(self, "The arguments do not fit the input schema.", true);
    } else {
        run(self);
    }
}
