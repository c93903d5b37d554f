// An OAuth resource server whose tokens are a fixed table. tokens.env names them for the checker.
#include "hook.h"
#include "http.h"

#include <ctype.h>
#include <string.h>

#define METADATA_PATH "/.well-known/oauth-protected-resource"
#define AUDIENCE "http://127.0.0.1"
#define BASIC_SCOPE "notes:read"

static const grant grants[] = {
    {"test-valid-4f1c9a7e", "ada", AUDIENCE, "notes:read notes:write", false},
    {"test-second-user-b83d20c6", "grace", AUDIENCE, "notes:read notes:write", false},
    {"test-expired-71e5d0aa", "ada", AUDIENCE, "notes:read notes:write", true},
    {"test-other-audience-09cc4b3f", "ada", "https://other.example", "notes:read", false},
    {"test-upper-case-5a6e12d8", "ada", "HTTP://127.0.0.1", "notes:read", false},
    {"test-narrow-scope-e2907f41", "ada", AUDIENCE, "notes:read", false},
    {"test-broad-scope-3db8c655", "ada", AUDIENCE, "notes", false},
};

bool auth_serves_metadata(exchange *http) {
    const server *host = http->channel.server;
    const char *origin = host->origin;
    arena *memory = http->memory;
    if (!host->options.auth || !text_is(http->verb, "GET")) {
        return false;
    }
    if (text_among(http->path, METADATA_PATH " " METADATA_PATH "/mcp")) {
        exchange_reply(http, 200,
                       json_build(memory,
                                  "{'resource':%s,'authorization_servers':['https://auth.example'],"
                                  "'scopes_supported':['notes:read','notes:write','notes'],"
                                  "'bearer_methods_supported':['header']}",
                                  arena_format(memory, "%s/mcp", origin)));
    } else if (text_is(http->path, "/.well-known/oauth-authorization-server")) {
        // 2025-03-26 looks for the authorization server at the MCP server's own origin.
        exchange_reply(http, 200,
                       json_build(memory,
                                  "{'issuer':%s,'response_types_supported':['code'],"
                                  "'authorization_endpoint':'https://auth.example/authorize',"
                                  "'token_endpoint':'https://auth.example/token',"
                                  "'code_challenge_methods_supported':['S256']}",
                                  origin));
    }
    return http->replied;
}

static void add_challenge(exchange *http, const char *error, const char *scope) {
    buffer_text(&http->reply_headers, "WWW-Authenticate: Bearer ");
    if (error) {
        buffer_format(&http->reply_headers, "error=\"%s\", ", error);
    }
    buffer_format(&http->reply_headers,
                  "scope=\"%s\", resource_metadata=\"%s" METADATA_PATH "/mcp\"\r\n", scope,
                  http->channel.server->origin);
}

static bool challenge_if(exchange *http, bool broken, const char *check, int status,
                         const char *error) {
    if (!broken || !http_duty(http, check)) {
        return false;
    }
    add_challenge(http, error, BASIC_SCOPE);
    return deny_if(http, true, check, status);
}

static bool is_token(slice text) {
    while (slice_ends(text, "=")) {
        text.len--;
    }
    for (size_t i = 0; i < text.len; i++) {
        if (!isalnum((unsigned char)text.data[i]) && !strchr("-._~+/", text.data[i])) {
            return false;
        }
    }
    return text.len > 0;
}

static bool refuse_token(exchange *http, bool broken, const char *check) {
    return challenge_if(http, broken, check, 401, "invalid_token");
}

bool auth_admits(exchange *http) {
    if (!http->channel.server->options.auth) {
        return true;
    }
    slice token = slice_of(exchange_header(http, "authorization"));
    if (!slice_is_nocase(slice_word(&token), "Bearer")) {
        return !challenge_if(http, true, "token-missing", 401, NULL);
    }
    if (!is_token(token)) {
        return !challenge_if(http, true, "token-malformed", 400, "invalid_request");
    }
    for (size_t i = 0; i < COUNT(grants); i++) {
        if (slice_is(token, grants[i].token)) {
            http->grant = &grants[i];
        }
    }
    if (!http->grant) {
        return !refuse_token(http, true, "token-unknown");
    }
    const char *audience = http->grant->audience;
    bool ours = text_is(audience, AUDIENCE) || (slice_is_nocase(slice_of(audience), AUDIENCE) &&
                                                http_duty(http, "audience-any-case"));
    return !refuse_token(http, http->grant->expired, "token-expired") &&
           !refuse_token(http, !ours, "token-audience");
}

bool auth_grants_scope(call *self, const char *scope) {
    const grant *held = self->http ? self->http->grant : NULL;
    if (!scope || !held || text_among(scope, held->scope) ||
        (text_among("notes", held->scope) && duty(self, "implied-scopes")) ||
        !duty(self, "scope")) {
        return true;
    }
    add_challenge(self->http, "insufficient_scope",
                  arena_format(self->memory, BASIC_SCOPE " %s", scope));
    call_fail(self, "scope", INSUFFICIENT_SCOPE, "The token lacks a scope.", NULL);
    return false;
}

const char *auth_user(const call *self) {
    return self->http && self->http->grant ? self->http->grant->user : "nobody";
}
