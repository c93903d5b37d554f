#include "report/text.h"

#include "codec/utf8.h"
#include "report/report.h"
#include "results/printable.h"

#include <ctype.h>
#include <string.h>

// Writes the character at the front of `rest` as an escape and returns its length.
static size_t write_hidden(buffer *out, slice rest) {
    uint32_t code = 0;
    size_t len = utf8_decode(rest, &code);
    if (slice_starts(rest, "\xC0\x80")) { // NUL in a string of a JSON tree
        buffer_text(out, "\\x00");
        return 2;
    }
    if (len > 1) {
        buffer_format(out, code > 0xFFFF ? "\\U%08x" : "\\u%04x", code);
        return len;
    }
    if (code == '\n' || code == '\r' || code == '\t') {
        buffer_text(out, code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t");
    } else {
        buffer_format(out, "\\x%02x", (unsigned char)rest.data[0]);
    }
    return 1;
}

void report_write_visible(buffer *out, slice bytes) {
    // At the start of a line, `::` is a command to GitHub's runner.
    size_t indent = 0;
    while (indent < bytes.len && bytes.data[indent] == ' ') {
        indent++;
    }
    if (slice_starts(slice_from(bytes, indent), "::")) {
        buffer_add(out, slice_part(bytes, 0, indent));
        bytes = slice_from(bytes, indent + write_hidden(out, slice_of(":")));
    }
    while (bytes.len) {
        size_t len = printable_prefix(bytes);
        buffer_add(out, slice_part(bytes, 0, len));
        bytes = slice_from(bytes, len ? len : write_hidden(out, bytes));
    }
}

static void write_with_entities(buffer *out, slice bytes, const char *special) {
    buffer visible = {0};
    report_write_visible(&visible, bytes);
    for (const char *at = buffer_slice(&visible).data; *at;) {
        size_t plain = strcspn(at, special);
        buffer_add(out, (slice){at, plain});
        at += plain;
        if (*at) {
            const char *name = *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : *at == '&' ? "&amp;" : 0;
            name ? buffer_text(out, name) : buffer_format(out, "&#%d;", *at);
            at++;
        }
    }
    buffer_free(&visible);
}

void write_markup_text(buffer *out, slice bytes) {
    write_with_entities(out, bytes, "<>&\"'");
}

// GitHub links addresses, @names and #numbers even when they are escaped, but not inside <code>.
void write_markdown_text(buffer *out, slice bytes) {
    bool linkable = slice_contains(bytes, "://") || slice_contains(bytes, "www.") ||
                    slice_contains(bytes, "@") || slice_contains(bytes, "#");
    buffer_text(out, linkable ? "<code>" : "");
    write_with_entities(out, bytes, linkable ? "<>&\\`*_[]|~$#@:." : "<>&\\`*_[]|~$");
    buffer_text(out, linkable ? "</code>" : "");
}

void write_markdown_preformatted(buffer *out, slice bytes) {
    write_with_entities(out, bytes, "<>&`[");
}

void write_json_document(buffer *out, const cJSON *value) {
    buffer text = {0};
    json_write_indented(&text, value);
    for (slice rest = buffer_slice(&text); rest.len;) {
        size_t len = printable_prefix(rest);
        uint32_t code = '\n';
        if (len || rest.data[0] == '\n') {
            len += !len;
            buffer_add(out, slice_part(rest, 0, len));
        } else if ((len = utf8_decode(rest, &code)) == 4) {
            buffer_format(out, "\\u%04x\\u%04x", 0xD7C0 + (code >> 10U), 0xDC00 + (code & 0x3FFU));
        } else {
            buffer_format(out, "\\u%04x", code);
        }
        rest = slice_from(rest, len);
    }
    buffer_byte(out, '\n');
    buffer_free(&text);
}

void write_escaped(buffer *out, text_writer *escape, const char *pattern, ...) {
    va_list args;
    va_start(args, pattern);
    for (const char *at; (at = strchr(pattern, '%')); pattern = at + 2) {
        buffer_add(out, (slice){pattern, (size_t)(at - pattern)});
        if (at[1] == 'z') {
            buffer_format(out, "%zu", va_arg(args, size_t));
        } else {
            (at[1] == 't' ? escape : buffer_add)(out, slice_of(va_arg(args, const char *)));
        }
    }
    buffer_text(out, pattern);
    va_end(args);
}

const char *visible_text(arena *memory, const char *text) {
    buffer out = {0};
    report_write_visible(&out, slice_of(text));
    return buffer_finish(&out, memory).data;
}

const char *revisions_text(arena *memory, unsigned revisions) {
    buffer out = {0};
    for (unsigned which = REVISION_COUNT; which-- > 0;) {
        if (revisions & REVISION_BIT(which)) {
            buffer_format(&out, "%s%s", out.len ? ", " : "", revision_name(which));
        }
    }
    return buffer_finish(&out, memory).data;
}

cJSON *revisions_json(arena *memory, unsigned revisions) {
    cJSON *array = json_new(memory, cJSON_Array);
    for (revision which = 0; which < REVISION_COUNT; which++) {
        if (revisions & REVISION_BIT(which)) {
            json_append(array, NULL, json_string(memory, revision_name(which)));
        }
    }
    return array;
}

const char *section_url(arena *memory, const char *section) {
    if (!section || !*section) {
        return NULL;
    }
    buffer out = {0};
    buffer_text(&out, "https://modelcontextprotocol.io/specification/");
    for (; *section; section++) {
        unsigned char c = (unsigned char)*section;
        isalnum(c) || strchr("-._/#%", c) ? buffer_byte(&out, *section)
                                          : buffer_format(&out, "%%%02X", c);
    }
    return buffer_finish(&out, memory).data;
}

slice next_text_line(slice *rest) {
    slice line = slice_next(rest, '\n');
    return slice_ends(line, "\r") ? slice_part(line, 0, line.len - 1) : line;
}
