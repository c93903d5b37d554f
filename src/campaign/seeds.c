#include "campaign/corpus.h"
#include "campaign/values.h"
#include "codec/uri_template.h"
#include "suite/facts.h"
#include "suite/variables.h"

constexpr int MOST_PER_LIST = 1000;
constexpr int EXAMPLES_IN_ALL = 600;
constexpr int MOST_EXAMPLES = 12;
constexpr int HEAVIEST = 8;

typedef struct {
    corpus *pool;
    arena *memory;
    session *era;
    const cJSON *config;
    rng *dice;
} sower;

// `weight` is its share of the requests that mutation starts from afresh.
static void sow(const sower *s, size_t weight, const char *method, const cJSON *params) {
    request made = request_new(s->era, s->memory, method, params);
    if (s->era->revision == REVISION_MODERN && request_name_member(method)) {
        request_meta(&made, META_CAPABILITIES,
                     request_capabilities(s->memory, REVISION_MODERN, true));
    }
    const entry *added = corpus_seed(s->pool, script_of(s->memory, made.body));
    for (; weight && added->standing == STANDING_VALID; weight--) {
        LIST_ADD(s->memory, s->pool->calls, added);
    }
}

static size_t weight_of(const cJSON *arguments) {
    size_t weight = 1 + 2 * json_count(arguments);
    return weight < HEAVIEST ? weight : HEAVIEST;
}

static void sow_call(const sower *s, bool weighted, const char *method, const listed *of,
                     const cJSON *arguments) {
    if (cJSON_IsObject(arguments)) {
        sow(s, weighted ? weight_of(arguments) : 0, method,
            json_build(s->memory, "{'name':%s,'arguments':%j}", of->key, arguments));
    }
}

static void learn_words(const sower *s, const cJSON *value) {
    JSON_EACH (child, value) {
        if (text_is(value->string, "properties")) {
            corpus_add_word(s->pool, slice_of(child->string));
        }
        learn_words(s, child);
    }
    for (slice rest =
             slice_of(text_among(value->string, "type $schema $ref") ? NULL : json_text(value));
         rest.len;) {
        corpus_add_word(s->pool, next_word(&rest));
    }
}

static void sow_tool(const sower *s, listed *tool, size_t examples) {
    arena *scratch = arena_new();
    const cJSON *schema = json_get(survey_entry(s->era->survey, tool), "inputSchema");
    const cJSON *least = arguments_for_tool(s->era->survey, scratch, s->config, tool);
    sow_call(s, true, "tools/call", tool, least ? least : json_new(scratch, cJSON_Object));
    const cJSON *full = schema ? schema_example(scratch, schema, SCHEMA_FULL, NULL) : NULL;
    if (schema && json_first(full)) {
        learn_words(s, schema);
        sow_call(s, true, "tools/call", tool, full);
        for (size_t i = 0; i < examples; i++) {
            sow_call(s, false, "tools/call", tool,
                     schema_example(scratch, schema, SCHEMA_FULL, s->dice));
        }
        schema_counterexamples wrong = schema_just_invalid(scratch, schema, full, examples);
        for (size_t i = 0; i < wrong.count; i++) {
            sow_call(s, false, "tools/call", tool, wrong.items[i].value);
        }
    }
    arena_free(scratch);
}

static void sow_completion(const sower *s, const char *type, const char *key, const char *name) {
    if (name && json_get(s->era->server_capabilities, "completions")) {
        sow(s, 2, "completion/complete",
            json_build(s->memory,
                       "{'ref':{'type':%s,%s:%s},'argument':{'name':%s,'value':''},"
                       "'context':{'arguments':{}}}",
                       type, text_is(type, "ref/prompt") ? "name" : "uri", key, name));
    }
}

static void sow_prompt(const sower *s, listed *prompt) {
    cJSON *full = json_new(s->memory, cJSON_Object);
    sow_call(s, true, "prompts/get", prompt,
             arguments_for_prompt(s->era->survey, s->memory, s->config, prompt));
    JSON_EACH (argument, json_get(survey_entry(s->era->survey, prompt), "arguments")) {
        const char *name = json_get_text(argument, "name");
        if (name) {
            learn_words(s, argument);
            json_set(s->memory, full, name, json_string(s->memory, "example"));
            sow_completion(s, "ref/prompt", prompt->key, name);
        }
    }
    sow_call(s, true, "prompts/get", prompt, json_first(full) ? full : NULL);
}

