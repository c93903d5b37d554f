// Evidence as text: a transcript with direction marks, and the server's last words.
#include "report/writers.h"

constexpr int STDERR_LINES = 20;

// An HTTP head reads best as lines. Anywhere else a line break may be the offence itself.
static bool is_http_head(slice bytes) {
    slice first = next_text_line(&bytes);
    return slice_starts(first, "HTTP/") || slice_starts(first, "POST ") ||
           slice_starts(first, "GET ") || slice_starts(first, "DELETE ") ||
           slice_contains(first, " HTTP/");
}

// Writes bytes `from` to `to` of the line, with whatever part of its mark lies in them.
static void write_marked(buffer *out, const wire_line *line, size_t from, size_t to,
                         const wire_style *style) {
    size_t mark_end = line->mark + line->mark_len;
    size_t start = line->mark > from ? line->mark : from;
    size_t end = mark_end < to ? mark_end : to;
    if (start < end && *style->mark_on) {
        style->escape(out, slice_part(line->bytes, from, start - from));
        buffer_text(out, style->mark_on);
        style->escape(out, slice_part(line->bytes, start, end - start));
        buffer_text(out, style->mark_off);
        from = end;
    }
    style->escape(out, slice_part(line->bytes, from, to - from));
}

static void write_line(buffer *out, const wire_line *line, const wire_style *style) {
    static const char *const arrows[] = {"> ", "< ", "* "};
    bool as_lines = is_http_head(line->bytes);
    slice rest = line->bytes;
    if (slice_ends(rest, "\n") && rest.len > 1 && line->mark + line->mark_len < rest.len) {
        rest.len -= slice_ends(rest, "\r\n\r\n") ? 4 : 1; // the framing is not news
    }
    do {
        size_t from = rest.len ? (size_t)(rest.data - line->bytes.data) : 0;
        size_t len = as_lines ? next_text_line(&rest).len : rest.len;
        rest.len = as_lines ? rest.len : 0;
        write_escaped(out, style->escape, "%s%t", style->indent, arrows[line->direction]);
        if (line->cut_before && !from) {
            buffer_format(out, "[%zu bytes]… ", line->cut_before);
        }
        write_marked(out, line, from, from + len, style);
        if (line->cut_after && !rest.len) {
            buffer_format(out, " …[%zu bytes]", line->cut_after);
        }
        buffer_byte(out, '\n');
    } while (rest.len);
}

void write_wire_log(buffer *out, const evidence *proof, const wire_style *style) {
    for (size_t i = 0; i < proof->wire.count; i++) {
        write_line(out, &proof->wire.items[i], style);
    }
}

void write_stderr_tail(buffer *out, const run_report *report, text_writer *escape,
                       const char *indent) {
    slice rest = slice_trim(report->server_stderr);
    size_t lines = 0;
    for (slice counted = rest; counted.len; lines++) {
        next_text_line(&counted);
    }
    for (; rest.len; lines--) {
        slice line = next_text_line(&rest);
        if (lines <= STDERR_LINES) {
            buffer_format(out, "%s| ", indent);
            escape(out, line);
            buffer_byte(out, '\n');
        }
    }
}
