// requestState: on another process, altered, misplaced and replayed.
#include "suite/config.h"
#include "suite/probes/input.h"

#include <ctype.h>
#include <string.h>

constexpr int ALTERED_PLACES = 6;

static const char *state_of(const exchange *x) {
    return x ? json_get_text(x->result, "requestState") : NULL;
}

static bool says(const tool_record *record, const char *key) {
    return cJSON_IsTrue(json_get(record->trigger, key));
}

// An error, isError, or starting over.
static bool state_refused(const exchange *asked, const exchange *x) {
    const cJSON *again = json_first(json_get(x->result, "inputRequests"));
    return exchange_refused(x) ||
           (exchange_needs_input(x) &&
            (!again || json_get(json_get(asked->result, "inputRequests"), again->string)));
}

void test_retry_elsewhere(probe *p, const tool_record *record) {
    exchange *asked = probe_other(p) ? input_start(p, record) : NULL;
    if (!asked) {
        return;
    }
    const session *there = probe_other(p);
    request retry = input_retry(p, asked, ANSWER_ACCEPT,
                                there->process ? " on another process"
                                : there->url   ? " on another replica"
                                               : " on another connection");
    retry.new_connection = true;
    exchange *x = probe_wait(p, probe_send_on(p, probe_other(p), &retry));
    // A stdio server may key its state per process.
    probe_expect_or(p, x, there->url ? "advice.replica.sticky" : "stateless.no-affinity",
                    !state_refused(asked, x), there->process ? GRADE_NOTE : GRADE_BROKEN,
                    "the same as where the state was made");
}

// Changes one character inside a run of letters and digits: the last of a Base64 run has spare
// bits.
static cJSON *altered(arena *memory, const char *state, size_t place) {
    char *copy = arena_text(memory, slice_of(state));
    for (char *at = copy + strlen(copy) * place / ALTERED_PLACES; *at; at++) {
        if (isalnum((unsigned char)at[0]) && isalnum((unsigned char)at[1])) {
            *at = (char)(isdigit((unsigned char)*at)          ? (*at == '1' ? '2' : '1')
                         : tolower((unsigned char)*at) == 'a' ? 'b'
                                                              : 'a');
            return json_string(memory, copy);
        }
    }
    return NULL;
}

static bool test_integrity(probe *p, const tool_record *record) {
    for (size_t place = 0; place < ALTERED_PLACES; place++) {
        exchange *asked = input_start(p, record);
        const cJSON *state = state_of(asked) ? altered(p->memory, state_of(asked), place) : NULL;
        if (state) {
            request retry = input_retry(p, asked, ANSWER_ACCEPT,
                                        " with one character of its requestState changed");
            request_param(&retry, "requestState", state);
            exchange *x = probe_ask(p, &retry);
            if (!probe_expect(p, x, "mrtr.state.integrity", state_refused(asked, x),
                              "an error, isError or a fresh start")) {
                return false;
            }
        }
    }
    return true;
}

static void test_other_request(probe *p, const tool_record *record) {
    for (size_t i = 0; i < p->plan->tools.count; i++) {
        const tool_record *other = &p->plan->tools.items[i];
        const char *foreign =
            other != record && other->asks_input ? state_of(input_start(p, other)) : NULL;
        exchange *asked = foreign ? input_start(p, record) : NULL;
        if (state_of(asked)) {
            request retry = input_retry(
                p, asked, ANSWER_ACCEPT,
                arena_format(p->memory, " with the requestState of %.80s", other->tool->key));
            request_param(&retry, "requestState", json_string(p->memory, foreign));
            exchange *x = probe_ask(p, &retry);
            probe_expect(p, x, "mrtr.state.bound-to-request", state_refused(asked, x),
                         "an error, isError or a fresh start");
            return;
        }
    }
}

static void test_other_user(probe *p, const tool_record *record) {
    const char *token = config_token(p->run->options->config, "secondUser");
    exchange *asked = token && p->session->channel == CHANNEL_HTTP ? input_start(p, record) : NULL;
    if (state_of(asked)) {
        request retry = input_retry(p, asked, ANSWER_ACCEPT, " by another user");
        request_header(&retry, "Authorization", arena_format(p->memory, "Bearer %s", token));
        exchange *x = probe_ask(p, &retry);
        probe_expect(p, x, "mrtr.state.bound-to-principal",
                     x->status != 401 && state_refused(asked, x),
                     "an error, isError or a fresh start");
    }
}

static void test_replay(probe *p, const tool_record *record) {
    request call = tool_request(p, record, record->arguments);
    exchange *spent = ask_to_the_end(p, &call);
    if (exchange_succeeded(spent) && json_get(spent->params, "requestState")) {
        request again = request_new(p->session, p->memory, spent->method, spent->params);
        p->control = spent;
        p->doing = arena_format(p->memory, "%s, sent a second time,", p->doing);
        exchange *x = probe_ask(p, &again);
        probe_expect(p, x, "mrtr.state.single-use", !exchange_succeeded(x),
                     "an error, isError or a fresh start");
    }
}

static void test_state(probe *p) {
    const tool_record *record = probe_tool(p);
    if (!record->asks_input) {
        return;
    }
    test_retry_elsewhere(p, record);
    if (says(record, "protectedState") && test_integrity(p, record)) {
        test_other_request(p, record);
        test_other_user(p, record);
    }
    if (says(record, "singleUse")) {
        test_replay(p, record);
    }
}

const probe_kind state_probes[] = {
    {"a retry", "mrtr.state.* stateless.no-affinity", "modern", PLACE_FLOWS, test_state,
     count_tools},
    {0},
};
