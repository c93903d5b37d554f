// What a legacy-only server has to change for 2026-07-28, from what it was seen to do.
#include "suite/probes/web.h"

typedef struct {
    bool old_sse, sessions, get_stream, resumable, requests, logging, subscribe, changes, not_found,
        url_required;
} habits;

static bool has_sent_code(const session *s, const char *code) {
    return session_has_seen(s, SEEN_ERROR_CODE, slice_of(code));
}

static habits habits_of(const run *of) {
    habits seen = {.old_sse = of->found.channel == CHANNEL_SSE};
    for (size_t i = 0; i < of->found.made.count; i++) {
        const session *s = of->found.made.items[i];
        const cJSON *can = s->server_capabilities;
        seen.sessions |= s->id != NULL;
        seen.resumable |= session_has_seen(s, SEEN_RESUMABLE, (slice){0});
        seen.requests |= s->asked;
        seen.logging |= s->logs > 0 || json_get(can, "logging");
        seen.subscribe |= cJSON_IsTrue(json_at(can, "/resources/subscribe"));
        JSON_EACH (feature, can) {
            seen.changes |= cJSON_IsTrue(json_get(feature, "listChanged"));
        }
        seen.not_found |= has_sent_code(s, "-32002");
        seen.url_required |= has_sent_code(s, "-32042");
    }
    for (size_t i = 0; i < of->plans.count; i++) {
        const exchange *stream = of->plans.items[i]->stream;
        seen.get_stream |= stream && web_is_stream(stream);
    }
    return seen;
}

void advise_migration(run *of) {
    habits seen = habits_of(of);
    const struct {
        bool applies;
        const char *change;
    } steps[] = {
        {true, "Answer server/discover, and read the version and the client's capabilities from "
               "each request's _meta instead of initialize."},
        {true, "Give every result a resultType, and lists and reads a ttlMs and a cacheScope."},
        {seen.old_sse, "Replace HTTP+SSE, which is deprecated, with one endpoint that takes POST."},
        {of->found.channel != CHANNEL_STDIO,
         "Check the MCP-Protocol-Version, Mcp-Method and Mcp-Name headers against the body."},
        {seen.sessions, "Drop Mcp-Session-Id: pass state as handles in tool arguments."},
        {seen.get_stream, "Replace the GET stream with subscriptions/listen."},
        {seen.changes && !seen.get_stream,
         "Send list changes only to a subscriptions/listen that asks for them."},
        {seen.subscribe, "Replace resources/subscribe with the resourceSubscriptions filter of "
                         "subscriptions/listen."},
        {seen.resumable, "Drop resumption by Last-Event-ID: a broken stream cancels its request."},
        {seen.requests, "Send no requests: return input_required with inputRequests, and take the "
                        "answers from the retry."},
        {seen.logging, "Replace logging/setLevel with the logLevel in each request's _meta, or log "
                       "to stderr: protocol logging is deprecated."},
        {seen.not_found, "Answer a missing resource with -32602 instead of -32002."},
        {seen.url_required, "Replace the error -32042 with a URL elicitation in inputRequests."},
    };
    for (size_t i = 0; i < COUNT(steps); i++) {
        if (steps[i].applies) {
            LIST_ADD(of->memory, of->report->migration, steps[i].change);
        }
    }
}
