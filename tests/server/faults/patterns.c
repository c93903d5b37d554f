// Faults in subscriptions, cancellation, progress, logging, caching and pagination.
#include "fault.h"

#define ACK "subscriptions/acknowledged"
#define LISTEN "subscriptions/listen"
#define CHANGE "tools/list_changed|prompts/list_changed|resources/list_changed|resources/updated"
#define SUBSCRIPTION "/params" META("subscriptionId")
#define CANCELLED "notifications/cancelled"
#define LOG(meta) NOTICE("message", "{'level':'emergency','data':'Still here.'" meta "}")
#define ASKS_FOR_LOGS ">/params" META("logLevel")

static void end_earlier_subscriptions(moment *now, const fault_step *) {
    for (call *next, *each = TAILQ_FIRST(&now->server->calls); each; each = next) {
        next = TAILQ_NEXT(each, link);
        if (each->granted) {
            call_run(each, call_conclude);
        }
    }
}

static void fail_cancelled(call *self) {
    call_fail(self, "cancelled", INTERNAL_ERROR, "Request cancelled.", NULL);
}

static void answer_cancelled(moment *now, const fault_step *) {
    now->stop = true;
    call_wait(now->call, 0, fail_cancelled);
}

static void tag_with_newest(moment *now, const fault_step *) {
    call *each = NULL;
    TAILQ_FOREACH(each, &now->server->calls, link) {
        if (each->granted) {
            json_set_at(moment_memory(now), now->message, SUBSCRIPTION,
                        json_copy(moment_memory(now), each->id));
        }
    }
}

