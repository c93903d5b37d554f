// Causes the configured changes, and looks at who is told.
#include "suite/config.h"
#include "suite/probes/probes.h"

static const struct {
    const char *trigger, *rule;
} changes[CHANGE_KINDS] = {
    {"toolsListChanged", "tools.list-changed.sent"},
    {"promptsListChanged", "prompts.list-changed.sent"},
    {"resourcesListChanged", "resources.list-changed.sent"},
    {"resourceUpdated", "resources.updated.sent"},
};

static size_t count_changes(plan *) {
    return CHANGE_KINDS;
}

typedef struct {
    const size_t *count;
    size_t before;
} counter;

static counter watch_count(const probe *p) {
    const size_t *count = &p->session->changes[p->item];
    return (counter){count, *count};
}

static bool has_risen(void *context) {
    const counter *watched = context;
    return *watched->count > watched->before;
}

static const char *updated_uri(const probe *p) {
    return json_get_text(config_trigger(p->run->options->config, "resourceUpdated"), "uri");
}

// Calls the trigger. If `announced`, waits for the notification and judges its absence.
static bool cause_change(probe *p, const exchange *listening, bool announced) {
    counter watched = watch_count(p);
    const exchange *call = probe_trigger(p, changes[p->item].trigger);
    if (!exchange_succeeded(call)) {
        probe_expect_or(p, call, changes[p->item].rule, false, GRADE_UNDECIDED, NULL);
        return false;
    }
    if (announced) {
        client *owner = p->run->client;
        bool came =
            loop_wait(owner->events, has_risen, &watched, client_now(owner) + probe_patience(p));
        p->control = listening;
        probe_report(p, call, changes[p->item].rule,
                     came                         ? GRADE_HELD
                     : loop_halted(owner->events) ? GRADE_UNDECIDED
                                                  : GRADE_BROKEN,
                     "the trigger %s is followed by no notification within %.2g s",
                     changes[p->item].trigger, probe_patience(p));
    }
    return probe_fence(p, p->session);
}

static cJSON *filter_for(probe *p, const char *uri) {
    return p->item == CHANGE_UPDATE
               ? json_build(p->memory, "{'resourceSubscriptions':[%s]}", uri)
               : json_build(p->memory, "{%s:true}", change_kinds[p->item].filter);
}

// Everything but the change at hand; for an update, another resource.
static cJSON *bystander_filter(probe *p) {
    cJSON *filter = full_filter(p);
    json_set(p->memory, filter, change_kinds[p->item].filter, NULL);
    const listing *resources = &p->plan->survey->lists[LIST_RESOURCES];
    for (size_t i = 0; p->item == CHANGE_UPDATE && i < resources->entries.count; i++) {
        if (!text_starts(updated_uri(p), resources->entries.items[i]->key)) {
            return filter_for(p, resources->entries.items[i]->key);
        }
    }
    return p->item == CHANGE_UPDATE ? filter_for(p, MADE_UP_URI) : filter;
}

// A server may keep only the newest id, or take any member of a filter for a wish.
static void test_newer_bystander(probe *p, exchange *older, const exchange *wanted) {
    cJSON *filter = bystander_filter(p);
    if (p->item != CHANGE_UPDATE) {
        json_set(p->memory, filter, change_kinds[p->item].filter, json_build(p->memory, "false"));
    }
    exchange_cancel(older);
    subscribe(p, filter, NULL);
    cause_change(p, wanted, false);
    probe_quiet(p);
}

static void test_modern_change(probe *p) {
    exchange *bystander = subscribe(p, bystander_filter(p), NULL);
    exchange *wanted = subscribe(p, filter_for(p, updated_uri(p)), NULL);
    // Cancelling this one must neither leave it running nor end the others.
    exchange *cancelled =
        p->session->process ? subscribe(p, filter_for(p, updated_uri(p)), NULL) : NULL;
    if (cancelled) {
        exchange_cancel(cancelled);
        probe_fence(p, p->session);
    }
    const cJSON *granted = wanted->notifications.count
                               ? json_at(wanted->notifications.items[0], "/params/notifications")
                               : NULL;
    const cJSON *grant = json_get(granted, change_kinds[p->item].filter);
    size_t delivered = cancelled ? cancelled->notifications.count : 0;
    bool listening = wanted->outcome == OUTCOME_OPEN && !wanted->seen.closed;
    bool announced = listening && (cJSON_IsTrue(grant) || json_first(grant));
    if (!cause_change(p, wanted, announced)) {
        return;
    }
    if (announced && bystander->outcome == OUTCOME_OPEN) {
        test_newer_bystander(p, bystander, wanted);
    }
    if (!cancelled) {
        return;
    }
    probe_report(
        p, cancelled, "stdio.cancel.silence",
        cancelled->notifications.count > delivered &&
                !text_is(json_get_text(
                             cancelled->notifications.items[cancelled->notifications.count - 1],
                             "method"),
                         "notifications/cancelled")
            ? GRADE_BROKEN
            : GRADE_HELD,
        "a cancelled subscription delivers a change that was made after the cancellation had been "
        "read");
}

static void test_legacy_update(probe *p, bool can_hear) {
    if (!probe_call(p, "resources/subscribe", "{'uri':%s}", updated_uri(p))->result ||
        !cause_change(p, NULL, can_hear)) {
        return;
    }
    p->control = probe_call(p, "resources/unsubscribe", "{'uri':%s}", updated_uri(p));
    counter watched = watch_count(p);
    if (p->control->result && can_hear && cause_change(p, NULL, false)) {
        probe_quiet(p);
        probe_report(p, NULL, "resources.subscribe.updates-only-after",
                     has_risen(&watched) ? GRADE_BROKEN : GRADE_HELD,
                     "an update is sent for a change made after resources/unsubscribe");
    }
}

static void test_legacy_change(probe *p) {
    bool can_hear = p->session->channel != CHANNEL_HTTP || (p->session->id && legacy_stream(p));
    if (p->item == CHANGE_UPDATE) {
        test_legacy_update(p, can_hear);
    } else {
        const cJSON *declared =
            json_at(p->session->server_capabilities, change_kinds[p->item].capability);
        cause_change(p, NULL, can_hear && cJSON_IsTrue(declared));
    }
}

static void test_change(probe *p) {
    request unused;
    if (!probe_trigger_request(p, changes[p->item].trigger, &unused)) {
        return;
    }
    if (p->plan->revision != REVISION_MODERN) {
        test_legacy_change(p);
    } else if (p->plan->listens) {
        test_modern_change(p);
    }
}

const probe_kind change_probes[] = {
    {"a configured change", "", "", PLACE_LAST, test_change, count_changes},
    {0},
};
