#include "suite/facts.h"

#include "transport/url.h"

static const struct {
    const char *name;
    const char *if_absent, *if_present; // why a rule that wants the opposite does not apply
} known_facts[] = {
    {"modern", "the revision is a legacy one", "the revision is 2026-07-28"},
    {"stdio", "the transport is not stdio", "the transport is stdio"},
    {"http", "the transport is not Streamable HTTP", "the transport is Streamable HTTP"},
    {"sse", "the transport is not HTTP+SSE", "the transport is HTTP+SSE"},
    {"dual-era", "the server speaks one era only", "the server is dual-era"},
    {"loopback", "the server is not on loopback", "the server is on loopback"},
    {"session", "the server uses no session ids", "the server uses session ids"},
    {"protected", "the server asks for no credentials", "the server asks for credentials"},
    {"tools", "the server declares no tools", "the server declares tools"},
    {"prompts", "the server declares no prompts", "the server declares prompts"},
    {"resources", "the server declares no resources", "the server declares resources"},
    {"completions", "the server declares no completions", "the server declares completions"},
    {"logging", "the server declares no logging", "the server declares logging"},
    {"tools-change", "tools.listChanged is not declared", "tools.listChanged is declared"},
    {"prompts-change", "prompts.listChanged is not declared", "prompts.listChanged is declared"},
    {"resources-change", "resources.listChanged is not declared",
     "resources.listChanged is declared"},
    {"subscribe", "resources.subscribe is not declared", "resources.subscribe is declared"},
    {"changes", "the server advertises nothing to subscribe to", "the server advertises changes"},
    {"mirrors", "no tool has x-mcp-header", "a tool has x-mcp-header"},
    {"output-schemas", "no tool has an outputSchema", "a tool has an outputSchema"},
    {"pages", "no list has a second page", "a list has several pages"},
    {"files", "the server lists no file: resource", "the server lists file: resources"},
    {"browser", "--origin was not given", "--origin was given"},
    {"replicas", "--replica was not given", "--replica was given"},
    {"soak", "--soak was not given", "--soak was given"},
    {"hosted", "the server was not started by mcpassay", "the server was started by mcpassay"},
    {"templates", "the server lists no resource template", "the server lists resource templates"},
};

static void add(buffer *facts, const char *name, bool holds) {
    if (holds) {
        buffer_format(facts, "%s ", name);
    }
}

static void add_survey_facts(buffer *facts, const survey *offer) {
    bool mirrored = false;
    bool output_schemas = false;
    bool pages = false;
    bool files = false;
    for (size_t i = 0; i < offer->lists[LIST_TOOLS].entries.count; i++) {
        const listed *tool = offer->lists[LIST_TOOLS].entries.items[i];
        mirrored |= tool->mirrored;
        output_schemas = output_schemas || slice_contains(tool->text, "\"outputSchema\"");
    }
    for (list_kind kind = 0; kind < LIST_KINDS; kind++) {
        const listing *all = &offer->lists[kind];
        pages |= all->pages.count + (all->looped || all->failed) > 1;
        add(facts, list_kinds[kind].capability, all->pages.count > 0);
        for (size_t i = 0; kind >= LIST_RESOURCES && i < all->entries.count; i++) {
            files |= text_starts(all->entries.items[i]->key, "file:");
        }
    }
    add(facts, "mirrors", mirrored);
    add(facts, "output-schemas", output_schemas);
    add(facts, "pages", pages);
    add(facts, "files", files);
    add(facts, "templates", offer->lists[LIST_TEMPLATES].entries.count > 0);
}

const char *facts_of(arena *memory, const circumstances *known) {
    static const char *const changing[CHANGE_KINDS] = {"tools-change", "prompts-change",
                                                       "resources-change", "subscribe"};
    const session *s = known->opened;
    buffer facts = {0};
    add(&facts, "modern", s->revision == REVISION_MODERN);
    add(&facts,
        s->channel == CHANNEL_STDIO  ? "stdio"
        : s->channel == CHANNEL_HTTP ? "http"
                                     : "sse",
        true);
    add(&facts, "dual-era", known->dual_era);
    add(&facts, "loopback", s->client->url && url_is_loopback(s->client->url));
    add(&facts, "session", s->id);
    add(&facts, "protected", known->guarded);
    add(&facts, "browser", known->browser);
    add(&facts, "replicas", known->replicas);
    add(&facts, "soak", known->soak);
    add(&facts, "hosted", s->process || s->client->hosted);
    for (list_kind kind = 0; kind < LIST_KINDS; kind++) {
        add(&facts, list_kinds[kind].capability, survey_declares(s, kind));
    }
    add(&facts, "completions", cJSON_IsObject(json_get(s->server_capabilities, "completions")));
    add(&facts, "logging", cJSON_IsObject(json_get(s->server_capabilities, "logging")));
    for (size_t i = 0; i < CHANGE_KINDS; i++) {
        bool declared = cJSON_IsTrue(json_at(s->server_capabilities, change_kinds[i].capability));
        add(&facts, changing[i], declared);
        add(&facts, "changes", declared);
    }
    if (s->survey) {
        add_survey_facts(&facts, s->survey);
    }
    return buffer_finish(&facts, memory).data;
}

const char *facts_unmet(arena *memory, const char *facts, const char *when) {
    for (slice rest = slice_trim(slice_of(when)); rest.len;) {
        const char *word = arena_text(memory, slice_word(&rest));
        bool negated = *word == '!';
        if (text_among(word + negated, facts) == negated) {
            return word;
        }
    }
    return NULL;
}

const char *facts_explain(const char *word) {
    bool negated = *word == '!';
    for (size_t i = 0; i < COUNT(known_facts); i++) {
        if (text_is(word + negated, known_facts[i].name)) {
            return negated ? known_facts[i].if_present : known_facts[i].if_absent;
        }
    }
    return NULL;
}

const char *facts_unknown(arena *memory, const char *when) {
    for (slice rest = slice_trim(slice_of(when)); rest.len;) {
        const char *word = arena_text(memory, slice_word(&rest));
        if (!facts_explain(word)) {
            return word;
        }
    }
    return NULL;
}
