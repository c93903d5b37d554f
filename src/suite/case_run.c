// Runs the steps of a case.
#include "suite/losses.h"
#include "suite/variables.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    probe *probe;
    table sent;   // exchanges by label
    table waited; // labels
} case_state;

static exchange *settled(case_state *state, slice label) {
    exchange *x = table_get(&state->sent, label);
    if (x && !table_put(&state->waited, state->probe->memory,
                        arena_copy(state->probe->memory, label), x)) {
        probe_wait(state->probe, x);
    }
    return x;
}

// ${LABEL.id} is the id of an earlier request, and ${LABEL/pointer} a part of its response.
static const cJSON *look_up(void *context, const char *name) {
    case_state *state = context;
    probe *p = state->probe;
    if (text_among(name, CASE_VARIABLES)) {
        return case_variable(p->session, p->memory, p->run->options->config, name);
    }
    slice label = {name, strcspn(name, "/.")};
    const exchange *x =
        name[label.len] == '/' ? settled(state, label) : table_get(&state->sent, label);
    return !x ? NULL : name[label.len] == '/' ? json_at(x->response, name + label.len) : x->id;
}

static bool mentions(const step *expect, const char *word) {
    for (size_t i = 0; i < expect->clauses.count; i++) {
        if (text_among(word, expect->clauses.items[i].rest)) {
            return true;
        }
    }
    return false;
}

static bool is_control(const step *any) {
    return text_starts(any->label, "control");
}

static void give_up(probe *p, const test_case *source, size_t from, const char *why) {
    for (size_t i = from; i < source->steps.count; i++) {
        if (source->steps.items[i].rule) {
            probe_report(p, NULL, source->steps.items[i].rule, GRADE_UNDECIDED, "%s", why);
        }
    }
}

static const clause *matching_alternative(case_state *state, const step *expect,
                                          const exchange *x) {
    arena *memory = state->probe->memory;
    for (size_t i = 0; i < expect->clauses.count; i++) {
        const char *problem = NULL;
        const char *conditions = case_expand(memory, expect->clauses.items[i].rest, EXPAND_JSON,
                                             look_up, state, &problem);
        if (conditions && case_conditions_hold(memory, conditions, x, &problem)) {
            return &expect->clauses.items[i];
        }
    }
    return NULL;
}

typedef struct {
    const step *expect;
    const exchange *x;
} awaited;

static bool first_alternative_holds(void *context) {
    const awaited *wanted = context;
    const char *error = NULL;
    arena *memory = arena_new();
    bool holds =
        case_conditions_hold(memory, wanted->expect->clauses.items[0].rest, wanted->x, &error);
    arena_free(memory);
    return holds || wanted->x->outcome != OUTCOME_OPEN;
}

// A stream or a subscription has no end to wait for.
static exchange *await_step(case_state *state, const step *expect) {
    probe *p = state->probe;
    exchange *x = table_get(&state->sent, slice_of(expect->label));
    if (mentions(expect, "notified")) {
        loop_wait(p->run->client->events, first_alternative_holds, &(awaited){expect, x},
                  client_now(p->run->client) + p->run->options->target.timeout);
        if (x->outcome == OUTCOME_OPEN) {
            return x;
        }
    } else if (x->kind == SENT_BARE &&
               exchange_watch(x, exchange_has_head, p->run->options->target.timeout) &&
               x->outcome == OUTCOME_OPEN) {
        return x;
    }
    return settled(state, slice_of(expect->label));
}

// The words of the case, as a sentence would have them.
static const char *expectation(probe *p, const step *expect) {
    buffer text = {0};
    for (size_t i = 0; i < expect->clauses.count; i++) {
        slice conditions = slice_of(expect->clauses.items[i].rest);
        if (p->session->channel == CHANNEL_STDIO && slice_starts(conditions, "status ")) {
            conditions = slice_from(conditions, strlen("status 400 "));
        }
        if (text_is(expect->clauses.items[i].keyword, "or") && conditions.len) {
            buffer_format(&text, "%s%.*s", text.len ? ", or " : "", SLICE_ARG(conditions));
        }
    }
    return buffer_finish(&text, p->memory).data;
}

// What stands where the first alternative's `has` conditions look.
static const char *parts_looked_at(probe *p, const step *expect, const exchange *x) {
    buffer text = {0};
    for (slice rest = slice_of(expect->clauses.items[0].rest); x->response && rest.len;) {
        if (slice_is_nocase(slice_word(&rest), "has")) {
            const char *pointer = arena_text(p->memory, slice_word(&rest));
            const cJSON *part = json_at(x->response, pointer);
            buffer_format(&text, "; %s is %.120s", pointer,
                          part ? json_print(p->memory, part) : "absent");
        }
    }
    return buffer_finish(&text, p->memory).data;
}

