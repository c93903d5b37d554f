// Bugs for `mcpassay fuzz` to find (bench/fuzz-bugs), graded by what it takes: one odd value, two
// fields together, or three steps. `check` is not expected to find them.
#include "fault.h"
#include "http.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BUG(name, rule, setup, ...) NAMED(PLANTED name, rule, FAIL, setup, __VA_ARGS__)
#define UNSERVED "jsonrpc.response.sent"
#define FRAGILE "fuzz.robustness"
#define ARGUMENT(name) ">/params/arguments/" name
#define CRASH(when, words) DO(AT_REQUEST, when, crash, words, NULL)
// `test` is an action that crashes if the value at `pointer` in the request is its kind.
#define CRASH_IF(when, test, pointer, words) DO(AT_REQUEST, when, test, words, pointer)

static void crash(moment *, const fault_step *step) {
    fprintf(stderr, "panic: %s\n", step->what);
    _exit(2);
}

static void crash_if(moment *now, const fault_step *step, bool condition) {
    if (condition) {
        crash(now, step);
    }
}

static void freeze(moment *, const fault_step *) {
    constexpr int LONGER_THAN_ANY_TEST = 600;
    for (int i = 0; i < LONGER_THAN_ANY_TEST; i++) {
        sleep(1);
    }
}

static const cJSON *operand(const moment *now, const fault_step *step) {
    return json_at(now->message, step->value);
}

static size_t length_of(const cJSON *value) {
    return slice_of(json_text(value)).len;
}

static double number_at(const cJSON *parent, const char *name) {
    const cJSON *value = json_get(parent, name);
    return cJSON_IsNumber(value) ? value->valuedouble : NAN;
}

static void holds_nul(moment *now, const fault_step *step) {
    crash_if(now, step, slice_contains(slice_of(json_text(operand(now, step))), "\xC0\x80"));
}

static void overflows_1k(moment *now, const fault_step *step) {
    crash_if(now, step, length_of(operand(now, step)) > 1024);
}

static void past_32_bits(moment *now, const fault_step *step) {
    const cJSON *value = operand(now, step);
    crash_if(now, step, cJSON_IsNumber(value) && value->valuedouble > INT32_MAX);
}

