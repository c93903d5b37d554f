// Behaviour that is allowed but breaks real clients or deployments.
#include "codec/utf8.h"
#include "fault.h"
#include "http.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define BROWSER                                                                                    \
    MODERN HTTP "--allow-origin https://app.example " CHECK "--origin https://app.example"
#define SOAK MODERN HTTP "--keep-alive 100 " CHECK "--soak 1"
#define PROXIED HEADER("", "Via", "1.1 gateway")
#define LATE_PROGRESS(step)                                                                        \
    BEFORE("add result >/params/_meta/progressToken",                                              \
           NOTICE("progress", "{'progressToken':" TOKEN ",'progress':" step "}"))
#define BAD_INPUT "parse|envelope|batch|empty-batch"

constexpr int SMALL_HEAD = 8192;
constexpr int FEW_HEADERS = 64;

static void fail_on_large_head(moment *now, const fault_step *step) {
    if (now->http->head.len > SMALL_HEAD || json_count(now->message) > FEW_HEADERS) {
        fault_reply(now, step);
    }
}

static void leave_child(moment *, const fault_step *step) {
    if (fork() == 0) {
        close(STDIN_FILENO);
        close(STDOUT_FILENO);
        close(STDERR_FILENO);
        execlp("sleep", "sleep", step->what, NULL);
        _exit(0);
    }
}

// As a decoder does that sees each half of a character alone.
static void split_character(moment *now, const fault_step *) {
    slice text = buffer_slice(now->bytes);
    size_t at = 0;
    while (at < text.len && utf8_decode(slice_from(text, at), NULL) < 2) {
        at++;
    }
    if (at < text.len) {
        slice character = slice_part(text, at, utf8_decode(slice_from(text, at), NULL));
        fault_rewrite(now, &(fault_step){.what = arena_text(moment_memory(now), character),
                                         .value = "\xEF\xBF\xBD\xEF\xBF\xBD"});
    }
}

// The process before this one left its lock behind.
static void refuse_after_unclean_stop(moment *now, const fault_step *step) {
    const char *path = getenv("MCPASSAY_SERVER_LOCK");
    if (path && now->at == AT_DUTY) {
        close(open(path, O_CREAT | O_WRONLY, 0600));
    } else if (path && access(path, F_OK) == 0) {
        fault_refuse(now, step);
    }
}

