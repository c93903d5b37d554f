#include "client/detect.h"

#include "transport/url.h"

// Silence on the probe cannot be told from a slow start until another process has answered.
constexpr double silence_suspected = 0.5;
constexpr double overtaking_margin = 0.25;

static session *add_session(client *owner, detection *found, revision speaking) {
    session *s = session_new(owner, found->channel, speaking);
    LIST_ADD(owner->memory, found->made, s);
    session_connect(s);
    return s;
}

static exchange *send_initialize(session *s) {
    s->revision = s->channel == CHANNEL_SSE ? REVISION_2024_11_05 : REVISION_NEWEST_LEGACY;
    return session_initialize(s, revision_name(s->revision), true);
}

// Some legacy servers answer every unknown method with an empty result.
static bool is_discovery(const exchange *x) {
    return json_get(x->result, "supportedVersions") || json_get(x->result, "resultType") ||
           (json_get(x->result, "capabilities") && !json_get(x->result, "protocolVersion"));
}

// A server may answer the probe only to say that its versions are all legacy ones.
static bool serves_modern(session *s) {
    const cJSON *versions = json_get(s->opening->result, "supportedVersions");
    bool listed = !json_first(versions);
    JSON_EACH (version, versions) {
        listed |= text_is(json_text(version), revision_name(REVISION_MODERN));
    }
    return is_discovery(s->opening) &&
           (listed || session_call(s, "tools/list", NULL)->code != ERROR_UNSUPPORTED_VERSION);
}

static bool either_settled(void *pair) {
    exchange **both = pair;
    return exchange_settled(both[0]) || exchange_settled(both[1]);
}

// A server may name only the versions that it has, in an error.
static const char *offered_in_error(const exchange *x) {
    revision best = REVISION_COUNT;
    JSON_EACH (version, json_at(x->error, "/data/supported")) {
        revision each = revision_parse(slice_of(json_text(version)));
        best = each < REVISION_MODERN && (best == REVISION_COUNT || each > best) ? each : best;
    }
    return best < REVISION_NEWEST_LEGACY ? revision_name(best) : NULL;
}

static void finish_legacy(detection *found, session *s) {
    exchange *x = exchange_wait(s->opening);
    found->initialize = found->initialize ? found->initialize : x;
    const char *older = offered_in_error(x);
    if (older) {
        s->revision = revision_parse(slice_of(older));
        x = exchange_wait(session_initialize(s, older, true));
    }
    if (x->result) {
        session_initialized(s);
        found->legacy = s;
    }
}

void detect_legacy(client *owner, detection *found) {
    session *s = add_session(owner, found, REVISION_NEWEST_LEGACY);
    s->timeout = found->modern ? session_restart_timeout(found->modern) : 0;
    send_initialize(s);
    finish_legacy(found, s);
    s->timeout = 0;
}

// A modern server whose server/discover is broken still serves other requests.
static void try_ordinary_request(client *owner, detection *found) {
    static const char *const methods[] = {"tools/list", "resources/list", "prompts/list"};
    session *s = add_session(owner, found, REVISION_MODERN);
    for (size_t i = 0; i < COUNT(methods) && !found->modern; i++) {
        exchange *x = session_call(s, methods[i], NULL);
        if (json_get(x->result, "resultType")) {
            found->modern = s;
        } else if (x->outcome != OUTCOME_ANSWERED) {
            return;
        }
    }
}

// The real path of a dual-era client: initialize follows the probe on the same process.
static bool fall_back_in_place(detection *found, session *s) {
    exchange *probe = s->opening;
    bool was_answered = exchange_settled(probe);
    probe->off_era = true; // a late answer to it is no legacy message
    exchange *both[] = {probe, send_initialize(s)};
    loop *events = s->client->events;
    if (!was_answered) {
        loop_wait(events, either_settled, both, loop_now(events) + s->client->target->timeout);
        exchange_watch(probe, NULL, overtaking_margin);
        exchange_expire(probe);
    }
    if (!was_answered && is_discovery(probe)) {
        return false;
    }
    finish_legacy(found, s);
    return true;
}

