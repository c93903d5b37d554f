// What the monitors share.
#ifndef SUITE_MONITORS_MONITORS_H
#define SUITE_MONITORS_MONITORS_H

#include "suite/monitor.h"

// What a monitor is looking at.
typedef struct {
    const reporter *to;
    session *session;
    exchange *about;         // may be NULL
    const message *received; // NULL for an HTTP head, event or end
} sight;

void sight_pass(const sight *at, const char *rule);
// `node` is the offending part of the message, or NULL.
PRINTF_LIKE(5, 6)
void sight_report(const sight *at, const char *rule, grade how, const cJSON *node,
                  const char *format, ...);
void sight_tell(const sight *at, const observation *seen, size_t offset);
// A pass if `held`, otherwise broken; the message is formatted only then. Gives `held`.
#define SIGHT_CHECK(at, rule, held, node, ...)                                                     \
    ((held) ? (sight_pass(at, rule), true)                                                         \
            : (sight_report(at, rule, GRADE_BROKEN, node, __VA_ARGS__), false))
// A value for a message, cut short.
const char *sight_show(const sight *at, const cJSON *value);
// An HTTP-level refusal, whose body need not follow the protocol.
bool is_http_refusal(const exchange *carrier);

// These two say whether the message is sound enough for the others.
bool monitor_text(const sight *at);
bool monitor_envelope(const sight *at);
void monitor_content(const sight *at);
void monitor_subscriptions(const sight *at);
void monitor_flow(const sight *at);
// Whether another stream has carried this very message, which is then judged no further.
bool monitor_http_is_copy(const sight *at);
void monitor_http_message(const sight *at);
void monitor_gateway_answer(const sight *at);
void monitor_gateway_end(const sight *at);
void monitor_http_head(const sight *at);
void monitor_http_event(const sight *at, const sse_event *event);
void monitor_http_cut_short(const sight *at);
void monitor_http_end(const sight *at);

#endif
