// From bytes to a method's handler: the envelope, the era, and what every request must carry.
#include "hook.h"
#include "http.h"
#include "offer.h"

#define MODERN_ONLY REVISION_BIT(REVISION_MODERN)
#define LEGACY_ONLY (REVISIONS_ALL & ~MODERN_ONLY)

static cJSON *served_versions(const call *self) {
    return json_build(self->memory, "[%s]", revision_name(REVISION_MODERN));
}

static void discover(call *self) {
    cJSON *result = json_new(self->memory, cJSON_Object);
    json_append(result, "supportedVersions", served_versions(self));
    json_append(result, "capabilities",
                json_share(self->memory, catalogue_part(self, "capabilities")));
    json_append(result, "instructions",
                json_share(self->memory, catalogue_part(self, "instructions")));
    json_append(result, "_meta", json_copy(self->memory, catalogue_part(self, "discoveryMeta")));
    call_cacheable(self, result, "public");
}

static void ping(call *self) {
    call_result(self, json_new(self->memory, cJSON_Object));
}

typedef struct {
    const char *name;
    unsigned revisions;
    const char *capability; // a pointer into ours
    const char *target;     // the parameter that Mcp-Name mirrors
    call_step *handle;
} method;

static const method methods[] = {
    {"tools/call", REVISIONS_ALL, "/tools", "name", tools_call},
    {"tools/list", REVISIONS_ALL, "/tools", NULL, catalogue_list},
    {"prompts/get", REVISIONS_ALL, "/prompts", "name", prompts_get},
    {"prompts/list", REVISIONS_ALL, "/prompts", NULL, catalogue_list},
    {"resources/read", REVISIONS_ALL, "/resources", "uri", resources_read},
    {"resources/list", REVISIONS_ALL, "/resources", NULL, catalogue_list},
    {"resources/templates/list", REVISIONS_ALL, "/resources", NULL, catalogue_list},
    {"completion/complete", REVISIONS_ALL, "/completions", NULL, completion_complete},
    {"server/discover", MODERN_ONLY, "", NULL, discover},
    {"subscriptions/listen", MODERN_ONLY, "", NULL, subscriptions_listen},
    {"initialize", LEGACY_ONLY, "", NULL, session_initialize},
    {"ping", LEGACY_ONLY, "", NULL, ping},
    {"logging/setLevel", LEGACY_ONLY, "/logging", NULL, session_set_level},
    {"resources/subscribe", LEGACY_ONLY, "/resources/subscribe", NULL, resources_subscribe},
    {"resources/unsubscribe", LEGACY_ONLY, "/resources/subscribe", NULL, resources_subscribe},
};

static const method *method_named(const char *name) {
    for (size_t i = 0; i < COUNT(methods); i++) {
        if (text_is(methods[i].name, name)) {
            return &methods[i];
        }
    }
    return NULL;
}

static bool looks_modern(const call *self) {
    if (self->server->options.era != ERA_DUAL) {
        return self->server->options.era == ERA_MODERN;
    }
    if (call_meta(self, MCP_KEY("protocolVersion")) ||
        call_meta(self, MCP_KEY("clientCapabilities"))) {
        return true;
    }
    if (text_is(self->method, "initialize")) {
        return false;
    }
    if (self->http) {
        return text_is(exchange_header(self->http, "mcp-protocol-version"),
                       revision_name(REVISION_MODERN));
    }
    return !self->session->negotiated && !text_is(self->method, "ping");
}

static void read_envelope(call *self) {
    cJSON *id = json_get(self->message, "id");
    self->id = cJSON_IsString(id) || json_is_integer(id) ? id : NULL;
    self->method = json_get_text(self->message, "method");
    self->params = json_get(self->message, "params");
    const method *known = method_named(self->method);
    self->target = known && known->target ? json_get_text(self->params, known->target) : NULL;

    const session *client = self->session;
    bool negotiated = client && client->negotiated;
    self->revision = looks_modern(self) ? REVISION_MODERN
                     : negotiated       ? client->revision
                                        : self->server->options.newest_legacy;
    if (!call_is_modern(self)) {
        self->abilities = negotiated ? client->abilities : 0;
        self->log_level = negotiated ? client->log_level : LEVEL_NONE;
    } else if (self->http) {
        self->session = self->http->session = NULL;
    }
}

