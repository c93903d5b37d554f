// The rules that need real tokens, which --config names.
#include "suite/config.h"
#include "suite/probes/auth.h"
#include "transport/url.h"

constexpr int MOST_RESOURCES_COMPARED = 20;

// The header for the configured token, or NULL.
static const char *bearer_of(const probe *p, const char *key) {
    const char *token = config_token(p->run->options->config, key);
    return token ? arena_format(p->memory, "Bearer %s", token) : NULL;
}

static exchange *send_with(probe *p, auth_subject what, const char *key) {
    return what.method && bearer_of(p, key) ? auth_send(p, what, bearer_of(p, key)) : NULL;
}

static exchange *await(probe *p, exchange *x, const char *how) {
    p->doing = arena_format(p->memory, "%.80s with %s", x->method, how);
    return web_wait(x);
}

// Only a token that the user gave for this: URLs get logged.
static exchange *send_in_query(const auth_hearing *h) {
    probe *p = h->probe;
    const char *token = config_token(p->run->options->config, "disposable");
    if (!token || text_is(h->subject.method, "initialize")) {
        return NULL;
    }
    request made = auth_request(p, p->session, h->subject, NULL);
    made.url = url_with_query(p->memory, p->run->client->url, "access_token", token);
    made.new_connection = true;
    return probe_send(p, &made);
}

static void judge_query(const auth_hearing *h, exchange *x, exchange *control) {
    probe *p = h->probe;
    p->control = control;
    if (auth_served(await(p, control, "the disposable token in its header"))) {
        await(p, x, "a token in the query string alone");
        web_expect(p, x, "auth.query-token.ignored", !auth_served(x), h->broken, "status 401");
    } else {
        web_expect(p, control, "auth.query-token.ignored", false, GRADE_UNDECIDED, NULL);
    }
    p->control = NULL;
}

static void judge_narrow(const auth_hearing *h, exchange *x) {
    probe *p = h->probe;
    await(p, x, "a token that lacks its scope");
    // A server may hide what the token does not reach.
    bool hidden = x->code == ERROR_INVALID_PARAMS || x->code == ERROR_METHOD_NOT_FOUND;
    if (!web_expect(p, x, "auth.insufficient-scope.403", x->status == 403,
                    hidden ? GRADE_DOUBTFUL : h->broken, "status 403")) {
        return;
    }
    const challenge *bearer = auth_bearer(p->memory, x);
    const char *lack = !bearer ? "a Bearer challenge"
                       : !text_is(challenge_get(bearer, "error"), "insufficient_scope")
                           ? "error=\"insufficient_scope\""
                       : !challenge_get(bearer, "scope")             ? "scope"
                       : !challenge_get(bearer, "resource_metadata") ? "resource_metadata"
                                                                     : NULL;
    probe_report(p, x, "auth.insufficient-scope.challenge", lack ? GRADE_BROKEN : GRADE_HELD,
                 "the 403 for a missing scope lacks %s", lack ? lack : "");
    auth_judge_scope(p, x, challenge_get(bearer, "scope"));
}

static void test_scopes(const auth_hearing *h) {
    probe *p = h->probe;
    request call;
    if (!probe_trigger_request(p, "scoped", &call)) {
        return;
    }
    auth_subject scoped = {"tools/call", json_get(call.body, "params")};
    // A token that is refused everywhere shows nothing about scopes.
    exchange *narrow_valid = send_with(p, h->subject, "narrowScope");
    exchange *narrow = send_with(p, scoped, "narrowScope");
    exchange *broad = send_with(p, scoped, "broadScope");
    if (narrow && await(p, narrow_valid, "the narrowScope token")->status == 401) {
        web_expect(p, narrow_valid, "auth.insufficient-scope.403", false, GRADE_UNDECIDED, NULL);
    } else if (narrow) {
        judge_narrow(h, narrow);
    }
    if (broad) {
        await(p, broad, "a token whose scope implies the needed one");
        web_expect(p, broad, "auth.scope.hierarchy", auth_served(broad),
                   broad->status == 403 ? h->broken : GRADE_UNDECIDED, "a result");
    }
}