// Starts a second process if the probe takes long. Returns it, or NULL.
static session *await_probe(client *owner, detection *found) {
    exchange *probe = found->discover;
    if (exchange_watch(probe, NULL, silence_suspected) || owner->target->jobs == 1) {
        return NULL;
    }
    session *second = add_session(owner, found, REVISION_NEWEST_LEGACY);
    exchange *both[] = {probe, send_initialize(second)};
    double deadline = owner->target->start_timeout + probe->sent_at;
    while (!either_settled(both) && client_now(owner) < deadline && !loop_halted(owner->events)) {
        loop_wait(owner->events, either_settled, both, fmin(deadline, client_now(owner) + 0.5));
        exchange_watch(probe, NULL, 0);
    }
    if (!either_settled(both)) {
        exchange_expire(both[0]);
        exchange_expire(both[1]);
    } else if (!both[1]->result) {
        exchange_wait(probe);
    }
    return second;
}

static bool died_unheard(const session *s) {
    return s->ended && s->startup == 0;
}

static void detect_modern_stdio(client *owner, detection *found, session *second) {
    if (!second && owner->target->jobs != 1) {
        second = add_session(owner, found, REVISION_NEWEST_LEGACY);
        send_initialize(second);
    }
    if (second) {
        second->timeout = session_restart_timeout(found->modern);
        finish_legacy(found, second);
        second->timeout = 0;
    }
    // One that is shut out by a lock may stay up, and fail all that it is asked.
    found->legacy_deferred = found->one_process =
        !second || second->startup == 0 || second->opening->code == ERROR_INTERNAL;
    found->initialize = found->legacy_deferred ? NULL : found->initialize;
}

static void detect_stdio(client *owner, detection *found) {
    session *first = add_session(owner, found, REVISION_MODERN);
    if (!first->process) {
        found->failure = first->failure;
        return;
    }
    exchange *probe = found->discover = session_discover(first);
    session *second = await_probe(owner, found);
    if (!second) {
        exchange_watch(probe, NULL, owner->target->timeout);
    }
    bool hopeless =
        second && probe->outcome == OUTCOME_SILENT && second->startup == 0 && !second->ended;
    bool modern = serves_modern(first);
    if (!modern && !first->ended && !hopeless && !fall_back_in_place(found, first)) {
        session_close(first); // it was only slow, and has now seen both eras
        first = add_session(owner, found, REVISION_MODERN);
        modern = session_open(first, false);
    }
    if (modern) {
        found->modern = first;
        detect_modern_stdio(owner, found, second);
        return;
    }
    if (found->legacy || hopeless) {
        return;
    }
    found->exits_on_probe = first->ended;
    session_close(first);
    if (second && !died_unheard(second)) {
        finish_legacy(found, second);
    } else if (found->exits_on_probe) {
        detect_legacy(owner, found);
    }
}

static bool is_absent_endpoint(const exchange *x) {
    return x->outcome == OUTCOME_ENDED || (x->status >= 400 && x->status < 500 && x->status != 401);
}

static void detect_http(client *owner, detection *found) {
    session *first = add_session(owner, found, REVISION_MODERN);
    exchange *probe = found->discover = exchange_wait(session_discover(first));
    found->modern = serves_modern(first) ? first : NULL;
    if (probe->unreachable) {
        return;
    }
    detect_legacy(owner, found);
    if (!found->modern && !found->legacy && is_absent_endpoint(found->initialize)) {
        found->channel = CHANNEL_SSE;
        session *s = add_session(owner, found, REVISION_2024_11_05);
        if (s->post_url) {
            found->initialize = send_initialize(s);
            finish_legacy(found, s);
        } else if (s->stream->streamed && s->stream->status == 200) {
            found->failure =
                arena_format(owner->memory, "the URL looks like HTTP+SSE, but %s", s->failure);
        } else {
            found->channel = CHANNEL_HTTP;
            found->challenge = s->stream->status == 401 ? s->stream : NULL;
            found->old_stream = s->stream;
        }
    }
}