static void refuse_version(call *self, const char *check, const char *requested) {
    call_fail(self, check, UNSUPPORTED_VERSION, "Unsupported protocol version.",
              json_build(self->memory, "{'supported':%j,'requested':%s}", served_versions(self),
                         requested));
}

static bool has_required_meta(call *self, const char *version) {
    const cJSON *capabilities = call_meta(self, MCP_KEY("clientCapabilities"));
    const char *missing = !cJSON_IsObject(json_get(self->params, "_meta")) ? "meta-missing"
                          : !version                                       ? "version-missing"
                          : !cJSON_IsObject(capabilities)                  ? "capabilities-missing"
                                                                           : NULL;
    self->abilities = abilities_of(capabilities);
    if (!missing || !duty(self, missing)) {
        return true;
    }
    self->status = 400;
    call_fail(self, missing, INVALID_PARAMS,
              "_meta needs the protocol version (2026-07-28) and the client's capabilities.", NULL);
    return false;
}

static bool admit_modern(call *self) {
    const char *version = json_text(call_meta(self, MCP_KEY("protocolVersion")));
    const char *offered = json_get_text(self->params, "protocolVersion");
    if (!version && offered && text_is(self->method, "initialize")) {
        refuse_version(self, "handshake", offered);
        return false;
    }
    if (!has_required_meta(self, version) || !version_header_agrees(self, version)) {
        return false;
    }
    if (version && !text_is(version, revision_name(REVISION_MODERN)) &&
        duty(self, "version-unsupported")) {
        refuse_version(self, "version-unsupported", version);
        return false;
    }
    const cJSON *level = call_meta(self, MCP_KEY("logLevel"));
    self->log_level = level_parse(json_text(level));
    return method_header_agrees(self) &&
           !refuse_if(self, level && self->log_level == LEVEL_NONE, "log-level", INVALID_PARAMS,
                      "Unknown log level.");
}

static void serve_request(call *self) {
    const method *known = method_named(self->method);
    const cJSON *catalogue = self->server->catalogue;
    if (!known || !(known->revisions & REVISION_BIT(self->revision))) {
        call_fail(self, "unknown-method", METHOD_NOT_FOUND, "Method not found.", NULL);
        return;
    }
    bool offered = json_at(json_get(catalogue, "capabilities"), known->capability);
    bool early = !call_is_modern(self) && !(self->session && self->session->negotiated) &&
                 !text_among(self->method, "initialize ping");
    const cJSON *schema = json_get(json_get(catalogue, "params"), self->method);
    const cJSON none = {.type = cJSON_Object};
    if (!refuse_if(self, !offered, "not-offered", METHOD_NOT_FOUND, "Method not found.") &&
        !refuse_if(self, early, "not-initialized", INVALID_REQUEST, "Send initialize first.") &&
        name_header_agrees(self) &&
        !refuse_if(self, !schema_fits(self, schema, self->params ? self->params : &none), "params",
                   INVALID_PARAMS, "A parameter is missing or has the wrong type.")) {
        known->handle(self);
    }
}

static void cancel(call *notice) {
    const cJSON *id = json_get(notice->params, "requestId");
    call *other = NULL;
    TAILQ_FOREACH(other, &notice->server->calls, link) {
        if (notice->session && other->session == notice->session && json_equal(other->id, id)) {
            if (!text_is(other->method, "initialize") && duty(other, "cancel")) {
                call_end(other);
            }
            return;
        }
    }
}

static void take_notification(call *self) {
    if (refuse_if(self, !text_starts(self->method, "notifications/"), "unknown-notification",
                  INVALID_REQUEST, "This is not a notification.")) {
        return;
    }
    if (text_is(self->method, "notifications/cancelled")) {
        cancel(self);
    } else if (text_is(self->method, "notifications/initialized") && self->session) {
        self->session->ready = self->session->negotiated;
    }
    call_end(self);
}

static bool is_response(const cJSON *message) {
    return !json_get(message, "method") &&
           (json_get(message, "result") || json_get(message, "error"));
}