const fault patterns_faults[] = {
    FAULT("subscriptions.supported", FAIL, MODERN, REFUSE(LISTEN, -32601)),
    FAULT("subscriptions.ack.first", FAIL, MODERN,
          BEFORE(ACK " /params/notifications/toolsListChanged",
                 NOTICE("tools/list_changed", "{" TAG(ID) "}"))),
    FAULT("subscriptions.ack.first/never", FAIL, MODERN, DROP(ACK)),
    FAULT("subscriptions.ack.subset", FAIL, MODERN,
          SET(ACK, "/params/notifications/promptsListChanged", "true"),
          SET(ACK, "/params/notifications/toolsListChanged", "true")),
    FAULT("subscriptions.ack.subset/uri", FAIL, MODERN,
          SET(ACK " /params/notifications/resourceSubscriptions",
              "/params/notifications/resourceSubscriptions/-", "'notes://day/friday'")),
    FAULT("subscriptions.ack.subset/absent", FAIL, MODERN, UNSET(ACK, "/params/notifications")),
    FAULT("subscriptions.ack.omits-unsupported", WARN, MODERN,
          DEFINE("/capabilities/prompts", "{}"),
          SET(ACK, "/params/notifications", "$(>/params/notifications)")),
    FAULT("subscriptions.id.present", FAIL, MODERN HTTP, UNSET(ACK, "/params/_meta")),
    FAULT("subscriptions.id.present/stdio", FAIL, MODERN, UNSET(ACK, "/params/_meta")),
    FAULT("subscriptions.id.present/zero", FAIL, MODERN, UNSET(ACK " >/id=0", "/params/_meta")),
    FAULT("subscriptions.id.present/changes", FAIL, MODERN HTTP CONFIG,
          UNSET(CHANGE, "/params/_meta")),
    FAULT("subscriptions.id.equals-request", FAIL, MODERN,
          SET(LISTEN " notification " SUBSCRIPTION ":number", SUBSCRIPTION, "'" ID "'")),
    FAULT("subscriptions.id.equals-request/made-up", FAIL, MODERN HTTP,
          SET(LISTEN " notification", SUBSCRIPTION, "'sub-1'")),
    FAULT("subscriptions.id.not-elsewhere", WARN, MODERN HTTP, SET("progress", SUBSCRIPTION, ID)),
    FAULT("subscriptions.filter.respected", FAIL, MODERN CONFIG, SKIP("filter")),
    FAULT("subscriptions.filter.respected/false", FAIL, MODERN CONFIG,
          SKIP("filter >/params/notifications/toolsListChanged=false")),
    FAULT("subscriptions.id.equals-request/newest", FAIL, MODERN HTTP CONFIG,
          DO(AT_MESSAGE, CHANGE, tag_with_newest, NULL, NULL)),
    FAULT("subscriptions.filter.respected/at-once", FAIL, MODERN,
          AFTER(ACK " !>/params/notifications/resourcesListChanged",
                NOTICE("resources/list_changed", "{" TAG(ID) "}"))),
    FAULT("subscriptions.no-unsolicited", FAIL, MODERN,
          BEFORE(PROMPTS_PAGE "!during:" LISTEN, NOTICE("tools/list_changed", "{}"))),
    FAULT("subscriptions.no-request-scoped", FAIL, MODERN HTTP, AFTER(ACK, LOG("," TAG(ID)))),
    FAULT("subscriptions.no-request-scoped/stdio", FAIL, MODERN, AFTER(ACK, LOG("," TAG(ID)))),
    FAULT("subscriptions.concurrent", WARN, MODERN, REFUSE(LISTEN " during:" LISTEN, -32600)),
    FAULT("subscriptions.concurrent/no-room", NOTE, MODERN, REFUSE(LISTEN " during:" LISTEN, 1001)),
    FAULT("subscriptions.concurrent/replaces", WARN, MODERN,
          DO(AT_REQUEST, LISTEN, end_earlier_subscriptions, NULL, NULL)),
    FAULT("subscriptions.close.result", WARN, MODERN HTTP CONFIG, DROP(LISTEN " result")),
    FAULT("subscriptions.close.result-id", FAIL, MODERN CONFIG,
          UNSET(LISTEN, "/result" META("subscriptionId"))),
    FAULT("subscriptions.close.cancelled", FAIL, MODERN CONFIG, DROP(LISTEN " result|cancelled")),

    FAULT("cancel.server.only-subscriptions", FAIL, MODERN,
          BEFORE(PROMPTS_PAGE, NOTICE("cancelled", "{'requestId':" ID "}"))),
    FAULT("cancel.server.own-requests", FAIL, LEGACY,
          BEFORE(PROMPTS_PAGE, NOTICE("cancelled", "{'requestId':'never-sent'}"))),
    FAULT("cancel.stops-work", WARN, MODERN CONFIG,
          DO(AT_DUTY, "cancel slow", answer_cancelled, NULL, NULL)),
    FAULT("cancel.stops-work/legacy", WARN, LEGACY CONFIG, LIKE("cancel.stops-work")),
    FAULT("cancel.race-tolerated", FAIL, MODERN UNANSWERED, MARK(AT_SENT, "result", ID),
          EXIT(AT_REQUEST, CANCELLED " after:$(>/params/requestId)", 1)),
    FAULT("cancel.invalid-ignored", WARN, MODERN, MARK(AT_REQUEST, "two-way >/id", ID),
          MARK(AT_REQUEST, CANCELLED " !after:$(>/params/requestId)", "upset"),
          REFUSE("two-way after:upset", -32603), UNMARK(AT_SENT, "refused", "upset")),

    FAULT("progress.token.known", FAIL, MODERN,
          SET("progress", "/params/progressToken", "'job-7'")),
    FAULT("progress.token.known/unasked", FAIL, MODERN,
          BEFORE("echo result !>/params/_meta/progressToken",
                 NOTICE("progress", "{'progressToken':'job-$(count)','progress':1}"))),
    FAULT("progress.token.known/type", FAIL, MODERN,
          SET("progress /params/progressToken:number", "/params/progressToken", "'" TOKEN "'")),
    FAULT("progress.increases", FAIL, MODERN,
          SET("progress /params/progress=2", "/params/progress", "1")),
    FAULT("progress.increases/falls", FAIL, LEGACY,
          SET("progress /params/progress=3", "/params/progress", "0")),
    FAULT("progress.stops-at-completion", FAIL, MODERN,
          AFTER("report|rebuild result >/params/_meta/progressToken",
                NOTICE("progress", "{'progressToken':" TOKEN ",'progress':4}"))),

    FAULT("logging.capability-declared", FAIL, MODERN,
          UNSET("server/discover", "/result/capabilities/logging")),
    FAULT("logging.capability-declared/legacy", FAIL, LEGACY,
          UNSET("initialize", "/result/capabilities/logging")),
    FAULT("logging.message-shape", FAIL, MODERN, UNSET("message", "/params/data")),
    FAULT("logging.message-shape/level", FAIL, LEGACY,
          SET("message /params/level=warning", "/params/level", "'warn'")),
    FAULT("logging.only-when-asked", FAIL, MODERN, SKIP("log-unasked")),
    FAULT("logging.only-when-asked/sticky", FAIL, MODERN,
          MARK(AT_REQUEST, ASKS_FOR_LOGS "=debug", "verbose"),
          UNMARK(AT_REQUEST, ASKS_FOR_LOGS "=error", "verbose"),
          BEFORE("report result after:verbose !" ASKS_FOR_LOGS, LOG(""))),
    FAULT("logging.only-when-asked/http", FAIL, MODERN HTTP,
          BEFORE(PROMPTS_PAGE "!" ASKS_FOR_LOGS, LOG(""))),
    FAULT("logging.own-stream-only", FAIL, MODERN HTTP,
          AFTER("report|rebuild result " ASKS_FOR_LOGS, LOG(""))),
    FAULT("logging.level-threshold", WARN, MODERN, SKIP("log-threshold")),
    FAULT("logging.level-threshold/legacy", WARN, LEGACY, SKIP("log-threshold")),
    FAULT("logging.invalid-level", WARN, MODERN, SKIP("log-level")),
    FAULT("logging.set-level.answered", FAIL, LEGACY, REFUSE("logging/setLevel", -32601)),
    FAULT("logging.set-level.invalid", WARN, LEGACY, SKIP("log-level")),

    FAULT("caching.hints-present", FAIL, MODERN, UNSET("prompts/list", "/result/ttlMs")),
    FAULT("caching.hints-present/discover", FAIL, MODERN,
          UNSET("server/discover", "/result/cacheScope")),
    FAULT("caching.hints-present/last-page", FAIL, MODERN,
          UNSET("tools/list " LAST_PAGE, "/result/ttlMs")),
    FAULT("caching.hints-present/read", FAIL, MODERN, UNSET("resources/read", "/result/ttlMs")),
    FAULT("caching.ttl-valid", FAIL, MODERN, SET(PROMPTS_PAGE, "/result/ttlMs", "-1")),
    FAULT("caching.ttl-valid/fraction", FAIL, MODERN, DEFINE("/ttlMs", "0.5")),
    FAULT("caching.scope-valid", FAIL, MODERN,
          SET("prompts/list result", "/result/cacheScope", "'shared'")),
    FAULT("caching.scope-same-across-pages", FAIL, MODERN,
          SET("tools/list " LAST_PAGE, "/result/cacheScope", "'private'")),
    FAULT("caching.no-hints-on-interim", WARN, MODERN, SET("interim", "/result/ttlMs", "60000"),
          SET("interim", "/result/cacheScope", "'private'")),

    FAULT("pagination.cursor-is-string", FAIL, MODERN,
          SET("tools/list " LAST_PAGE, "/result/nextCursor", "null")),
    FAULT("pagination.cursor-continues", WARN, MODERN,
          REFUSE("prompts/list >/params/cursor", -32602)),
    FAULT("pagination.cursor-continues/loop", WARN, MODERN,
          SET("resources/templates/list " LAST_PAGE ">/params/cursor", "/result/nextCursor",
              "$(>/params/cursor)")),
    FAULT("pagination.cursor-stable", WARN, LEGACY,
          MARK(AT_SENT, "result >/params/cursor", "$(>/params/cursor)"),
          REFUSE(">/params/cursor after:$(>/params/cursor)", -32602)),
    FAULT("pagination.invalid-cursor", WARN, MODERN, SKIP("cursor")),
    ODDITY(
        "odd/cursor-lapses-with-its-entry", MODERN HTTP,
        REFUSE("prompts/list >/params/cursor !>/params/cursor^mcpassay after:paged !after:lapsed",
               -32602),
        MARK(AT_SENT, "prompts/list " LAST_PAGE, "paged"),
        MARK(AT_SENT, "prompts/list refused", "lapsed"),
        UNSET(PROMPTS_PAGE "after:lapsed", "/result/prompts/0")),
    FAULT("pagination.invalid-cursor/code", WARN, MODERN, CODE("cursor", -32603)),
    {0},
};
