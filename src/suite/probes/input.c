// Input rounds: answering, omitting, adding and spoiling the answers.
#include "suite/probes/input.h"

#include "suite/losses.h"

constexpr int MOST_ROUNDS = 8;
constexpr int TOOLS_WITH_BAD_ANSWERS = 2;

void declare_capabilities(request *r) {
    request_meta(r, META_CAPABILITIES, request_capabilities(r->memory, REVISION_MODERN, true));
}

request input_retry(probe *p, exchange *asked, answer_style style, const char *what) {
    const char *name = json_get_text(asked->params, request_name_member(asked->method));
    p->control = asked;
    p->doing = arena_format(p->memory, "the retry of %.80s%s", name ? name : asked->method, what);
    return answer_retry(p->session, p->memory, asked, style);
}

static exchange *follow_rounds(probe *p, exchange *x) {
    for (int round = 0;
         round < MOST_ROUNDS && exchange_needs_input(x) && request_name_member(x->method);
         round++) {
        request retry = input_retry(p, x, ANSWER_ACCEPT, " with its answers");
        x = probe_ask(p, &retry);
    }
    return x;
}

exchange *ask_to_the_end(probe *p, request *r) {
    exchange *x = probe_ask(p, r);
    if (p->plan->revision != REVISION_MODERN ||
        (x->code != ERROR_MISSING_CAPABILITY && !exchange_needs_input(x))) {
        return x;
    }
    request capable = request_new(p->session, p->memory, x->method, x->params);
    declare_capabilities(&capable);
    return follow_rounds(p, probe_ask(p, &capable));
}

static exchange *send_declaring(probe *p, const tool_record *record, cJSON *capabilities) {
    request call = tool_request(p, record, record->arguments);
    request_meta(&call, META_CAPABILITIES, capabilities);
    return probe_send(p, &call);
}

exchange *input_start(probe *p, const tool_record *record) {
    p->control = NULL;
    exchange *x =
        p->lost
            ? NULL
            : probe_wait(p, send_declaring(p, record,
                                           request_capabilities(p->memory, REVISION_MODERN, true)));
    return x && exchange_needs_input(x) ? x : NULL;
}

static bool asks_for(const exchange *x, const char *method, const char *member) {
    JSON_EACH (asked, json_get(x->result, "inputRequests")) {
        if (text_is(json_get_text(asked, "method"), method) &&
            (!member || json_get(json_get(asked, "params"), member))) {
            return true;
        }
    }
    return false;
}

// The tool has just answered promptly, so here its silence is a hang. Any other loss may be a
// neighbour's doing, until it happens alone.
static bool expect_served(probe *p, const exchange *x, const char *rule) {
    bool hangs = x->outcome == OUTCOME_SILENT && exchange_runs_handler(x);
    if (hangs || (is_lost(x) && p->confirming)) {
        probe_report(p, x, rule, GRADE_BROKEN, "%s gets %s", p->doing,
                     exchange_describe(x, p->memory));
        return false;
    }
    return probe_expect(p, x, rule, x->outcome == OUTCOME_ANSWERED, "any result or error");
}

static bool test_retry(probe *p, tool_record *record, exchange *first) {
    exchange *last = follow_rounds(p, first);
    // Side by side, the rounds take any connection; alone, they keep to one.
    if (last->error && p->session->channel == CHANNEL_HTTP && !p->confirming) {
        p->lost = record->retry_refused = true;
        return false;
    }
    if (record->retry_refused && exchange_succeeded(last)) {
        probe_report(p, last, "stateless.no-affinity", GRADE_BROKEN,
                     "%s works on the connection of the first round, but was refused on another",
                     p->doing);
    }
    // Made-up form data or an unopened URL may fairly be refused.
    bool made_up = asks_for(first, "elicitation/create", NULL) && !record->trigger;
    if (exchange_needs_input(last)) {
        bool stuck = !asks_for(last, "elicitation/create", "url") && !made_up &&
                     json_equal(json_get(first->result, "inputRequests"),
                                json_get(last->result, "inputRequests"));
        probe_report(p, last, "mrtr.retry-accepted", stuck ? GRADE_DOUBTFUL : GRADE_UNDECIDED,
                     "%s asks for the same input %d times over", p->doing, MOST_ROUNDS);
        return false;
    }
    return probe_expect_or(p, last, "mrtr.retry-accepted", exchange_succeeded(last),
                           last->result ? GRADE_UNDECIDED
                           : made_up    ? GRADE_DOUBTFUL
                                        : GRADE_BROKEN,
                           "a result, or another round");
}