const fault advice_faults[] = {
    FAULT("advice.stdio.crlf", NOTE, MODERN, REWRITE(AT_FRAME, "", "\n", "\r\n")),
    FAULT("advice.stdio.eof-drops-pending", NOTE, MODERN, DELAY("tools/call", 80),
          SKIP("finish-at-eof")),
    FAULT("advice.stdio.children-left", NOTE, MODERN, DO(AT_START, "", leave_child, "20", NULL)),
    FAULT("advice.stdio.invalid-input-exits", NOTE, MODERN, EXIT(AT_MESSAGE, "parse", 1)),
    FAULT("advice.stdio.invalid-input-exits/any", NOTE, MODERN,
          EXIT(AT_MESSAGE, "parse|envelope|empty-batch", 1)),
    FAULT("advice.stdio.invalid-input-unanswered", NOTE, MODERN, DROP(BAD_INPUT)),
    FAULT("advice.legacy.exits-on-probe", NOTE, LEGACY,
          EXIT(AT_REQUEST, "fresh two-way !initialize|ping", 1)),
    FAULT("advice.text.replacement-character", NOTE, MODERN,
          DO(AT_TEXT, "result tools/call|prompts/get|resources/read", split_character, NULL, NULL)),
    FAULT("advice.header.secret-parameter", NOTE, MODERN HTTP,
          TOOL_TAKING("'properties':{'api_key':{'type':'string','x-mcp-header':'Api-Key'}}")),
    FAULT("advice.member.snake-case", NOTE, MODERN,
          DEFINE("/tools/=echo/annotations/idempotent_hint", "true"),
          DEFINE("/tools/=echo/annotations/idempotentHint", NULL)),
    FAULT("advice.member.snake-case/result", NOTE, LEGACY,
          SET("tools/call echo result !/result/isError", "/result/is_error", "false")),
    FAULT("advice.tools.arguments-optional", NOTE, MODERN,
          REFUSE("tools/call !>/params/arguments", -32603)),
    FAULT("advice.http.initialized-refused", NOTE, LEGACY HTTP,
          REPLY("^notifications/initialized", 400), SKIP("not-initialized")),
    FAULT("advice.stdio.eof-ignored", NOTE, LEGACY, LIKE("stdio.eof.exits")),
    FAULT("revision.demanded", FAIL, UP_TO("2025-06-18") CHECK "--revision 2025-11-25 ",
          MARK(AT_START, "", "unchanged")),
    FAULT("advice.header.type-array", NOTE, MODERN HTTP,
          DEFINE("/tools/=route/inputSchema/properties/zone/type", "['string','null']")),
    FAULT("advice.gateway.buffering", NOTE, MODERN HTTP, PROXIED,
          REWRITE(AT_FRAME, "subscriptions/listen", NULL, "")),
    FAULT("advice.gateway.buffering/progress", NOTE, LEGACY HTTP, PROXIED, DELAY("add", 400),
          LATE_PROGRESS("1"), LATE_PROGRESS("2")),
    FAULT("advice.gateway.headers", NOTE, DUAL HTTP, PROXIED,
          DO(AT_HTTP, "", fault_edit, "/mcp-method", NULL)),
    FAULT("advice.gateway.encoded-name", NOTE, MODERN HTTP ALSO("http.header.name-base64"), PROXIED,
          REPLY("@mcp-name^=?base64?", 400)),
    FAULT("advice.gateway.error-body", NOTE, MODERN HTTP, PROXIED,
          BODY("404", "<h1>Not Found</h1>"), HEADER("404", "Content-Type", "text/html")),
    FAULT("advice.http.large-headers", NOTE, MODERN HTTP, STATUS("large-head", 500),
          DO(AT_HTTP, "", fail_on_large_head, "500", NULL)),
    FAULT("advice.http.bind", NOTE, MODERN HTTP REMOTE, SKIP("loopback")),
    FAULT("advice.browser.origin", NOTE, BROWSER, SKIP("allowed-origin")),
    FAULT("advice.browser.origin/no-header", NOTE, BROWSER,
          HEADER("POST", "Access-Control-Allow-Origin", NULL)),
    FAULT("advice.browser.preflight", NOTE, BROWSER,
          HEADER("OPTIONS", "Access-Control-Allow-Headers",
                 "Authorization, Content-Type, MCP-Protocol-Version, Mcp-Method, Mcp-Name")),
    FAULT("advice.browser.preflight/refused", NOTE, BROWSER, REPLY("OPTIONS", 405)),
    FAULT("advice.soak.keep-alive", NOTE, SOAK, SKIP("keep-alive")),
    FAULT("advice.soak.dropped", NOTE, ALSO("subscriptions.close.result") SOAK,
          DO(AT_SENT, "subscriptions/acknowledged", fault_drop_later, "600", NULL)),
    FAULT("advice.shutdown.subscriptions", NOTE, SOAK, EXIT(AT_DUTY, "graceful-shutdown", 143)),
    FAULT("advice.shutdown.subscriptions/stdio", NOTE, MODERN CHECK "--soak 0.1",
          LIKE("advice.shutdown.subscriptions")),
    FAULT("advice.shutdown.subscriptions/restart", NOTE, SOAK,
          DO(AT_DUTY, "graceful-shutdown", refuse_after_unclean_stop, NULL, NULL),
          DO(AT_REQUEST, "subscriptions/listen", refuse_after_unclean_stop, "-32603", NULL)),
    FAULT("advice.replica.sticky", NOTE, MODERN HTTP CHECK "--replica {replica}",
          WRAP(AT_DUTY, "seal", "$(pid)", "")),
    {0},
};
