// Faults in _meta, versions, discovery, the legacy handshake and stdio.
#include "codec/utf8.h"
#include "fault.h"

#include <signal.h>
#include <unistd.h>

#define DISCOVERY "server/discover result"
#define GREETING "initialize result"
#define ASKS_FOR ">/params/protocolVersion"
#define KNOWN_VERSION                                                                              \
    ASKS_FOR "=2024-11-05|" ASKS_FOR "=2025-03-26|" ASKS_FOR "=2025-06-18|" ASKS_FOR "=2025-11-25"
#define KNOWN_META "progressToken traceparent tracestate baggage"
#define META_KEY(key) DEFINE("/discoveryMeta/" key, "1")
#define LOG_LINE "{'level':'info','time':1767322000,'msg':'ready'}\n"
#define TOOLS_CHANGED NOTICE("tools/list_changed", "{}")

constexpr int RETRY_MS = 50;
constexpr int LINGER_S = 60;

static void start_when_free(call *self) {
    if (fault_applies(&(moment){.server = self->server}, "during:subscriptions/listen")) {
        call_wait(self, RETRY_MS, start_when_free);
    } else {
        call_start(self);
    }
}

static void block(moment *now, const fault_step *) {
    now->stop = true;
    start_when_free(now->call);
}

// The alarm ends a process that nobody else does.
static void linger(moment *now, const fault_step *step) {
    now->stop = true;
    alarm(LINGER_S);
    if (step->what) {
        signal(SIGTERM, SIG_IGN);
    }
}

static void decode_each_read(moment *now, const fault_step *) {
    for (size_t at = 0, len; at < now->bytes->len; at += len ? len : 1) {
        len = utf8_decode(slice_from(buffer_slice(now->bytes), at), NULL);
        if (!len) {
            now->bytes->data[at] = '?';
        }
    }
}

static void keep_first_line(moment *now, const fault_step *) {
    size_t end = slice_find(buffer_slice(now->bytes), slice_of("\n"));
    if (end != SIZE_MAX) {
        now->bytes->len = end + 1;
    }
}

static void refuse_unknown_keys(moment *now, const fault_step *step) {
    JSON_EACH (member, json_at(now->message, step->what)) {
        if (member->string && !text_starts(member->string, MCP_KEY("")) &&
            !text_among(member->string, step->value)) {
            fault_refuse(now, &(fault_step){.what = "-32602"});
            return;
        }
    }
}

static void treat_as_legacy(moment *now, const fault_step *) {
    now->call->revision = REVISION_NEWEST_LEGACY;
}

#define LINGER(when) DO(AT_DUTY, "exit-at-eof " when, linger, NULL, NULL)

