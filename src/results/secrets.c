// Naming secrets, and writing bytes without them.
#include "results/secrets.h"

#include "base/embedded.h"
#include "results/printable.h"
#include "results/secret_index.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

extern const embedded_file embedded_rules[];

struct secrets {
    arena *memory;
    table by_value;
    table uses_of_name; // of each derived name
    secret_index *index;
    LIST(const char *) variables;
};

secrets *secrets_new(arena *memory) {
    secrets *known = ARENA_NEW(memory, secrets);
    known->memory = memory;
    known->index = ARENA_NEW(memory, secret_index);
    return known;
}

const char *secrets_variable_name(arena *memory, const char *prefix, slice label) {
    bool needs_prefix = !*prefix && (!label.len || isdigit((unsigned char)label.data[0]));
    char *name = arena_format(memory, "%s%.*s", needs_prefix ? "_" : prefix, SLICE_ARG(label));
    for (char *at = name; *at; at++) {
        int c = (unsigned char)*at;
        *at = (char)(!isalnum(c) ? '_' : *prefix ? toupper(c) : c);
    }
    return name;
}

// A password such as "my-resources-1" must not blank the word "resources" in every message. The
// rules' own text serves as the protocol's vocabulary.
static void excuse_ordinary_text(const secrets *known) {
    for (const embedded_file *file = embedded_rules; file->name; file++) {
        secret_index_excuse(known->index, file->bytes);
    }
    secret_index_excuse(known->index, slice_of("http://localhost: http://127.0.0.1: https://"
                                               "example.com example.invalid mcpassay        "));
    for (size_t i = 0; i < known->variables.count; i++) {
        secret_index_excuse(known->index, slice_of(known->variables.items[i]));
    }
}

static void add(secrets *known, const char *variable, bool derived, slice value) {
    secret *entry = table_get(&known->by_value, value);
    if (entry && entry->derived) {
        *entry = (secret){variable, derived, value.len};
    } else if (!entry && value.len >= SECRET_SHORTEST) {
        entry = ARENA_NEW(known->memory, secret);
        *entry = (secret){variable, derived, value.len};
        table_put(&known->by_value, known->memory, arena_copy(known->memory, value), entry);
        secret_index_add(known->index, known->memory, entry, value);
        LIST_ADD(known->memory, known->variables, variable);
    }
}

void secrets_add(secrets *known, const char *variable, slice value) {
    add(known, secrets_variable_name(known->memory, "", slice_of(variable)), false,
        slice_trim(value));
}

void secrets_add_labelled(secrets *known, slice label, slice value) {
    value = slice_trim(value);
    if (value.len < SECRET_SHORTEST || table_get(&known->by_value, value)) {
        return;
    }
    for (char **entry = environ; value.len >= SECRET_RUN && *entry; entry++) {
        slice held = slice_of(*entry);
        slice name = slice_next(&held, '=');
        if (slice_equal(held, value)) {
            add(known, secrets_variable_name(known->memory, "", name), true, value);
            return;
        }
    }
    bool prefixed = slice_is_nocase(slice_part(label, 0, 4), "mcp-");
    const char *name =
        secrets_variable_name(known->memory, "MCP_", slice_from(label, prefixed ? 4 : 0));
    size_t *uses = table_get(&known->uses_of_name, slice_of(name));
    if (!uses) {
        uses = ARENA_NEW(known->memory, size_t);
        table_put(&known->uses_of_name, known->memory, slice_of(name), uses);
    }
    add(known, ++*uses > 1 ? arena_format(known->memory, "%s_%zu", name, *uses) : name, true,
        value);
}

static secret_search search_in(const secrets *known, slice bytes) {
    static const secret_index none = {0};
    if (known && known->index->has_new_runs) {
        excuse_ordinary_text(known);
    }
    return secret_search_start(known ? known->index : &none, bytes);
}

