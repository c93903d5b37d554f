// Mcp-Name, on each method that carries a name.
#include "suite/probes/header_trials.h"

// Only a made-up name can hold such characters and still equal the body. The usual answer to that
// name shows nothing, unless the server checks headers first.
static void test_characters(probe *p, header_trials *trials) {
    const char *prefix = p->item == LIST_RESOURCES ? MADE_UP_URI : "mcpassay_";
    const char *name = arena_format(p->memory, "%s\xC3\xA9", prefix);
    trials->params = handler_naming(p, name);
    trials->may_fail_anyway = true;
    trial_send(trials, "http.header.name-mismatch", MUST_MISMATCH, "mcpassay-other",
               "naming something else");
    trial_send(trials, "http.header.name-base64", MUST_ACCEPT,
               header_wrapped(p->memory, slice_of(name)), "in its Base64 form");
    if (trials_judge(trials)) {
        trials->may_fail_anyway = false;
        trial_send(trials, "http.header.invalid-characters", MUST_BE_TURNED_AWAY, name,
                   "in raw UTF-8");
        trial_send(trials, "http.header.invalid-characters", MUST_BE_TURNED_AWAY,
                   arena_format(p->memory, "%s\xE9", prefix), "in raw Latin-1");
        trials_judge(trials);
    }
}

static void test_name(probe *p) {
    if (!probe_has(p, list_kinds[p->item].capability)) {
        return;
    }
    header_trials trials = {p, handler_method(p), handler_params(p), "Mcp-Name", true, {0}};
    if (!trials.params) {
        trials.params =
            handler_naming(p, p->item == LIST_RESOURCES ? MADE_UP_URI : "mcpassay_nothing");
    }
    request valid = request_new(p->session, p->memory, trials.method, trials.params);
    const exchange *control = p->control = probe_ask(p, &valid);
    if (!probe_conclusive(control) || control->code == ERROR_HEADER_MISMATCH) {
        return;
    }
    trials.may_fail_anyway = exchange_refused(control);
    trial_send(&trials, "http.header.name-missing", MUST_MISMATCH, NULL, "left out");
    trials_judge(&trials);
    trial_send(&trials, "http.header.name-mismatch", MUST_MISMATCH, "mcpassay-other",
               "naming something else");
    // The finer points would only repeat that failure.
    if (trials_judge(&trials)) {
        const char *name = json_get_text(trials.params, request_name_member(trials.method));
        trial_send_spellings(&trials, "http.header.name-base64", "http.header.name-mismatch",
                             json_text_bytes(p->memory, name));
        trials_judge(&trials);
        p->control = NULL;
        test_characters(p, &trials);
    }
}

const probe_kind name_header_probes[] = {
    {"Mcp-Name", "http.header.name-* http.header.invalid-characters", "", PLACE_FEATURES, test_name,
     count_handlers},
    {0},
};