const fault core_faults[] = {
    FAULT("stateless.no-handshake", FAIL, MODERN, MARK(AT_REQUEST, "server/discover", "discovery"),
          REFUSE("two-way >/params/_meta !after:discovery", -32600)),
    FAULT("stateless.no-carry-over", FAIL, MODERN ALSO("meta.required.client-capabilities"),
          MARK(AT_SENT, "result", "good"), SKIP("capabilities-missing after:good")),
    FAULT("stateless.no-carry-over/version", FAIL, MODERN ALSO("version.unsupported.error"),
          MARK(AT_SENT, "result", "good"), SKIP("version-unsupported after:good")),
    FAULT("stateless.no-carry-over/capabilities", FAIL,
          MODERN ALSO("mrtr.declared-capabilities-only"),
          MARK(AT_REQUEST, CLIENT_CAN("/sampling"), "sampling"),
          SKIP("client-capability ask_model after:sampling")),
    FAULT("stateless.interleaving", WARN, MODERN,
          DO(AT_REQUEST, "two-way !subscriptions/listen during:subscriptions/listen", block, NULL,
             NULL)),
    FAULT("stateless.no-affinity", WARN, MODERN HTTP, WRAP(AT_DUTY, "seal", "$(connection)", "")),

    FAULT("meta.required.absent", FAIL, MODERN, SKIP("meta-missing")),
    FAULT("meta.required.absent/code", FAIL, MODERN, CODE("meta-missing", -32600)),
    FAULT("meta.required.protocol-version", FAIL, MODERN, SKIP("version-missing")),
    FAULT("meta.required.client-capabilities", FAIL, MODERN, SKIP("capabilities-missing")),
    FAULT("meta.required.client-capabilities/fresh", FAIL, MODERN,
          SKIP("capabilities-missing fresh")),
    FAULT("meta.required.client-capabilities/call", FAIL, MODERN HTTP,
          SKIP("capabilities-missing tools/call")),
    FAULT("meta.required.client-capabilities/dual", FAIL, DUAL HTTP, SKIP("capabilities-missing")),
    FAULT("meta.required.http-400", FAIL, MODERN HTTP,
          STATUS("meta-missing|version-missing|capabilities-missing", 200)),
    FAULT("meta.client-info.optional", FAIL, MODERN,
          REFUSE("two-way " CLIENT_CAN("") " !>/params" META("clientInfo"), -32602)),
    FAULT("meta.client-info.no-influence", WARN, MODERN,
          UNSET("tools/list " FIRST_PAGE
                ">/params" META("clientInfo") " !>/params" META("clientInfo") "/name=mcpassay",
                "/result/tools/=plot")),
    FAULT("meta.unknown-tolerated", WARN, MODERN,
          DO(AT_REQUEST, "two-way", refuse_unknown_keys, "/params/_meta", KNOWN_META)),
    FAULT("meta.unknown-tolerated/capability", WARN, MODERN,
          DO(AT_REQUEST, "two-way", refuse_unknown_keys, "/params" META("clientCapabilities"),
             "experimental roots sampling elicitation extensions")),
    FAULT("meta.key.prefix", FAIL, MODERN, META_KEY("com.example-~1shard")),
    FAULT("meta.key.prefix/digit", FAIL, LEGACY,
          DEFINE("/tools/=echo/_meta/3com.example~1tier", "1")),
    FAULT("meta.key.name", FAIL, MODERN, META_KEY("com.example~1_shard")),
    FAULT("meta.key.name/space", FAIL, MODERN,
          DEFINE("/behaviour/media/result/_meta/render time", "1")),
    FAULT("meta.key.reverse-dns", NOTE, MODERN, META_KEY("example.com~1shard")),
    FAULT("meta.key.reserved-prefix", WARN, MODERN, META_KEY("dev.mcp~1shard")),
    FAULT("meta.trace-context", FAIL, MODERN,
          DEFINE("/discoveryMeta/traceparent", "'5d1f0c8e-7a3b-4c2d'")),
    FAULT("meta.trace-context/baggage", FAIL, MODERN,
          DEFINE("/discoveryMeta/baggage", "{'tier':'test'}")),

    FAULT("capability.client.not-assumed", FAIL, MODERN, CODE("client-capability", -32603),
          UNSET("client-capability", "/error/data")),
    FAULT("capability.client.error-data", FAIL, MODERN,
          SET("-32021", "/error/data/requiredCapabilities", "['elicitation']")),
    FAULT("capability.client.error-data/absent", FAIL, MODERN, UNSET("-32021", "/error/data")),
    FAULT("capability.client.http-400", FAIL, MODERN HTTP, STATUS("-32021", 200)),
    FAULT("capability.server.gated-method", WARN, MODERN, DEFINE("/capabilities/prompts", NULL),
          DEFINE("/prompts", "[]"), SKIP("not-offered prompts/list")),
    FAULT("capability.server.shape", FAIL, MODERN,
          SET(DISCOVERY, "/result/capabilities/logging", "true")),
    FAULT("capability.server.shape/flag", FAIL, LEGACY,
          SET(GREETING, "/result/capabilities/tools/listChanged", "'true'")),
    FAULT("icons.shape", FAIL, MODERN, DEFINE("/tools/=echo/icons/0/sizes", "'48x48'")),
    FAULT("icons.shape/theme", FAIL, MODERN, DEFINE("/prompts/0/icons/0/theme", "'auto'")),
    FAULT("icons.shape/src", FAIL, LEGACY, DEFINE("/serverInfo/icons/0/src", "'my icon.png'")),
    FAULT("icons.sizes-format", WARN, MODERN, DEFINE("/tools/=echo/icons/0/sizes", "['48px']")),

    FAULT("version.unsupported.error", FAIL, MODERN, SKIP("version-unsupported")),
    FAULT("version.unsupported.error/discover", FAIL, MODERN,
          SKIP("version-unsupported server/discover")),
    FAULT("version.unsupported.error/read", FAIL, MODERN,
          SKIP("version-unsupported resources/read")),
    FAULT("version.unsupported.error/fresh", FAIL, MODERN, SKIP("version-unsupported fresh")),
    FAULT("version.unsupported.error/pre-release", FAIL, MODERN,
          CODE("version-unsupported", -32004)),
    FAULT("version.unsupported.data", FAIL, MODERN, UNSET("-32022", "/error/data/requested")),
    FAULT("version.unsupported.data/supported", FAIL, MODERN,
          SET("-32022", "/error/data/supported", "'2026-07-28'")),
    FAULT("version.unsupported.http-400", FAIL, MODERN HTTP, STATUS("version-unsupported", 200)),
    FAULT("version.lists-agree", WARN, MODERN,
          SET(DISCOVERY, "/result/supportedVersions/-", "'2026-09-01'")),
    FAULT("version.initialize.refused/500", FAIL, MODERN HTTP, REPLY("^'initialize'", 500)),
    FAULT("version.initialize.refused", FAIL, MODERN HTTP, CODE("handshake", -32601),
          STATUS("handshake", 404)),
    FAULT("version.initialize.refused/silent", FAIL, MODERN, DROP("handshake")),
    FAULT("version.initialize.names-versions", WARN, MODERN,
          SET("handshake", "/error", "{'code':-32601,'message':'Method not found.'}")),
    FAULT("version.dual-era.selects-by-opening", FAIL, DUAL,
          DO(AT_REQUEST, "modern !server/discover", treat_as_legacy, NULL, NULL)),
    FAULT("extensions.id-format", FAIL, MODERN, DEFINE("/capabilities/extensions/audit", "{}")),
    FAULT("extensions.id-format/value", FAIL, MODERN,
          DEFINE("/capabilities/extensions/com.example~1audit", "true")),
    FAULT("extensions.fallback", FAIL, MODERN,
          DEFINE("/capabilities/extensions/io.modelcontextprotocol~1tasks", "{}"),
          ANSWER("tools/call plot !" CLIENT_CAN("/extensions/io.modelcontextprotocol~1tasks"),
                 "{'resultType':'task','taskId':'t-1','status':'working'}")),
    FAULT(
        "discover.implemented", FAIL, MODERN,
        REFUSE("server/discover " CLIENT_CAN("") " >/params" META("protocolVersion") "=2026-07-28",
               -32601)),
    FAULT("discover.result-shape", FAIL, MODERN, SET(DISCOVERY, "/result/instructions", "null")),
    FAULT("discover.result-shape/versions", FAIL, MODERN,
          UNSET(DISCOVERY, "/result/supportedVersions")),

    FAULT("lifecycle.initialize.result", FAIL, LEGACY, DEFINE("/serverInfo/version", NULL)),
    FAULT("lifecycle.initialize.result/no-server-info", FAIL, LEGACY,
          UNSET(GREETING, "/result/serverInfo")),
    FAULT("lifecycle.version.echoed", FAIL, LEGACY,
          MISREAD("initialize " ASKS_FOR "=2025-11-25", "/params/protocolVersion", "'2025-06-18'")),
    FAULT("lifecycle.version.counter-offer", FAIL, LEGACY,
          SET(GREETING, "/result/protocolVersion", "$(" ASKS_FOR ")")),
    FAULT("lifecycle.version.counter-offer/error", WARN, LEGACY,
          REFUSE("initialize !" KNOWN_VERSION, -32602)),
    FAULT("lifecycle.version.offers-latest", WARN, LEGACY,
          MISREAD("initialize " ASKS_FOR ":string !" KNOWN_VERSION, "/params/protocolVersion",
                  "'2025-06-18'")),
    FAULT("lifecycle.version.offers-latest/oldest", WARN, LEGACY,
          MISREAD("initialize " ASKS_FOR ":string !" ASKS_FOR "=2025-06-18",
                  "/params/protocolVersion", "'2024-11-05'")),
    FAULT("lifecycle.initialize.first", FAIL, LEGACY, PRINT(AT_START, "", TOOLS_CHANGED "\n")),
    FAULT("lifecycle.no-early-requests", WARN, LEGACY,
          AFTER(GREETING " >/params/capabilities/roots", REQUEST("'early'", "roots/list"))),
    FAULT("lifecycle.negotiated-only", FAIL, LEGACY, DEFINE("/capabilities/tools", "{}"),
          BEFORE("tools/list " FIRST_PAGE, TOOLS_CHANGED)),
    FAULT("lifecycle.negotiated-only/sampling", FAIL, LEGACY, SKIP("client-capability ask_model")),
    FAULT("lifecycle.negotiated-only-early", WARN, UP_TO("2025-03-26"),
          LIKE("lifecycle.negotiated-only")),
    FAULT("ping.answered", FAIL, LEGACY, REFUSE("ping", -32601)),
    FAULT("ping.answered/not-empty", FAIL, LEGACY, SET("ping result", "/result/status", "'pong'")),

    FAULT("stdio.stdout.only-messages", FAIL, MODERN,
          PRINT(AT_START, "", "Notes server 1.0.0 is running on stdio\n")),
    FAULT("stdio.stdout.only-messages/json-log", FAIL, MODERN, PRINT(AT_START, "", LOG_LINE)),
    FAULT("stdio.stdout.only-messages/one-tool", FAIL, MODERN,
          PRINT(AT_MESSAGE, "plot result", "plotting...\n")),
    FAULT("stdio.stdout.only-messages/at-exit", FAIL, MODERN, PRINT(AT_EXIT, "", "Goodbye\n")),
    FAULT("stdio.stdout.only-messages/on-error", FAIL, MODERN,
          PRINT(AT_MESSAGE, "unknown-method", "WARN no handler\n")),
    FAULT("stdio.stdout.only-messages/same-line", FAIL, MODERN, PRINT(AT_START, "", "Loading... ")),
    FAULT("stdio.stdout.only-messages/legacy", FAIL, DUAL,
          PRINT(AT_MESSAGE, GREETING, "Client connected\n")),
    FAULT("stdio.stdout.only-messages/empty-line", WARN, MODERN,
          WRAP(AT_FRAME, "response", "", "\n")),
    FAULT("stdio.framing.one-per-line", FAIL, MODERN, DO(AT_TEXT, "", fault_indent, NULL, NULL)),
    FAULT("stdio.framing.one-per-line/one-method", FAIL, MODERN,
          DO(AT_TEXT, "prompts/list", fault_indent, NULL, NULL)),
    FAULT("stdio.framing.one-per-line/no-newline", FAIL, MODERN, REWRITE(AT_FRAME, "", "\n", "")),
    FAULT("stdio.framing.one-per-line/two-on-a-line", FAIL, MODERN,
          REWRITE(AT_FRAME, "progress report", "\n", "")),
    FAULT("stdio.framing.reads-lines", FAIL, MODERN, WRAP(AT_DUTY, "read !longer:4096", "", "\n")),
    FAULT("stdio.framing.reads-lines/long-too", FAIL, MODERN, WRAP(AT_DUTY, "read", "", "\n")),
    FAULT("stdio.framing.reads-lines/first-of-several", FAIL, MODERN UNANSWERED,
          DO(AT_DUTY, "read", keep_first_line, NULL, NULL)),
    FAULT("jsonrpc.result.id/split-character", FAIL, LEGACY,
          DO(AT_DUTY, "read", decode_each_read, NULL, NULL)),
    FAULT("stdio.eof.exits", WARN, MODERN, LINGER("")),
    FAULT("stdio.eof.exits/used", WARN, MODERN, MARK(AT_INPUT, "", "input"), LINGER("after:input")),
    FAULT("stdio.eof.exits/fresh", WARN, MODERN, MARK(AT_INPUT, "", "input"),
          LINGER("!after:input")),
    FAULT("stdio.eof.exits/subscribed", WARN, MODERN, LINGER("during:subscriptions/listen")),
    FAULT("stdio.eof.exits/ignores-sigterm", WARN, MODERN,
          DO(AT_DUTY, "exit-at-eof", linger, "SIGTERM", NULL)),
    FAULT("stdio.cancel.silence", FAIL, MODERN CONFIG, SKIP("cancel subscriptions/listen")),
    {0},
};
