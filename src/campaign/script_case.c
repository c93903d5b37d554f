// Scripts as the steps of a case, and back.
#include "campaign/script.h"
#include "campaign/values.h"
#include "suite/variables.h"

#include <string.h>

constexpr int FIRST_TOKEN = 5000; // clear of the ids that a replay gives out

typedef struct {
    buffer *out;
    arena *memory;
    session *era;
    const secrets *known;
    const script *moves;
} writer;

const char *script_condition(const session *era) {
    return era->revision == REVISION_MODERN ? "modern" : "!modern";
}

// 0 when there is no such earlier message.
static size_t step_number(const writer *w, size_t before, size_t label) {
    const move *found = script_find(w->moves, before, label);
    return found && found->kind <= MOVE_BARE ? (size_t)(found - w->moves->items) + 1 : 0;
}

// A $ would start a variable.
static void write_json(const writer *w, const cJSON *value) {
    for (const char *at = json_print(w->memory, value); *at; at++) {
        *at == '$' ? buffer_text(w->out, "\\u0024") : buffer_byte(w->out, *at);
    }
}

static void write_quoted(const writer *w, slice bytes) {
    case_quote(w->out, secrets_redact(w->known, w->memory, bytes));
}

// `METHOD PARAMS`, if that builds the same request.
static bool write_as_request(const writer *w, const cJSON *body) {
    const char *method = method_known(json_get_text(body, "method"));
    if (!method || !id_is_plain(json_get(body, "id"))) {
        return false;
    }
    cJSON *params = json_copy(w->memory, json_get(body, "params"));
    cJSON *meta = json_get(params, "_meta");
    JSON_EACH (standard, case_variable(w->era, w->memory, NULL, "meta")) {
        if (json_equal(standard, json_get(meta, standard->string))) {
            json_set(w->memory, meta, standard->string, NULL);
        }
    }
    if (cJSON_IsObject(meta) && !json_first(meta)) {
        json_set(w->memory, params, "_meta", NULL);
    }
    cJSON *rebuilt = request_new(w->era, w->memory, method, params).body;
    json_set(w->memory, rebuilt, "id", json_copy(w->memory, json_get(body, "id")));
    if (!json_equal(rebuilt, body)) {
        return false;
    }
    buffer_text(w->out, method);
    if (params) {
        buffer_byte(w->out, ' ');
        write_json(w, params);
    }
    return true;
}

static void write_message(const writer *w, const move *one, size_t number) {
    slice bytes = move_bytes(w->memory, one);
    json_document read = json_parse(w->memory, secrets_redact(w->known, w->memory, bytes));
    if (!one->body || read.flaws) {
        buffer_text(w->out, "raw ");
        write_quoted(w, bytes);
        return;
    }
    cJSON *id = json_get(read.value, "id");
    cJSON *token = move_token(read.value);
    bool twins = token_is_plain_id(read.value);
    if (id_is_plain(token)) {
        value_replace(token, json_build(w->memory, "%z", FIRST_TOKEN + number));
    }
    if (twins || !write_as_request(w, read.value)) {
        bool plain = id_is_plain(id);
        if (plain) {
            value_replace(id, twins ? token : json_build(w->memory, "%d", FIRST_PLAIN_ID));
        }
        buffer_text(w->out, "json ");
        write_json(w, read.value);
        buffer_text(w->out, plain && !twins ? "\n  id ${id}" : "");
    }
}

static void write_modifiers(const writer *w, const move *one, size_t index) {
    for (size_t i = 0; one->body && i < one->borrowings.count; i++) {
        const borrowing *loan = &one->borrowings.items[i];
        size_t from = loan->unmet ? 0 : step_number(w, index, loan->from);
        if (from && loan->source) {
            buffer_format(w->out, "  set %s \"${s%zu%s}%s\"\n", loan->into, from, loan->source,
                          loan->suffix);
        } else if (from) {
            buffer_format(w->out, "  set %s ${s%zu.id}\n", loan->into, from);
        }
    }
    for (size_t i = 0; i < one->headers.count; i++) {
        const header *field = &one->headers.items[i];
        buffer_format(w->out, field->value ? "  header %s: " : "  no-header %s", field->name);
        if (field->value) {
            write_quoted(w, slice_of(field->value));
        }
        buffer_byte(w->out, '\n');
    }
    if (one->pieces) {
        buffer_format(w->out, "  pieces %zu\n", one->pieces);
    }
    buffer_text(w->out, one->standing == STANDING_VALID ? "" : "  invalid\n");
}

