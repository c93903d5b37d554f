// Finds a request that needs credentials, and sends it without them and with bad ones.
#include "suite/probes/auth.h"
#include "client/mirroring.h"
#include "suite/config.h"
#include "transport/url.h"

#include <string.h>

#define MADE_UP_TOKEN "Bearer mcpassay0made0up0token0that0nobody0issued"
#define MALFORMED_TOKEN "Bearer mcpassay malformed, \""
#define TOKEN_RULES "auth.* caching.public-is-not-personal"

constexpr int MOST_SUBJECTS = 4;
constexpr double first_knock_seconds = 2;

static const char *user_authorization(const run *of) {
    return headers_get(&of->options->target.headers, "Authorization");
}

const char *auth_user_token(const probe *p) {
    slice value = slice_of(user_authorization(p->run));
    return slice_is_nocase(slice_word(&value), "Bearer") ? value.data : NULL;
}

// Beside Authorization, the user's other headers are no credentials, and may be needed.
static void set_credentials(const run *of, request *r, const char *authorization) {
    r->anonymous = !user_authorization(of);
    request_header(r, "Authorization", authorization);
    if (headers_get(&of->options->target.headers, "Host")) {
        request_header(r, "Host", headers_get(&of->options->target.headers, "Host"));
    }
}

request auth_request(probe *p, session *on, auth_subject what, const char *authorization) {
    request made = what.method ? request_new(on, p->memory, what.method, what.params)
                               : request_bare(p->memory, "GET");
    set_credentials(p->run, &made, authorization);
    made.invalid = text_is(authorization, MALFORMED_TOKEN);
    return made;
}

exchange *auth_send(probe *p, auth_subject what, const char *authorization) {
    bool opens = text_is(what.method, "initialize");
    session *on = opens
                      ? plan_connect(&(plan){.run = p->run, .revision = p->session->revision}, NULL)
                      : p->session;
    request made = auth_request(p, on, what, authorization);
    exchange *x = session_send(on, &made);
    if (opens) {
        on->opening = x; // so that a session which it begins is ended
    } else {
        LIST_ADD(p->memory, p->sent, x);
    }
    return x;
}

bool auth_served(const exchange *x) {
    return x->kind == SENT_BARE ? web_is_stream(x) : x->result && !exchange_refused(x);
}

static bool is_denied(const exchange *x) {
    return x->status == 401 || x->status == 403;
}

void auth_learn_protection(run *of) {
    if (!of->options->target.headers.count) {
        return;
    }
    session *s = session_new(of->client, CHANNEL_HTTP, REVISION_MODERN);
    request knock = request_new(s, s->memory, "server/discover", NULL);
    set_credentials(of, &knock, NULL);
    knock.document = true; // the era is not known yet, so nothing here can be judged
    request_header(&knock, "Accept", "application/json, text/event-stream");
    request_header(&knock, HEADER_VERSION, revision_name(REVISION_MODERN));
    request_header(&knock, "Mcp-Method", "server/discover");
    exchange *x = session_send(s, &knock);
    exchange_watch(x, NULL, fmin(first_knock_seconds, of->options->target.timeout));
    of->guarded = is_denied(x);
    session_close(s);
    session_free(s);
}

static const char *authenticates_rule(const probe *p) {
    return p->session->channel == CHANNEL_SSE ? "sse.authenticates" : "http.authenticates";
}

static void note_protected(probe *p) {
    p->plan->facts = arena_format(p->run->memory, "%sprotected ", p->plan->facts);
    probe_pass(p, authenticates_rule(p));
}

static void note_open(probe *p) {
    const char *url = p->run->client->url;
    if (url_is_loopback(url)) {
        probe_skip(p, authenticates_rule(p), "the server is on loopback");
    } else if (strpbrk(url, "?@")) {
        probe_skip(p, authenticates_rule(p), "the URL may hold a credential");
    } else {
        probe_report(p, NULL, authenticates_rule(p), GRADE_NOTE,
                     "the server is not on loopback, and serves requests without credentials");
    }
}

static void skip_rules(probe *p, const char *why) {
    const catalogue *all = p->run->options->rules;
    for (size_t i = 0; i < all->rules.count; i++) {
        const rule *each = all->rules.items[i];
        if (rule_matches_any(TOKEN_RULES, each->id)) {
            probe_skip(p, each->id, why);
        }
    }
}

static const char *doing(probe *p, auth_subject what, const char *how) {
    return p->doing = arena_format(p->memory, "%.80s %s", what.method ? what.method : "GET", how);
}