static void take_response(call *self) {
    self->id = NULL; // it is one of ours, so no error may repeat it
    if (!refuse_if(self, call_is_modern(self), "response", INVALID_REQUEST,
                   "This server has sent no request.") &&
        http_admits_legacy(self)) {
        input_take_response(self);
        call_end(self);
    }
}

void call_start(call *self) {
    if (is_response(self->message)) {
        take_response(self);
        return;
    }
    if (!self->method) {
        call_fail(self, "envelope", INVALID_REQUEST, "A request needs a method.", NULL);
        return;
    }
    bool broken = !text_is(json_get_text(self->message, "jsonrpc"), "2.0") ||
                  (json_get(self->message, "id") && !self->id) ||
                  (self->params && !cJSON_IsObject(self->params));
    if (refuse_if(self, broken, "envelope", INVALID_REQUEST, "This is not a JSON-RPC request.") ||
        (!call_is_modern(self) && !http_admits_legacy(self))) {
        return;
    }
    if (!self->expects_answer) {
        take_notification(self);
    } else if (!call_is_modern(self) || admit_modern(self)) {
        serve_request(self);
    }
}

static void receive_message(call *self) {
    read_envelope(self);
    self->expects_answer =
        !is_response(self->message) && (!self->method || json_get(self->message, "id"));
    if (self->http) {
        self->http->owes_response |= self->expects_answer;
    }
    moment now = {.at = AT_REQUEST, .server = self->server, .call = self, .message = self->message};
    if (!self->message) {
        call_fail(self, "parse", PARSE_ERROR, "This is not JSON.", NULL);
    } else if (!hook(&now)) {
        call_start(self);
    }
}

// Collects the responses to a batch, and passes all else on.
typedef struct {
    channel channel;
    arena *memory;
    channel *out;
    cJSON *responses;
} batch;

static void batch_send(channel *out, call *cause, cJSON *message) {
    batch *self = (batch *)out;
    if (json_get(message, "method")) {
        self->out->send(self->out, cause, message);
    } else {
        json_append(self->responses, NULL, json_copy(self->memory, message));
    }
}

static void batch_close(channel *out) {
    batch *self = (batch *)out;
    if (json_first(self->responses) || !server_duty(out->server, "omit-empty-batch", NULL)) {
        self->out->send(self->out, NULL, self->responses);
    }
    channel_release(self->out);
    arena_free(self->memory);
}

static void receive_batch(call *whole) {
    read_envelope(whole);
    whole->expects_answer = true;
    if ((!call_is_modern(whole) && !http_admits_legacy(whole)) ||
        refuse_if(whole, !json_first(whole->message), "empty-batch", INVALID_REQUEST,
                  "The batch is empty.")) {
        return;
    }
    if (whole->revision != REVISION_2025_03_26 || !duty(whole, "batches")) {
        call_fail(whole, "batch", INVALID_REQUEST, "Batches are not supported.", NULL);
        return;
    }
    arena *memory = arena_new();
    batch *answers = ARENA_NEW(memory, batch);
    *answers = (batch){{whole->server, batch_send, batch_close, 1},
                       memory,
                       whole->out,
                       json_new(memory, cJSON_Array)};
    whole->out->holders++;
    JSON_EACH (item, whole->message) {
        arena *own = arena_new();
        call_run(
            call_new(own, &answers->channel, whole->http, whole->session, json_copy(own, item)),
            receive_message);
    }
    channel_release(&answers->channel);
    call_end(whole);
}

void server_receive(channel *out, exchange *http, session *client, slice text) {
    server *host = out->server;
    host->received++;
    buffer input = {0};
    buffer_add(&input, text);
    if (!hook(&(moment){.at = AT_INPUT, .server = host, .http = http, .bytes = &input})) {
        arena *memory = arena_new();
        json_document document = json_parse(memory, buffer_slice(&input));
        cJSON *message = json_well_formed(&document) ? document.value : NULL;
        call_run(call_new(memory, out, http, client, message),
                 cJSON_IsArray(message) ? receive_batch : receive_message);
    }
    buffer_free(&input);
}
