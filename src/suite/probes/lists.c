// The four lists: that they are served, and their pages.
#include "suite/probes/lists.h"

static const struct {
    const char *answered, *declared;
} list_rules[LIST_KINDS] = {
    {"tools.list.answered", "tools.capability-declared"},
    {"prompts.list.answered", "prompts.capability-declared"},
    {"resources.list.answered", "resources.capability-declared"},
    {"resources.templates.answered", "resources.capability-declared"},
};

size_t count_lists(plan *) {
    return LIST_KINDS;
}

const listing *surveyed_list(const probe *p) {
    return &p->plan->survey->lists[p->item];
}

const char *list_method(const probe *p) {
    return list_kinds[p->item].method;
}

static void test_undeclared(probe *p) {
    exchange *x = probe_call(p, list_method(p), NULL);
    p->doing = arena_format(p->memory, "%s, whose capability is not declared,", list_method(p));
    if (json_first(json_get(x->result, list_kinds[p->item].member))) {
        probe_expect(p, x, list_rules[p->item].declared, false,
                     "an error, or the capability declared");
    } else if (x->code == ERROR_METHOD_NOT_FOUND || x->result || x->error) {
        probe_expect(p, x, "capability.server.gated-method", x->code == ERROR_METHOD_NOT_FOUND,
                     "error -32601");
    }
}

static void judge_range(probe *p, const listing *all, size_t first, size_t count) {
    const cJSON **entries = arena_alloc(p->memory, count * sizeof(cJSON *));
    for (size_t i = 0; i < count; i++) {
        cJSON *entry = json_new(p->memory, cJSON_Object);
        json_append(entry, list_kinds[p->item].key,
                    json_string(p->memory, all->entries.items[first + i]->key));
        entries[i] = entry;
    }
    judge by = probe_judge(p);
    judge_listing(&by, list_method(p), entries, count);
}

// Adds the keys that the listing has more than once to `repeated`. True if one was there already.
static bool note_repeats(probe *p, const listing *all, table *repeated) {
    table seen = {0};
    bool known = false;
    for (size_t i = 0; i < all->entries.count; i++) {
        listed *entry = all->entries.items[i];
        if (table_put(&seen, p->memory, slice_of(entry->key), entry)) {
            known |= table_put(repeated, p->memory, slice_of(entry->key), entry) != NULL;
        }
    }
    return known;
}

// An entry comes on two pages when the list changes in between, but hardly the same one again.
static bool repeats_by_chance(probe *p, const listing *all) {
    table repeated = {0};
    if (all->pages.count > 1) {
        note_repeats(p, all, &repeated);
    }
    if (!repeated.count) {
        return false;
    }
    listing again = listing_walk(p->session, p->memory, (list_kind)p->item, NULL, true);
    LIST_ADD(p->memory, p->sent, again.failed);
    return !note_repeats(p, &again, &repeated);
}

static void judge_names(probe *p, const listing *all) {
    if (!repeats_by_chance(p, all)) {
        judge_range(p, all, 0, all->entries.count);
        return;
    }
    for (size_t i = 0; i < all->pages.count; i++) {
        judge_range(p, all, all->pages.items[i].first, all->pages.items[i].count);
    }
}

static void judge_pages(probe *p, const listing *all) {
    if (all->failed) {
        p->doing = arena_format(p->memory, "%s with the cursor that the server just issued",
                                list_method(p));
        probe_expect(p, all->failed, "pagination.cursor-continues", false, "the next page");
    } else if (all->looped) {
        probe_report(p, NULL, "pagination.cursor-continues", GRADE_BROKEN,
                     "%s gives a cursor a second time, so following its cursors never ends",
                     list_method(p));
    } else if (all->pages.count > 1 && !loop_halted(p->run->client->events)) {
        probe_pass(p, "pagination.cursor-continues");
    }
    for (size_t i = 1; i < all->pages.count; i++) {
        const char *first = all->pages.items[0].scope;
        const char *scope = all->pages.items[i].scope;
        if (!text_among(first, "public private") || !text_among(scope, "public private")) {
            continue;
        }
        if (text_is(first, scope)) {
            probe_pass(p, "caching.scope-same-across-pages");
        } else { // the walk kept no bytes, so the two pages are asked for again
            p->control = probe_call(p, list_method(p), NULL);
            probe_report(p,
                         probe_call(p, list_method(p), "{'cursor':%s}", all->pages.items[i].cursor),
                         "caching.scope-same-across-pages", GRADE_BROKEN,
                         "page %zu of %s has the cacheScope %s, but the first page has %s", i + 1,
                         list_method(p), scope, first);
            return;
        }
    }
}

static void test_listing(probe *p) {
    listing all = *surveyed_list(p);
    p->doing = list_method(p);
    if (!all.pages.count && !all.failed) {
        test_undeclared(p);
        return;
    }
    if (p->confirming) {
        all = listing_walk(p->session, p->memory, (list_kind)p->item, NULL, true);
    }
    if (all.failed) {
        probe_wait(p, all.failed);
    }
    if (!all.pages.count) {
        if (all.failed && all.failed->status == 405) {
            probe_expect(p, all.failed, "http.endpoint.post", false,
                         "the one endpoint to take every request");
        } else if (all.failed && survey_declares(p->session, (list_kind)p->item)) {
            probe_expect(p, all.failed, list_rules[p->item].answered, false, "a result");
        }
        return;
    }
    probe_pass(p, list_rules[p->item].answered);
    probe_pass(p, list_rules[p->item].declared);
    judge_names(p, &all);
    judge_pages(p, &all);
}

const probe_kind list_probes[] = {
    {"a list", "", "", PLACE_MAIN, test_listing, count_lists},
    {0},
};
