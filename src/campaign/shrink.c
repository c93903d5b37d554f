#include "campaign/shrink.h"

#include "campaign/mutate.h"
#include "suite/variables.h"

#include <stdlib.h>
#include <string.h>

constexpr int FEW_MOVES = 12;

typedef struct {
    const shrinker *by;
    arena *memory;
    script *moves;
    move *one;
    const cJSON *standard_meta;
} work;

static bool may_go_on(const work *w) {
    return w->by->may_go_on(w->by->context);
}

static bool shows(const work *w, const script *candidate) {
    return may_go_on(w) && w->by->shows(w->by->context, candidate);
}

// Whether a change to the move in hand may stay.
static bool holds(const work *w) {
    standing before = w->one->standing;
    w->one->standing = move_standing(w->by->era, w->one);
    bool held = w->one->standing <= before && shows(w, w->moves);
    w->one->standing = held ? w->one->standing : before;
    return held;
}

static bool try_without(const work *w, size_t start, size_t count) {
    size_t size = w->moves->count * sizeof(move);
    script candidate = {memcpy(memory_resize(NULL, size), w->moves->items, size), w->moves->count};
    script_remove(&candidate, start, count);
    bool held = shows(w, &candidate);
    free(candidate.items);
    if (held) {
        script_remove(w->moves, start, count);
    }
    return held;
}

void shrink_steps(const shrinker *by, script *moves) {
    const work *w = &(work){.by = by, .moves = moves};
    // Most symptoms need only the last few moves.
    for (size_t kept = 1; kept < w->moves->count && !try_without(w, 0, w->moves->count - kept);) {
        kept *= 4;
    }
    for (size_t chunk = (w->moves->count + 1) / 2; chunk && may_go_on(w);) {
        for (size_t start = 0; start < w->moves->count && may_go_on(w);) {
            size_t count = start + chunk < w->moves->count ? chunk : w->moves->count - start;
            start += try_without(w, start, count) ? 0 : count;
        }
        chunk = chunk > 1 ? (chunk + 1) / 2 : 0;
    }
}

static bool try_move(const work *w, move changed) {
    move before = *w->one;
    *w->one = changed;
    bool held = holds(w);
    *w->one = held ? *w->one : before;
    return held;
}

static bool try_value(const work *w, cJSON *node, const cJSON *value) {
    cJSON before = *node;
    value_replace(node, value);
    bool held = holds(w);
    if (!held) {
        value_replace(node, &before);
    }
    return held;
}

// A copy that shares the children's content, without `count` children from `start`.
static cJSON *without_children(const work *w, const cJSON *parent, size_t start, size_t count) {
    cJSON *rest = json_new(w->memory, parent->type);
    size_t index = 0;
    JSON_EACH (child, parent) {
        if (index < start || index >= start + count) {
            cJSON *kept = json_new(w->memory, 0);
            value_replace(kept, child);
            json_append(rest, child->string, kept);
        }
        index++;
    }
    return rest;
}

// What every request has is left in, so that a finding differs from a plain one where it matters.
static bool is_standard(const work *w, const cJSON *member) {
    return (member->string && json_equal(member, json_get(w->standard_meta, member->string))) ||
           (text_is(member->string, "jsonrpc") && text_is(json_text(member), "2.0")) ||
           (text_is(member->string, "id") && id_is_plain(member)) ||
           (text_is(member->string, "method") && method_known(json_text(member)));
}

static void shrink_array(const work *w, cJSON *array) {
    size_t count = json_count(array);
    for (size_t chunk = count / 2; chunk > 1 && may_go_on(w); chunk /= 2) {
        while (chunk < count && try_value(w, array, without_children(w, array, 0, chunk))) {
            count -= chunk;
        }
    }
}

static void shrink_members(const work *w, cJSON *parent) {
    constexpr int MOST_TRIED = 24;
    for (size_t i = 0; i < json_count(parent) && i < MOST_TRIED && may_go_on(w);) {
        const cJSON *child = cJSON_GetArrayItem(parent, (int)i);
        bool stays = is_standard(w, child) || text_is(child->string, META_CAPABILITIES) ||
                     text_is(child->string, "params") ||
                     (text_is(child->string, "_meta") && json_first(w->standard_meta));
        i += stays || !try_value(w, parent, without_children(w, parent, i, 1));
    }
}

static void shrink_text(const work *w, cJSON *node) {
    constexpr int SHORT = 8;
    constexpr int PRECISION = 64;
    size_t len = strlen(node->valuestring);
    for (size_t cut = len / 2; cut && cut > len / PRECISION && len > SHORT && may_go_on(w);
         cut /= 2) {
        size_t end = character_start(node->valuestring, len - cut);
        const char *shorter = arena_text(w->memory, (slice){node->valuestring, end});
        len = text_is_harmless(shorter) && try_value(w, node, json_string(w->memory, shorter))
                  ? end
                  : len;
    }
}

static const cJSON *plainest(const work *w, const cJSON *node) {
    const cJSON *standard = node->string ? json_get(w->standard_meta, node->string) : NULL;
    return standard ? json_copy(w->memory, standard)
           : text_among(node->string, "id progressToken")
               ? json_build(w->memory, "%d", FIRST_PLAIN_ID)
           : cJSON_IsNumber(node) ? json_build(w->memory, "1")
           : cJSON_IsString(node) ? json_string(w->memory, "a")
                                  : NULL;
}

