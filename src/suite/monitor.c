#include "suite/monitors/monitors.h"

constexpr int SHOWN_BYTES = 200;

void sight_tell(const sight *at, const observation *seen, size_t offset) {
    finding what = {.seen = *seen,
                    .revision = at->session->revision,
                    .session = at->session,
                    .about = at->about,
                    .bytes = at->received ? at->received->bytes : (slice){0},
                    .offset = offset};
    reporter_tell(at->to, &what);
}

void sight_pass(const sight *at, const char *rule) {
    if (!at->to->problems_only) {
        sight_tell(at, &(observation){.rule = rule, .grade = GRADE_HELD}, 0);
    }
}

void sight_report(const sight *at, const char *rule, grade how, const cJSON *node,
                  const char *format, ...) {
    arena *memory = arena_new();
    va_list args;
    va_start(args, format);
    observation seen = {rule, how, node, arena_vformat(memory, format, args), NULL, NULL};
    va_end(args);
    sight_tell(at, &seen, 0);
    arena_free(memory);
}

const char *sight_show(const sight *at, const cJSON *value) {
    if (!value || json_first(value) || slice_of(value->valuestring).len > SHOWN_BYTES) {
        return json_kind(value);
    }
    return json_print(at->received->memory, value);
}

bool is_http_refusal(const exchange *carrier) {
    if (!carrier || carrier->status < 300) {
        return false;
    }
    // Only the modern revision gives 400 and 404 a JSON-RPC body.
    return carrier->session->revision != REVISION_MODERN || carrier->kind != SENT_REQUEST ||
           (carrier->status != 400 && carrier->status != 404 && carrier->status != 422);
}

static void on_message(void *context, const message *received) {
    sight at = {context, received->session, received->about, received};
    if (monitor_text(&at) && !monitor_http_is_copy(&at) && monitor_envelope(&at)) {
        monitor_http_message(&at);
        monitor_gateway_answer(&at);
        monitor_subscriptions(&at);
        monitor_flow(&at);
        monitor_content(&at);
    }
}

static void on_head(void *context, exchange *x) {
    monitor_http_head(&(sight){context, x->session, x, NULL});
}

static void on_event(void *context, exchange *x, const sse_event *event) {
    monitor_http_event(&(sight){context, x->session, x, NULL}, event);
}

static void on_stream_end(void *context, exchange *x) {
    sight at = {context, x->session, x, NULL};
    monitor_http_end(&at);
    monitor_gateway_end(&at);
}

static void on_cut_short(void *context, exchange *x) {
    monitor_http_cut_short(&(sight){context, x->session, x, NULL});
}

observer monitor_observer(reporter *to) {
    return (observer){.message = on_message,
                      .head = on_head,
                      .event = on_event,
                      .stream_end = on_stream_end,
                      .cut_short = on_cut_short,
                      .context = to};
}