void auth_test_tokens(const auth_hearing *h) {
    probe *p = h->probe;
    const char *token = auth_user_token(p);
    exchange *lower =
        token ? auth_send(p, h->subject, arena_format(p->memory, "bearer %s", token)) : NULL;
    exchange *expired = send_with(p, h->subject, "expired");
    exchange *foreign = send_with(p, h->subject, "otherAudience");
    exchange *upper = send_with(p, h->subject, "upperCaseAudience");
    exchange *in_query = send_in_query(h);
    if (in_query) {
        judge_query(h, in_query, send_with(p, h->subject, "disposable"));
    }
    if (lower) {
        await(p, lower, "a valid token under the scheme bearer, in lower case,");
        // The token may have run out meanwhile.
        bool refused = lower->status >= 400 &&
                       auth_served(web_wait(
                           auth_send(p, h->subject, arena_format(p->memory, "Bearer %s", token))));
        web_expect(p, lower, "auth.bearer-header.accepted", auth_served(lower),
                   refused ? h->broken : GRADE_UNDECIDED, "a result");
    }
    if (expired) {
        await(p, expired, "an expired token");
        web_expect(p, expired, "auth.invalid-token.401", expired->status == 401, h->broken,
                   "status 401");
    }
    if (foreign) {
        await(p, foreign, "a token for another resource");
        // Where any bad token fares so, that is the same fault.
        web_expect(p, foreign, "auth.audience.checked", foreign->status == 401,
                   foreign->status == h->made_up->status ? GRADE_UNDECIDED : h->broken,
                   "status 401");
    }
    if (upper) {
        await(p, upper, "a token whose audience is in upper case");
        web_expect(p, upper, "auth.audience.any-case", auth_served(upper), h->broken, "a result");
    }
    test_scopes(h);
}

// What a shared cache would hand out.
static const cJSON *public_part(const probe *p, exchange *x) {
    if (!text_is(json_get_text(web_wait(x)->result, "cacheScope"), "public")) {
        return NULL;
    }
    cJSON *part = json_copy(p->memory, x->result);
    static const char *const passing[] = {"_meta", "ttlMs", "nextCursor", "cacheScope"};
    for (size_t i = 0; i < COUNT(passing); i++) {
        json_set(p->memory, part, passing[i], NULL);
    }
    return part;
}

static exchange *send_as_first_user(probe *p, auth_subject what) {
    request made = request_new(p->session, p->memory, what.method, what.params);
    return probe_send(p, &made);
}

typedef struct {
    auth_subject what;
    exchange *first, *second;
} two_users;

static void compare_users(probe *p, two_users both) {
    const cJSON *mine = public_part(p, both.first);
    const cJSON *theirs = public_part(p, both.second);
    if (!mine || !theirs) {
        return;
    }
    // Results change with time too, so the difference has to repeat.
    bool personal = !json_equal(mine, theirs) &&
                    json_equal(mine, public_part(p, send_as_first_user(p, both.what))) &&
                    json_equal(theirs, public_part(p, send_with(p, both.what, "secondUser")));
    p->control = both.first;
    probe_report(p, both.second, "caching.public-is-not-personal",
                 personal ? GRADE_BROKEN : GRADE_HELD,
                 "%s is marked public, but differs between two users", both.what.method);
}

void auth_test_public_results(probe *p) {
    if (!bearer_of(p, "secondUser")) {
        return;
    }
    LIST(two_users) all = {0};
    for (list_kind kind = 0; kind < LIST_KINDS; kind++) {
        if (p->plan->survey->lists[kind].pages.count) {
            LIST_ADD(p->memory, all, (two_users){.what = {list_kinds[kind].method, NULL}});
        }
    }
    for (p->item = 0; p->item < sample_size(p->plan, LIST_RESOURCES, MOST_RESOURCES_COMPARED);
         p->item++) {
        const char *uri = sample_entry(p, LIST_RESOURCES, MOST_RESOURCES_COMPARED)->key;
        LIST_ADD(p->memory, all,
                 (two_users){.what = {"resources/read", json_build(p->memory, "{'uri':%s}", uri)}});
    }
    for (size_t i = 0; i < all.count; i++) {
        all.items[i].first = send_as_first_user(p, all.items[i].what);
        all.items[i].second = send_with(p, all.items[i].what, "secondUser");
    }
    for (size_t i = 0; i < all.count; i++) {
        compare_users(p, all.items[i]);
    }
    if (web_wait(send_with(p, (auth_subject){"server/discover", NULL}, "secondUser"))->result) {
        probe_pass(p, "caching.public-is-not-personal"); // unless one was found above
    }
}