// Secrets can share runs, so a whole value decides the name.
static const char *variable_of(const secrets *known, slice bytes, secret_span span) {
    const secret *whole =
        table_get(&known->by_value, slice_part(bytes, span.start, span.end - span.start));
    return (whole ? whole : span.owner)->variable;
}

slice secrets_redact_range(const secrets *known, arena *memory, slice bytes, size_t *start,
                           size_t *end) {
    const size_t old_start = *start;
    const size_t old_end = *end;
    buffer out = {0};
    size_t copied = 0;
    secret_search search = search_in(known, bytes);
    for (secret_span span; known && (span = secret_search_next(&search)).owner;) {
        buffer_add(&out, slice_part(bytes, copied, span.start - copied));
        size_t name_at = out.len;
        buffer_text(&out, "${");
        buffer_text(&out, variable_of(known, bytes, span));
        buffer_byte(&out, '}');
        copied = span.end;
        if (old_start >= span.start) {
            *start = old_start < span.end ? name_at : out.len + (old_start - span.end);
        }
        if (old_end > span.start) {
            *end = old_end < span.end ? out.len : out.len + (old_end - span.end);
        }
    }
    if (!out.len) {
        return bytes;
    }
    buffer_add(&out, slice_from(bytes, copied));
    return buffer_finish(&out, memory);
}

slice secrets_redact(const secrets *known, arena *memory, slice bytes) {
    return secrets_redact_range(known, memory, bytes, &(size_t){0}, &(size_t){0});
}

const char *secrets_redact_text(const secrets *known, arena *memory, const char *text) {
    if (!text) {
        return NULL;
    }
    slice clean = secrets_redact(known, memory, slice_of(text));
    return clean.data == text ? arena_text(memory, clean) : clean.data;
}

static bool is_plain_word(slice word) {
    for (size_t i = 0; i < word.len; i++) {
        char c = word.data[i];
        if (!isalnum((unsigned char)c) && (!c || !strchr("_-./:,+@%=", c))) {
            return false;
        }
    }
    return word.len && word.data[0] != '='; // zsh expands =name
}

static void write_single_quoted(buffer *out, slice text) {
    buffer_byte(out, '\'');
    for (size_t i = 0; i < text.len; i++) {
        buffer_add(out, text.data[i] == '\'' ? slice_of("'\\''") : slice_part(text, i, 1));
    }
    buffer_byte(out, '\'');
}

static bool is_all_newlines(slice text) {
    while (slice_starts(text, "\n")) {
        text = slice_from(text, 1);
    }
    return !text.len;
}

// printf spells any byte in every shell, but $(...) would drop a final newline, so the byte after
// one goes along with it. Where none follows, only newer shells have a spelling.
static void write_literal(buffer *out, slice rest) {
    while (rest.len) {
        size_t len = printable_prefix(rest);
        if (len) {
            write_single_quoted(out, slice_part(rest, 0, len));
        } else if (is_all_newlines(rest)) {
            buffer_text(out, "$'\\n'");
            len = 1;
        } else {
            buffer_text(out, "\"$(printf '");
            do {
                buffer_format(out, "\\%03o", (unsigned char)rest.data[len++]);
            } while (len < rest.len &&
                     (rest.data[len - 1] == '\n' ||
                      (rest.data[len] != '\n' && !printable_character(slice_from(rest, len)))));
            buffer_text(out, "')\"");
        }
        rest = slice_from(rest, len);
    }
}

void secrets_write_shell_word(const secrets *known, buffer *out, slice bytes) {
    size_t written = 0;
    secret_search search = search_in(known, bytes);
    for (secret_span span; known && (span = secret_search_next(&search)).owner;) {
        write_literal(out, slice_part(bytes, written, span.start - written));
        buffer_format(out, "\"${%s}\"", variable_of(known, bytes, span));
        written = span.end;
    }
    if (!written && is_plain_word(bytes)) {
        buffer_add(out, bytes);
    } else if (!bytes.len) {
        buffer_text(out, "''");
    } else {
        write_literal(out, slice_from(bytes, written));
    }
}
