// Faults of the OAuth resource server.
#include "fault.h"
#include "http.h"

#define GUARDED MODERN AUTH
#define METADATA "resource_metadata='$(origin)/.well-known/oauth-protected-resource/mcp'"
#define CHALLENGE(when, value) HEADER(when, "WWW-Authenticate", value)
#define AMEND(when, old, new) REWRITE(AT_HEAD, when, old, new)
#define DOCUMENT(pointer, json) SET("path:oauth-protected-resource", pointer, json)
#define NO_METADATA REPLY("path:oauth-protected-resource", 404)
#define NO_POINTER AMEND("401", ", " METADATA, "")

static void take_query_token(moment *now, const fault_step *step) {
    arena *memory = now->http->memory;
    for (slice rest = slice_of(now->http->query); rest.len;) {
        slice value = slice_next(&rest, '&');
        if (slice_is(slice_next(&value, '='), step->what)) {
            json_set(memory, now->message, "authorization",
                     json_string(memory, arena_format(memory, "Bearer %.*s", SLICE_ARG(value))));
        }
    }
}

const fault auth_faults[] = {
    FAULT("auth.framework", WARN, GUARDED, CHALLENGE("401|400 !response", "ApiKey realm='notes'"),
          REPLY("path:.well-known", 404)),
    FAULT("auth.framework/403", WARN, GUARDED, LIKE("auth.framework"), STATUS("401", 403)),
    FAULT("auth.framework/fixed-bearer-key", WARN, GUARDED, CHALLENGE("401", "Bearer"),
          REPLY("path:.well-known", 404)),
    FAULT("auth.no-token.401", FAIL, GUARDED, STATUS("token-missing", 403)),
    FAULT("auth.invalid-token.401", FAIL, GUARDED, SKIP("token-unknown")),
    FAULT("auth.invalid-token.401/expired", FAIL, GUARDED, SKIP("token-expired")),
    FAULT("auth.invalid-token.401/status", FAIL, GUARDED, STATUS("token-unknown", 403)),
    FAULT("auth.malformed.400", FAIL, GUARDED, STATUS("token-malformed", 500)),
    FAULT("auth.bearer-header.accepted", WARN, GUARDED, REPLY("@authorization^test-valid", 401),
          CHALLENGE("401 @authorization^test-valid",
                    "Bearer error='invalid_token', scope='notes:read', " METADATA)),
    FAULT("auth.bearer-header.accepted/scheme-case", FAIL, GUARDED,
          DO(AT_HTTP, "@authorization !@authorization^Bearer", fault_edit, "/authorization", NULL)),
    NAMED("odd/token-runs-out", "", "untested", GUARDED,
          MARK(AT_HTTP, "@authorization^bearer", "late"),
          DO(AT_HTTP, "after:late", fault_edit, "/authorization", "'Bearer stale'")),
    FAULT("auth.every-request", FAIL, GUARDED, MARK(AT_REQUEST, "", "$(connection)"),
          SKIP("token-missing after:$(connection)")),
    FAULT("auth.every-request/session", FAIL, LEGACY AUTH, SKIP("token-missing @mcp-session-id")),
    FAULT("auth.every-request/get", FAIL, LEGACY AUTH, SKIP("token-missing GET")),
    FAULT("auth.every-request/delete", FAIL, LEGACY AUTH, SKIP("token-missing DELETE")),
    FAULT("auth.every-request/listen", WARN, GUARDED,
          SKIP("token-missing @mcp-method=subscriptions/listen")),
    FAULT("auth.query-token.ignored", FAIL, GUARDED,
          DO(AT_HTTP, "", take_query_token, "access_token", NULL)),
    FAULT("auth.challenge.present", FAIL, GUARDED, CHALLENGE("401", NULL)),
    FAULT("auth.challenge.syntax", FAIL, GUARDED,
          AMEND("401", "scope=", "scope='notes:read', scope=")),
    FAULT("auth.challenge.syntax/unquoted", FAIL, GUARDED,
          AMEND("401", "Bearer ", "Bearer error_description=Please sign in, ")),
    FAULT("auth.challenge.error-code", WARN, GUARDED,
          AMEND("token-missing", "Bearer ", "Bearer error='invalid_token', ")),
    FAULT("auth.challenge.error-code/absent", WARN, GUARDED,
          AMEND("401", "error='invalid_token', ", "")),
    FAULT("auth.challenge.scope", WARN, GUARDED, AMEND("401", "scope='notes:read', ", "")),
    FAULT("auth.challenge.resource-metadata", FAIL, UP_TO("2025-06-18") AUTH, NO_POINTER),
    FAULT("auth.metadata.discoverable", FAIL, GUARDED, NO_POINTER, NO_METADATA),
    FAULT("auth.metadata.document", FAIL, GUARDED, DOCUMENT("/resource", NULL)),
    FAULT("auth.metadata.document/missing", FAIL, GUARDED, NO_METADATA),
    FAULT("auth.metadata.resource-matches", FAIL, GUARDED,
          DOCUMENT("/resource", "'$(origin)/mcp#notes'")),
    FAULT("auth.metadata.resource-matches/other-path", FAIL, GUARDED,
          DOCUMENT("/resource", "'$(origin)/other'")),
    FAULT("auth.metadata.authorization-servers", FAIL, GUARDED,
          DOCUMENT("/authorization_servers", "[]")),
    FAULT("auth.metadata.no-trailing-slash", NOTE, GUARDED,
          DOCUMENT("/resource", "'$(origin)/mcp/'")),
    FAULT("auth.no-offline-access", WARN, GUARDED,
          DOCUMENT("/scopes_supported/-", "'offline_access'")),
    FAULT("auth.no-offline-access/challenge", WARN, GUARDED,
          AMEND("401", "notes:read", "notes:read offline_access")),
    FAULT("auth.audience.checked", FAIL, GUARDED, SKIP("token-audience")),
    FAULT("auth.audience.any-case", WARN, GUARDED, SKIP("audience-any-case")),
    FAULT("auth.insufficient-scope.403", FAIL, GUARDED, STATUS("scope", 401)),
    FAULT("auth.insufficient-scope.403/served", FAIL, GUARDED, SKIP("scope")),
    FAULT("auth.insufficient-scope.challenge", WARN, GUARDED, CHALLENGE("scope", NULL)),
    FAULT("auth.scope.hierarchy", FAIL, GUARDED, SKIP("implied-scopes")),
    FAULT("auth.tls", FAIL, GUARDED, DOCUMENT("/authorization_servers", "['http://auth.example']")),
    FAULT("auth.server-metadata", WARN, UP_TO("2025-03-26") AUTH,
          REPLY("path:oauth-authorization-server", 404)),
    FAULT("mrtr.state.bound-to-principal", WARN, GUARDED, SKIP("state-user")),
    FAULT("caching.public-is-not-personal", WARN, GUARDED,
          SET("notes://me /result/cacheScope", "/result/cacheScope", "'public'")),
    ODDITY("odd/well-known-only", GUARDED, NO_POINTER),
    ODDITY("odd/only-calls-protected", GUARDED, SKIP("token-missing !@mcp-method=tools/call")),
    ODDITY("odd/root-metadata", GUARDED, NO_POINTER, REPLY("path:resource/mcp", 404),
           DOCUMENT("/resource", "'$(origin)'")),
    ODDITY("odd/malformed-token-401", GUARDED, STATUS("token-malformed", 401),
           AMEND("401", "invalid_request", "invalid_token")),
    ODDITY("odd/several-challenges", GUARDED,
           AMEND("401", "Bearer ", "Basic realm='a, b', bearer realm='notes', ")),
    {0},
};
