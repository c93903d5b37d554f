// Asks for a list again, here and elsewhere: it may depend on nothing but time and credentials.
#include "suite/probes/lists.h"

constexpr int ORDER_SAMPLES = 12;
constexpr int SHORT_LIST = 20;
constexpr int ENTRIES_SAMPLED = 40;
constexpr double settling_seconds = 0.25;

static const char *const independence_rules[LIST_KINDS] = {
    "tools.list.connection-independent", "prompts.list.connection-independent",
    "resources.list.connection-independent", NULL};

// The keys of a list as a sequence, and as a set.
typedef struct {
    uint64_t order, set;
    bool known;
} digest;

static void digest_add(digest *into, const char *key) {
    uint64_t hash = slice_hash(slice_of(key));
    into->order = into->order * 1000003 + hash;
    into->set += hash;
}

static digest digest_of(const listing *all, size_t first, size_t count) {
    digest made = {.known = all->pages.count && !all->failed && !all->looped};
    for (size_t i = first; i < first + count; i++) {
        digest_add(&made, all->entries.items[i]->key);
    }
    return made;
}

static digest digest_of_page(const probe *p, const exchange *x) {
    digest made = {.known = x->result != NULL};
    JSON_EACH (entry, json_get(x->result, list_kinds[p->item].member)) {
        if (json_get_text(entry, list_kinds[p->item].key)) {
            digest_add(&made, json_get_text(entry, list_kinds[p->item].key));
        }
    }
    return made;
}

static digest walk(probe *p, session *on, const cJSON *meta) {
    arena *memory = arena_new();
    listing all = listing_walk(on, memory, (list_kind)p->item, meta, true);
    digest made = digest_of(&all, 0, all.entries.count);
    if (all.failed) {
        LIST_ADD(p->memory, p->sent, all.failed);
        probe_wait(p, all.failed);
    }
    arena_free(memory);
    return made;
}

static exchange *ask_second_page(probe *p, bool new_connection) {
    request again =
        probe_request(p, list_method(p), "{'cursor':%s}", surveyed_list(p)->pages.items[1].cursor);
    again.new_connection = new_connection;
    return probe_ask(p, &again);
}

// As far as it can still be read.
static bool is_unchanged(probe *p, const listing *all) {
    digest now = walk(p, p->session, NULL);
    size_t count = now.known ? all->entries.count : all->pages.items[0].count;
    return now.order == digest_of(all, 0, count).order;
}

static void test_cursors(probe *p) {
    const listing *all = surveyed_list(p);
    if (!all->pages.count) {
        return;
    }
    p->doing = arena_format(p->memory, "%s with a cursor that was never issued", list_method(p));
    exchange *x = probe_call(p, list_method(p), "{'cursor':'mcpassay never issued this'}");
    // A server with one page has no reason to read cursors.
    if (all->pages.count > 1 || !x->result) {
        probe_expect(p, x, "pagination.invalid-cursor", x->code == ERROR_INVALID_PARAMS,
                     "error -32602");
    }
    if (all->pages.count < 2 || all->failed || all->looped || p->confirming) {
        return;
    }
    digest before = digest_of(all, all->pages.items[1].first, all->pages.items[1].count);
    x = ask_second_page(p, false);
    bool same = x->result && digest_of_page(p, x).set == before.set;
    p->doing = arena_format(p->memory, "%s with the same cursor again", list_method(p));
    if (same || is_unchanged(p, all)) {
        probe_expect(p, x, "pagination.cursor-stable", same, "the same page");
    }
}

void test_cursor_elsewhere(probe *p) {
    if (surveyed_list(p)->pages.count < 2 || !probe_other(p) ||
        !ask_second_page(p, false)->result) {
        return;
    }
    p->session = probe_other(p);
    exchange *x = ask_second_page(p, true);
    p->doing = arena_format(p->memory, "%s with a cursor from another %s", list_method(p),
                            p->session->process ? "process"
                            : p->session->url   ? "replica"
                                                : "connection");
    // A stdio server may key its cursors per process.
    probe_expect_or(p, x, p->session->url ? "advice.replica.sticky" : "stateless.no-affinity",
                    x->result, p->session->process ? GRADE_NOTE : GRADE_BROKEN, "the next page");
}

// Lists change with time, so only a difference that repeats is blamed on anything.
static bool differ_repeatably(probe *p, digest here, session *there, const cJSON *meta,
                              bool *known) {
    client *owner = p->run->client;
    // A younger process may only not have got that far yet.
    double as_old =
        client_now(owner) + there->started_at - p->session->started_at + settling_seconds;
    for (int round = 0; round < 3; round++) {
        if (round == 2 && there->process && there != p->session) {
            loop_wait(owner->events, NULL, NULL,
                      fmin(as_old, client_now(owner) + owner->target->timeout));
        }
        digest other = walk(p, there, meta);
        *known =
            here.known && other.known && (round == 0 || walk(p, p->session, NULL).set == here.set);
        if (!*known || here.set == other.set) {
            return false;
        }
    }
    return true;
}

bool list_differs_elsewhere(probe *p) {
    bool known = false;
    return differ_repeatably(p, walk(p, p->session, NULL), probe_other(p), NULL, &known);
}

