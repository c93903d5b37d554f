#include "suite/config.h"
#include "suite/facts.h"
#include "suite/losses.h"

constexpr double shortest_quiet = 0.05;
constexpr double longest_patience = 2;

probe probe_outside(plan *of, const char *name) {
    arena *memory = of->run->memory;
    probe_kind *kind = ARENA_NEW(memory, probe_kind);
    task *own = ARENA_NEW(memory, task);
    kind->name = name;
    own->kind = kind;
    return (probe){.run = of->run,
                   .plan = of,
                   .task = own,
                   .session = (session *)of->first,
                   .memory = memory,
                   .doing = name,
                   .confirming = true};
}

session *probe_other(probe *p) {
    const lane *second = &p->plan->second;
    if (!p->other && p->lane && p->lane->capable) {
        loop_join(p->run->client->events, &p->plan->opening_second);
        p->other = second->opened && !second->session->ended && !second->session->expired
                       ? second->session
                       : NULL;
    }
    return p->other;
}

static request vrequest(probe *p, const char *method, const char *params, va_list args) {
    return request_new(p->session, p->memory, method,
                       params ? json_vbuild(p->memory, params, args) : NULL);
}

request probe_request(probe *p, const char *method, const char *params, ...) {
    va_list args;
    va_start(args, params);
    request made = vrequest(p, method, params, args);
    va_end(args);
    return made;
}

exchange *probe_send_on(probe *p, session *on, const request *r) {
    exchange *x = session_send(on, r);
    LIST_ADD(p->memory, p->sent, x);
    p->sent_invalid |= x->invalid && !session_is_shared(on);
    return x;
}

exchange *probe_send(probe *p, const request *r) {
    return probe_send_on(p, p->session, r);
}

double probe_patience(const probe *p) {
    return fmin(p->run->options->target.timeout, longest_patience + 2 * p->run->client->latency);
}

bool probe_may_overlap(const probe *p) {
    return p->run->options->target.jobs != 1 && !(p->lane && p->lane->one_by_one);
}

exchange *probe_send_in_series(probe *p, const request *r) {
    exchange *x = probe_send(p, r);
    return p->lane && probe_may_overlap(p) ? x : exchange_wait(x);
}

void probe_quiet(probe *p) {
    client *owner = p->run->client;
    loop_wait(owner->events, NULL, NULL,
              client_now(owner) + shortest_quiet + fmin(owner->latency, longest_patience));
}

typedef struct {
    const lane *in;
    size_t windows;
} parking;

static bool window_passed(void *context) {
    const parking *parked = context;
    return parked->in->quiet_windows > parked->windows;
}

// Lets the lane go on, and comes back once it has been quiet.
static void park(probe *p) {
    if (!p->lane) {
        probe_quiet(p);
        return;
    }
    p->lane->active--;
    loop_wait(p->run->client->events, window_passed, &(parking){p->lane, p->lane->quiet_windows},
              NEVER);
    p->lane->active++;
}

static void await_invalid(probe *p, exchange *x) {
    session *s = x->session;
    double usual = s->timeout;
    s->timeout = s->startup > 0 ? probe_patience(p) : usual;
    losses_check_health(p);
    s->timeout = usual;
    bool survived = !s->ended;
    if (survived) {
        probe_pass(p, "advice.stdio.invalid-input-exits");
    }
    // Replies overtake each other, so the ping's does not show that this one will never come.
    if (x->outcome == OUTCOME_OPEN && probe_fence(p, s) && x->outcome == OUTCOME_OPEN) {
        park(p);
        if (x->kind == SENT_REQUEST) {
            exchange_watch(x, NULL, x->sent_at + probe_patience(p) - client_now(s->client));
        }
    }
    exchange_expire(x);
    if (survived && x->outcome == OUTCOME_DROPPED) {
        x->outcome = OUTCOME_SILENT; // later input ended the process
    }
    if (survived && x->kind != SENT_REQUEST && x->kind != SENT_NOTIFICATION) {
        probe_report(p, x, "advice.stdio.invalid-input-unanswered",
                     x->answers || x->status >= 400 ? GRADE_HELD : GRADE_BROKEN,
                     "no answer comes to %s", p->doing);
    }
}

