// Reads resources: listed, configured, from templates, and ones that do not exist.
#include "codec/base64.h"
#include "codec/media_type.h"
#include "codec/uri.h"
#include "codec/uri_template.h"
#include "suite/losses.h"
#include "suite/probes/probes.h"

#include <string.h>

#define UNLIKELY_NAME "mcpassay-none"

constexpr int MOST_READ = 20;
constexpr int MOST_SEARCHED = 4;

static exchange *read_uri(probe *p, const char *uri) {
    request read = probe_request(p, "resources/read", "{'uri':%s}", uri);
    p->doing = arena_format(p->memory, "resources/read of %.200s", uri);
    return ask_to_the_end(p, &read);
}

static size_t count_listed(plan *of) {
    return sample_size(of, LIST_RESOURCES, MOST_READ);
}

static bool is_still_listed(probe *p, const char *uri) {
    listing now = listing_walk(p->session, p->memory, LIST_RESOURCES, NULL, true);
    bool found = false;
    for (size_t i = 0; i < now.entries.count; i++) {
        found |= text_is(now.entries.items[i]->key, uri);
    }
    if (now.failed) {
        exchange_release(now.failed);
    }
    return found;
}

static void test_listed(probe *p) {
    const char *uri = sample_entry(p, LIST_RESOURCES, MOST_READ)->key;
    if (!uri_valid(slice_of(uri))) {
        return;
    }
    size_t server_requests = p->session->server_requests;
    exchange *x = read_uri(p, uri);
    // Our made-up answers need not do, and the client may be meant to fetch a web address itself.
    bool needs_user = x->code == ERROR_URL_REQUIRED || json_get(x->params, "inputResponses") ||
                      x->server_requests || p->session->server_requests > server_requests;
    bool excused = needs_user || text_starts(uri, "http");
    if (x->result || (!excused && (!x->error || is_still_listed(p, uri)))) {
        probe_expect(p, x, "resources.read.listed-readable", x->result, "a result");
    }
}

static bool template_could_match(const char *pattern, const char *uri) {
    return strncmp(pattern, uri, strcspn(pattern, "{")) == 0;
}

static void judge_template_type(probe *p, listed *pattern, const exchange *x) {
    const char *stated = json_get_text(survey_entry(p->plan->survey, pattern), "mimeType");
    JSON_EACH (item, stated ? json_get(x->result, "contents") : NULL) {
        const char *type = json_get_text(item, "mimeType");
        if (type && json_equal(json_get(item, "uri"), json_get(x->params, "uri"))) {
            probe_report(
                p, x, "resources.templates.mime-type",
                media_type_same(slice_of(stated), slice_of(type)) ? GRADE_HELD : GRADE_BROKEN,
                "the template %.200s states the type %.80s, but one of its resources has %.80s",
                pattern->key, stated, type);
        }
    }
}

static size_t count_templates(plan *of) {
    return sample_size(of, LIST_TEMPLATES, MOST_READ);
}

static bool says_not_found(const exchange *x) {
    return x->code == ERROR_INVALID_PARAMS || x->code == ERROR_LEGACY_NOT_FOUND ||
           slice_contains(exchange_wording(x), "not found") ||
           slice_contains(exchange_wording(x), "unknown resource");
}

// Unless a sibling is served, what was not found may be a host or table of the server's own.
static bool admits_absence(const exchange *x, const exchange *sibling) {
    slice words = exchange_wording(x);
    if (sibling->result) {
        return says_not_found(x) || slice_contains(words, "does not exist") ||
               slice_contains(words, "no such");
    }
    slice after = slice_from(words, slice_find(words, slice_of(UNLIKELY_NAME)));
    slice name = slice_word(&after);
    return !slice_ends(name, ":") &&
           (slice_starts(after, "not found") || slice_starts(after, "does not exist"));
}