static bool changing_tool_ran(const probe *p) {
    for (size_t i = 0; i < p->plan->tools.count; i++) {
        if (!p->plan->tools.items[i].trigger && !p->plan->tools.items[i].tool->read_only) {
            return true;
        }
    }
    return false;
}

static void judge_order(probe *p, digest first, digest later, const exchange *x) {
    if (p->item == LIST_TOOLS && first.known && later.known && first.set == later.set) {
        probe_report(p, x, "tools.list.stable-order",
                     first.order == later.order ? GRADE_HELD : GRADE_BROKEN,
                     "tools/list gives the same tools in another order");
    }
}

// A key that only one of the two sessions lists.
static const char *lone_key(probe *p, session *there) {
    listing both[2];
    table keys[2] = {0};
    for (size_t side = 0; side < 2; side++) {
        both[side] =
            listing_walk(side ? there : p->session, p->memory, (list_kind)p->item, NULL, true);
        LIST_ADD(p->memory, p->sent, both[side].failed);
        for (size_t i = 0; i < both[side].entries.count; i++) {
            listed *entry = both[side].entries.items[i];
            table_put(&keys[side], p->memory, slice_of(entry->key), entry);
        }
    }
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < both[side].entries.count; i++) {
            if (!table_get(&keys[!side], slice_of(both[side].entries.items[i]->key))) {
                return both[side].entries.items[i]->key;
            }
        }
    }
    return "an entry";
}

static void test_independence(probe *p) {
    const char *rule = independence_rules[p->item];
    const listing *all = surveyed_list(p);
    if (!rule || !all->pages.count || all->failed || all->looped) {
        return;
    }
    digest used = walk(p, p->session, NULL);
    judge_order(p, digest_of(all, 0, all->entries.count), used, NULL);
    bool known = false;
    session *there = probe_other(p);
    bool changed = used.set != digest_of(all, 0, all->entries.count).set;
    // The second process has been used too, so a list that has changed is compared with a new one.
    bool own = p->session->channel == CHANNEL_HTTP || (changed && !p->run->found.one_process);
    if (own) {
        there = plan_connect(p->plan, NULL);
        there->new_connections = true;
    }
    bool differs = there && differ_repeatably(p, used, there, NULL, &known);
    const char *lone = differs ? lone_key(p, there) : "";
    if (own) {
        session_close(there);
    }
    if (known) {
        probe_report(p, NULL, rule,
                     !differs               ? GRADE_HELD
                     : changing_tool_ran(p) ? GRADE_DOUBTFUL
                                            : GRADE_BROKEN,
                     "%s gives one set on a used %s and another on a second one, three times over: "
                     "only one has %.200s%s",
                     list_method(p), p->session->process ? "process" : "connection", lone,
                     changed ? "; earlier calls may have changed it there" : "");
    } else {
        p->lost |= p->session->channel == CHANNEL_HTTP; // alone, requests keep to one connection
        probe_report(p, NULL, rule, GRADE_UNDECIDED, "%s",
                     there ? "the list keeps changing, or was not served again"
                           : "it needs two processes of the server at once");
    }
}

// The shorter a list in random order, the more often it comes out the same again.
static void test_order(probe *p) {
    const listing *all = &p->plan->survey->lists[LIST_TOOLS];
    exchange *samples[ORDER_SAMPLES];
    size_t first_page = all->pages.count ? all->pages.items[0].count : 0;
    size_t count = 0;
    while (first_page > 1 && first_page < SHORT_LIST && count < ORDER_SAMPLES &&
           count * first_page < ENTRIES_SAMPLED) {
        count++;
    }
    for (size_t i = 0; i < count; i++) {
        request again = probe_request(p, "tools/list", NULL);
        samples[i] = probe_send_in_series(p, &again);
    }
    for (size_t i = 0; i < count && !p->lost; i++) {
        judge_order(p, digest_of(all, 0, first_page), digest_of_page(p, probe_wait(p, samples[i])),
                    samples[i]);
    }
}

static void test_identity(probe *p) {
    const listing *all = surveyed_list(p);
    if (p->item != LIST_TOOLS && p->plan->survey->lists[LIST_TOOLS].pages.count) {
        return;
    }
    const cJSON *meta = json_build(p->memory, "{'" META_CLIENT_INFO
                                              "':{'name':'example-client','version':'9.9.9'}}");
    bool known = false;
    bool differs = all->pages.count && differ_repeatably(p, digest_of(all, 0, all->entries.count),
                                                         p->session, meta, &known);
    if (known) {
        probe_report(p, NULL, "meta.client-info.no-influence", differs ? GRADE_BROKEN : GRADE_HELD,
                     "%s gives another set to a client of another name, three times over",
                     list_method(p));
    }
}

const probe_kind list_repeat_probes[] = {
    {"a list's cursors", "pagination.*", "", PLACE_MAIN, test_cursors, count_lists},
    {"tools/list again", "tools.list.stable-order", "tools", PLACE_MAIN, test_order, NULL},
    {"a list under another clientInfo", "meta.client-info.no-influence", "", PLACE_MAIN,
     test_identity, count_lists},
    {"a cursor elsewhere", "stateless.no-affinity", "modern", PLACE_FLOWS, test_cursor_elsewhere,
     count_lists},
    {"a list elsewhere",
     "tools.list.connection-independent prompts.list.connection-independent "
     "resources.list.connection-independent",
     "", PLACE_FLOWS, test_independence, count_lists},
    {0},
};