static void sow_resource(const sower *s, const char *uri, bool first) {
    const cJSON *params = json_build(s->memory, "{'uri':%s}", uri);
    sow(s, 1, "resources/read", params);
    if (first && s->era->revision != REVISION_MODERN) {
        sow(s, 1, "resources/subscribe", params);
        sow(s, 1, "resources/unsubscribe", params);
    } else if (first) {
        sow(s, 1, "subscriptions/listen",
            json_build(s->memory, "{'notifications':{'resourceSubscriptions':[%s]}}", uri));
    }
}

static void sow_entry(const sower *s, list_kind kind, listed *item, size_t index, size_t count) {
    size_t examples = EXAMPLES_IN_ALL / count;
    if (kind == LIST_TOOLS && item->may_run) {
        sow_tool(s, item, examples < MOST_EXAMPLES ? examples : MOST_EXAMPLES);
    } else if (kind == LIST_PROMPTS) {
        sow_prompt(s, item);
    } else if (kind == LIST_RESOURCES) {
        sow_resource(s, item->key, index == 0);
    } else if (kind == LIST_TEMPLATES) {
        const char *uri = template_filled(s->memory, item->key, "1");
        if (uri) {
            sow_resource(s, uri, false);
        }
        sow_completion(s, "ref/resource", item->key,
                       uri_template_first_variable(s->memory, item->key));
    }
}

static void sow_list(const sower *s, list_kind kind) {
    constexpr int MOST_PAGES = 16;
    const listing *all = &s->era->survey->lists[kind];
    sow(s, 1, list_kinds[kind].method, NULL);
    for (size_t i = 1; i < all->pages.count; i += 1 + all->pages.count / MOST_PAGES) {
        sow(s, i == 1, list_kinds[kind].method,
            json_build(s->memory, "{'cursor':%s}", all->pages.items[i].cursor));
    }
    size_t count = all->entries.count;
    size_t stride = kind == LIST_TOOLS ? 1 : 1 + count / MOST_PER_LIST;
    for (size_t i = 0; i < count; i += stride) {
        sow_entry(s, kind, all->entries.items[i], i, count);
    }
}

static void sow_protocol(const sower *s) {
    static const char *const one_way[] = {
        "{'jsonrpc':'2.0','method':'notifications/initialized'}",
        "{'jsonrpc':'2.0','method':'notifications/"
        "cancelled','params':{'requestId':899,'reason':'a'}}",
        "{'jsonrpc':'2.0','method':'notifications/"
        "progress','params':{'progressToken':1,'progress':1}}",
        "{'jsonrpc':'2.0','method':'notifications/roots/list_changed','params':{}}",
        "{'jsonrpc':'2.0','id':1000,'result':{}}",
        "{'jsonrpc':'2.0','id':1000,'error':{'code':-32603,'message':'example'}}"};
    for (size_t i = 0; i < COUNT(one_way); i++) {
        corpus_seed(s->pool, script_of(s->memory, json_build(s->memory, one_way[i])));
    }
    sow(s, 1, request_ping_method(s->era), NULL);
    sow(s, 0, "mcpassay/unknown", NULL);
    if (s->era->revision == REVISION_MODERN) {
        sow(s, 1, "subscriptions/listen",
            json_build(s->memory, "{'notifications':{'toolsListChanged':true,"
                                  "'promptsListChanged':true,'resourcesListChanged':true}}"));
    } else {
        sow(s, 1, "logging/setLevel", json_build(s->memory, "{'level':'debug'}"));
    }
    const char *version = revision_name(s->era->revision == REVISION_MODERN ? REVISION_NEWEST_LEGACY
                                                                            : s->era->revision);
    script opening = script_of(
        s->memory,
        json_build(
            s->memory,
            "{'jsonrpc':'2.0','id':1000,'method':'initialize','params':{'protocolVersion':%s,"
            "'capabilities':%j,'clientInfo':{'name':'mcpassay','version':'1'}}}",
            version, request_capabilities(s->memory, s->era->revision, true)));
    if (s->era->id) {
        LIST_ADD(s->memory, opening.items[0].headers, (header){"Mcp-Session-Id", NULL});
    }
    corpus_seed(s->pool, opening);
}

void corpus_sow(corpus *pool, const cJSON *config, rng *dice) {
    sower s = {pool, pool->memory, pool->era, config, dice};
    sow_protocol(&s);
    for (list_kind kind = 0; kind < LIST_KINDS; kind++) {
        sow_list(&s, kind);
    }
}

void corpus_sow_cases(corpus *pool, const cJSON *config, const case_list *cases) {
    const char *facts = facts_of(pool->memory, &(circumstances){.opened = pool->era});
    for (size_t i = 0; i < cases->count; i++) {
        if (!facts_unmet(pool->memory, facts, cases->items[i]->when)) {
            corpus_seed(pool, script_read(pool->memory, pool->era, config, cases->items[i]));
        }
    }
}
