#include "campaign/script.h"

#include <string.h>

bool id_is_plain(const cJSON *id) {
    return cJSON_IsNumber(id) && id->valuedouble >= FIRST_PLAIN_ID &&
           id->valuedouble <= LAST_PLAIN_ID && !strpbrk(id->valuestring, ".eE");
}

slice id_likeness(arena *memory, const cJSON *id) {
    return slice_of(cJSON_IsNumber(id) ? arena_format(memory, "%.0f", trunc(id->valuedouble) + 0.0)
                                       : id->valuestring);
}

cJSON *move_token(const cJSON *body) {
    return json_get(json_get(json_get(body, "params"), "_meta"), "progressToken");
}

bool token_is_plain_id(const cJSON *body) {
    const cJSON *token = move_token(body);
    return id_is_plain(token) && json_equal(token, json_get(body, "id"));
}

script script_of(arena *memory, cJSON *body) {
    script made = {0};
    LIST_ADD(memory, made, (move){.label = 1, .body = body});
    return made;
}

static const char *text_copy(arena *memory, const char *text) {
    return text ? arena_text(memory, slice_of(text)) : NULL;
}

move move_copy(arena *memory, const move *original) {
    move copy = *original;
    copy.body = json_copy(memory, original->body);
    copy.raw = original->raw.data ? arena_copy(memory, original->raw) : (slice){0};
    copy.headers.count = copy.borrowings.count = 0;
    for (size_t i = 0; i < original->headers.count; i++) {
        const header *field = &original->headers.items[i];
        LIST_ADD(memory, copy.headers,
                 (header){text_copy(memory, field->name), text_copy(memory, field->value)});
    }
    for (size_t i = 0; i < original->borrowings.count; i++) {
        const borrowing *loan = &original->borrowings.items[i];
        LIST_ADD(memory, copy.borrowings,
                 (borrowing){text_copy(memory, loan->into), loan->from,
                             text_copy(memory, loan->source), text_copy(memory, loan->suffix),
                             loan->unmet});
    }
    return copy;
}

void script_shift(script *moves, size_t label_base) {
    for (size_t i = 0; i < moves->count; i++) {
        move *one = &moves->items[i];
        one->label += label_base;
        one->subject += label_base;
        for (size_t k = 0; k < one->borrowings.count; k++) {
            one->borrowings.items[k].from += label_base;
        }
    }
}

void script_append(arena *memory, script *to, const script *more, size_t label_base) {
    for (size_t i = 0; i < more->count; i++) {
        move copy = move_copy(memory, &more->items[i]);
        script_shift(&(script){&copy, 1}, label_base);
        LIST_ADD(memory, *to, copy);
    }
}

void script_remove(script *from, size_t start, size_t count) {
    from->count -= count;
    memmove(from->items + start, from->items + start + count, (from->count - start) * sizeof(move));
}

size_t script_last_label(const script *moves) {
    size_t last = 0;
    for (size_t i = 0; i < moves->count; i++) {
        last = moves->items[i].label > last ? moves->items[i].label : last;
    }
    return last;
}

move *script_find(const script *moves, size_t before, size_t label) {
    for (size_t i = before; i-- > 0;) {
        if (moves->items[i].label == label) {
            return &moves->items[i];
        }
    }
    return NULL;
}

move *script_last_message(const script *moves) {
    for (size_t i = moves->count; i-- > 0;) {
        if (moves->items[i].kind == MOVE_MESSAGE) {
            return &moves->items[i];
        }
    }
    return NULL;
}

void script_serialise(script *moves) {
    for (size_t i = 0; i < moves->count; i++) {
        moves->items[i].waits |= moves->items[i].kind <= MOVE_BARE;
    }
}

bool script_is_race(const script *moves) {
    bool at_once = false;
    for (size_t i = 1; i < moves->count; i++) {
        at_once |= moves->items[i].kind <= MOVE_BARE && !moves->items[i].waits;
    }
    return at_once;
}

const char *move_method(const move *one) {
    return json_get_text(one->body, "method");
}

bool move_listens(const move *one) {
    return text_is(move_method(one), "subscriptions/listen") ||
           slice_contains(one->raw, "\"subscriptions/listen\"");
}

slice move_bytes(arena *memory, const move *one) {
    return one->body ? slice_of(json_print(memory, one->body)) : one->raw;
}

bool move_hides_call(arena *memory, const move *one) {
    return !cJSON_IsObject(one->body) && slice_contains(move_bytes(memory, one), "tools/call");
}

static const char *named_target(const move *one) {
    return json_get_text(json_get(one->body, "params"), "name");
}

listed *move_tool(const session *era, const move *one) {
    return text_is(move_method(one), "tools/call") ? survey_tool(era->survey, named_target(one))
                                                   : NULL;
}

listed *move_target(const session *era, const move *one) {
    constexpr int PROMPTS_TOLD_APART = 64;
    const listing *prompts = &era->survey->lists[LIST_PROMPTS];
    size_t count = text_is(move_method(one), "prompts/get") ? prompts->entries.count : 0;
    for (size_t i = 0; i < count && i < PROMPTS_TOLD_APART; i++) {
        if (text_is(prompts->entries.items[i]->key, named_target(one))) {
            return prompts->entries.items[i];
        }
    }
    return move_tool(era, one);
}

const char *move_place(const session *era, const move *one) {
    if (!one->body) {
        return one->kind == MOVE_MESSAGE  ? "raw bytes"
               : one->kind == MOVE_BARE   ? one->http_method
               : one->kind == MOVE_CANCEL ? "a cancellation"
                                          : "a disconnect";
    }
    if (!body_is_enveloped(one->body)) {
        return "a malformed message";
    }
    const listed *named = move_target(era, one);
    const char *place = named ? named->key : method_known(move_method(one));
    return place ? place : "an unknown method";
}