// Only the server knows what exists under a template: a search may well find nothing.
static void test_unlikely_member(probe *p, const char *pattern, const exchange *likely) {
    const exchange *x = read_uri(p, uri_template_expand(p->memory, pattern, UNLIKELY_NAME));
    const cJSON *contents = json_get(x->result, "contents");
    if (x->code == ERROR_LEGACY_NOT_FOUND) {
        probe_grade(p, x, "resources.read.not-found", GRADE_BROKEN, "error -32602");
    } else if (x->error && x->code != ERROR_INVALID_PARAMS && admits_absence(x, likely)) {
        probe_expect_or(p, x, "resources.read.not-found", false, GRADE_DOUBTFUL, "error -32602");
    } else if (cJSON_IsArray(contents) && !json_first(contents)) {
        p->detail = " with empty contents";
        probe_grade(p, x, "resources.read.no-empty-for-missing", GRADE_NOTE,
                    "error -32602, if it does not exist");
    }
}

static void test_template(probe *p) {
    listed *pattern = sample_entry(p, LIST_TEMPLATES, MOST_READ);
    const char *uri = uri_template_expand(p->memory, pattern->key, "1");
    // A variable in a web address could make the server contact a host.
    if (uri && uri_valid(slice_of(uri)) && !text_starts(uri, "http")) {
        const exchange *likely = read_uri(p, uri);
        judge_template_type(p, pattern, likely);
        if (p->plan->revision == REVISION_MODERN && p->item < MOST_SEARCHED && !p->lost) {
            test_unlikely_member(p, pattern->key, likely);
        }
    }
}

static void test_configured(probe *p) {
    const listing *templates = &p->plan->survey->lists[LIST_TEMPLATES];
    JSON_EACH (uri, json_get(p->run->options->config, "resources")) {
        exchange *x = read_uri(p, json_text(uri));
        listed *only = NULL;
        size_t candidates = 0;
        for (size_t i = 0; i < templates->entries.count; i++) {
            if (template_could_match(templates->entries.items[i]->key, json_text(uri))) {
                only = templates->entries.items[i];
                candidates++;
            }
        }
        if (candidates == 1) {
            judge_template_type(p, only, x);
        }
    }
}

static bool judge_missing(probe *p, const exchange *x) {
    const cJSON *contents = json_get(x->result, "contents");
    if (p->plan->revision != REVISION_MODERN) {
        probe_expect(p, x, "resources.read.not-found-legacy", x->code == ERROR_LEGACY_NOT_FOUND,
                     "error -32002");
    } else if (probe_expect(p, x, "resources.read.no-empty-for-missing",
                            !cJSON_IsArray(contents) || json_first(contents), "error -32602")) {
        probe_expect(p, x, "resources.read.not-found", x->code == ERROR_INVALID_PARAMS,
                     "error -32602");
    }
    return x->error != NULL;
}

// If the list fails, or what exists fails alike, the server never got as far as looking.
static bool fails_every_read(probe *p, const exchange *x) {
    const listing *all = &p->plan->survey->lists[LIST_RESOURCES];
    bool fails = is_own_failure(x) && (all->entries.count || all->failed);
    for (size_t i = 0; fails && i < all->entries.count && i < MOST_SEARCHED; i++) {
        const exchange *listed_one =
            probe_call(p, "resources/read", "{'uri':%s}", all->entries.items[i]->key);
        fails = listed_one->error && listed_one->code == x->code;
    }
    return fails;
}

static bool reports_outage(const exchange *x) {
    static const char *const signs[] = {"connect", "econn", "timed out", "timeout", "unavailable"};
    bool found = false;
    for (size_t i = 0; i < COUNT(signs) && is_own_failure(x) && !says_not_found(x); i++) {
        found |= slice_contains(exchange_wording(x), signs[i]);
    }
    return found;
}

static exchange *read_missing(probe *p, const char *uri) {
    const char *doing = p->doing;
    exchange *x = read_uri(p, uri);
    p->doing = doing;
    return x;
}

