#include "client/survey.h"

#include "client/gate.h"

constexpr int MOST_PAGES = 20000;
constexpr int LISTED_LIMIT_MB = 48;
constexpr int WALK_TIMEOUTS = 5;

const list_facts list_kinds[LIST_KINDS] = {
    {"tools/list", "tools", "name", "tools"},
    {"prompts/list", "prompts", "name", "prompts"},
    {"resources/list", "resources", "uri", "resources"},
    {"resources/templates/list", "resourceTemplates", "uriTemplate", "resources"},
};

static slice compact_text(arena *memory, const cJSON *item) {
    buffer text = {0};
    JSON_EACH (member, item) {
        if (text_among(member->string, "inputSchema name outputSchema uri uriTemplate arguments "
                                       "annotations mimeType execution")) {
            buffer_byte(&text, text.len ? ',' : '{');
            json_write_string(&text, slice_of(member->string));
            buffer_byte(&text, ':');
            json_write(&text, member);
        }
    }
    buffer_byte(&text, '}');
    return buffer_finish(&text, memory);
}

static void add_page(session *s, arena *memory, listing *all, list_kind kind, const exchange *x,
                     bool keys_only) {
    const char *cursor = json_get_text(x->params, "cursor");
    const char *scope = json_get_text(x->result, "cacheScope");
    page added = {.cursor = cursor ? arena_text(memory, slice_of(cursor)) : NULL,
                  .scope = scope ? arena_text(memory, slice_part(slice_of(scope), 0, 32)) : NULL,
                  .first = all->entries.count};
    s->client->listed_bytes += keys_only ? 0 : slice_of(cursor).len;
    JSON_EACH (item, json_get(x->result, list_kinds[kind].member)) {
        const char *key = json_get_text(item, list_kinds[kind].key);
        if (!key) {
            continue;
        }
        listed *entry = ARENA_NEW(memory, listed);
        entry->key = arena_text(memory, slice_of(key));
        if (!keys_only) {
            entry->text = compact_text(memory, item);
            entry->may_run = kind == LIST_TOOLS && gate_lets_run(&s->client->target->tools, item);
            entry->read_only = tool_is_read_only(item);
            entry->mirrored = slice_contains(entry->text, "\"x-mcp-header\"");
            s->client->listed_bytes += entry->text.len + slice_of(key).len + sizeof *entry;
        }
        LIST_ADD(memory, all->entries, entry);
        added.count++;
    }
    LIST_ADD(memory, all->pages, added);
}

static bool within_limits(client *owner, const listing *all, list_kind kind, double started) {
    const char *method = list_kinds[kind].method;
    if (owner->listed_bytes > (size_t)LISTED_LIMIT_MB << 20U) {
        loop_halt(owner->events, "the pagination of %s passed the limit of %d MB of definitions",
                  method, LISTED_LIMIT_MB);
    } else if (all->pages.count >= MOST_PAGES ||
               client_now(owner) - started > WALK_TIMEOUTS * owner->target->timeout) {
        loop_halt(owner->events,
                  "the pagination of %s did not end: %zu pages, each with a new cursor (the limit "
                  "is %d pages and %d times --timeout)",
                  method, all->pages.count, MOST_PAGES, WALK_TIMEOUTS);
    }
    return !loop_halted(owner->events);
}

listing listing_walk(session *s, arena *memory, list_kind kind, const cJSON *meta, bool keys_only) {
    listing all = {0};
    table cursors = {0};
    arena *scratch = arena_new();
    double started = client_now(s->client);
    const char *cursor = NULL;
    do {
        arena_clear(scratch);
        cJSON *params = cursor ? json_build(scratch, "{'cursor':%s}", cursor) : NULL;
        request next = request_new(s, scratch, list_kinds[kind].method, params);
        JSON_EACH (member, meta) {
            request_meta(&next, member->string, json_copy(scratch, member));
        }
        exchange *x = exchange_wait(session_send(s, &next));
        if (!x->result) {
            all.failed = x;
            break;
        }
        cursor = json_get_text(x->result, "nextCursor");
        cursor = cursor ? arena_text(memory, slice_of(cursor)) : NULL;
        all.looped = cursor && table_put(&cursors, memory, slice_of(cursor), cursor);
        // A page that only leads back is a repeat; its entries would look like duplicates.
        if (!all.looped) {
            add_page(s, memory, &all, kind, x, keys_only);
        }
        exchange_release(x);
    } while (cursor && !all.looped && within_limits(s->client, &all, kind, started));
    arena_free(scratch);
    return all;
}

