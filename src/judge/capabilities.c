#include "judge/capabilities.h"

typedef struct {
    const char *method, *capability, *feature;
    const char *own_rule; // one that speaks of this capability alone, or NULL
} need;

static const need request_needs[] = {
    {"sampling/createMessage", "sampling", NULL, NULL},
    {"elicitation/create", "elicitation", NULL, NULL},
    {"roots/list", "roots", NULL, "roots.capability-checked"},
};

static const need notification_needs[] = {
    {"notifications/tools/list_changed", "tools", "listChanged", NULL},
    {"notifications/resources/list_changed", "resources", "listChanged", NULL},
    {"notifications/prompts/list_changed", "prompts", "listChanged",
     "prompts.respects-capabilities"},
};

bool capability_declared(const cJSON *capabilities, const char *name, const char *feature) {
    const cJSON *declared = json_get(capabilities, name);
    if (feature && cJSON_IsObject(declared)) {
        declared = json_get(declared, feature);
        return declared && !cJSON_IsFalse(declared);
    }
    return declared;
}

static const need *need_of(const need *needs, size_t count, const cJSON *method) {
    for (size_t i = 0; i < count; i++) {
        if (text_is(json_text(method), needs[i].method)) {
            return &needs[i];
        }
    }
    return NULL;
}

// NULL in 2026-07-28, which negotiates nothing.
static const char *negotiation_rule(const hearing *on) {
    return hearing_since(on, REVISION_MODERN)       ? NULL
           : hearing_since(on, REVISION_2025_06_18) ? "lifecycle.negotiated-only"
                                                    : "lifecycle.negotiated-only-early";
}

// The capability's own rule is a SHOULD, so the general one is told as well only where it is a
// MUST.
static bool judge_need(hearing *on, const need *needed, const cJSON *declared, const cJSON *method,
                       const char *general_rule) {
    bool met = capability_declared(declared, needed->capability, needed->feature);
    bool same_level = needed->own_rule && !hearing_since(on, REVISION_2025_06_18);
    const char *rules[] = {needed->own_rule, same_level && !met ? NULL : general_rule};
    for (size_t i = 0; i < COUNT(rules); i++) {
        if (rules[i] && met) {
            hearing_held(on, rules[i]);
        } else if (rules[i]) {
            hearing_report(on, rules[i], GRADE_BROKEN, method,
                           "needs the capability %s%s%s, which was not declared",
                           needed->capability, needed->feature ? "." : "",
                           needed->feature ? needed->feature : "");
        }
    }
    return met;
}

static void judge_elicitation_mode(hearing *on, const cJSON *declared, const cJSON *params) {
    const cJSON *named = json_get(params, "mode");
    const char *mode = named ? json_text(named) : "form";
    if (!cJSON_IsObject(declared) || !(text_is(mode, "form") || text_is(mode, "url"))) {
        return;
    }
    bool implied = text_is(mode, "form") && !json_get(declared, "url");
    hearing_require(on, "elicitation.mode-declared", implied || json_get(declared, mode),
                    named ? named : params, "uses an elicitation mode that was not declared");
}

static void judge_sampling_features(hearing *on, const cJSON *declared, const cJSON *params) {
    const cJSON *tools = json_get(params, "tools");
    tools = tools && !cJSON_IsNull(tools) ? tools : json_get(params, "toolChoice");
    hearing_require(on, "sampling.tools-declared",
                    !tools || cJSON_IsNull(tools) || json_get(declared, "tools"), tools,
                    "needs the capability sampling.tools, which was not declared");
    const cJSON *context = json_get(params, "includeContext");
    bool wanted =
        text_is(json_text(context), "thisServer") || text_is(json_text(context), "allServers");
    if (!hearing_require(on, "sampling.context.declared", !wanted || json_get(declared, "context"),
                         context,
                         "needs the capability sampling.context, which was not declared")) {
        return;
    }
    if (wanted) {
        hearing_report(on, "sampling.context.avoided", GRADE_NOTE, context,
                       "is deprecated; leave includeContext out");
    } else {
        hearing_held(on, "sampling.context.avoided");
    }
}

void capabilities_judge_request(hearing *on, const cJSON *request) {
    const cJSON *declared = on->by->client_capabilities;
    const cJSON *method = json_get(request, "method");
    const need *needed = need_of(request_needs, COUNT(request_needs), method);
    if (!needed || !cJSON_IsObject(declared)) {
        return;
    }
    const char *rule = negotiation_rule(on);
    if (text_is(needed->capability, "elicitation") && !hearing_since(on, REVISION_2025_06_18)) {
        hearing_report(on, rule, GRADE_BROKEN, method, "does not exist in the negotiated revision");
        return;
    }
    const cJSON *params = json_get(request, "params");
    if (!judge_need(on, needed, declared, method,
                    rule ? rule : "mrtr.declared-capabilities-only") ||
        !hearing_since(on, REVISION_2025_11_25) || !cJSON_IsObject(params)) {
        return;
    }
    if (text_is(needed->capability, "elicitation")) {
        judge_elicitation_mode(on, json_get(declared, "elicitation"), params);
    } else if (text_is(needed->capability, "sampling")) {
        judge_sampling_features(on, json_get(declared, "sampling"), params);
    }
}

void capabilities_judge_notification(hearing *on, const cJSON *message) {
    const cJSON *declared = on->by->server_capabilities;
    const cJSON *method = json_get(message, "method");
    if (!cJSON_IsObject(declared)) {
        return;
    }
    const need *needed = need_of(notification_needs, COUNT(notification_needs), method);
    if (needed) {
        judge_need(on, needed, declared, method, negotiation_rule(on));
    } else if (text_is(json_text(method), "notifications/message")) {
        hearing_require(on, "logging.capability-declared",
                        capability_declared(declared, "logging", NULL), method,
                        "needs the capability logging, which was not declared");
    } else if (text_is(json_text(method), "notifications/resources/updated") &&
               negotiation_rule(on) && !capability_declared(declared, "resources", "subscribe")) {
        // The capability is about the request to subscribe; the notice only follows from it.
        hearing_report(on, negotiation_rule(on), GRADE_DOUBTFUL, method,
                       "was sent although resources.subscribe was not declared");
    }
}