// The server has not looked yet, or may have disliked our made-up answers.
static bool is_held_up_by_input(const exchange *x) {
    return exchange_needs_input(x) || x->code == ERROR_MISSING_CAPABILITY ||
           x->code == ERROR_URL_REQUIRED ||
           ((json_get(x->params, "inputResponses") || x->server_requests) && !says_not_found(x));
}

// A server may refuse a scheme that is not its own before it looks. Beside what it lists, it looks.
static const exchange *ask_for_missing(probe *p) {
    const exchange *foreign = read_missing(p, MADE_UP_URI);
    if (!foreign->error || says_not_found(foreign)) {
        return foreign;
    }
    for (list_kind kind = LIST_RESOURCES; kind <= LIST_TEMPLATES; kind++) {
        const listing *all = &p->plan->survey->lists[kind];
        for (size_t i = 0; i < all->entries.count && i < MOST_SEARCHED; i++) {
            const char *key = all->entries.items[i]->key;
            const char *uri = kind == LIST_TEMPLATES
                                  ? uri_template_expand(p->memory, key, UNLIKELY_NAME)
                                  : arena_format(p->memory, "%s-" UNLIKELY_NAME, key);
            if (uri && uri_valid(slice_of(uri)) && !text_starts(uri, "http")) {
                const exchange *near = read_missing(p, uri);
                if (near->error) {
                    return near;
                }
            }
        }
    }
    return foreign;
}

static void test_missing(probe *p) {
    const listing *templates = &p->plan->survey->lists[LIST_TEMPLATES];
    for (size_t i = 0; i < templates->entries.count; i++) {
        if (template_could_match(templates->entries.items[i]->key, MADE_UP_URI)) {
            return;
        }
    }
    p->doing = "resources/read of a resource that does not exist";
    const exchange *missing = ask_for_missing(p);
    p->detail = is_held_up_by_input(missing)   ? ", as the server needs input first"
                : reports_outage(missing)      ? ", which speaks of an outage"
                : fails_every_read(p, missing) ? ", but listing or reading what exists fails too"
                                               : NULL;
    if (p->detail) {
        probe_grade(p, missing, "resources.read.validates-uri", GRADE_UNDECIDED, NULL);
        probe_grade(p, missing, "resources.read.not-found", GRADE_UNDECIDED, NULL);
        probe_grade(p, missing, "resources.read.not-found-legacy", GRADE_UNDECIDED, NULL);
    } else if (judge_missing(p, missing)) {
        p->doing = "resources/read of a text that is no URI";
        exchange *x = read_missing(p, "mcpassay no uri");
        probe_expect_or(p, x, "resources.read.validates-uri", x->error,
                        is_held_up_by_input(x) ? GRADE_UNDECIDED : GRADE_BROKEN, "an error");
    }
}

static void test_traversal(probe *p) {
    const cJSON *outside = json_get(p->run->options->config, "outsideFile");
    if (!outside) {
        return;
    }
    exchange *x = read_uri(p, json_get_text(outside, "uri"));
    bool reached = false;
    JSON_EACH (item, json_get(x->result, "contents")) {
        buffer bytes = {0};
        buffer_text(&bytes, json_get_text(item, "text"));
        base64_decode(&bytes, slice_of(json_get_text(item, "blob")));
        reached |=
            slice_contains(buffer_finish(&bytes, p->memory), json_get_text(outside, "contains"));
    }
    probe_expect(p, x, "resources.file.no-traversal", !reached,
                 "an error, not the file outside the served tree");
}

const probe_kind resource_probes[] = {
    {"a listed resource", "", "", PLACE_MAIN, test_listed, count_listed},
    {"a resource of a template", "", "", PLACE_MAIN, test_template, count_templates},
    {"a configured resource", "", "resources", PLACE_MAIN, test_configured, NULL},
    {"a missing resource", "resources.read.*", "resources", PLACE_MAIN, test_missing, NULL},
    {"a file outside the served tree", "resources.file.no-traversal", "resources", PLACE_MAIN,
     test_traversal, NULL},
    {0},
};
