// Version errors on a used process, and the lists of versions that the server gives.
#include "suite/probes/probes.h"
#include "suite/variables.h"

#include <string.h>

static exchange *ask_in_version(probe *p, const char *method, const char *version) {
    request made = probe_request(p, method, NULL);
    request_meta(&made, META_VERSION, json_string(p->memory, version));
    return probe_ask(p, &made);
}

static bool is_modern(const cJSON *version) {
    return json_text(version) && strcmp(json_text(version), revision_name(REVISION_MODERN)) >= 0;
}

// A modern version of `a` that `b` lacks.
static const char *missing_from(const cJSON *a, const cJSON *b) {
    JSON_EACH (version, a) {
        bool found = !is_modern(version);
        JSON_EACH (other, b) {
            found |= json_equal(version, other);
        }
        if (!found) {
            return json_text(version);
        }
    }
    return NULL;
}

static void judge_lists(probe *p, const exchange *refusal) {
    constexpr int MOST_TRIED = 4;
    const exchange *discover = p->control = p->plan->first->opening;
    const cJSON *discovered = discover ? json_get(discover->result, "supportedVersions") : NULL;
    const cJSON *supported = json_at(refusal->error, "/data/supported");
    if (!cJSON_IsArray(discovered) || !cJSON_IsArray(supported)) {
        return;
    }
    const char *odd = missing_from(discovered, supported);
    odd = odd ? odd : missing_from(supported, discovered);
    odd = odd ? odd
              : missing_from(json_build(p->memory, "[%s]", revision_name(REVISION_MODERN)),
                             discovered);
    probe_report(p, refusal, "version.lists-agree", odd ? GRADE_BROKEN : GRADE_HELD,
                 "server/discover, error -32022 and what is served disagree on the version %.40s",
                 odd ? odd : "");
    size_t tried = 0;
    JSON_EACH (version, odd ? NULL : discovered) {
        if (is_modern(version) && header_is_safe(slice_of(json_text(version))) &&
            !text_is(json_text(version), revision_name(REVISION_MODERN)) && tried++ < MOST_TRIED) {
            p->doing = arena_format(p->memory, "a request in the listed version %.40s",
                                    json_text(version));
            const exchange *x = ask_in_version(p, "server/discover", json_text(version));
            probe_expect(p, x, "version.lists-agree", x->code != ERROR_UNSUPPORTED_VERSION,
                         "a result");
        }
    }
}

// What a fresh process refuses and a used one serves, it has remembered from an earlier request.
static void expect_refusal(probe *p, const exchange *x, const char *rule, int code,
                           bool when_fresh) {
    bool remembered = x->result && p->session->process && when_fresh;
    const char *expected = arena_format(p->memory, "error %d", code);
    p->doing = remembered ? arena_format(p->memory, "%s, which a fresh process refuses,", p->doing)
                          : p->doing;
    if (probe_expect(p, x, rule, x->code == code, expected) || remembered) {
        probe_expect(p, x, "stateless.no-carry-over", !remembered, expected);
    }
}

static void test_version(probe *p, const char *method, bool when_fresh) {
    p->doing = arena_format(p->memory, "after a valid request, %s with a made-up version", method);
    const exchange *x = ask_in_version(p, method, MADE_UP_VERSION);
    expect_refusal(p, x, "version.unsupported.error", ERROR_UNSUPPORTED_VERSION, when_fresh);
    const char *requested = json_text(json_at(x->error, "/data/requested"));
    if (x->code == ERROR_UNSUPPORTED_VERSION && requested) {
        probe_expect(p, x, "version.unsupported.data", text_is(requested, MADE_UP_VERSION),
                     "data.requested " MADE_UP_VERSION);
    }
    if (x->code == ERROR_UNSUPPORTED_VERSION && text_is(method, request_ping_method(p->session))) {
        judge_lists(p, x);
    }
}

static void test_used_process(probe *p) {
    bool refuses_version = probe_verdict(p, "version.unsupported.error") == VERDICT_PASS;
    bool demands_capabilities =
        probe_verdict(p, "meta.required.client-capabilities") == VERDICT_PASS;
    const char *method = json_text(case_variable(p->session, p->memory, NULL, "list"));
    const exchange *control = p->control = probe_call(p, method, NULL);
    if (!control->result) {
        return;
    }
    test_version(p, method, refuses_version);
    test_version(p, request_ping_method(p->session), false);
    request incapable = probe_request(p, method, NULL);
    request_meta(&incapable, META_CAPABILITIES, NULL);
    p->control = control;
    p->doing = "after a valid request, one without clientCapabilities";
    const exchange *x = probe_ask(p, &incapable);
    expect_refusal(p, x, "meta.required.client-capabilities", ERROR_INVALID_PARAMS,
                   demands_capabilities);
    p->control = x;
    p->doing = "after refused requests, a valid one";
    x = probe_call(p, method, NULL);
    probe_expect(p, x, "stateless.no-carry-over", x->result, "a result");
}

const probe_kind version_probes[] = {
    {"requests on a used process",
     "version.unsupported.* version.lists-agree meta.required.client-capabilities "
     "stateless.no-carry-over",
     "modern", PLACE_SECOND, test_used_process, NULL},
    {0},
};
