// Faults of Streamable HTTP as the modern era has it.
#include "http.h"
#include "fault.h"

#include <ctype.h>
#include <string.h>

#define WEB MODERN HTTP

static bool is_mirror(const cJSON *header, const fault_step *step) {
    return text_starts(header->string, step->what);
}

// The header line as it was sent, with its name in `name`.
static slice line_sent(const exchange *http, const cJSON *header, slice *name) {
    for (slice rest = http->head; rest.len;) {
        slice line = slice_next(&rest, '\n');
        *name = slice_next(&line, ':');
        if (slice_is_nocase(*name, header->string)) {
            return slice_next(&line, '\r');
        }
    }
    return (slice){0};
}

static void read_exact_names(moment *now, const fault_step *step) {
    for (cJSON *next, *header = json_first(now->message); header; header = next) {
        next = header->next;
        slice name = {0};
        line_sent(now->http, header, &name);
        if (text_among(header->string, step->what) &&
            !text_among(arena_text(now->http->memory, name), step->value)) {
            cJSON_DetachItemViaPointer(now->message, header);
        }
    }
}

static void keep_blanks(moment *now, const fault_step *step) {
    JSON_EACH (header, now->message) {
        slice name = {0};
        slice value = line_sent(now->http, header, &name);
        if (is_mirror(header, step)) {
            header->valuestring =
                arena_text(now->http->memory, slice_from(value, slice_starts(value, " ")));
        }
    }
}

static void strip_unsafe(moment *now, const fault_step *step) {
    JSON_EACH (header, now->message) {
        char *kept = header->valuestring;
        for (const char *at = kept; *at; at++) {
            *kept = *at;
            kept += isprint((unsigned char)*at) || !is_mirror(header, step);
        }
        *kept = '\0';
    }
}

// `what` is a header, and `value` points to what it mirrors.
static void ignore_case(moment *now, const fault_step *step) {
    cJSON *header = now->call->http ? json_get(now->call->http->headers, step->what) : NULL;
    const char *text = json_text(json_at(now->message, step->value));
    if (header && text && slice_is_nocase(slice_of(header->valuestring), text)) {
        header->valuestring = arena_text(now->call->http->memory, slice_of(text));
    }
}

static void lower_markers(moment *now, const fault_step *step) {
    JSON_EACH (header, now->message) {
        slice marker = slice_part(slice_of(header->valuestring), 0, strlen(step->value));
        if (is_mirror(header, step) && slice_is_nocase(marker, step->value)) {
            memcpy(header->valuestring, step->value, marker.len);
        }
    }
}

static void acknowledge_in_body(moment *now, const fault_step *) {
    now->stop = true;
    if (now->call->http) {
        exchange_reply(now->call->http, 200, now->message);
    }
    call_end(now->call);
}

#define ANY_CASE(header, pointer) DO(AT_REQUEST, "", ignore_case, header, pointer)

