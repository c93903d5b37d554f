#include "suite/probes/header_trials.h"

const char *header_wrapped(arena *memory, slice value) {
    buffer out = {0};
    header_value_wrap(&out, value);
    return buffer_finish(&out, memory).data;
}

void trial_send(header_trials *trials, const char *rule, trial_kind kind, const char *value,
                const char *what) {
    probe *p = trials->probe;
    request made = request_new(p->session, p->memory, trials->method, trials->params);
    request_header(&made, trials->header, value);
    const char *name = json_get_text(trials->params, request_name_member(trials->method));
    const char *doing = arena_format(p->memory, "%s of %.80s with %.80s %s", trials->method, name,
                                     trials->header, what);
    LIST_ADD(p->memory, trials->open, (header_trial){rule, kind, doing, probe_send(p, &made)});
}

static bool judge_trial(const header_trials *trials, const header_trial *trial) {
    probe *p = trials->probe;
    const exchange *x = probe_wait(p, trial->sent);
    bool bare = x->status >= 400 && x->status < 500 && !x->answers && probe_conclusive(x);
    p->doing = trial->doing;
    if (trial->kind == MUST_ACCEPT) {
        return probe_expect(p, x, trial->rule,
                            probe_conclusive(x) && x->code != ERROR_HEADER_MISMATCH && !bare,
                            "the request served");
    }
    if (trial->kind == MUST_NOT_RUN) {
        return probe_expect(p, x, trial->rule, exchange_refused(x),
                            "status 400 and error -32020, or another refusal");
    }
    bool held = x->status == 400 &&
                (x->code == ERROR_HEADER_MISMATCH || (bare && trial->kind == MUST_BE_TURNED_AWAY));
    bool other_fault_won =
        trials->may_fail_anyway && exchange_refused(x) && x->code != ERROR_HEADER_MISMATCH;
    // A gateway need not send a JSON-RPC body.
    return probe_expect_or(p, x, trial->rule, held,
                           bare              ? GRADE_NOTE
                           : other_fault_won ? GRADE_UNDECIDED
                                             : GRADE_BROKEN,
                           "status 400 and error -32020");
}

bool trials_judge(header_trials *trials) {
    bool passed = true;
    for (size_t i = 0; i < trials->open.count; i++) {
        // What the gate holds back is simply not tried.
        if (trials->open.items[i].sent->outcome != OUTCOME_BLOCKED) {
            passed &= judge_trial(trials, &trials->open.items[i]);
        }
        probe_drop(trials->probe, trials->open.items[i].sent);
    }
    trials->open.count = 0;
    return passed;
}

void trial_send_spellings(header_trials *trials, const char *base64_rule, const char *mismatch_rule,
                          slice value) {
    arena *memory = trials->probe->memory;
    const char *plain = header_value_of(memory, json_string(memory, value.data));
    const char *wrapped = header_wrapped(memory, value);
    const char *digits = wrapped + sizeof "=?base64?" - 1;
    trial_send(trials, base64_rule, MUST_ACCEPT, wrapped, "in its Base64 form");
    trial_send(trials, mismatch_rule, MUST_MISMATCH,
               header_wrapped(memory, slice_of("mcpassay-other")),
               "holding another value in Base64");
    trial_send(trials, base64_rule, MUST_MISMATCH, arena_format(memory, "=?BASE64?%s", digits),
               "in Base64 with upper-case markers");
    trial_send(trials, base64_rule, MUST_MISMATCH, arena_format(memory, "=?base64?!!!%s", digits),
               "holding characters that are not Base64");
    trial_send(trials, "http.header.optional-whitespace", MUST_ACCEPT,
               arena_format(memory, " \t%s \t", plain), "between spaces and tabs");
    if (slice_is(value, plain)) {
        trial_send(trials, mismatch_rule, MUST_MISMATCH, arena_format(memory, "%sx", plain),
                   "holding the value and one more letter");
        trial_send(trials,
                   text_is(trials->header, "Mcp-Name") ? "http.header.invalid-characters"
                                                       : "http.param.invalid-characters",
                   MUST_BE_TURNED_AWAY, arena_format(memory, "%s\xE9", plain),
                   "holding the value and a byte past ASCII");
        if (!slice_is(value, swap_case(memory, value))) {
            trial_send(trials, "http.header.values-exact-case", MUST_MISMATCH,
                       swap_case(memory, value), "in the wrong case");
        }
    }
    const char *header = trials->header;
    trials->header = swap_case(memory, slice_of(header));
    trial_send(trials, "http.header.names-any-case", MUST_ACCEPT, plain, "as the header's name");
    trials->header = header;
}