bool survey_declares(const session *s, list_kind kind) {
    const cJSON *declared = json_get(s->server_capabilities, list_kinds[kind].capability);
    return declared && !cJSON_IsNull(declared) && !cJSON_IsFalse(declared);
}

typedef struct {
    session *on;
    survey *offer;
    list_kind kind;
} walk;

static void walk_one_list(void *argument) {
    const walk *job = argument;
    job->offer->lists[job->kind] =
        listing_walk(job->on, job->offer->memory, job->kind, NULL, false);
}

survey *survey_take(session *s, arena *memory) {
    survey *offer = ARENA_NEW(memory, survey);
    offer->memory = memory;
    walk walks[LIST_KINDS];
    size_t running = 0;
    for (list_kind kind = 0; kind < LIST_KINDS; kind++) {
        walks[kind] = (walk){s, offer, kind};
        if (survey_declares(s, kind) || !cJSON_IsObject(s->server_capabilities)) {
            loop_spawn(s->client->events, walk_one_list, &walks[kind], &running);
        }
        // The tools show how long an answer takes, without the start of the process.
        const exchange *stuck = offer->lists[LIST_TOOLS].failed;
        bool in_turn =
            s->client->target->jobs == 1 ||
            (s->channel == CHANNEL_STDIO && (kind == LIST_TOOLS || !client_is_distant(s->client)));
        if (in_turn && !(stuck && stuck->outcome == OUTCOME_SILENT)) {
            loop_join(s->client->events, &running);
        }
        // A server that mishandles two messages in one read must still be surveyed.
        s->one_per_read = running > 0;
    }
    if (s->revision == REVISION_MODERN) {
        offer->pingless = !s->opening || !s->opening->result;
    } else {
        exchange *ping = session_call(s, "ping", NULL);
        offer->pingless = !ping->result;
        exchange_release(ping);
    }
    loop_join(s->client->events, &running);
    s->one_per_read = false;
    const listing *tools = &offer->lists[LIST_TOOLS];
    for (size_t i = 0; i < tools->entries.count; i++) {
        listed *tool = tools->entries.items[i];
        listed *twin = table_put(&offer->tools, memory, slice_of(tool->key), tool);
        tool->may_run &= !twin || twin->may_run; // either could be the one that runs
    }
    for (size_t i = 0; i < tools->entries.count; i++) {
        listed *tool = tools->entries.items[i];
        tool->may_run = survey_tool(offer, tool->key)->may_run;
    }
    return s->survey = offer;
}

const char *survey_shortest_list(const survey *offer, const char *except) {
    constexpr int SHORT_ENOUGH = 50;
    const char *best = NULL;
    size_t least = SIZE_MAX;
    for (list_kind kind = 0; offer && kind < LIST_TEMPLATES && least > SHORT_ENOUGH; kind++) {
        const listing *all = &offer->lists[kind];
        if (all->pages.count && all->pages.items[0].count < least &&
            !text_is(list_kinds[kind].method, except)) {
            best = list_kinds[kind].method;
            least = all->pages.items[0].count;
        }
    }
    return best;
}

listed *survey_tool(const survey *offer, const char *name) {
    return offer && name ? table_get(&offer->tools, slice_of(name)) : NULL;
}

listed *survey_called_tool(const exchange *x) {
    return text_is(x->method, "tools/call")
               ? survey_tool(x->session->survey, json_get_text(x->params, "name"))
               : NULL;
}

const cJSON *survey_entry(survey *offer, listed *entry) {
    if (!entry->parsed) {
        entry->parsed = json_parse(offer->memory, entry->text).value;
        mirrors all = {0};
        if (entry->mirrored) {
            all = mirrors_find(offer->memory, json_get(entry->parsed, "inputSchema"));
        }
        for (size_t i = 0; i < all.count; i++) {
            if (!(all.items[i].offences & ~(unsigned)MIRROR_UNTYPED)) {
                LIST_ADD(offer->memory, entry->mirrors, all.items[i]);
            }
        }
        // Clients drop a tool with a bad annotation, so nothing is known of its headers.
        entry->mirrors_unsound = entry->mirrors.count != all.count;
    }
    return entry->parsed;
}

mirrors survey_mirrors(survey *offer, listed *tool) {
    if (tool->mirrored) {
        survey_entry(offer, tool);
    }
    return tool->mirrors;
}
