// What a server offers in one revision: every page of its four lists, kept compactly.
#ifndef CLIENT_SURVEY_H
#define CLIENT_SURVEY_H

#include "client/session.h"
#include "schema/mirror.h"
#include "schema/schema.h"

typedef enum { LIST_TOOLS, LIST_PROMPTS, LIST_RESOURCES, LIST_TEMPLATES, LIST_KINDS } list_kind;

typedef struct {
    const char *method;
    const char *member; // of the result
    const char *key;    // the member that identifies an entry
    const char *capability;
} list_facts;
extern const list_facts list_kinds[LIST_KINDS];

typedef struct {
    const char *key;      // name, URI or URI template
    slice text;           // the members that requests are built from, as JSON
    bool may_run;         // tools: by the user's policy
    bool read_only;       // tools: by its own word
    bool mirrored;        // tools: it has an x-mcp-header somewhere
    bool mirrors_unsound; // after survey_mirrors: one of them breaks a rule
    // Private.
    const cJSON *parsed;
    mirrors mirrors;
    const char *folded;
} listed;

typedef struct {
    const char *cursor;  // that asked for it; NULL for the first
    const char *scope;   // its cacheScope
    size_t first, count; // of the listing's entries
} page;

typedef struct {
    LIST(listed *) entries;
    LIST(page) pages;
    // The request that brought no page, if any. The caller may release it.
    exchange *failed;
    bool looped; // a cursor came twice, so the walk stopped
} listing;

struct survey {
    arena *memory;
    listing lists[LIST_KINDS];
    table tools;   // by name
    bool pingless; // ping, or server/discover, is broken, so a list stands in for it
};

// Walks a list to its last page. `meta`, unless NULL, is merged into each request's _meta. Fresh
// cursors without end halt the run.
listing listing_walk(session *s, arena *memory, list_kind kind, const cJSON *meta, bool keys_only);
// Walks the lists that the opened session's server declares, and gives the session the survey.
survey *survey_take(session *s, arena *memory);
bool survey_declares(const session *s, list_kind kind);

// The method of the served list with the shortest first page, other than `except`; or NULL.
const char *survey_shortest_list(const survey *offer, const char *except);
// NULL when no such tool is listed. `offer` may be NULL.
listed *survey_tool(const survey *offer, const char *name);
// The listed tool that `x` calls, or NULL.
listed *survey_called_tool(const exchange *x);
const cJSON *survey_entry(survey *offer, listed *entry);
// The annotations of a tool that a client would mirror.
mirrors survey_mirrors(survey *offer, listed *tool);

#endif
