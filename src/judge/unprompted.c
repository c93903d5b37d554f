// What a server sends of its own accord: notifications and legacy requests.
#include "judge/capabilities.h"
#include "judge/shape.h"

static void judge_message(const judge *by, const cJSON *message, const char *kind,
                          void (*judge_capabilities)(hearing *, const cJSON *)) {
    hearing on = {.by = by, .method = json_get_text(message, "method"), .root = message};
    const shape *own = shape_variant(shape_named(kind), on.method, by->revision);
    const cJSON *params = json_get(message, "params");
    // Params of another kind are a fault of the envelope.
    if (own && (!params || cJSON_IsObject(params))) {
        shape_judge(&on, own, message, "jsonrpc.method-and-params");
    }
    judge_capabilities(&on, message);
    hearing_close(&on);
}

void judge_notification(const judge *by, const cJSON *message) {
    judge_message(by, message, "Notification", capabilities_judge_notification);
}

void judge_server_request(const judge *by, const cJSON *message) {
    if (by->revision < REVISION_MODERN) {
        judge_message(by, message, "Request", capabilities_judge_request);
    }
}
