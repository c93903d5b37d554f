// subscriptions/listen: order, ids and the filter.
#include "suite/monitors/monitors.h"

#include "client/survey.h"

static const char *filter_for(const char *method) {
    change_kind kind = change_announced_by(method);
    return kind < CHANGE_KINDS ? change_kinds[kind].filter : NULL;
}

static const cJSON *wish(const exchange *listen, const char *filter) {
    return json_get(json_get(listen->params, "notifications"), filter);
}

static bool is_granted(const cJSON *entry) {
    return cJSON_IsTrue(entry) || (cJSON_IsArray(entry) && json_first(entry));
}

static bool includes(const cJSON *list, const cJSON *value) {
    JSON_EACH (each, list) {
        if (json_equal(each, value)) {
            return true;
        }
    }
    return false;
}

static void judge_grant(const sight *at, const exchange *listen) {
    const cJSON *granted = json_get(at->received->params, "notifications");
    const cJSON *capabilities = at->session->server_capabilities;
    for (size_t i = 0; cJSON_IsObject(granted) && i < CHANGE_KINDS; i++) {
        const cJSON *grant = json_get(granted, change_kinds[i].filter);
        const cJSON *asked = wish(listen, change_kinds[i].filter);
        bool within = !is_granted(grant) || is_granted(asked);
        JSON_EACH (uri, grant) {
            within &= includes(asked, uri);
        }
        if (SIGHT_CHECK(at, "subscriptions.ack.subset", within, grant,
                        "the acknowledgment grants %s beyond what was asked for",
                        change_kinds[i].filter) &&
            capabilities && is_granted(asked)) {
            SIGHT_CHECK(at, "subscriptions.ack.omits-unsupported",
                        !is_granted(grant) ||
                            cJSON_IsTrue(json_at(capabilities, change_kinds[i].capability)),
                        grant,
                        "the acknowledgment grants %s, but the capability %s is not advertised",
                        change_kinds[i].filter, change_kinds[i].capability + 1);
        }
    }
}

// An update may name a sub-resource, so only another listed resource is proof.
static void judge_updated_uri(const sight *at, const cJSON *asked) {
    const cJSON *uri = json_get(at->received->params, "uri");
    bool beneath = !json_text(uri);
    JSON_EACH (named, asked) {
        beneath |= json_text(named) && text_starts(json_text(uri), json_text(named));
    }
    const survey *offer = at->session->survey;
    bool is_listed = false;
    for (size_t i = 0; !beneath && offer && i < offer->lists[LIST_RESOURCES].entries.count; i++) {
        is_listed |= text_is(offer->lists[LIST_RESOURCES].entries.items[i]->key, json_text(uri));
    }
    if (beneath || is_listed) {
        SIGHT_CHECK(at, "resources.updated.subscribed-only", beneath, uri,
                    "a subscription delivers an update of %s, which it did not name",
                    sight_show(at, uri));
    }
}

static void judge_subscription_id(const sight *at, const exchange *listen, const cJSON *id) {
    if (SIGHT_CHECK(at, "subscriptions.id.present", id, at->received->params,
                    "%s lacks its subscription id in params._meta", at->received->method)) {
        SIGHT_CHECK(at, "subscriptions.id.equals-request", json_equal(id, listen->id), id,
                    "the subscription id is %s, but the listen request's id is %s",
                    sight_show(at, id), sight_show(at, listen->id));
    }
}

static void judge_delivery(const sight *at, exchange *listen, const cJSON *id) {
    const message *m = at->received;
    if (text_is(m->method, "notifications/cancelled")) {
        listen->seen.closed = true;
        return;
    }
    if (!SIGHT_CHECK(at, "subscriptions.no-request-scoped",
                     !text_among(m->method, "notifications/progress notifications/message"), NULL,
                     "%s travels on a subscription", m->method)) {
        return;
    }
    bool acknowledges = text_is(m->method, "notifications/subscriptions/acknowledged");
    const char *filter = filter_for(m->method);
    judge_subscription_id(at, listen, id);
    if (!listen->seen.acknowledged &&
        !SIGHT_CHECK(at, "subscriptions.ack.first", acknowledges, NULL,
                     "%.80s comes before the acknowledgment", m->method)) {
        return;
    }
    if (acknowledges) {
        listen->seen.acknowledged = true;
        judge_grant(at, listen);
    } else if (filter &&
               SIGHT_CHECK(at, "subscriptions.filter.respected", is_granted(wish(listen, filter)),
                           NULL, "a subscription that did not ask for %s delivers %s", filter,
                           m->method)) {
        sight_pass(at, "subscriptions.no-unsolicited");
        if (cJSON_IsArray(wish(listen, filter))) {
            judge_updated_uri(at, wish(listen, filter));
        }
    }
}