exchange *probe_wait(probe *p, exchange *x) {
    if (x->invalid && session_is_shared(x->session) && x->transmitted) {
        await_invalid(p, x);
        losses_note_throttling(p, x);
        return x;
    }
    exchange_wait(x);
    // Each part of a line that was misread may draw an error, and no later input must own those.
    p->needs_health_check |= x->status >= 500 || (x->session->process && x->code == ERROR_PARSE);
    losses_note_throttling(p, x);
    if (losses_note_expiry(p, x)) {
        return x;
    }
    if (is_lost(x) && !x->invalid) {
        losses_note(p, x);
    } else if (x->outcome == OUTCOME_GARBLED && !x->answers && session_is_shared(x->session)) {
        losses_note_garbled(p, x);
    }
    return x;
}

exchange *probe_ask(probe *p, const request *r) {
    return probe_wait(p, probe_send(p, r));
}

exchange *probe_call(probe *p, const char *method, const char *params, ...) {
    va_list args;
    va_start(args, params);
    request made = vrequest(p, method, params, args);
    va_end(args);
    return probe_ask(p, &made);
}

void probe_drop(probe *p, exchange *x) {
    for (size_t i = p->sent.count; i-- > 0;) {
        if (p->sent.items[i] == x) {
            p->sent.items[i] = NULL;
            p->control = p->control == x ? NULL : p->control;
            exchange_release(x);
            return;
        }
    }
}

bool probe_fence(probe *p, session *on) {
    request ping = request_new(on, p->memory, request_ping_method(on), NULL);
    return probe_wait(p, probe_send_on(p, on, &ping))->outcome == OUTCOME_ANSWERED;
}

bool probe_trigger_request(probe *p, const char *name, request *call) {
    const cJSON *trigger = config_trigger(p->run->options->config, name);
    const listed *tool = survey_tool(p->plan->survey, json_get_text(trigger, "tool"));
    if (!tool || !tool->may_run) {
        return false;
    }
    const cJSON *arguments = json_get(trigger, "arguments");
    *call = probe_request(p, "tools/call", "{'name':%s,'arguments':%j}", tool->key,
                          arguments ? arguments : json_new(p->memory, cJSON_Object));
    return true;
}

exchange *probe_trigger(probe *p, const char *name) {
    request call;
    return probe_trigger_request(p, name, &call) ? probe_ask(p, &call) : NULL;
}

// A wait that a halt has ended shows nothing, nor does a refusal for haste or an ended session.
// Neither does what is compared with them.
static bool was_thwarted(const probe *p, const exchange *about) {
    bool halted = loop_halted(p->run->client->events) && !(about && is_lost(about));
    bool thwarted = p->throttled || p->expired;
    for (size_t i = 0; halted && i < p->sent.count; i++) {
        const exchange *x = p->sent.items[i];
        thwarted |= x && (x->outcome == OUTCOME_OPEN || x->outcome == OUTCOME_ABANDONED);
    }
    return thwarted;
}

static void tell(probe *p, const exchange *x, observation seen) {
    if (seen.grade > GRADE_UNDECIDED && (was_thwarted(p, x) || (x && x->throttled))) {
        seen.grade = GRADE_UNDECIDED;
        seen.message = loop_halted(p->run->client->events) ? "the run ended early"
                       : p->expired ? "inconclusive: the server ended the session"
                                    : "inconclusive: the server limited our rate";
    }
    reporter_tell(&p->run->reporter, &(finding){.seen = seen,
                                                .revision = p->plan->revision,
                                                .session = p->session,
                                                .about = x,
                                                .control = p->control == x ? NULL : p->control,
                                                .case_name = p->task->kind->name});
}

void probe_pass(probe *p, const char *rule) {
    tell(p, NULL, (observation){.rule = rule, .grade = GRADE_HELD});
}

void probe_report(probe *p, const exchange *x, const char *rule, grade how, const char *format,
                  ...) {
    va_list args;
    va_start(args, format);
    tell(p, x,
         (observation){
             .rule = rule, .grade = how, .message = arena_vformat(p->memory, format, args)});
    va_end(args);
}

void probe_grade(probe *p, const exchange *x, const char *rule, grade how, const char *expected) {
    const char *actual = arena_format(p->memory, "%s%s", exchange_describe(x, p->memory),
                                      p->detail ? p->detail : "");
    tell(p, x,
         (observation){.rule = rule,
                       .grade = how,
                       .message = arena_format(p->memory, "%s%s gets %s",
                                               how == GRADE_UNDECIDED ? "inconclusive: " : "",
                                               p->doing, actual),
                       .expected = expected,
                       .actual = actual});
}

