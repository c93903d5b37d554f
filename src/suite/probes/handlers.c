// The three methods that name something and run the server author's code. A server may check the
// envelope in each handler, and forget one.
#include "suite/probes/probes.h"
#include "suite/variables.h"

static const char *const methods[] = {"tools/call", "prompts/get", "resources/read"};

size_t count_handlers(plan *) {
    return COUNT(methods);
}

const char *handler_method(const probe *p) {
    return methods[p->item];
}

cJSON *handler_naming(const probe *p, const char *name) {
    return json_build(p->memory, "{%s:%s}", request_name_member(handler_method(p)), name);
}

static bool has_succeeded(const tool_record *record) {
    return record->succeeded;
}

cJSON *handler_params(const probe *p) {
    const tool_record *best = p->item == LIST_TOOLS ? quickest_tool(p, has_succeeded) : NULL;
    const listing *all = &p->plan->survey->lists[p->item];
    if (p->item == LIST_TOOLS ? !best : !all->entries.count) {
        return NULL;
    }
    listed *entry = best ? best->tool : all->entries.items[0];
    cJSON *params = handler_naming(p, entry->key);
    if (p->item != LIST_RESOURCES) {
        const cJSON *arguments =
            best ? best->arguments
                 : arguments_for_prompt(p->plan->survey, p->memory, p->run->options->config, entry);
        json_append(params, "arguments", json_copy(p->memory, arguments));
    }
    return params;
}

static void make_up_version(request *r) {
    request_meta(r, META_VERSION, json_string(r->memory, MADE_UP_VERSION));
}

static void drop_capabilities(request *r) {
    request_meta(r, META_CAPABILITIES, NULL);
}

static void misname_method(request *r) {
    request_header(r, "Mcp-Method", "prompts/list");
}

static const struct {
    const char *rule, *what, *expected;
    void (*spoil)(request *r);
} flaws[] = {
    {"version.unsupported.error", "with a made-up version", "error -32022", make_up_version},
    {"meta.required.client-capabilities", "without clientCapabilities", "error -32602",
     drop_capabilities},
    {"http.header.method-mismatch", "with another Mcp-Method", "error -32020", misname_method},
};

// Only being served is judged, as the handler's own refusal may come first.
static void test_envelope(probe *p) {
    const cJSON *params = handler_params(p);
    session *second = params ? probe_other(p) : NULL;
    exchange *sent[COUNT(flaws)] = {0};
    for (size_t i = 0; second && i < COUNT(flaws); i++) {
        if (probe_verdict(p, flaws[i].rule) == VERDICT_PASS) {
            request made = request_new(second, p->memory, handler_method(p), params);
            flaws[i].spoil(&made);
            sent[i] = probe_send_on(p, second, &made);
        }
    }
    for (size_t i = 0; i < COUNT(flaws); i++) {
        p->doing = arena_format(p->memory, "%s %s", handler_method(p), flaws[i].what);
        if (sent[i] && exchange_succeeded(probe_wait(p, sent[i]))) {
            probe_grade(p, sent[i], flaws[i].rule, GRADE_BROKEN, flaws[i].expected);
        }
    }
}

const probe_kind handler_probes[] = {
    {"a bad envelope for a handler",
     "version.unsupported.error meta.required.client-capabilities http.header.method-mismatch",
     "modern", PLACE_FLOWS, test_envelope, count_handlers},
    {0},
};