static void shrink_value(const work *w, cJSON *node) {
    if (is_standard(w, node) || !may_go_on(w)) {
        return;
    }
    const cJSON *plain = plainest(w, node);
    if (plain && (json_equal(plain, node) || try_value(w, node, plain))) {
        return;
    }
    if (cJSON_IsString(node) && !survey_tool(w->by->era->survey, node->valuestring)) {
        shrink_text(w, node);
    } else if (cJSON_IsArray(node)) {
        shrink_array(w, node);
    }
    shrink_members(w, node);
    JSON_EACH (child, node) {
        shrink_value(w, child);
    }
}

// Where the last token that starts at or before `offset` starts.
static size_t token_start(slice text, size_t offset) {
    size_t at = 0;
    for (size_t len; at < text.len && at + (len = token_length(slice_from(text, at))) <= offset;) {
        at += len;
    }
    return at;
}

static void shrink_raw(const work *w) {
    constexpr int MOST_CUTS = 48;
    buffer text = {0};
    for (size_t chunk = w->one->raw.len; chunk && chunk * MOST_CUTS >= w->one->raw.len;
         chunk /= 2) {
        for (size_t start = 0; start < w->one->raw.len && may_go_on(w);) {
            slice rest = slice_from(w->one->raw, start);
            size_t len = token_start(rest, chunk);
            len = len ? len : token_length(rest);
            buffer_add(&text, slice_part(w->one->raw, 0, start));
            buffer_add(&text, slice_from(rest, len));
            move changed = *w->one;
            changed.raw = buffer_slice(&text);
            changed.standing = STANDING_OFF_ERA; // broken bytes have no era to keep
            bool held = text.len && try_move(w, changed);
            w->one->raw = held ? arena_copy(w->memory, changed.raw) : w->one->raw;
            start += held ? 0 : len;
            buffer_clear(&text);
        }
    }
    buffer_free(&text);
}

static void shrink_trimmings(const work *w) {
    for (size_t i = w->one->headers.count; i-- > 0;) {
        move changed = move_copy(w->memory, w->one);
        changed.headers.items[i] = changed.headers.items[--changed.headers.count];
        try_move(w, changed);
    }
    for (size_t i = w->one->borrowings.count; i-- > 0;) {
        move changed = move_copy(w->memory, w->one);
        changed.borrowings.items[i] = changed.borrowings.items[--changed.borrowings.count];
        try_move(w, changed);
    }
    move changed = *w->one;
    changed.pieces = 0;
    changed.shares_id = false;
    if (w->one->pieces || (w->one->shares_id && w->moves->count == 1)) {
        try_move(w, changed);
    }
    // One after the other is surer to happen again than both at once.
    changed = *w->one;
    changed.waits = true;
    if (!w->one->waits && w->one != w->moves->items) {
        try_move(w, changed);
    }
}

// A fault of the envelope shows with any method, and is then told with the plainest one.
static void try_ping(const work *w) {
    const char *ping = request_ping_method(w->by->era);
    move changed = move_copy(w->memory, w->one);
    const cJSON *params = json_get(changed.body, "params");
    if (!method_known(move_method(&changed)) || text_is(move_method(&changed), ping)) {
        return;
    }
    json_set(w->memory, changed.body, "method", json_string(w->memory, ping));
    if (cJSON_IsObject(params)) {
        cJSON *only_meta = json_new(w->memory, cJSON_Object);
        json_set(w->memory, only_meta, "_meta", json_copy(w->memory, json_get(params, "_meta")));
        json_set(w->memory, changed.body, "params", only_meta);
    }
    try_move(w, changed);
}

// Puts back what a plain request has in its _meta.
static void try_standard_meta(const work *w) {
    JSON_EACH (standard, w->standard_meta) {
        move changed = move_copy(w->memory, w->one);
        cJSON *meta = json_at(changed.body, "/params/_meta");
        if (cJSON_IsObject(meta) && !json_get(meta, standard->string)) {
            json_set(w->memory, meta, standard->string, json_copy(w->memory, standard));
            try_move(w, changed);
        }
    }
}

// Raw bytes may be sound JSON by now, or beside the point if a header is the cause.
static void try_body(const work *w) {
    session *era = w->by->era;
    json_document read = json_parse(w->memory, w->one->raw);
    move changed = *w->one;
    changed.raw = (slice){0};
    changed.body = read.flaws ? NULL : read.value;
    if (!changed.body && changed.headers.count) {
        changed.body = request_new(era, w->memory, request_ping_method(era), NULL).body;
    }
    if (changed.body) {
        try_move(w, changed);
    }
}

static void shrink_move(const work *w) {
    shrink_trimmings(w);
    if (w->one->raw.data) {
        try_body(w);
    }
    if (w->one->body) {
        try_ping(w);
        shrink_value(w, w->one->body);
        try_standard_meta(w);
    } else if (w->one->raw.data) {
        shrink_raw(w);
    }
}

void shrink_moves(const shrinker *by, script *moves) {
    work w = {by, by->memory, moves, NULL, case_variable(by->era, by->memory, NULL, "meta")};
    for (size_t i = moves->count; i-- > 0 && moves->count <= FEW_MOVES;) {
        w.one = &moves->items[i];
        shrink_move(&w);
    }
}
