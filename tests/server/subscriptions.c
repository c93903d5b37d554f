// Telling clients of changes: on modern subscriptions, and in legacy sessions.
#include "hook.h"
#include "offer.h"

static const struct {
    const char *filter, *capability, *method;
} changes[] = {
    [TOOLS] = {"toolsListChanged", "/tools/listChanged", "notifications/tools/list_changed"},
    [PROMPTS] = {"promptsListChanged", "/prompts/listChanged",
                 "notifications/prompts/list_changed"},
    [RESOURCES] = {"resourcesListChanged", "/resources/listChanged",
                   "notifications/resources/list_changed"},
};

static bool advertises(const call *self, const char *capability) {
    return cJSON_IsTrue(json_at(catalogue_part(self, "capabilities"), capability));
}

static cJSON *tagged(arena *memory, const call *subscription) {
    return json_build(memory, "{'_meta':{'" MCP_KEY("subscriptionId") "':%j}}", subscription->id);
}

void subscriptions_listen(call *self) {
    const cJSON *asked = json_get(self->params, "notifications");
    self->granted = json_new(self->memory, cJSON_Object);
    for (size_t i = 0; i < COUNT(changes); i++) {
        if (cJSON_IsTrue(json_get(asked, changes[i].filter)) &&
            advertises(self, changes[i].capability)) {
            json_append(self->granted, changes[i].filter, json_new(self->memory, cJSON_True));
        }
    }
    cJSON *uris = json_new(self->memory, cJSON_Array);
    JSON_EACH (uri, json_get(asked, "resourceSubscriptions")) {
        if (resource_exists(self, json_text(uri))) {
            json_append(uris, NULL, json_share(self->memory, uri));
        }
    }
    if (json_first(uris) && advertises(self, "/resources/subscribe")) {
        json_append(self->granted, "resourceSubscriptions", uris);
    }
    cJSON *params = tagged(self->memory, self);
    json_append(params, "notifications", json_share(self->memory, self->granted));
    call_notify(self, "notifications/subscriptions/acknowledged", params);
}

void subscription_close(call *self) {
    // The cancellation page asks for the notification, on stdio; the subscriptions page for the
    // result.
    if (!self->http) {
        cJSON *params = tagged(self->memory, self);
        json_append(params, "requestId", json_share(self->memory, self->id));
        call_notify(self, "notifications/cancelled", params);
    }
    self->delay_ms = 0;
    call_result(self, tagged(self->memory, self));
}

void subscriptions_close_all(server *host) {
    for (call *next, *each = TAILQ_FIRST(&host->calls); each; each = next) {
        next = TAILQ_NEXT(each, link);
        if (each->granted) {
            call_run(each, subscription_close);
        }
    }
}

static bool wants(call *subscription, const char *filter, const char *uri) {
    const cJSON *granted = json_get(subscription->granted, filter);
    if (!granted) {
        return !duty(subscription, "filter");
    }
    JSON_EACH (each, granted) {
        if (text_is(each->valuestring, uri)) {
            return true;
        }
    }
    return !uri || !duty(subscription, "uri-filter");
}

// `uri` is NULL for a change to a list.
static void announce(call *cause, const char *filter, const char *method, const char *uri) {
    arena *memory = cause->memory;
    call *subscription = NULL;
    TAILQ_FOREACH(subscription, &cause->server->calls, link) {
        if (subscription->granted && wants(subscription, filter, uri)) {
            cJSON *params = tagged(memory, subscription);
            json_set(memory, params, "uri", uri ? json_string(memory, uri) : NULL);
            channel_send(subscription->out, subscription, notification_new(memory, method, params));
        }
    }
    session *client = NULL;
    TAILQ_FOREACH(client, &cause->server->sessions, link) {
        if (client->ready && client->out &&
            (!uri || (client->subscribed & resource_bit(cause, uri)) ||
             !duty(cause, "subscribers-only"))) {
            cJSON *params = uri ? json_build(memory, "{'uri':%s}", uri) : NULL;
            channel_send(client->out, cause, notification_new(memory, method, params));
        }
    }
}

void announce_list_change(call *cause, list_kind kind) {
    if (advertises(cause, changes[kind].capability)) {
        announce(cause, changes[kind].filter, changes[kind].method, NULL);
    }
}

void announce_update(call *cause, const char *uri) {
    announce(cause, "resourceSubscriptions", "notifications/resources/updated", uri);
}
