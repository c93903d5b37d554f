#include "results/catalogue.h"

#include "base/embedded.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const embedded_file embedded_rules[];

enum { ID, REVISIONS, TRANSPORT, LEVEL, OBSERVE, REQUIREMENT, SECTION, NOTE, FIX, COLUMNS };
constexpr int LONGEST_ID = 100;

const char *rule_level_name(rule_level level) {
    return level == LEVEL_MUST ? "MUST" : level == LEVEL_SHOULD ? "SHOULD" : "ADVICE";
}

bool rule_level_parse(slice name, rule_level *level) {
    for (*level = LEVEL_MUST; *level <= LEVEL_ADVICE; ++*level) {
        if (slice_is_nocase(name, rule_level_name(*level))) {
            return true;
        }
    }
    return false;
}

bool rule_is_checked(const rule *which) {
    return !text_is(which->observe, "no");
}

const char *transport_kind_name(transport_kind kind) {
    return kind == TRANSPORT_STDIO ? "stdio" : kind == TRANSPORT_HTTP ? "http" : "sse";
}

// 0 when a name is unknown.
static unsigned parse_transports(slice list) {
    unsigned mask = 0;
    while (list.len) {
        slice name = slice_trim(slice_next(&list, ','));
        unsigned named = slice_is_nocase(name, "any") ? TRANSPORTS_ALL : 0;
        for (unsigned kind = TRANSPORT_STDIO; kind <= TRANSPORT_SSE; kind <<= 1U) {
            named |= slice_is_nocase(name, transport_kind_name(kind)) ? kind : 0;
        }
        if (!named) {
            return 0;
        }
        mask |= named;
    }
    return mask;
}

static bool is_id(slice id) {
    return id.len && id.len <= LONGEST_ID &&
           strspn(id.data, "abcdefghijklmnopqrstuvwxyz0123456789.-_") == id.len;
}

const char *catalogue_add_row(catalogue *rules, arena *memory, slice row) {
    slice cells[COLUMNS];
    slice rest = arena_copy(memory, row);
    for (size_t i = 0; i < COLUMNS; i++) {
        cells[i] = slice_trim(slice_next(&rest, '\t'));
        ((char *)cells[i].data)[cells[i].len] = '\0'; // over a blank, or the copy's own NUL
    }
    rule *added = ARENA_NEW(memory, rule);
    *added = (rule){.id = cells[ID].data,
                    .index = rules->rules.count,
                    .revisions = revision_parse_range(cells[REVISIONS]),
                    .transports = parse_transports(cells[TRANSPORT]),
                    .observe = cells[OBSERVE].data,
                    .requirement = cells[REQUIREMENT].data,
                    .section = cells[SECTION].data,
                    .note = cells[NOTE].data,
                    .fix = cells[FIX].data};
    if (rest.len || !cells[REQUIREMENT].len) {
        return "a rule has 6 to 9 tab-separated columns: id, revisions, transport, level, "
               "observe, requirement, section, note, fix";
    }
    if (!is_id(cells[ID])) {
        return "an id is 1 to 100 lower-case letters, digits, dots, hyphens and underscores";
    }
    if (!added->revisions) {
        return "revisions must be `all`, a revision or FIRST..LAST";
    }
    if (!added->transports) {
        return "transport must be `any`, or a comma list of stdio, http and sse";
    }
    if (!rule_level_parse(cells[LEVEL], &added->level)) {
        return "level must be MUST, SHOULD or ADVICE";
    }
    if (!text_among(added->observe, "passive probe call no")) {
        return "observe must be passive, probe, call or no";
    }
    if (table_get(&rules->by_id, cells[ID])) {
        return "a rule with this id exists already";
    }
    table_put(&rules->by_id, memory, cells[ID], added);
    LIST_ADD(memory, rules->rules, added);
    return NULL;
}

static void add_file(catalogue *rules, arena *memory, const embedded_file *file) {
    slice rest = file->bytes;
    slice_next(&rest, '\n'); // the header
    for (size_t line = 2; rest.len; line++) {
        slice row = slice_trim(slice_next(&rest, '\n'));
        const char *error = row.len ? catalogue_add_row(rules, memory, row) : NULL;
        if (error) {
            fprintf(stderr, "mcpassay: internal error: cases/%s:%zu: %s\n", file->name, line,
                    error);
            abort();
        }
    }
}

catalogue *catalogue_load(arena *memory) {
    catalogue *rules = ARENA_NEW(memory, catalogue);
    for (int main_file = 1; main_file >= 0; main_file--) {
        for (const embedded_file *file = embedded_rules; file->name; file++) {
            if (text_is(file->name, "rules.tsv") == main_file) {
                add_file(rules, memory, file);
            }
        }
    }
    return rules;
}

const rule *catalogue_find(const catalogue *rules, const char *id) {
    return table_get(&rules->by_id, slice_of(id));
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

// Levenshtein distance; `id` is no longer than LONGEST_ID.
static size_t edit_distance(slice typed, slice id) {
    size_t row[LONGEST_ID + 1];
    for (size_t j = 0; j <= LONGEST_ID; j++) {
        row[j] = j;
    }
    for (size_t i = 0; i < typed.len; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= id.len; j++) {
            size_t replaced = diagonal + (tolower((unsigned char)typed.data[i]) != id.data[j - 1]);
            diagonal = row[j];
            row[j] = least(replaced, least(row[j], row[j - 1]) + 1);
        }
    }
    return row[id.len];
}

const char *catalogue_suggest(const catalogue *rules, const char *id) {
    slice typed = slice_part(slice_of(id), 0, LONGEST_ID);
    const char *best = NULL;
    size_t best_distance = SIZE_MAX;
    for (size_t i = 0; i < rules->rules.count; i++) {
        const char *candidate = rules->rules.items[i]->id;
        size_t distance = edit_distance(typed, slice_of(candidate));
        bool alike = distance <= typed.len / 3 + 1 || (typed.len > 3 && strcasestr(candidate, id));
        if (alike && distance < best_distance) {
            best = candidate;
            best_distance = distance;
        }
    }
    return best;
}

const rule *catalogue_find_typed(const catalogue *rules, slice typed) {
    char id[LONGEST_ID];
    for (size_t i = 0; i < least(typed.len, sizeof id); i++) {
        id[i] = (char)tolower((unsigned char)typed.data[i]);
    }
    return typed.len <= sizeof id ? table_get(&rules->by_id, (slice){id, typed.len}) : NULL;
}

const char *catalogue_complaint(const catalogue *rules, arena *memory, const char *typed) {
    const char *alike = catalogue_suggest(rules, typed);
    return arena_format(memory, "unknown rule \"%.*s\"; %s", LONGEST_ID, typed,
                        alike ? arena_format(memory, "did you mean %s?", alike)
                              : "`mcpassay list` shows the rules");
}