static const char *http_hint(const exchange *x) {
    if (x->status == 401 || x->status == 403) {
        return "; give valid credentials with -H or --bearer-env";
    }
    if (x->code == ERROR_HEADER_MISMATCH) {
        return "; a gateway may be dropping or changing the Mcp-* headers";
    }
    return x->status == 404 || x->status == 405 ? "; check the URL's path, which is often /mcp"
                                                : "";
}

static const char *explain(const detection *found, arena *memory) {
    const exchange *probe = found->challenge ? found->challenge : found->discover;
    const exchange *opening = found->initialize;
    if (probe->unreachable) {
        return arena_format(memory, "cannot connect: %s", probe->cause);
    }
    const char *first = exchange_describe(probe, memory);
    const char *second = opening ? exchange_describe(opening, memory) : first;
    if (found->challenge) {
        return arena_format(memory, "the server did not let us in (status %d)%s", probe->status,
                            http_hint(probe));
    }
    bool same = text_is(first, second);
    const char *hint =
        probe->outcome == OUTCOME_SILENT && probe->session->process
            ? "; if it is slow to start, raise --start-timeout"
            : http_hint(opening && probe->code != ERROR_HEADER_MISMATCH ? opening : probe);
    const exchange *get = found->old_stream;
    if (get && (get->status / 100 == 3 || get->status >= 500 || !get->status)) {
        hint = arena_format(memory, "; a GET for HTTP+SSE got %s", exchange_describe(get, memory));
    }
    if (probe->session->process && probe->session->first_noise) {
        hint = arena_format(memory, "; its stdout holds text that is not a message (%.120s)%s",
                            probe->session->first_noise, hint);
    }
    return arena_format(memory, "nothing that looks like MCP: server/discover %s%s%s%s%s",
                        same ? "and initialize got " : "got ", first,
                        same ? "" : ", and initialize got ", same ? "" : second, hint);
}

static bool is_refusal(const exchange *x) {
    return x && x->outcome == OUTCOME_ANSWERED && x->error;
}

static void check_version(detection *found, arena *memory) {
    const char *version = json_get_text(found->legacy->opening->result, "protocolVersion");
    if (version && revision_parse(slice_of(version)) >= REVISION_MODERN) {
        found->failure = arena_format(
            memory,
            "the server answers initialize with the version %.40s, which is no legacy revision",
            version);
        found->legacy = NULL;
    }
}

detection detect(client *owner) {
    detection found = {.channel = owner->url ? CHANNEL_HTTP : CHANNEL_STDIO};
    owner->url ? detect_http(owner, &found) : detect_stdio(owner, &found);
    if (found.legacy) {
        check_version(&found, owner->memory);
    }
    if (!found.modern && !found.legacy && !found.failure && is_refusal(found.initialize) &&
        found.channel != CHANNEL_SSE) {
        try_ordinary_request(owner, &found);
    }
    if (found.modern || found.legacy) {
        found.failure = NULL;
    } else if (loop_halted(owner->events)) {
        found.failure = loop_halted(owner->events);
    } else if (!found.failure && found.discover) {
        found.challenge = found.discover->status == 401                         ? found.discover
                          : found.initialize && found.initialize->status == 401 ? found.initialize
                                                                                : found.challenge;
        if (!found.challenge && found.discover->status == 403) { // as for a missing API key
            found.challenge = found.discover;
        }
        found.failure = explain(&found, owner->memory);
    }
    for (size_t i = 0; i < found.made.count; i++) {
        if (found.made.items[i] != found.modern && found.made.items[i] != found.legacy) {
            session_close(found.made.items[i]);
        }
    }
    return found;
}
