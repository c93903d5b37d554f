// Writers: each renders results in one format, and keeps a server's text as text.
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "base/buffer.h"
#include "results/results.h"

typedef enum {
    FORMAT_JSON,
    FORMAT_JUNIT,
    FORMAT_HTML,
    FORMAT_SARIF,
    FORMAT_MARKDOWN,
    FORMAT_COUNT
} report_format;

typedef struct {
    const char *paths[FORMAT_COUNT]; // NULL: not wanted; "-": stdout
    bool verbose;                    // the terminal lists every rule
} report_outputs;

// Writes the terminal report, the files, and annotations under GitHub Actions. When a file goes
// to stdout the rest goes to stderr. False, after saying why, when something was not written.
bool report_publish(const run_report *report, const report_outputs *outputs);
// The same for a rule-by-server matrix, whose formats are HTML and Markdown.
typedef struct {
    const char *label; // heads its column
    const run_report *report;
} labelled_report;
bool report_publish_matrix(const labelled_report *columns, size_t count,
                           const report_outputs *outputs);
// Writes `text` to standard output and frees it. False, after saying why, when that failed.
bool report_print(buffer *text);
// Reads what FORMAT_JSON wrote. Returns NULL and sets `error` for anything else.
run_report *report_read(arena *memory, slice text, const char **error);
// Bytes made safe for a terminal: controls and invalid UTF-8 as visible escapes, on one line.
void report_write_visible(buffer *out, slice bytes);

#endif
