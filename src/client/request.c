#include "client/request.h"

#include "client/survey.h"

#include <string.h>

static cJSON *member_object(arena *memory, cJSON *parent, const char *name) {
    if (!cJSON_IsObject(json_get(parent, name))) {
        json_set(memory, parent, name, json_new(memory, cJSON_Object));
    }
    return json_get(parent, name);
}

void request_meta(request *r, const char *key, cJSON *value) {
    cJSON *params = member_object(r->memory, r->body, "params");
    json_set(r->memory, member_object(r->memory, params, "_meta"), key, value);
}

void request_param(request *r, const char *name, const cJSON *value) {
    json_set(r->memory, member_object(r->memory, r->body, "params"), name,
             json_copy(r->memory, value));
}

void request_header(request *r, const char *name, const char *value) {
    LIST_ADD(r->memory, r->headers, (header){name, value});
}

static request with_params(arena *memory, cJSON *body, const cJSON *params) {
    if (params) {
        json_append(body, "params", json_copy(memory, params));
    }
    return (request){.memory = memory, .body = body};
}

request request_notification(arena *memory, const char *method, const cJSON *params) {
    return with_params(memory, json_build(memory, "{'jsonrpc':'2.0','method':%s}", method), params);
}

request request_new(session *on, arena *memory, const char *method, const cJSON *params) {
    request made = with_params(
        memory,
        json_build(memory, "{'jsonrpc':'2.0','id':%z,'method':%s}", ++on->client->next_id, method),
        params);
    if (on->revision == REVISION_MODERN) {
        cJSON *standard = json_copy(memory, on->client->standard_meta);
        cJSON *own_params = member_object(memory, made.body, "params");
        JSON_EACH (own, json_get(own_params, "_meta")) {
            json_set(memory, standard, own->string, json_copy(memory, own));
        }
        json_set(memory, own_params, "_meta", standard);
    }
    return made;
}

request request_bare(arena *memory, const char *http_method) {
    return (request){.memory = memory, .http_method = http_method};
}

const char *request_ping_method(const session *on) {
    const char *list =
        on->survey && on->survey->pingless ? survey_shortest_list(on->survey, NULL) : NULL;
    return list ? list : on->revision == REVISION_MODERN ? "server/discover" : "ping";
}

cJSON *request_capabilities(arena *memory, revision of, bool all) {
    if (!all) {
        return json_new(memory, cJSON_Object);
    }
    cJSON *declared =
        json_build(memory, of >= REVISION_2025_11_25   ? "{'sampling':{'context':{},'tools':{}},"
                                                         "'elicitation':{'form':{},'url':{}}}"
                           : of == REVISION_2025_06_18 ? "{'sampling':{},'elicitation':{}}"
                                                       : "{'sampling':{}}");
    json_append(declared, "roots",
                json_build(memory, of == REVISION_MODERN ? "{}" : "{'listChanged':true}"));
    return declared;
}

const char *request_name_member(const char *method) {
    return text_among(method, "tools/call prompts/get") ? "name"
           : text_is(method, "resources/read")          ? "uri"
                                                        : NULL;
}

bool request_id_is_legal(const cJSON *id) {
    return cJSON_IsString(id) ||
           (json_is_integer(id) && fabs(id->valuedouble) <= JSON_MAX_SAFE_INTEGER &&
            !strpbrk(id->valuestring, ".eE") && !text_is(id->valuestring, "-0"));
}
