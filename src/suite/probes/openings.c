// How a server meets the opening of each era, and legacy version negotiation.
#include "suite/probes/probes.h"

static bool lists_legacy_version(const exchange *discover) {
    JSON_EACH (version, json_get(discover->result, "supportedVersions")) {
        if (revision_parse(slice_of(json_text(version))) < REVISION_MODERN) {
            return true;
        }
    }
    return false;
}

static void judge_modern_only(probe *p, const exchange *x) {
    p->doing = "a legacy initialize";
    if (lists_legacy_version(p->run->found.discover)) {
        probe_expect_or(p, x, "version.dual-era.selects-by-opening", false, GRADE_DOUBTFUL,
                        "a legacy session, as server/discover lists a legacy version");
    }
    bool http = p->session->channel == CHANNEL_HTTP;
    // A gateway that routes on the headers may be the one that refuses.
    bool refused = http ? x->status == 400 && !x->result : x->error != NULL;
    if (probe_expect(p, x, "version.initialize.refused", refused,
                     http ? "status 400 and an error" : "an error") &&
        x->error) {
        const cJSON *supported = json_at(x->error, "/data/supported");
        slice said = slice_of(json_print(p->memory, supported ? supported : x->error));
        probe_expect(p, x, "version.initialize.names-versions",
                     slice_contains(said, revision_name(REVISION_MODERN)),
                     "an error that names 2026-07-28");
    }
}

static void judge_modern(probe *p) {
    const detection *found = &p->run->found;
    p->doing = "server/discover";
    probe_expect(p, found->discover, "discover.implemented", found->modern->opening != NULL,
                 "a result");
    if (found->legacy) {
        probe_pass(p, "version.dual-era.selects-by-opening");
    } else if (found->initialize) {
        judge_modern_only(p, found->initialize);
    }
}

bool judge_era_choice(plan *of) {
    const exchange *refused = NULL;
    for (list_kind kind = 0; kind < LIST_KINDS; kind++) {
        const listing *all = &of->survey->lists[kind];
        if (all->pages.count) {
            return false;
        }
        refused = refused ? refused : all->failed;
    }
    slice said = slice_of(
        refused ? arena_lower(of->run->memory, slice_of(json_get_text(refused->error, "message")))
                : "");
    if (!slice_contains(said, "initializ") && !slice_contains(said, "session")) {
        return false;
    }
    probe p =
        probe_outside(of, arena_format(of->run->memory, "%s with modern _meta", refused->method));
    probe_expect(&p, refused, "version.dual-era.selects-by-opening", false,
                 "a result, with no opening before it");
    of->blocked = "the server serves no modern request but server/discover";
    return true;
}

static void judge_legacy(probe *p) {
    const detection *found = &p->run->found;
    p->doing = "server/discover, a dual-era client's first request,";
    if (!found->modern && found->channel == CHANNEL_STDIO) {
        probe_report(p, found->discover, "advice.legacy.exits-on-probe",
                     found->exits_on_probe ? GRADE_BROKEN : GRADE_HELD, "%s gets %s", p->doing,
                     exchange_describe(found->discover, p->memory));
    } else if (!found->modern && found->channel == CHANNEL_HTTP && found->discover->status == 500) {
        probe_report(
            p, found->discover, "http.version-header.invalid-400", GRADE_BROKEN,
            "%s names a version that the server lacks and gets status 500, so the client gives up",
            p->doing);
    }
}

void judge_openings(run *of) {
    for (size_t i = 0; i < of->plans.count; i++) {
        probe p = probe_outside(of->plans.items[i], "the opening");
        probe_pass(&p, "http.endpoint.post");
        p.plan->revision == REVISION_MODERN ? judge_modern(&p) : judge_legacy(&p);
    }
}

static const char *offered_by(const exchange *opening) {
    return json_get_text(opening->result, "protocolVersion");
}

// On a session of its own, as an opening cannot be repeated.
static void expect_echo(probe *p, const char *version) {
    session *s = p->run->found.one_process ? NULL : plan_connect(p->plan, NULL);
    if (s) {
        exchange *x = probe_wait(p, session_initialize(s, version, false));
        p->doing = arena_format(
            p->memory, "initialize with %.40s, a version that the server itself offered,", version);
        probe_expect(p, x, "lifecycle.version.echoed", text_is(offered_by(x), version),
                     "the same version");
        session_close(s);
    }
}

static void negotiate(probe *p) {
    const exchange *opening = p->plan->first->opening;
    const char *asked = json_get_text(opening->params, "protocolVersion");
    const char *known = offered_by(opening);
    exchange *x = probe_wait(p, session_initialize(p->session, MADE_UP_VERSION, false));
    const char *offer = offered_by(x);
    p->detail = offer ? arena_format(p->memory, " with the version %.40s", offer) : NULL;
    // The page's own example answers with an error.
    if (!probe_expect_or(
            p, x, "lifecycle.version.counter-offer", offer && !text_is(offer, MADE_UP_VERSION),
            offer ? GRADE_BROKEN : GRADE_DOUBTFUL, "a version that the server supports")) {
        offer = NULL;
    }
    p->detail = NULL;
    if (offer && known && p->plan->first == p->run->found.legacy) {
        revision newest = revision_parse(slice_of(offer));
        probe_report(p, x, "lifecycle.version.offers-latest",
                     newest >= p->plan->revision ? GRADE_HELD : GRADE_BROKEN,
                     "the counter-offer is %.40s, although the server also speaks %.40s", offer,
                     known);
    }
    if (known && text_is(known, asked)) {
        probe_pass(p, "lifecycle.version.echoed");
    } else if (known) {
        expect_echo(p, known);
    }
    if (offer && !text_is(offer, known) && revision_parse(slice_of(offer)) < REVISION_MODERN) {
        expect_echo(p, offer);
    }
    // The second session goes on from here, which saves a process, unless it speaks another
    // revision.
    if (x->result && text_is(offer, known)) {
        probe_quiet(p); // a request that comes now is early
        session_initialized(p->session);
    } else {
        session_close(p->session);
    }
}

// Those between the revision that the first opening asked for and the one that it got.
static size_t count_passed_over(plan *of) {
    const char *asked = json_get_text(of->first->opening->params, "protocolVersion");
    revision wanted = revision_parse(slice_of(asked));
    return of->first == of->run->found.legacy && wanted > of->revision ? wanted - of->revision - 1
                                                                       : 0;
}

static void test_passed_over(probe *p) {
    const char *version = revision_name((revision)(p->plan->revision + p->item + 1));
    const exchange *x = probe_wait(p, session_initialize(p->session, version, false));
    if (text_is(offered_by(x), version)) {
        p->control = p->plan->first->opening;
        probe_report(p, x, "lifecycle.version.offers-latest", GRADE_BROKEN,
                     "the counter-offer is %s, although the server also speaks %s",
                     revision_name(p->plan->revision), version);
        run_remark(p->run,
                   "The server also speaks %s, which it does not offer; --revision all tests it.",
                   version);
    }
}

const probe_kind negotiation_probes[] = {
    {"initialize with a version that was not offered", "lifecycle.version.offers-latest", "!modern",
     PLACE_NEW, test_passed_over, count_passed_over},
    {"initialize with the made-up version " MADE_UP_VERSION, "lifecycle.version.*", "!modern",
     PLACE_FIRST, negotiate, NULL},
    {0},
};