static void test_capabilities(probe *p) {
    const tool_record *record = probe_tool(p);
    static const char *const partial[] = {"{'elicitation':{}}", "{'elicitation':{'url':{}}}",
                                          "{'sampling':{}}"};
    if (!record->needs_capability) {
        return;
    }
    exchange *x = probe_wait(p, send_declaring(p, record, json_build(p->memory, "{}")));
    p->doing = arena_format(p->memory, "%s, which needs a client capability, with none declared",
                            p->doing);
    if (json_first(json_get(x->result, "inputRequests"))) {
        // The judges have blamed that; the finer points would only repeat it.
        if (!record->asks_undeclared && !p->confirming) {
            probe_expect(p, x, "stateless.no-carry-over", false,
                         "what the same call got before any capability was declared");
        }
        return;
    }
    probe_expect_or(p, x, "capability.client.not-assumed",
                    x->code == ERROR_MISSING_CAPABILITY || (x->result && !exchange_refused(x)),
                    x->result ? GRADE_DOUBTFUL : GRADE_BROKEN,
                    "error -32021, or a result without that input");
    exchange *sent[COUNT(partial)];
    for (size_t i = 0; i < COUNT(partial); i++) {
        sent[i] = send_declaring(p, record, json_build(p->memory, partial[i]));
    }
    for (size_t i = 0; i < COUNT(partial); i++) {
        follow_rounds(p, probe_wait(p, sent[i]));
    }
}

static void test_altered_answers(probe *p) {
    const tool_record *record = probe_tool(p);
    if (!record->needs_capability || !record->asks_input) {
        return;
    }
    exchange *asked = input_start(p, record);
    if (asked) {
        request retry =
            input_retry(p, asked, ANSWER_ACCEPT, " with an extra answer that was not asked for");
        json_set_at(p->memory, retry.body, "/params/inputResponses/mcpassay_extra",
                    json_build(p->memory, "{'action':'decline'}"));
        exchange *x = probe_ask(p, &retry);
        probe_expect(p, x, "mrtr.responses.extras-ignored", x->result && !exchange_refused(x),
                     "the same as without it");
    }
    if ((asked = input_start(p, record))) {
        request retry = input_retry(p, asked, ANSWER_ACCEPT, " without its answers");
        request_param(&retry, "inputResponses", json_new(p->memory, cJSON_Object));
        exchange *x = probe_ask(p, &retry);
        probe_expect(p, x, "mrtr.responses.missing-asked-again", x->result && !exchange_refused(x),
                     "the input requests again");
    }
}

static exchange *answer_in_style(probe *p, const tool_record *record, answer_style style,
                                 const char *what) {
    exchange *asked = input_start(p, record);
    if (!asked || (style != ANSWER_ACCEPT &&
                   json_equal(answer_input_requests(p->memory, asked->result, style),
                              answer_input_requests(p->memory, asked->result, ANSWER_ACCEPT)))) {
        return NULL;
    }
    request retry = input_retry(p, asked, style, what);
    return probe_ask(p, &retry);
}

static void test_refusals(probe *p) {
    const tool_record *record = probe_tool(p);
    for (answer_style style = ANSWER_DECLINE; style <= ANSWER_CANCEL && record->elicits; style++) {
        const exchange *x =
            answer_in_style(p, record, style,
                            style == ANSWER_DECLINE ? " with a declined elicitation"
                                                    : " with a cancelled elicitation");
        if (!x || !expect_served(p, x, "elicitation.decline-handled")) {
            return;
        }
    }
}

static bool says_the_same(const exchange *a, const exchange *b) {
    return a && b && json_equal(json_get(a->result, "content"), json_get(b->result, "content"));
}

// Treating bad form data as a refusal is one way of checking it, if good data is treated otherwise.
static void judge_misfit(probe *p, const exchange *x, exchange *(*answer)(probe *, answer_style)) {
    const exchange *asked = p->control;
    bool as_declined = exchange_succeeded(x) && says_the_same(x, answer(p, ANSWER_DECLINE));
    bool indifferent = as_declined && says_the_same(x, answer(p, ANSWER_ACCEPT));
    p->control = asked;
    p->doing = arena_format(p->memory, "a call of %.80s whose form is answered against its schema",
                            probe_tool(p)->tool->key);
    if (indifferent) {
        probe_report(p, x, "elicitation.form.validates-answer", GRADE_UNDECIDED,
                     "the result of %.80s is the same whatever the answer to its form",
                     probe_tool(p)->tool->key);
    } else {
        probe_expect(p, x, "elicitation.form.validates-answer",
                     !exchange_succeeded(x) || as_declined, "an error, isError or the form again");
    }
}