static size_t depth_of(const cJSON *value) {
    size_t deepest = 0;
    JSON_EACH (child, value) {
        size_t depth = depth_of(child);
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest + 1;
}

static void nests_deeply(moment *now, const fault_step *step) {
    crash_if(now, step, depth_of(operand(now, step)) > 100);
}

static void cancel_out(moment *now, const fault_step *step) {
    double a = number_at(operand(now, step), "a");
    crash_if(now, step, a != 0 && a == -number_at(operand(now, step), "b"));
}

static void negative_dry_run(moment *now, const fault_step *step) {
    const cJSON *arguments = operand(now, step);
    crash_if(now, step,
             number_at(arguments, "shard") < 0 && cJSON_IsTrue(json_get(arguments, "dryRun")));
}

static void same_long_names(moment *now, const fault_step *step) {
    const cJSON *region = json_get(operand(now, step), "region");
    crash_if(now, step,
             length_of(region) > 16 && json_equal(region, json_get(operand(now, step), "label")));
}

static void odd_percent_escape(moment *now, const fault_step *step) {
    const char *text = json_text(operand(now, step));
    crash_if(now, step, text && strstr(text, "%00"));
}

static void wide_then_astral(moment *now, const fault_step *step) {
    const cJSON *arguments = operand(now, step);
    crash_if(now, step,
             length_of(json_get(arguments, "language")) > 64 &&
                 slice_contains(slice_of(json_get_text(arguments, "focus")), "\xF0"));
}

static size_t count_of(const char *text, char wanted) {
    size_t count = 0;
    for (; text && *text; text++) {
        count += *text == wanted;
    }
    return count;
}

static void open_group(moment *now, const fault_step *step) {
    const char *text = json_text(operand(now, step));
    crash_if(now, step, count_of(text, '(') > count_of(text, ')'));
}

static void short_trace(moment *now, const fault_step *step) {
    crash_if(now, step, count_of(json_text(operand(now, step)), '-') < 3);
}

static void token_is_id(moment *now, const fault_step *step) {
    crash_if(now, step, json_equal(operand(now, step), json_get(now->message, "id")));
}

static void completes_itself(moment *now, const fault_step *step) {
    const char *name = json_text(json_at(now->message, "/params/argument/name"));
    crash_if(now, step, name && json_get(operand(now, step), name));
}

static void repeats_item(moment *now, const fault_step *step) {
    const cJSON *first = json_first(operand(now, step));
    for (const cJSON *other = first ? first->next : NULL; other; other = other->next) {
        crash_if(now, step, cJSON_IsString(first) && json_equal(first, other));
    }
}

// Marks the id of the request of ours that the call waits for.
static void mark_awaited(moment *now, const fault_step *step) {
    const char *key = arena_format(moment_memory(now), "%s%zu", step->what, now->call->awaiting);
    fault_mark(now, &(fault_step){.what = key, .value = "set"});
}

const fault planted_faults[] = {
    // One odd value.
    BUG("value/nul", UNSERVED, MODERN,
        CRASH_IF("echo", holds_nul, "/params/arguments/text", "embedded null byte")),
    BUG("value/long-argument", UNSERVED, LEGACY,
        CRASH_IF("review", overflows_1k, "/params/arguments/focus", "buffer overflow")),
    BUG("value/wide-id", UNSERVED, MODERN, CRASH_IF("", past_32_bits, "/id", "id out of range")),
    BUG("value/depth", FRAGILE, MODERN, CRASH_IF("", nests_deeply, "", "stack exhausted")),
    BUG("value/empty-cursor", UNSERVED, LEGACY,
        DO(AT_REQUEST, "prompts/list >/params/cursor:string >/params/cursor=", freeze, NULL, NULL)),
    BUG("value/null-params", FRAGILE, LEGACY,
        CRASH("resources/read >/params:null", "params is nil")),
    BUG("value/escaped-nul", UNSERVED, MODERN HTTP,
        CRASH_IF("resources/read", odd_percent_escape, "/params/uri", "bad path")),
    BUG("value/bad-utf8", FRAGILE, MODERN,
        DO(AT_INPUT, "^\xC3\"", crash, "incomplete character", NULL)),
    BUG("value/charset", "fuzz.http-5xx", LEGACY HTTP, REPLY("POST @content-type^utf-16", 500)),
    BUG("value/base64-name", "fuzz.header-agreement", MODERN HTTP, SKIP("name-base64")),
    BUG("value/fraction", "tools.structured.conforms", MODERN,
        SET("add complete /result/structuredContent " ARGUMENT("b^."),
            "/result/structuredContent/sum", "'NaN'")),
    BUG("value/open-group", UNSERVED, LEGACY,
        CRASH_IF("completion/complete", open_group, "/params/argument/value",
                 "invalid regular expression")),
    BUG("value/short-trace", FRAGILE, MODERN,
        CRASH_IF(">/params/_meta/traceparent:string", short_trace, "/params/_meta/traceparent",
                 "no span id")),
    BUG("value/accept-weight", "fuzz.http-5xx", MODERN HTTP, REPLY("POST @accept^q=0", 500)),
    BUG("value/event-id", FRAGILE, LEGACY HTTP,
        DO(AT_HTTP, "GET @mcp-session-id @last-event-id !@last-event-id^-", crash,
           "no stream in the event id", NULL)),

    // Two fields together.
    BUG("pair/opposites", UNSERVED, MODERN,
        CRASH_IF("add", cancel_out, "/params/arguments", "division by zero")),
    BUG("pair/negative-dry-run", UNSERVED, MODERN HTTP,
        CRASH_IF("route", negative_dry_run, "/params/arguments", "index out of range")),
    BUG("pair/zero-scale", UNSERVED, LEGACY,
        CRASH("plot " ARGUMENT("scale=0") " " ARGUMENT("unit:string") " " ARGUMENT("unit="),
              "no unit to scale")),
    BUG("pair/same-names", UNSERVED, MODERN,
        CRASH_IF("route", same_long_names, "/params/arguments", "key exists")),
    BUG("pair/wide-and-astral", UNSERVED, MODERN,
        CRASH_IF("review", wide_then_astral, "/params/arguments", "split surrogate")),
    BUG("pair/token-and-level", UNSERVED, MODERN,
        DROP(
            "add response >/params/_meta/progressToken:string >/params" META("logLevel") "=error")),
    BUG("pair/text-id-and-cursor", "stdio.stdout.only-messages", LEGACY,
        PRINT(AT_REQUEST, "tools/list >/id:string >/params/cursor:string", "next page\n")),
    BUG("pair/null-zone-and-shard", "fuzz.header-agreement", MODERN HTTP,
        DEFINE("/tools/=route/inputSchema/properties/zone/type", "['string','null']"),
        SKIP("headers route " ARGUMENT("zone:null") " " ARGUMENT("shard=0"))),
    BUG("pair/token-is-id", UNSERVED, LEGACY,
        CRASH_IF("report /id /params/_meta/progressToken", token_is_id,
                 "/params/_meta/progressToken", "handler registered twice")),
    BUG("pair/own-context", UNSERVED, MODERN,
        CRASH_IF("completion/complete", completes_itself, "/params/context/arguments",
                 "multiple values for an argument")),
    BUG("pair/same-uri-twice", UNSERVED, MODERN HTTP,
        CRASH_IF("subscriptions/listen", repeats_item,
                 "/params/notifications/resourceSubscriptions", "duplicate watcher")),
    BUG("pair/declined-with-content", UNSERVED, MODERN,
        CRASH("ask_form >/params/inputResponses/form/action=decline "
              ">/params/inputResponses/form/content:object",
              "unreachable")),

    // Three steps.
    BUG("steps/resubscribe", UNSERVED, LEGACY, MARK(AT_SENT, "resources/subscribe result", "on"),
        MARK(AT_SENT, "resources/unsubscribe result after:on", "off"),
        CRASH("resources/subscribe after:off", "watcher already closed")),
    BUG("steps/cancelled-listen", UNSERVED, MODERN,
        MARK(AT_DUTY, "cancel subscriptions/listen", "cancelled"),
        CRASH("subscriptions/listen after:cancelled during:subscriptions/listen",
              "dangling subscriber")),
    BUG("steps/spent-state", UNSERVED, MODERN,
        MARK(AT_SENT, "ask_form complete >/params/requestState:string",
             "spent-$(>/params/requestState)"),
        CRASH("ask_form >/params/requestState:string after:spent-$(>/params/requestState)",
              "state was freed")),
    BUG("steps/foreign-cursor", UNSERVED, MODERN HTTP,
        MARK(AT_SENT, "tools/list /result/nextCursor", "cursor-$(/result/nextCursor)"),
        MARK(AT_REQUEST, "resources/list >/params/cursor:string after:cursor-$(>/params/cursor)",
             "mixed"),
        CRASH("tools/list after:mixed", "page table is corrupt")),
    BUG("steps/in-a-row", UNSERVED, LEGACY,
        CRASH("completion/complete after:second", "stale completion cache"),
        UNMARK(AT_REQUEST, "!ping", "second"), MARK(AT_REQUEST, "review after:first", "second"),
        UNMARK(AT_REQUEST, "!ping", "first"), MARK(AT_REQUEST, "logging/setLevel", "first")),
    BUG("steps/poisoned", UNSERVED, MODERN,
        MARK(AT_REQUEST, "echo " ARGUMENT("text=__proto__"), "poisoned"),
        MARK(AT_SENT, "plot complete after:poisoned", "spread"),
        DO(AT_REQUEST, "media after:spread", freeze, NULL, NULL)),
    BUG("steps/late-answer", UNSERVED, LEGACY,
        DO(AT_DUTY, "cancel tools/call", mark_awaited, "orphan-", NULL),
        CRASH("/result after:orphan-$(/id)", "future is already done")),
    BUG("steps/cancelled-id", FRAGILE, MODERN, MARK(AT_DUTY, "cancel", "cancelled-" ID),
        CRASH("two-way after:cancelled-" ID, "stale abort signal")),
    BUG("steps/deleted-session", "fuzz.http-5xx", LEGACY HTTP,
        MARK(AT_SENT, "resources/subscribe result", "watching-$(@mcp-session-id)"),
        MARK(AT_HTTP, "DELETE after:watching-$(@mcp-session-id)", "torn-$(@mcp-session-id)"),
        REPLY("POST after:torn-$(@mcp-session-id)", 500)),
    BUG("steps/second-handshake", FRAGILE, LEGACY,
        MARK(AT_SENT, "logging/setLevel result", "logger"),
        MARK(AT_REQUEST, "initialize two-way after:logger", "replaced"),
        CRASH("report after:replaced", "logger is closed")),
    {0},
};
