// Hands each message to the judges of src/judge, and checks error codes against their request.
#include "suite/gateway.h"
#include "suite/monitors/monitors.h"

#include "client/survey.h"

static void forward(void *context, const observation *seen) {
    sight_tell(context, seen, 0);
}

// Whether the client declared everything in `required`.
static bool declares(const cJSON *declared, const cJSON *required) {
    JSON_EACH (need, required) {
        const cJSON *have = json_get(declared, need->string);
        if (!have || !declares(have, need)) {
            return false;
        }
    }
    return true;
}

static bool earned(const sight *at, int code, const cJSON *error) {
    const exchange *x = at->about;
    if (code == ERROR_UNSUPPORTED_VERSION) {
        return !text_is(json_get_text(x->meta, META_VERSION), revision_name(REVISION_MODERN));
    }
    if (code == ERROR_MISSING_CAPABILITY) {
        const cJSON *required = json_at(error, "/data/requiredCapabilities");
        return !cJSON_IsObject(required) || !json_first(required) ||
               !declares(json_get(x->meta, META_CAPABILITIES), required);
    }
    if (gateway_shows(x) && !x->session->server_capabilities) {
        return true; // no request has got through, so the headers may never have arrived
    }
    // A wrong refusal of unusual headers belongs to the rule for those headers.
    const listed *tool = survey_called_tool(x);
    return at->received->carrier &&
           (x->agreement != HEADER_AGREES || x->own_headers || (tool && tool->mirrored) ||
            text_starts(headers_get(&x->headers, "Mcp-Name"), "=?"));
}

static void judge_defined_code(const sight *at, const cJSON *error) {
    const cJSON *code = json_get(error, "code");
    const exchange *x = at->about;
    const exchange *carrier = at->received->carrier;
    if (!json_is_integer(code) || code->valuedouble > ERROR_HEADER_MISMATCH ||
        code->valuedouble < ERROR_UNSUPPORTED_VERSION) {
        return;
    }
    int value = (int)code->valuedouble;
    bool flawless = !x->invalid && cJSON_IsObject(json_get(x->meta, META_CAPABILITIES));
    if (flawless &&
        !SIGHT_CHECK(at, "error.code.defined-meaning", earned(at, value, error), code,
                     "%.80s gets error %d although it has no such fault", x->method, value)) {
        return;
    }
    if (carrier && value != ERROR_HEADER_MISMATCH) {
        SIGHT_CHECK(at,
                    value == ERROR_MISSING_CAPABILITY ? "capability.client.http-400"
                                                      : "version.unsupported.http-400",
                    carrier->status == 400, code, "error %d comes with status %d, not 400", value,
                    carrier->status);
    }
}

// Dozens of cases ask for the same list. A campaign has to see a fault each time, to shrink it.
static bool is_judged_list(const sight *at, const cJSON *answer) {
    if (at->to->problems_only || !slice_ends(slice_of(at->about->method), "/list")) {
        return false;
    }
    size_t start = json_offset(answer);
    size_t len = answer->next ? json_offset(answer->next) - start : SIZE_MAX;
    return !session_first_sight(at->session, at->about->method,
                                slice_part(at->received->bytes, start, len));
}

static void judge_answer(const sight *at, const judge *by) {
    const exchange *x = at->about;
    const cJSON *answer = json_get(at->received->value, "result");
    const cJSON *error = json_get(at->received->value, "error");
    if (cJSON_IsObject(answer)) {
        // What an invalid request is served is not specified.
        if (x->invalid || is_judged_list(at, answer)) {
            return;
        }
        judge_result(by, x->method, x->params, answer);
        listed *tool = survey_called_tool(x);
        const char *type = json_get_text(answer, "resultType");
        if (tool && !result_is_tool_error(answer) && (!type || text_is(type, "complete"))) {
            judge_tool_result(by, survey_entry(at->session->survey, tool), answer);
        }
    } else if (cJSON_IsObject(error)) {
        // Which requests the end of stdin cuts short is a race, and so is what they are told.
        if (json_is_integer(json_get(error, "code")) && json_get_text(error, "message") &&
            !at->session->closing) {
            judge_error(by, error);
        }
        if (at->session->revision == REVISION_MODERN) {
            judge_defined_code(at, error);
        }
    }
}

void monitor_content(const sight *at) {
    const message *m = at->received;
    const session *s = at->session;
    const exchange *x = at->about;
    if (json_flawed(&m->document, JSON_PRUNED) || (x ? x->off_era : s->off_era) ||
        json_flawed(&m->document, JSON_SYNTAX)) {
        return;
    }
    judge by = {.memory = m->memory,
                .revision = s->revision,
                .client_capabilities = s->revision != REVISION_MODERN ? s->client_capabilities
                                       : x ? json_get(x->meta, META_CAPABILITIES)
                                           : NULL,
                .server_capabilities =
                    cJSON_IsObject(s->server_capabilities) ? s->server_capabilities : NULL,
                .observe = forward,
                .context = (void *)at};
    if (m->kind == MESSAGE_NOTIFICATION) {
        judge_notification(&by, m->value);
    } else if (m->kind == MESSAGE_REQUEST && s->revision != REVISION_MODERN) {
        judge_server_request(&by, m->value);
    } else if (m->kind == MESSAGE_RESPONSE && x && x->kind == SENT_REQUEST && x->answers == 0) {
        judge_answer(at, &by);
    }
}