static exchange *retry_in_style(probe *p, answer_style style) {
    return answer_in_style(p, probe_tool(p), style,
                           style == ANSWER_ACCEPT ? " with its answers"
                                                  : " with a declined elicitation");
}

static void test_misfit(probe *p) {
    const tool_record *record = probe_tool(p);
    const exchange *x = record->elicits && record->asks_input
                            ? answer_in_style(p, record, ANSWER_MISFIT, " with bad form data")
                            : NULL;
    if (x) {
        judge_misfit(p, x, retry_in_style);
    }
}

void test_input_rounds(probe *p, tool_record *record, exchange *first) {
    // The first round stays unanswered.
    p->control = first;
    p->doing = "a request after an input round that was left unanswered";
    exchange *second = expect_served(p, probe_call(p, request_ping_method(p->session), NULL),
                                     "mrtr.no-retry-assumed")
                           ? input_start(p, record)
                           : NULL;
    if (second) {
        record->needs_capability = json_first(json_get(first->result, "inputRequests")) != NULL;
        record->elicits = asks_for(first, "elicitation/create", NULL);
        record->asks_input = test_retry(p, record, second);
    }
}

static void test_malformed_answers(probe *p) {
    for (size_t i = 0, tried = 0;
         i < p->plan->tools.count && tried < TOOLS_WITH_BAD_ANSWERS && !p->session->ended; i++) {
        exchange *asked =
            p->plan->tools.items[i].asks_input ? input_start(p, &p->plan->tools.items[i]) : NULL;
        if (asked && json_first(json_get(asked->result, "inputRequests"))) {
            request retry =
                input_retry(p, asked, ANSWER_ACCEPT, " with inputResponses that are no object");
            request_param(&retry, "inputResponses", json_string(p->memory, "malformed"));
            retry.invalid = true;
            exchange *x = probe_ask(p, &retry);
            probe_expect(p, x, "mrtr.responses.validated", x->error, "an error");
            tried++;
        }
    }
}

static exchange *call_in_style(probe *p, session *on, answer_style style) {
    request call = tool_request(p, probe_tool(p), probe_tool(p)->arguments);
    call.answer_style = style;
    return probe_wait(p, probe_send_on(p, on, &call));
}

static exchange *call_here_in_style(probe *p, answer_style style) {
    return call_in_style(p, p->session, style);
}

// A legacy server asks by sending requests of its own.
static void test_legacy_input(probe *p) {
    tool_record *record = probe_tool(p);
    if (!record->arguments ||
        !(record->trigger || (record->asks_input && tool_is_quick(p, record)))) {
        return;
    }
    size_t on_session = p->session->server_requests;
    const exchange *x = call_in_style(p, p->session, ANSWER_MISFIT);
    // Among other calls on a shared channel it could not be told whose request it was.
    record->asks_input = x->server_requests || p->session->server_requests > on_session;
    if (x->misfits && record->succeeded) {
        judge_misfit(p, x, call_here_in_style);
    }
    if (probe_other(p) && !p->lost && (record->asks_input || record->trigger)) {
        call_in_style(p, probe_other(p), ANSWER_ACCEPT); // that session declared no capability
    }
}

const probe_kind input_probes[] = {
    {"fewer client capabilities", "", "modern", PLACE_FLOWS, test_capabilities, count_tools},
    {"extra and missing answers", "mrtr.responses.*", "modern", PLACE_FLOWS, test_altered_answers,
     count_tools},
    {"refused elicitations", "elicitation.decline-handled", "modern", PLACE_FLOWS, test_refusals,
     count_tools},
    {"bad form data", "elicitation.form.validates-answer", "modern", PLACE_FLOWS, test_misfit,
     count_tools},
    {"malformed inputResponses", "mrtr.responses.validated", "modern tools", PLACE_INVALID,
     test_malformed_answers, NULL},
    {"requests from the server", "", "!modern", PLACE_ALONE, test_legacy_input, count_tools},
    {0},
};