void probe_skip(probe *p, const char *rule, const char *why) {
    ledger_skip(p->run->ledger, rule, p->plan->revision, why);
}

bool probe_conclusive(const exchange *x) {
    bool turned_away = (x->status == 404 && x->session->expired) || x->status == 401 ||
                       x->status == 403 || x->status == 407 || x->status == 413 ||
                       x->status == 429 || (x->status / 100 == 3 && x->kind != SENT_BARE) ||
                       http_is_gateway_error(x->status);
    // An error without an integer code has been blamed already.
    return !turned_away && !x->throttled &&
           !(x->error && !json_is_integer(json_get(x->error, "code"))) &&
           (x->outcome == OUTCOME_ANSWERED || x->outcome == OUTCOME_ENDED ||
            (x->outcome == OUTCOME_OPEN && (x->status || x->notifications.count)));
}

// The grade for a request that got no answer at all; GRADE_HELD stands for no verdict.
static grade grade_of_loss(probe *p, const exchange *x, grade otherwise) {
    if (x->invalid) {
        // The client broke a rule first. Only a readable request can still hope for its error.
        return x->kind == SENT_REQUEST ? (otherwise < GRADE_DOUBTFUL ? otherwise : GRADE_DOUBTFUL)
                                       : GRADE_HELD;
    }
    // Only a case, or a probe's first request, differs from the rest in one known way.
    bool is_cause = p->confirming && (p->task->source || !p->sent.count || p->sent.items[0] == x);
    return is_cause && !(x->outcome == OUTCOME_SILENT && exchange_runs_handler(x))
               ? otherwise
               : GRADE_UNDECIDED;
}

bool probe_expect_or(probe *p, const exchange *x, const char *rule, bool held, grade otherwise,
                     const char *expected) {
    losses_note_expiry(p, x);
    if (held && !x->throttled && !(x->status == 404 && x->session->expired) && !is_lost(x) &&
        x->outcome != OUTCOME_BLOCKED && x->outcome != OUTCOME_ABANDONED) {
        probe_pass(p, rule);
        return true;
    }
    // A server that fails every request now has not decided anything about this one.
    bool suspicious = x->status == 500 || is_own_failure(x);
    bool serves = true;
    if (suspicious || (is_lost(x) && x->invalid && !session_is_shared(x->session))) {
        // An SDK may answer a ping before the author's code, which fails the rest, has seen it.
        const char *list = survey_shortest_list(p->session->survey, NULL);
        serves =
            list && is_own_failure(x) ? losses_check_health_by(p, list) : losses_check_health(p);
    }
    bool shut_out = x == x->session->opening && x->session->process; // perhaps, by a lock
    bool fails_all = is_own_failure(x) && (!serves || shut_out) && !p->confirming;
    p->lost |= fails_all;
    grade how = fails_all || (loop_halted(p->run->client->events) && (suspicious || is_lost(x)))
                    ? GRADE_UNDECIDED
                : is_lost(x)          ? grade_of_loss(p, x, otherwise)
                : probe_conclusive(x) ? otherwise
                                      : GRADE_UNDECIDED;
    if (how == GRADE_HELD) {
        probe_skip(p, rule, "the server does not answer invalid input, which it need not");
        return false;
    }
    probe_grade(p, x, rule, how, expected);
    return false;
}

bool probe_expect(probe *p, const exchange *x, const char *rule, bool held, const char *expected) {
    return probe_expect_or(p, x, rule, held, GRADE_BROKEN, expected);
}

static void forward(void *context, const observation *seen) {
    observation plain = *seen;
    plain.at = NULL;
    tell(context, NULL, plain);
}

judge probe_judge(probe *p) {
    return (judge){
        .memory = p->memory, .revision = p->plan->revision, .observe = forward, .context = p};
}

verdict probe_verdict(const probe *p, const char *id) {
    const result *found =
        ledger_get(p->run->ledger, catalogue_find(p->run->options->rules, id), p->plan->revision);
    return found ? found->verdict : VERDICT_UNTESTED;
}

bool probe_has(const probe *p, const char *facts) {
    return !facts_unmet(p->memory, p->plan->facts, facts);
}
