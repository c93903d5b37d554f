// Calls every tool that may run. The monitors judge what comes back.
#include "suite/probes/probes.h"

constexpr int SIMULTANEOUS_CALLS = 8;
constexpr int TOOLS_CALLED_ALONE = 3;
constexpr int LARGE_RESULT = 1 << 20;

static void call_plainly(probe *p, tool_record *record, const cJSON *arguments) {
    request call = tool_request(p, record, arguments);
    size_t server_requests = p->session->server_requests;
    exchange *x = probe_ask(p, &call);
    record->unanswered |= x->outcome == OUTCOME_SILENT;
    record->seconds = x->answers ? x->answered_at - x->clock_start : record->seconds;
    record->large |= x->response && x->log.items[x->response_line].full_len > LARGE_RESULT;
    record->asks_undeclared |= json_first(json_get(x->result, "inputRequests")) != NULL;
    // A request that comes on no stream of this call may be a neighbour's.
    record->asks_input |= x->server_requests || p->session->server_requests > server_requests;
    record->needs_nothing |= !json_first(arguments) && exchange_succeeded(x);
    if (!record->succeeded) {
        record->succeeded = exchange_succeeded(x);
        record->arguments = arguments;
    }
    if (x->result && exchange_refused(x)) {
        probe_pass(p, "tools.call.failure-in-result");
    }
    probe_drop(p, x);
}

static const tool_record *quick_success(const probe *p, bool slowest) {
    const tool_record *chosen = NULL;
    for (size_t i = 0; i < p->plan->tools.count; i++) {
        const tool_record *each = &p->plan->tools.items[i];
        if (each->succeeded && tool_is_quick(p, each) &&
            (!chosen || (chosen->asks_input && !each->asks_input) ||
             (slowest && !each->asks_input && each->seconds > chosen->seconds))) {
            chosen = each;
        }
    }
    return chosen;
}

// Handlers that finish at the same moment must not lose each other's answers.
static void test_simultaneous_calls(probe *p) {
    const tool_record *record = quick_success(p, true);
    double affordable =
        fmin(p->run->options->target.timeout / 4, QUICK_SECONDS) / SIMULTANEOUS_CALLS +
        p->run->client->latency;
    record = record && record->seconds > affordable ? quick_success(p, false) : record;
    if (!record || record->seconds > affordable || !probe_may_overlap(p)) {
        return;
    }
    exchange *calls[SIMULTANEOUS_CALLS];
    for (size_t i = 0; i < COUNT(calls); i++) {
        request call = tool_request(p, record, record->arguments);
        calls[i] = probe_send(p, &call);
    }
    for (size_t i = 0; i < COUNT(calls); i++) {
        if (probe_wait(p, calls[i])->outcome == OUTCOME_SILENT && !calls[i]->resumed) {
            probe_report(p, calls[i], "jsonrpc.response.sent", GRADE_BROKEN,
                         "of %d simultaneous calls of %.80s, which alone is quick, one gets %s",
                         SIMULTANEOUS_CALLS, record->tool->key,
                         exchange_describe(calls[i], p->memory));
            return;
        }
        probe_drop(p, calls[i]);
    }
}

// All arguments come first: the generated ones are small, where a default may mean a long wait.
static void test_plain_calls(probe *p) {
    tool_record *record = probe_tool(p);
    record->unanswered = false;
    const cJSON *least = record->arguments;
    const cJSON *config = p->run->options->config;
    bool configured = record->trigger ||
                      json_get(json_get(json_get(config, "tools"), record->tool->key), "arguments");
    const cJSON *full = configured ? least
                                   : schema_example(p->run->memory, tool_input_schema(p, record),
                                                    SCHEMA_FULL, NULL);
    if (!least) {
        run_remark(p->run,
                   "No arguments that fit the schema of %.80s were found; give some in --config.",
                   record->tool->key);
        return;
    }
    call_plainly(p, record, cJSON_IsObject(full) ? full : least);
    if (tool_is_quick(p, record) && !p->lost && cJSON_IsObject(full) && !json_equal(full, least)) {
        call_plainly(p, record, least);
    }
    if (!record->unanswered && !p->lost) {
        test_validation(p, record, full);
    }
    if (p->confirming && !p->lost) { // it was lost among other calls
        test_simultaneous_calls(p);
    }
}