// On stdio, a subscription that a change without a usable id could have been meant for.
static exchange *likely_subscription(const session *s, const char *filter) {
    for (size_t i = s->exchange_count; i-- > 0;) {
        exchange *x = s->exchanges[i];
        if (exchange_listens(x) && x->answers == 0 && is_granted(wish(x, filter)) &&
            (!x->cancelled || x->cancelled_at >= s->caught_up_to)) {
            return x;
        }
    }
    return NULL;
}

static void judge_stray(const sight *at, const cJSON *id) {
    const message *m = at->received;
    const char *filter = filter_for(m->method);
    if (at->session->forgot_unanswered && id) {
        return;
    }
    if (!filter) {
        bool on_subscription = false;
        for (size_t i = 0; id && !m->carrier && i < at->session->exchange_count; i++) {
            const exchange *x = at->session->exchanges[i];
            on_subscription |= exchange_listens(x) && json_equal(x->id, id);
        }
        SIGHT_CHECK(at,
                    on_subscription ? "subscriptions.no-request-scoped"
                                    : "subscriptions.id.not-elsewhere",
                    !id, id, "%.80s carries a subscription id", m->method);
        return;
    }
    sight meant = *at;
    meant.about = m->carrier ? NULL : likely_subscription(at->session, filter);
    if (meant.about) {
        judge_subscription_id(&meant, meant.about, id);
    } else {
        sight_report(at, "subscriptions.no-unsolicited", GRADE_BROKEN, NULL,
                     "%s is sent outside any subscription that asked for it", m->method);
        if (m->carrier) {
            sight_report(at, "http.stream.related-only", GRADE_BROKEN, NULL,
                         "%s travels on the stream of %.80s", m->method, m->carrier->method);
        }
    }
}

static void judge_closing_result(const sight *at, const exchange *listen) {
    const message *m = at->received;
    const cJSON *answer = json_get(m->value, "result");
    if (!cJSON_IsObject(answer) || listen->cancelled) {
        return;
    }
    if (!listen->seen.acknowledged) {
        bool as_json = m->carrier && !m->carrier->streamed;
        sight_report(at, as_json ? "subscriptions.http.stream" : "subscriptions.ack.first",
                     GRADE_BROKEN, NULL, "subscriptions/listen gets %s and no acknowledgment",
                     as_json ? "a JSON result, with no stream" : "a result");
        return;
    }
    const cJSON *id = json_get(json_get(answer, "_meta"), META_SUBSCRIPTION);
    SIGHT_CHECK(at, "subscriptions.close.result-id", json_equal(id, listen->id), id ? id : answer,
                "the subscription id in the closing result's _meta is %s, not %s",
                sight_show(at, id), sight_show(at, listen->id));
}

void monitor_subscriptions(const sight *at) {
    const message *m = at->received;
    exchange *x = at->about;
    if (at->session->revision != REVISION_MODERN ||
        (x ? x->off_era || x->invalid : at->session->off_era)) {
        return;
    }
    const cJSON *id = json_get(json_get(m->params, "_meta"), META_SUBSCRIPTION);
    if (m->kind == MESSAGE_RESPONSE && exchange_listens(x)) {
        judge_closing_result(at, x);
    } else if (m->kind == MESSAGE_NOTIFICATION && exchange_listens(x)) {
        if (m->carrier) {
            SIGHT_CHECK(at, "subscriptions.http.stream", m->carrier->streamed, NULL,
                        "subscriptions/listen is answered as JSON, with no stream");
        }
        judge_delivery(at, x, id);
    } else if (m->kind == MESSAGE_NOTIFICATION && !text_is(m->method, "notifications/cancelled")) {
        judge_stray(at, id);
    }
}