void script_write(buffer *out, session *era, const secrets *known, const script *moves) {
    writer w = {out, arena_new(), era, known, moves};
    for (size_t i = 0; i < moves->count; i++) {
        const move *one = &moves->items[i];
        buffer_text(out, one->waits && i ? "settle\n" : "");
        if (one->kind <= MOVE_BARE) {
            buffer_format(out, "> s%zu ", i + 1);
            one->kind == MOVE_BARE ? buffer_text(out, one->http_method)
                                   : write_message(&w, one, i + 1);
            buffer_byte(out, '\n');
            write_modifiers(&w, one, i);
        } else if (step_number(&w, i, one->subject)) {
            buffer_format(out, "%s s%zu\n", one->kind == MOVE_CANCEL ? "cancel" : "disconnect",
                          step_number(&w, i, one->subject));
        }
    }
    arena_free(w.memory);
}

typedef struct {
    arena *memory;
    session *era;
    const cJSON *config;
    const test_case *source;
} reader;

static const cJSON *look_up(void *context, const char *name) {
    const reader *r = context;
    return case_variable(r->era, r->memory, r->config, name);
}

// A move's label is the number of its `>` step; 0 for none.
static size_t label_of(const reader *r, slice name) {
    for (size_t i = 0; i < r->source->steps.count; i++) {
        const step *each = &r->source->steps.items[i];
        if (each->kind == STEP_SEND && slice_is(name, each->label)) {
            return i + 1;
        }
    }
    return 0;
}

// Reads `set POINTER "${label/pointer}suffix"` and `set POINTER ${label.id}`.
static bool read_borrowing(const reader *r, const clause *modifier, borrowing *loan) {
    slice rest = slice_of(modifier->rest);
    const char *into = arena_text(r->memory, slice_word(&rest));
    bool quoted = slice_starts(rest, "\"${");
    if (!text_is(modifier->keyword, "set") || !(quoted || slice_starts(rest, "${"))) {
        return false;
    }
    rest = slice_from(rest, quoted ? 3 : 2);
    const char *name = arena_text(r->memory, slice_next(&rest, '}'));
    slice label = {name, strcspn(name, "/.")};
    *loan = (borrowing){into, label_of(r, label), name[label.len] == '/' ? name + label.len : NULL,
                        arena_text(r->memory, slice_next(&rest, '"')), false};
    return loan->from != 0;
}

static bool read_send(reader *r, const step *send, move *made) {
    step literal = {.kind = STEP_SEND};
    for (size_t i = 0; i < send->clauses.count; i++) {
        borrowing loan;
        if (i && read_borrowing(r, &send->clauses.items[i], &loan)) {
            LIST_ADD(r->memory, made->borrowings, loan);
        } else {
            LIST_ADD(r->memory, literal.clauses, send->clauses.items[i]);
        }
    }
    request built;
    if (case_build_request(r->era, r->memory, &literal, look_up, r, &built)) {
        return false;
    }
    bool stdio = r->era->channel == CHANNEL_STDIO;
    made->kind = built.http_method ? MOVE_BARE : MOVE_MESSAGE;
    made->http_method = bare_method_known(r->era, built.http_method);
    made->body = built.body;
    made->raw = built.raw;
    made->headers = stdio ? made->headers : built.headers;
    made->pieces = stdio ? built.pieces : 0;
    made->shares_id = built.invalid && !made->headers.count && body_is_valid(r->era, made->body);
    return made->kind == MOVE_MESSAGE || made->http_method;
}

script script_read(arena *memory, session *era, const cJSON *config, const test_case *source) {
    reader r = {memory, era, config, source};
    script moves = {0};
    bool waits = false;
    for (size_t i = 0; i < source->steps.count; i++) {
        const step *next = &source->steps.items[i];
        move made = {.label = i + 1, .waits = waits};
        if (next->kind == STEP_EXPECT || next->kind == STEP_WAIT || next->kind == STEP_SETTLE) {
            waits = true;
        } else if (next->kind != STEP_SEND) {
            made.kind = next->kind == STEP_CANCEL ? MOVE_CANCEL : MOVE_DISCONNECT;
            made.subject = label_of(&r, slice_of(next->label));
            LIST_ADD(memory, moves, made);
            waits = false;
        } else if (!text_starts(next->label, "control") && !text_is(next->label, "after") &&
                   read_send(&r, next, &made)) {
            LIST_ADD(memory, moves, made);
            waits = false;
        }
    }
    return moves;
}
