#include "report/digest.h"

#include <stdlib.h>
#include <string.h>

// The part of the protocol that a rule's id belongs to.
static const char *area_name(arena *memory, const char *id) {
    static const char *const areas[][2] = {
        {"Messages", "json jsonrpc base schema result error meta icons security transport"},
        {"Lifecycle",
         "version revision discover capability extensions deprecated stateless lifecycle ping"},
        {"HTTP", "http"},
        {"HTTP+SSE", "sse"},
        {"Subscriptions", "subscriptions"},
        {"Long requests", "cancel timeouts progress"},
        {"Input requests", "mrtr elicitation sampling roots"},
        {"Lists", "caching pagination"},
        {"Tools", "tools jsonschema content"},
        {"Resources", "resources"},
        {"Prompts", "prompts"},
        {"Completion", "completion"},
        {"Logging", "logging"},
        {"Authorization", "auth"},
        {"Advice", "advice"},
    };
    slice rest = slice_of(id);
    const char *prefix = arena_text(memory, slice_next(&rest, '.'));
    for (size_t i = 0; i < COUNT(areas); i++) {
        if (text_among(prefix, areas[i][1])) {
            return areas[i][0];
        }
    }
    return prefix;
}

static bool is_known_problem(const result *item) {
    return item->known && item->verdict > VERDICT_PASS;
}

const char *result_label(const result *item) {
    return is_known_problem(item) ? "known" : verdict_name(item->verdict);
}

const char *verdict_sign(verdict which) {
    static const char *const signs[] = {"-", "?", "✓", "i", "!", "✗"};
    return signs[which];
}

const char *result_message(const result *item) {
    return item->message ? item->message : item->requirement ? item->requirement : "";
}

static void count(tally *counts, const result *item) {
    ++*(is_known_problem(item) ? &counts->known : &counts->of[item->verdict]);
}

static void add_areas(digest *view) {
    table by_name = {0};
    for (size_t i = 0; i < view->report->results.count; i++) {
        const result *item = &view->report->results.items[i];
        const char *name = area_name(view->memory, item->id);
        area *group = table_get(&by_name, slice_of(name));
        if (!group) {
            group = ARENA_NEW(view->memory, area);
            group->name = name;
            table_put(&by_name, view->memory, slice_of(name), group);
            LIST_ADD(view->memory, view->areas, group);
        }
        LIST_ADD(view->memory, group->results, item);
        count(&group->counts, item);
        count(&view->counts, item);
    }
}

bool digest_gates_on(const digest *view, const result *item) {
    return !item->known && verdict_reaches(item->verdict, view->fail_on) &&
           !(item->verdict == VERDICT_UNTESTED && view->report->incomplete);
}

problem digest_problem_of(const digest *view, const result *item) {
    const rule *broken = catalogue_find(view->rules, item->id);
    return (problem){.first = item,
                     .revisions = REVISION_BIT(item->revision),
                     .fix = broken && *broken->fix ? broken->fix : NULL};
}

const char *problem_title(const problem *found) {
    verdict which = found->first->verdict;
    return found->first->known     ? "KNOWN"
           : which == VERDICT_FAIL ? "FAIL"
           : which == VERDICT_WARN ? "WARN"
                                   : "NOTE";
}

const char *problem_variant(arena *memory, const problem *found, size_t index) {
    const result *other = found->others.items[index];
    bool same = text_is(result_message(other), result_message(found->first));
    return arena_format(memory, "%s in %s%s%s", verdict_name(other->verdict),
                        revision_name(other->revision), same ? "" : ": ",
                        same ? "" : result_message(other));
}

const char *problem_scope(arena *memory, const problem *found) {
    const char *revisions = revisions_text(memory, found->revisions);
    size_t times = found->first->occurrences;
    return arena_format(memory, "%s%s%s%s", rule_level_name(found->first->level),
                        *revisions ? " in " : "", revisions,
                        times > 1 ? arena_format(memory, ", seen %zu times", times) : "");
}

static void add_problems(digest *view, table *by_id, verdict wanted, bool known) {
    for (size_t i = 0; i < view->report->results.count; i++) {
        const result *item = &view->report->results.items[i];
        if (item->verdict != wanted || item->known != known) {
            continue;
        }
        problem *found = table_get(by_id, slice_of(item->id));
        if (!found) {
            found = ARENA_NEW(view->memory, problem);
            *found = digest_problem_of(view, item);
            table_put(by_id, view->memory, slice_of(item->id), found);
            LIST_ADD(view->memory, view->problems, found);
        } else if (wanted != found->first->verdict ||
                   !text_is(result_message(item), result_message(found->first))) {
            LIST_ADD(view->memory, found->others, item);
        }
        found->revisions |= wanted == found->first->verdict ? REVISION_BIT(item->revision) : 0;
    }
}