static void judge_refusals(const auth_hearing *h, const exchange *malformed) {
    probe *p = h->probe;
    doing(p, h->subject, "without a token");
    web_expect(p, h->bare, "auth.no-token.401", h->bare->status == 401,
               h->may_be_open && !is_denied(h->bare) ? GRADE_UNDECIDED : h->broken, "status 401");
    doing(p, h->subject, "with a made-up token");
    bool refused = web_expect(p, h->made_up, "auth.invalid-token.401", h->made_up->status == 401,
                              h->broken, "status 401");
    doing(p, h->subject, "with a malformed Authorization header");
    // Where it fares as any bad token does, that is the same fault.
    web_expect(p, malformed, "auth.malformed.400",
               malformed->status == 400 || malformed->status == 401,
               refused || malformed->status != h->made_up->status ? h->broken : GRADE_UNDECIDED,
               "status 400 or 401");
}

// Returns whether the server uses the framework.
static bool hear(auth_hearing *h) {
    probe *p = h->probe;
    h->made_up = auth_send(p, h->subject, MADE_UP_TOKEN);
    exchange *malformed = auth_send(p, h->subject, MALFORMED_TOKEN);
    web_wait(h->made_up);
    web_wait(malformed);
    h->refusal = h->bare->status == 401 ? h->bare : h->made_up->status == 401 ? h->made_up : NULL;
    if (!auth_judge_framework(h)) {
        skip_rules(p, "the server has a scheme of its own, not MCP authorization");
        return false;
    }
    judge_refusals(h, malformed);
    auth_judge_challenges(h);
    return true;
}

static auth_subject subject_of(const cJSON *sent) {
    return (auth_subject){json_get_text(sent, "method"), json_get(sent, "params")};
}

void auth_test_locked_server(run *of) {
    const exchange *challenge = of->found.challenge;
    bool old_sse = of->found.channel == CHANNEL_SSE;
    probe p =
        probe_outside(run_add_unopened_plan(of, old_sse ? REVISION_2024_11_05 : REVISION_MODERN),
                      "authorization");
    of->report->locked_out = true;
    if (old_sse) {
        probe_pass(&p, "sse.authenticates");
        return;
    }
    p.session = plan_connect(&(plan){.run = of, .revision = challenge->session->revision}, NULL);
    auth_hearing h = {.probe = &p, .subject = subject_of(challenge->sent), .may_be_open = true};
    h.bare = web_wait(auth_send(&p, h.subject, NULL));
    probe_pass(&p, authenticates_rule(&p));
    const char *vouched = config_token(of->options->config, "valid");
    if (hear(&h) && vouched && text_is(vouched, auth_user_token(&p))) {
        // It may have expired since.
        doing(&p, h.subject, "with the token that --config calls valid");
        web_expect(&p, challenge, "auth.bearer-header.accepted", false, GRADE_DOUBTFUL, "a result");
    }
}

// Any of them may be open while others are protected.
static size_t list_subjects(probe *p, auth_subject subjects[MOST_SUBJECTS]) {
    size_t count = 0;
    const tool_record *tool = quickest_tool(p, tool_is_plain);
    const listing *resources = &p->plan->survey->lists[LIST_RESOURCES];
    subjects[count++] = (auth_subject){request_ping_method(p->session), NULL};
    subjects[count++] = (auth_subject){web_plain_method(p), NULL};
    if (resources->entries.count) {
        subjects[count++] =
            (auth_subject){"resources/read",
                           json_build(p->memory, "{'uri':%s}", resources->entries.items[0]->key)};
    }
    if (tool) {
        subjects[count++] = subject_of(tool_request(p, tool, tool->arguments).body);
    }
    return count;
}

// A refusal in any form, where the user's credentials are served.
static bool needs_credentials(const probe *p, const exchange *bare, const exchange *control) {
    return auth_served(control) && !auth_served(bare) && web_decided(bare) &&
           (is_denied(bare) || user_authorization(p->run));
}

// On connections that have carried credentials.
static void try_subjects(auth_hearing *h, exchange **served) {
    probe *p = h->probe;
    auth_subject subjects[MOST_SUBJECTS];
    exchange *bare[MOST_SUBJECTS];
    exchange *control[MOST_SUBJECTS];
    size_t count = list_subjects(p, subjects);
    for (size_t i = 0; i < count; i++) {
        request allowed =
            request_new(p->session, p->memory, subjects[i].method, subjects[i].params);
        bare[i] = auth_send(p, subjects[i], NULL);
        control[i] = probe_send(p, &allowed);
    }
    for (size_t i = 0; i < count; i++) {
        bool needed = needs_credentials(p, web_wait(bare[i]), web_wait(control[i]));
        if (needed && (!h->bare || (!is_denied(h->bare) && is_denied(bare[i])))) {
            h->subject = subjects[i];
            h->bare = bare[i];
            p->control = control[i];
        }
        // The weightiest one shows it best; in 2026-07-28 only the first is known to be protected.
        if (auth_served(bare[i]) && (i == 0 || p->plan->revision != REVISION_MODERN)) {
            *served = bare[i];
        }
    }
}