static exchange *call_with_features(probe *p, tool_record *record, bool numeric_token) {
    request call = tool_request(p, record, record->arguments);
    const cJSON *id = json_get(call.body, "id");
    request_meta(&call, "progressToken",
                 numeric_token ? json_copy(p->memory, id)
                               : json_string(p->memory, id->valuestring));
    if (p->plan->revision == REVISION_MODERN) {
        request_meta(&call, META_LOG_LEVEL, json_string(p->memory, "debug"));
        declare_capabilities(&call);
    }
    size_t logs = p->session->logs;
    exchange *x = probe_ask(p, &call);
    record->progresses |= exchange_count(x, "notifications/progress") > 0;
    // On a shared channel a log names no request, so this may be a neighbour's.
    record->logs |= session_is_shared(p->session) ? p->session->logs > logs
                                                  : exchange_count(x, "notifications/message") > 0;
    return x;
}

void call_noisiest_tool(probe *p) {
    tool_record *noisiest = NULL;
    for (size_t i = 0; i < p->plan->tools.count; i++) {
        tool_record *each = &p->plan->tools.items[i];
        if (tool_is_quick(p, each) && (each->progresses || (each->logs && !noisiest))) {
            noisiest = each;
        }
    }
    if (noisiest) {
        call_with_features(p, noisiest, false);
    }
}

static void test_featured_calls(probe *p) {
    tool_record *record = probe_tool(p);
    if (!record->arguments || record->unanswered) {
        return;
    }
    exchange *x = call_with_features(p, record, false);
    if (exchange_needs_input(x) && p->plan->revision == REVISION_MODERN) {
        test_input_rounds(p, record, x);
        return;
    }
    probe_drop(p, x);
    if (record->progresses && tool_is_quick(p, record)) {
        call_with_features(p, record, true);
    }
}

static void set_level(probe *p, request *call, const char *level) {
    if (p->plan->revision == REVISION_MODERN) {
        request_meta(call, META_LOG_LEVEL, level ? json_string(p->memory, level) : NULL);
    } else {
        probe_call(p, "logging/setLevel", "{'level':%s}", level ? level : "debug");
    }
}

// With nothing else in flight, each log has only one request that it can belong to.
static void test_log_levels(probe *p) {
    size_t called = 0;
    bool modern = p->plan->revision == REVISION_MODERN;
    // A modern call with no level follows the lowest, so that a level which sticks shows.
    const char *const levels[] = {"debug", modern ? NULL : "error", modern ? "error" : NULL};
    if (!modern && !p->session->log_level) {
        set_level(p, NULL, levels[0]);
    }
    for (size_t i = 0; i < p->plan->tools.count && called < TOOLS_CALLED_ALONE && !p->lost; i++) {
        const tool_record *record = &p->plan->tools.items[i];
        size_t logs = p->session->logs;
        for (size_t k = 0; k < COUNT(levels) && record->logs && tool_is_quick(p, record) &&
                           (k == 0 || p->session->logs > logs);
             k++) {
            request call = tool_request(p, record, record->arguments);
            // A legacy session is at debug before and after, so there each end needs only one half.
            if (modern || k > 0) {
                set_level(p, &call, levels[k]);
            }
            if (modern && !levels[k] && p->session->process) {
                probe_fence(p, p->session); // or a log could be a late one of the call before
            }
            if (modern || levels[k]) {
                probe_drop(p, probe_ask(p, &call));
            }
            called += k == 1;
        }
    }
}

