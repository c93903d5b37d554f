// Someone else's text, spelled so that it stays text in each format.
#ifndef REPORT_TEXT_H
#define REPORT_TEXT_H

#include "codec/json.h"
#include "results/results.h"

typedef void text_writer(buffer *out, slice bytes);

// Each makes the bytes visible as report_write_visible does, and then escapes its own markup.
void write_markup_text(buffer *out, slice bytes); // HTML and XML, in content or an attribute
void write_markdown_text(buffer *out, slice bytes);
void write_markdown_preformatted(buffer *out, slice bytes); // inside <pre>
// Indented JSON in which everything that is not printable is a \u escape.
void write_json_document(buffer *out, const cJSON *value);

// printf with three conversions: %t is a text (NULL: nothing) that goes through `escape`, %s a
// text of our own, and %z a size_t.
void write_escaped(buffer *out, text_writer *escape, const char *pattern, ...);
// The text as report_write_visible shows it.
const char *visible_text(arena *memory, const char *text);
// "2026-07-28, 2025-11-25": newest first.
const char *revisions_text(arena *memory, unsigned revisions);
// The same as an array, oldest first.
cJSON *revisions_json(arena *memory, unsigned revisions);
// The address of a section of the specification; NULL for an empty one.
const char *section_url(arena *memory, const char *section);
// Takes a line off `rest`, without its LF or CRLF.
slice next_text_line(slice *rest);

#endif