static void judge_remembered(probe *p, const exchange *served, const char *why) {
    p->doing = arena_format(p->memory, "%.80s without a token, %s,",
                            served->method ? served->method : served->http_method, why);
    web_expect(p, served, "auth.every-request", false,
               auth_user_token(p) ? GRADE_BROKEN : GRADE_DOUBTFUL, "status 401");
}

// Returns what was served without a token although it needs one, or NULL.
static const exchange *find_protection(auth_hearing *h) {
    probe *p = h->probe;
    exchange *served = NULL;
    try_subjects(h, &served);
    if (p->plan->revision == REVISION_MODERN && served && p->run->guarded) {
        request fresh = auth_request(p, p->session, subject_of(served->sent), NULL);
        fresh.new_connection = true;
        exchange *x = h->bare ? NULL : web_wait(probe_send(p, &fresh));
        if (x && is_denied(x)) {
            h->subject = subject_of(served->sent);
            h->bare = x;
        }
        return served;
    }
    if (h->bare || p->plan->revision == REVISION_MODERN || p->run->found.one_process) {
        return NULL;
    }
    auth_subject opening = subject_of(p->plan->first->opening->sent);
    exchange *x = web_wait(auth_send(p, opening, NULL));
    if (!is_denied(x)) {
        return NULL;
    }
    h->subject = opening;
    h->bare = x;
    return served;
}

// Middleware is often put on POST alone.
static void test_bare_stream(probe *p) {
    if (p->session->id && p->run->guarded && p->plan->stream && web_is_stream(p->plan->stream)) {
        exchange *x = auth_send(p, (auth_subject){0}, NULL);
        exchange_watch(x, exchange_has_head, probe_patience(p));
        if (web_is_stream(x)) {
            judge_remembered(p, x, "but with the session id");
        }
    }
}

exchange *auth_try_bare_delete(probe *p) {
    if (!p->run->guarded) {
        return NULL;
    }
    request end = request_bare(p->memory, "DELETE");
    set_credentials(p->run, &end, NULL);
    exchange *x = web_wait(probe_send(p, &end));
    if (!exchange_has_2xx(x)) {
        return NULL;
    }
    p->control = NULL;
    judge_remembered(p, x, "but with the session id");
    return x;
}

// Only with nothing else going on is a request sure to take the connection of the one before.
static void test_used_connection(probe *p) {
    if (!p->run->guarded || probe_verdict(p, "auth.every-request") != VERDICT_PASS) {
        return;
    }
    p->control = probe_call(p, "server/discover", NULL);
    const exchange *x = web_wait(auth_send(p, (auth_subject){"server/discover", NULL}, NULL));
    if (auth_served(x)) {
        judge_remembered(p, x, "after one that had a token");
    } else if (p->plan->listens) {
        exchange *listen = auth_send(p, subject_of(listen_request(p, full_filter(p)).body), NULL);
        exchange_watch(listen, exchange_has_notification, probe_patience(p));
        p->control = x;
        p->doing = "subscriptions/listen without a token";
        // It may be meant to be open, though hardly where discovery is not.
        probe_grade(p, listen, "auth.every-request",
                    listen->notifications.count ? GRADE_DOUBTFUL : GRADE_HELD, "status 401");
    }
}

static void test_authorization(probe *p) {
    auth_hearing h = {.probe = p};
    const exchange *remembered = NULL;
    if (p->run->options->target.headers.count) {
        remembered = find_protection(&h);
    } else if (p->session->challenged) {
        h.subject = subject_of(p->session->challenged);
        h.may_be_open = true;
        h.bare = web_wait(auth_send(p, h.subject, NULL));
    }
    if (!h.bare && !remembered) {
        note_open(p);
        return;
    }
    note_protected(p);
    if (h.bare && !hear(&h)) {
        return;
    }
    if (remembered) {
        p->control = h.bare;
        judge_remembered(p, remembered,
                         p->session->id ? "but with the session id" : "after one that had a token");
    } else if (auth_user_token(p)) {
        probe_pass(p, "auth.every-request");
        test_bare_stream(p);
    }
    if (h.bare) {
        p->control = NULL;
        auth_test_tokens(&h);
    }
}

// HTTP+SSE defines no scheme.
static void test_sse_authentication(probe *p) {
    bool denied = p->run->guarded;
    if (!denied && p->run->options->target.headers.count && !p->run->found.one_process) {
        denied = is_denied(web_wait(auth_send(p, (auth_subject){0}, NULL)));
    }
    denied ? note_protected(p) : note_open(p);
}

const probe_kind auth_probes[] = {
    {"authorization", "auth.* http.authenticates", "http", PLACE_ALONE, test_authorization, NULL},
    {"a used connection without credentials", "auth.every-request", "http modern", PLACE_LAST,
     test_used_connection, NULL},
    {"a stream without credentials", "sse.authenticates", "sse", PLACE_MAIN,
     test_sse_authentication, NULL},
    {"a public result for another user", "caching.public-is-not-personal", "http", PLACE_ALONE,
     auth_test_public_results, NULL},
    {0},
};