static void test_name_case(probe *p) {
    const tool_record *record = quick_success(p, false);
    const char *name = record ? swap_case(p->memory, slice_of(record->tool->key)) : NULL;
    if (name && !survey_tool(p->plan->survey, name)) {
        exchange *x =
            probe_call(p, "tools/call", "{'name':%s,'arguments':%j}", name, record->arguments);
        // A server that runs something for any name has another fault.
        if (!exchange_succeeded(x) ||
            !exchange_succeeded(probe_call(p, "tools/call", "{'name':'mcpassay_no_such_tool'}"))) {
            probe_expect(p, x, "tools.name.case-sensitive", !exchange_succeeded(x), "an error");
        }
    }
}

static const tool_record *tool_needing_nothing(const probe *p) {
    for (size_t i = 0; i < p->plan->tools.count; i++) {
        const tool_record *each = &p->plan->tools.items[i];
        if (each->needs_nothing && each->tool->read_only && tool_is_quick(p, each)) {
            return each;
        }
    }
    return NULL;
}

static const exchange *call_without_arguments(probe *p, const tool_record *record) {
    p->doing =
        arena_format(p->memory, "a call of %.80s with no arguments member", record->tool->key);
    return probe_call(p, "tools/call", "{'name':%s}", record->tool->key);
}

// The member is optional. Whatever a tool that needs arguments makes of that, it has to answer.
static void test_no_arguments(probe *p) {
    static const char rule[] = "advice.tools.arguments-optional";
    const tool_record *lenient = tool_needing_nothing(p);
    const tool_record *any = quick_success(p, false);
    if (any && any != lenient && any->tool->read_only) {
        call_without_arguments(p, any);
    }
    if (!lenient) {
        probe_skip(p, rule, "no quick, read-only tool was served with empty arguments");
    } else if (!p->lost) {
        const exchange *x = call_without_arguments(p, lenient);
        probe_expect(p, x, rule, exchange_succeeded(x), "a result, as for empty arguments");
    }
}

static void test_broken_stream(probe *p) {
    const tool_record *record = quick_success(p, false);
    request first = record ? tool_request(p, record, record->arguments)
                           : probe_request(p, request_ping_method(p->session), NULL);
    exchange *x = probe_send(p, &first);
    exchange_watch(x, exchange_has_head, fmin(p->run->client->latency, 1) / 2);
    exchange_disconnect(x);
    request again = request_new(p->session, p->memory, x->method, x->params);
    p->doing = "the same request after a broken connection";
    probe_ask(p, &again);
    p->needs_health_check = true;
}

static void test_failure(probe *p) {
    exchange *x = probe_trigger(p, "failure");
    if (x) {
        probe_expect_or(p, x, "tools.call.failure-in-result", x->result && exchange_refused(x),
                        GRADE_BROKEN, "a result with isError");
    }
}

const probe_kind tool_probes[] = {
    {"a call", "", "", PLACE_MAIN, test_plain_calls, count_tools},
    {"a call with progress, logs and client capabilities", "", "", PLACE_FEATURES,
     test_featured_calls, count_tools},
    {"a tool's name in the wrong case", "tools.name.case-sensitive", "tools", PLACE_FEATURES,
     test_name_case, NULL},
    {"a call with no arguments member", "", "tools", PLACE_FEATURES, test_no_arguments, NULL},
    {"the call that is configured to fail", "tools.call.failure-in-result", "tools", PLACE_FEATURES,
     test_failure, NULL},
    {"calls at each log level", "logging.*", "logging", PLACE_ALONE, test_log_levels, NULL},
    {"simultaneous calls", "jsonrpc.response.sent", "tools", PLACE_ALONE, test_simultaneous_calls,
     NULL},
    {"a broken connection", "jsonrpc.response.sent", "http", PLACE_INVALID, test_broken_stream,
     NULL},
    {0},
};