// False when the rest of the case would prove nothing.
static bool judge_step(case_state *state, const test_case *source, size_t index) {
    probe *p = state->probe;
    const step *expect = &source->steps.items[index];
    exchange *x = await_step(state, expect);
    const clause *match = matching_alternative(state, expect, x);
    const char *outcome = match ? match->keyword : "";
    if (is_control(expect)) {
        p->control = x;
        if (!match) {
            give_up(p, source, index,
                    arena_format(p->memory, "inconclusive: the control request for \"%s\" gets %s",
                                 source->name, exchange_describe(x, p->memory)));
        }
        return match != NULL;
    }
    // A condition such as `not result` holds for a 401 too, and proves nothing there.
    bool decisive =
        probe_conclusive(x) || (match && strstr(match->rest, "status") && x->status) ||
        (match && is_lost(x) && (mentions(expect, "silence") || mentions(expect, "dropped")));
    if (text_is(outcome, "or") && decisive) {
        p->lost &= !is_lost(x);
        p->run->losses.explained |= is_lost(x) && !x->invalid;
        probe_pass(p, expect->rule);
        return true;
    }
    if (text_is(outcome, "skip")) {
        probe_skip(p, expect->rule,
                   arena_format(p->memory, "not owed here: %s gets %s", source->name,
                                exchange_describe(x, p->memory)));
        return false;
    }
    grade how = text_is(outcome, "note")       ? GRADE_NOTE
                : text_is(outcome, "warn")     ? GRADE_DOUBTFUL
                : text_is(outcome, "untested") ? GRADE_UNDECIDED
                                               : GRADE_BROKEN;
    if (x->outcome == OUTCOME_OPEN && !probe_conclusive(x)) {
        exchange_expire(x);
        probe_wait(p, x);
    }
    // On a process, what was sent before may be why.
    for (size_t i = 1; i < p->sent.count && p->session->process && !p->control; i++) {
        p->control = p->sent.items[i] == x ? p->sent.items[i - 1] : NULL;
    }
    if (p->run->options->replaying) { // the name of a finding says what happens, not what is sent
        p->doing = arena_format(p->memory, "the step \"%.80s\"", expect->label);
    }
    p->detail = parts_looked_at(p, expect, x);
    probe_expect_or(p, x, expect->rule, false, how, expectation(p, expect));
    // Other rules may still judge this same answer.
    const step *next = index + 1 < source->steps.count ? expect + 1 : NULL;
    return !is_lost(x) && (how < GRADE_BROKEN || (next && text_is(next->label, expect->label)));
}

// Waits for the steps before `index` and judges none: a later expectation tells what became of
// the server. Invalid input on a shared channel has been read once a ping is answered.
static void settle_earlier(case_state *state, const test_case *source, size_t index) {
    probe *p = state->probe;
    bool unread = false;
    double patience = p->run->options->target.timeout;
    for (size_t i = 0; i < index; i++) {
        slice label = slice_of(source->steps.items[i].label);
        exchange *x = table_get(&state->sent, label);
        if (!x || x->kind == SENT_BARE || table_get(&state->waited, label)) {
            continue;
        }
        bool unowed = x->invalid && session_is_shared(p->session);
        bool listens = exchange_listens(x);
        unread |= unowed;
        if (!unowed && !exchange_watch(x, listens ? exchange_has_notification : NULL, patience)) {
            patience = 0; // one time-out is enough
        }
        table_put(&state->waited, p->memory, label, x);
    }
    if (unread && patience > 0) {
        exchange_release(session_call(p->session, request_ping_method(p->session), NULL));
    }
    double pause = strtod(source->steps.items[index].clauses.items[0].rest, NULL) / 1000;
    loop_wait(p->run->client->events, NULL, NULL, client_now(p->run->client) + pause);
}

void probe_run_case(probe *p) {
    const test_case *source = p->task->source;
    case_state state = {.probe = p};
    for (size_t i = 0; i < source->steps.count; i++) {
        const step *next = &source->steps.items[i];
        exchange *x = table_get(&state.sent, slice_of(next->label));
        if (next->kind == STEP_SEND) {
            request built;
            const char *error =
                case_build_request(p->session, p->memory, next, look_up, &state, &built);
            if (error) {
                if (source->built_in) {
                    probe_skip(p, next->rule, error);
                } else {
                    give_up(p, source, i, error);
                }
                return;
            }
            table_put(&state.sent, p->memory, slice_of(next->label), probe_send(p, &built));
        } else if (next->kind == STEP_WAIT) {
            settled(&state, slice_of(next->label));
        } else if (next->kind == STEP_SETTLE) {
            settle_earlier(&state, source, i);
        } else if (next->kind == STEP_CANCEL) {
            exchange_cancel(x);
        } else if (next->kind == STEP_DISCONNECT) {
            exchange_disconnect(x);
        } else if (!judge_step(&state, source, i)) {
            return;
        }
    }
    // The monitors judge what no step waited for.
    for (size_t i = 0; i < source->steps.count; i++) {
        const exchange *x = table_get(&state.sent, slice_of(source->steps.items[i].label));
        if (x && x->kind != SENT_BARE && !exchange_listens(x)) {
            settled(&state, slice_of(source->steps.items[i].label));
        }
    }
}