const fault http_faults[] = {
    FAULT("http.endpoint.post", FAIL, WEB, STATUS("prompts/list result", 405),
          BODY("prompts/list result", ""), HEADER("prompts/list result", "Content-Type", NULL)),
    FAULT("http.header.method-mismatch/get", FAIL, WEB, SKIP("method-header-differs prompts/get")),
    FAULT("http.origin.validated", FAIL, WEB, SKIP("origin")),
    FAULT("http.origin.validated/legacy", FAIL, UP_TO("2025-06-18") HTTP, SKIP("origin")),
    FAULT("http.origin.validated/get", FAIL, LEGACY HTTP, SKIP("origin GET")),
    FAULT("http.origin.validated/delete", FAIL, LEGACY HTTP, SKIP("origin DELETE")),
    FAULT("http.origin.validated/prefix", FAIL, WEB,
          SKIP("origin @origin^//127.0.0.1|@origin^//localhost")),
    FAULT("http.origin.403", FAIL, WEB, STATUS("origin", 400)),
    FAULT("http.authenticates", NOTE, WEB "--auth " REMOTE,
          SKIP("token-missing|token-malformed|token-unknown|loopback")),
    FAULT("http.notification.202", FAIL, WEB, STATUS("202", 204)),
    FAULT("http.notification.202/200", FAIL, LEGACY HTTP, STATUS("202", 200)),
    FAULT("http.notification.202/batch", FAIL, UP_TO("2025-03-26") HTTP,
          REPLY("POST ^[{'jsonrpc' !^'id'", 200)),
    FAULT("http.header.method-mismatch/listen", FAIL, MODERN HTTP,
          DO(AT_HTTP, "POST ^'subscriptions/listen'", fault_edit, "/mcp-method",
             "'subscriptions/listen'")),
    FAULT("http.notification.202/body", FAIL, WEB, BODY("202", "Accepted")),
    FAULT("http.notification.refused", FAIL, WEB, REFUSE("one-way", -32600),
          STATUS("one-way error", 200)),
    FAULT("http.response.content-type", FAIL, WEB,
          HEADER(PROMPTS_PAGE, "Content-Type", "text/plain")),
    FAULT("http.response.content-type/absent", FAIL, WEB,
          HEADER("unknown-method", "Content-Type", NULL)),
    FAULT("http.response.result-status", WARN, WEB, STATUS(PROMPTS_PAGE, 201)),
    FAULT("http.response.json-body", FAIL, WEB,
          BODY("resources/templates/list >/params/cursor result", "")),
    FAULT("http.response.json-body/two-messages", FAIL, WEB,
          WRAP(AT_TEXT, PROMPTS_PAGE, NOTICE("example/tick", "{}") "\n", "")),
    FAULT("http.stream.framing", FAIL, MODERN STREAM,
          REWRITE(AT_FRAME, PROMPTS_PAGE, "\n\n", "\n")),
    FAULT("http.stream.framing/no-field", FAIL, MODERN STREAM,
          REWRITE(AT_FRAME, PROMPTS_PAGE, "data: ", "")),
    FAULT("http.stream.framing/two-in-one", FAIL, MODERN STREAM,
          WRAP(AT_FRAME, PROMPTS_PAGE, "data: " NOTICE("example/tick", "{}") "\n", "")),
    FAULT("http.stream.framing/done", FAIL, MODERN STREAM,
          WRAP(AT_FRAME, "response", "", "data: [DONE]\n\n")),
    FAULT("http.stream.event-type", WARN, MODERN STREAM,
          REWRITE(AT_FRAME, PROMPTS_PAGE, "event: message", "event: response")),
    FAULT("http.stream.related-only", FAIL, WEB ALSO("subscriptions.no-unsolicited"),
          BEFORE(PROMPTS_PAGE, NOTICE("tools/list_changed", "{}"))),
    FAULT("http.stream.ends-after-response", WARN, MODERN STREAM,
          SKIP("end-stream @mcp-method=prompts/list")),
    FAULT("http.stream.ends-after-response/always", WARN, LEGACY STREAM, SKIP("end-stream POST")),
    FAULT("http.stream.no-buffering-header", WARN, WEB,
          HEADER("stream", "X-Accel-Buffering", NULL)),
    FAULT("http.disconnect.cancels", FAIL, WEB CONFIG, SKIP("cancel slow")),
    FAULT("http.unknown-method.404", FAIL, WEB, STATUS("unknown-method", 200)),
    FAULT("http.unknown-method.404/retired-method", FAIL, WEB,
          STATUS("unknown-method ping|logging/setLevel|resources/subscribe", 400)),

    FAULT("http.header.version-missing", FAIL, WEB, SKIP("version-header-missing")),
    FAULT("http.header.version-mismatch", FAIL, WEB, SKIP("version-header-differs")),
    FAULT("http.header.version-mismatch/header-wins", FAIL, WEB,
          MISREAD("@mcp-protocol-version=2026-07-28 >/params" META("protocolVersion"),
                  "/params" META("protocolVersion"), "'2026-07-28'")),
    FAULT("http.header.method-missing", FAIL, WEB, SKIP("method-header-missing")),
    FAULT("http.header.method-mismatch", FAIL, WEB, SKIP("method-header-differs")),
    FAULT("http.header.method-mismatch/status", FAIL, WEB, STATUS("method-header-differs", 200)),
    FAULT("http.header.method-mismatch/pre-release", FAIL, WEB,
          CODE("method-header-differs", -32001)),
    FAULT("http.header.name-missing", FAIL, WEB, SKIP("name-header-missing")),
    FAULT("http.header.name-missing/tool", FAIL, WEB, SKIP("name-header-missing tools/call")),
    FAULT("http.header.name-missing/prompt", FAIL, WEB, SKIP("name-header-missing prompts/get")),
    FAULT("http.header.name-missing/resource", FAIL, WEB,
          SKIP("name-header-missing resources/read")),
    FAULT("http.header.name-mismatch", FAIL, WEB, SKIP("name-header-differs")),
    FAULT("http.header.name-mismatch/tool", FAIL, WEB, SKIP("name-header-differs tools/call")),
    FAULT("http.header.name-mismatch/prompt", FAIL, WEB, SKIP("name-header-differs prompts/get")),
    FAULT("http.header.name-mismatch/resource", FAIL, WEB,
          SKIP("name-header-differs resources/read")),
    FAULT("http.header.name-mismatch/encoded", FAIL, WEB ALSO("http.header.name-base64"),
          SKIP("name-header-differs @mcp-name^=?base64?")),
    FAULT("http.header.name-base64", FAIL, WEB, SKIP("name-base64")),
    FAULT("http.header.name-base64/resource", FAIL, WEB, SKIP("name-base64 resources/read")),
    FAULT("http.header.name-base64/any-case-markers", FAIL, WEB,
          DO(AT_HTTP, "", lower_markers, "mcp-name", "=?base64?")),
    FAULT("http.header.invalid-characters", FAIL, WEB, SKIP("name-characters")),
    FAULT("http.header.invalid-characters/stripped", FAIL, WEB,
          DO(AT_HTTP, "", strip_unsafe, "mcp-name", NULL),
          DO(AT_HTTP, "", strip_unsafe, "mcp-method", NULL)),
    FAULT("http.header.names-any-case", FAIL, WEB,
          DO(AT_HTTP, "", read_exact_names, "mcp-protocol-version mcp-method mcp-name",
             "MCP-Protocol-Version Mcp-Method Mcp-Name")),
    FAULT("http.header.values-exact-case", FAIL, WEB, ANY_CASE("mcp-method", "/method")),
    FAULT("http.header.values-exact-case/name", FAIL, WEB, ANY_CASE("mcp-name", "/params/name"),
          ANY_CASE("mcp-name", "/params/uri")),
    FAULT("http.header.optional-whitespace", FAIL, WEB, DO(AT_HTTP, "", keep_blanks, "mcp-", NULL)),

    FAULT("http.param.mismatch", FAIL, WEB, SKIP("param-header-differs")),
    FAULT("http.param.mismatch/string", FAIL, WEB, SKIP("param-header-differs Region")),
    FAULT("http.param.mismatch/integer", FAIL, WEB, SKIP("param-header-differs Shard")),
    FAULT("http.param.mismatch/boolean", FAIL, WEB, SKIP("param-header-differs Dry-Run")),
    FAULT("http.param.mismatch/nested", FAIL, WEB, SKIP("param-header-differs Tenant")),
    FAULT("http.param.mismatch/optional", FAIL, WEB, SKIP("param-header-differs Label")),
    FAULT("http.param.mismatch/no-argument", FAIL, WEB, SKIP("param-header-stray")),
    FAULT("http.param.mismatch/encoded", FAIL, WEB ALSO("http.param.base64"),
          SKIP("param-header-differs Region @mcp-param-region^=?base64?")),
    FAULT("http.param.missing", FAIL, WEB, SKIP("param-header-missing")),
    FAULT("http.param.missing/string", FAIL, WEB, SKIP("param-header-missing Region")),
    FAULT("http.param.missing/integer", FAIL, WEB, SKIP("param-header-missing Shard")),
    FAULT("http.param.missing/boolean", FAIL, WEB, SKIP("param-header-missing Dry-Run")),
    FAULT("http.param.missing/nested", FAIL, WEB, SKIP("param-header-missing Tenant")),
    FAULT("http.param.absent-not-expected", FAIL, WEB, SKIP("excuse-absent Label")),
    FAULT("http.param.absent-not-expected/null", FAIL, WEB, SKIP("excuse-null")),
    FAULT("http.param.base64", FAIL, WEB, SKIP("param-base64")),
    FAULT("http.param.base64/any-case-markers", FAIL, WEB,
          DO(AT_HTTP, "", lower_markers, "mcp-param-", "=?base64?")),
    FAULT("http.param.invalid-characters", FAIL, WEB, SKIP("param-characters")),
    FAULT("http.param.integer-numeric", WARN, WEB, SKIP("compare-numbers")),
    NAMED("ignores-headers", "http.header.name-mismatch", FAIL,
          WEB ALSO("http.header.version-missing") ALSO("http.param.missing")
              ALSO("http.header.version-mismatch") ALSO("http.header.method-missing")
                  ALSO("http.header.name-missing") ALSO("http.header.name-mismatch")
                      ALSO("http.header.method-mismatch") ALSO("http.param.mismatch"),
          SKIP("headers")),

    FAULT("http.modern-only.get-405", WARN, WEB, STATUS("GET 405", 404)),
    FAULT("http.modern-only.delete-405", WARN, WEB, STATUS("DELETE 405", 200)),
    FAULT("http.modern-only.no-session", WARN, WEB,
          HEADER("result", "Mcp-Session-Id", "0b7c1e52a94d4f68b3d0-$(pid)-$(count)")),
    FAULT("http.modern-only.no-session/echoed", WARN, WEB,
          HEADER("@mcp-session-id", "Mcp-Session-Id", "$(@mcp-session-id)")),
    FAULT("http.modern-only.no-session/refused", WARN, WEB, REFUSE("@mcp-session-id", -32600)),
    FAULT("http.modern-only.last-event-id", WARN, WEB, REFUSE("@last-event-id", -32600)),
    FAULT("subscriptions.http.stream", FAIL, WEB,
          DO(AT_MESSAGE, "subscriptions/listen notification", acknowledge_in_body, NULL, NULL)),
    {0},
};
