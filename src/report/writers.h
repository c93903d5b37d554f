// Private to src/report: one function for each format.
#ifndef REPORT_WRITERS_H
#define REPORT_WRITERS_H

#include "report/matrix.h"
#include "report/report.h"

typedef struct {
    bool colour;
    bool verbose;
} terminal_style;

void write_terminal(buffer *out, const digest *view, terminal_style style);
void write_annotations(buffer *out, const digest *view);
void write_json(buffer *out, const digest *view);
void write_junit(buffer *out, const digest *view);
void write_sarif(buffer *out, const digest *view);
void write_markdown(buffer *out, const digest *view);
void write_html(buffer *out, const digest *view);

void write_matrix_terminal(buffer *out, const matrix *grid, terminal_style style);
void write_matrix_markdown(buffer *out, const matrix *grid);
void write_matrix_html(buffer *out, const matrix *grid);

// Parts that several formats share.

// A problem without its heading, a line at a time through `escape`.
void write_problem_quoted(buffer *out, const digest *view, const problem *found,
                          text_writer *escape, const char *line_end);
// A wire log, with each offending part between `mark_on` and `mark_off`.
typedef struct {
    text_writer *escape;
    const char *indent, *mark_on, *mark_off;
} wire_style;
void write_wire_log(buffer *out, const evidence *proof, const wire_style *style);
// The end of the server's stderr, a line at a time.
void write_stderr_tail(buffer *out, const run_report *report, text_writer *escape,
                       const char *indent);
// `text` in the colour of a verdict.
const char *coloured(arena *memory, bool colour, verdict which, const char *text);

#endif
