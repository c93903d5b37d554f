#include "client/answers.h"

#include "client/gate.h"

constexpr int MISFITS_TRIED = 16;

// Leaves out a required field if it can: a server may fairly coerce a wrong type.
static cJSON *misfit(arena *memory, const cJSON *schema, const cJSON *fitting) {
    schema_counterexamples all = schema_just_invalid(memory, schema, fitting, MISFITS_TRIED);
    for (size_t i = 0; i < all.count; i++) {
        if (text_among(all.items[i].keyword, "required enum")) {
            return all.items[i].value;
        }
    }
    return NULL;
}

static cJSON *answer_elicitation(arena *memory, const cJSON *params, answer_style style) {
    const cJSON *schema = json_get(params, "requestedSchema");
    cJSON *content = schema ? schema_example(memory, schema, SCHEMA_FULL, NULL) : NULL;
    if (style == ANSWER_MISFIT) {
        content = content ? misfit(memory, schema, content) : NULL;
        if (!content) {
            return NULL;
        }
    } else if (style != ANSWER_ACCEPT || (schema && !content)) {
        return json_build(memory, "{'action':%s}", style == ANSWER_CANCEL ? "cancel" : "decline");
    }
    cJSON *answer = json_build(memory, "{'action':'accept'}");
    json_set(memory, answer, "content", content);
    return answer;
}

// Uses an offered tool once, so that the server's next request shows a tool result.
static cJSON *answer_sampling(arena *memory, const cJSON *params) {
    const cJSON *tool = json_first(json_get(params, "tools"));
    const char *mode = json_text(json_at(params, "/toolChoice/mode"));
    bool used = slice_contains(slice_of(json_print(memory, json_get(params, "messages"))),
                               "\"tool_result\"");
    // The server runs what the model asks for, so the gate's rule holds here too.
    bool harmless = tool_is_read_only(tool);
    cJSON *input = harmless && !used && !text_is(mode, "none")
                       ? schema_example(memory, json_get(tool, "inputSchema"), SCHEMA_MINIMAL, NULL)
                       : NULL;
    if (input) {
        return json_build(memory,
                          "{'role':'assistant','model':'mcpassay','stopReason':'toolUse','content':"
                          "[{'type':'tool_use','id':'use-1','name':%j,'input':%j}]}",
                          json_get(tool, "name"), input);
    }
    return json_build(memory, "{'role':'assistant','model':'mcpassay','stopReason':'endTurn',"
                              "'content':{'type':'text','text':'example'}}");
}

cJSON *answer_request(arena *memory, const cJSON *asked, answer_style style) {
    const char *method = json_get_text(asked, "method");
    const cJSON *params = json_get(asked, "params");
    if (text_is(method, "elicitation/create")) {
        return answer_elicitation(memory, params, style);
    }
    return style == ANSWER_MISFIT                      ? NULL
           : text_is(method, "sampling/createMessage") ? answer_sampling(memory, params)
           : text_is(method, "roots/list")             ? json_build(memory, "{'roots':[]}")
           : text_is(method, "ping")                   ? json_build(memory, "{}")
                                                       : NULL;
}

cJSON *answer_input_requests(arena *memory, const cJSON *result, answer_style style) {
    constexpr int MOST_ANSWERS = 100;
    const cJSON *requests = json_get(result, "inputRequests");
    cJSON *answers = json_new(memory, cJSON_Object);
    size_t count = 0;
    JSON_EACH (asked, cJSON_IsObject(requests) ? requests : NULL) {
        if (++count > MOST_ANSWERS) {
            break;
        }
        cJSON *answer = answer_request(memory, asked, style);
        json_set(memory, answers, asked->string,
                 answer ? answer : answer_request(memory, asked, ANSWER_ACCEPT));
    }
    return answers;
}

request answer_retry(session *on, arena *memory, const exchange *x, answer_style style) {
    request retry = request_new(on, memory, x->method, x->params);
    cJSON *answers = answer_input_requests(memory, x->result, style);
    request_param(&retry, "inputResponses", json_first(answers) ? answers : NULL);
    request_param(&retry, "requestState", json_get(x->result, "requestState"));
    if (json_get(x->meta, "progressToken")) { // a new request has a new token
        request_meta(&retry, "progressToken", json_copy(memory, json_get(retry.body, "id")));
    }
    return retry;
}