static int compare_gaps(const void *left, const void *right) {
    const gap *a = *(gap *const *)left;
    const gap *b = *(gap *const *)right;
    return a->ids.count == b->ids.count  ? strcmp(a->reason, b->reason)
           : a->ids.count > b->ids.count ? -1
                                         : 1;
}

static void add_gaps(digest *view) {
    table by_reason = {0};
    table listed = {0};
    for (size_t i = 0; i < view->report->results.count; i++) {
        const result *item = &view->report->results.items[i];
        if (item->verdict != VERDICT_UNTESTED) {
            continue;
        }
        const char *reason = item->message ? item->message : "nothing exercised it";
        gap *group = table_get(&by_reason, slice_of(reason));
        if (!group) {
            group = ARENA_NEW(view->memory, gap);
            group->reason = reason;
            table_put(&by_reason, view->memory, slice_of(reason), group);
            LIST_ADD(view->memory, view->gaps, group);
        }
        if (table_put(&listed, view->memory, slice_of(item->id), group) != group) {
            LIST_ADD(view->memory, group->ids, item->id);
        }
    }
    if (view->gaps.count) {
        qsort(view->gaps.items, view->gaps.count, sizeof(gap *), compare_gaps);
    }
}

digest *digest_new(arena *memory, const catalogue *rules, const run_report *report) {
    digest *view = ARENA_NEW(memory, digest);
    *view = (digest){.memory = memory, .rules = rules, .report = report};
    const char *target = report->target ? report->target : "";
    view->target =
        report->transport ? arena_format(memory, "%s (%s)", target, report->transport) : target;
    view->server = report->server_name ? report->server_name : target;
    if (report->server_name && report->server_version) {
        view->server = arena_format(memory, "%.80s %.60s", view->server, report->server_version);
    }
    bool lenient = report->fail_on != VERDICT_WARN && report->fail_on != VERDICT_UNTESTED;
    view->fail_on = lenient ? VERDICT_FAIL : report->fail_on;
    add_areas(view);
    for (int known = 0; known <= 1; known++) {
        table by_id = {0};
        for (verdict which = VERDICT_FAIL; which > VERDICT_PASS; which--) {
            add_problems(view, &by_id, which, known);
        }
    }
    add_gaps(view);
    return view;
}

verdict tally_worst(const tally *counts) {
    verdict worst = VERDICT_FAIL;
    while (worst > VERDICT_SKIP && !counts->of[worst] &&
           !(worst == VERDICT_NOTE && counts->known)) {
        worst--;
    }
    return worst;
}

const char *tally_text(arena *memory, const tally *counts, bool with_skipped) {
    const size_t *of = counts->of;
    const struct {
        size_t count;
        const char *word;
    } parts[] = {
        {of[VERDICT_PASS], "passed"},
        {of[VERDICT_FAIL], "failed"},
        {counts->known, "known"},
        {of[VERDICT_WARN], of[VERDICT_WARN] == 1 ? "warning" : "warnings"},
        {of[VERDICT_NOTE], of[VERDICT_NOTE] == 1 ? "note" : "notes"},
        {of[VERDICT_UNTESTED], "untested"},
        {with_skipped ? of[VERDICT_SKIP] : 0, "skipped"},
    };
    buffer out = {0};
    for (size_t i = 0; i < COUNT(parts); i++) {
        if (parts[i].count) {
            buffer_format(&out, "%s%zu %s", out.len ? ", " : "", parts[i].count, parts[i].word);
        }
    }
    buffer_text(&out, out.len ? "" : "no rule judged");
    return buffer_finish(&out, memory).data;
}

const char *digest_outcome(const digest *view) {
    exit_status status = view->report->status;
    return status == EXIT_PASSED ? "Passed" : status == EXIT_FAILED ? "Failed" : "Could not test";
}

const char *digest_total(const digest *view) {
    const run_report *report = view->report;
    buffer out = {0};
    buffer_text(&out, tally_text(view->memory, &view->counts, true));
    if (report->stale.count) {
        buffer_format(&out, ", %zu stale in the baseline", report->stale.count);
    }
    if (report->requests) {
        buffer_format(&out, " (%zu request%s in %.2f s)", report->requests,
                      report->requests == 1 ? "" : "s", report->seconds);
    }
    return buffer_finish(&out, view->memory).data;
}

const char *digest_revisions(const digest *view) {
    const run_report *report = view->report;
    if (!report->revisions_spoken) {
        return NULL;
    }
    buffer out = {0};
    buffer_text(&out, revisions_text(view->memory, report->revisions_spoken));
    if (report->era) {
        buffer_format(&out, " (%s)", report->era);
    }
    if (report->revisions_tested && report->revisions_tested != report->revisions_spoken) {
        buffer_format(&out, "; tested %s", revisions_text(view->memory, report->revisions_tested));
    }
    return buffer_finish(&out, view->memory).data;
}
