// Sends each wanted format to its file or stream.
#include "base/file.h"
#include "report/writers.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef void report_writer(buffer *out, const digest *view);
typedef void matrix_writer(buffer *out, const matrix *grid);

// Writes and frees `text`.
static bool deliver(const char *path, buffer *text) {
    const char *cause = file_write(path, buffer_slice(text));
    if (cause) {
        fprintf(stderr, "mcpassay: cannot write %s: %s\n",
                text_is(path, "-") ? "to standard output" : path, cause);
    }
    buffer_free(text);
    return !cause;
}

bool report_print(buffer *text) {
    return deliver("-", text);
}

static bool takes_stdout(const report_outputs *outputs) {
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        if (text_among(outputs->paths[i], "- /dev/stdout")) {
            return true;
        }
    }
    return false;
}

static terminal_style style_for(const report_outputs *outputs) {
    bool terminal = isatty(takes_stdout(outputs) ? STDERR_FILENO : STDOUT_FILENO);
    bool refused = slice_of(getenv("NO_COLOR")).len || text_is(getenv("TERM"), "dumb");
    return (terminal_style){.colour = terminal && !refused, .verbose = outputs->verbose};
}

// Shows and frees `text`.
static bool show(const report_outputs *outputs, buffer *text) {
    if (!takes_stdout(outputs)) {
        return report_print(text);
    }
    fputs(buffer_slice(text).data, stderr);
    buffer_free(text);
    return true;
}

bool report_publish(const run_report *report, const report_outputs *outputs) {
    static report_writer *const writers[FORMAT_COUNT] = {
        [FORMAT_JSON] = write_json,         [FORMAT_JUNIT] = write_junit,
        [FORMAT_HTML] = write_html,         [FORMAT_SARIF] = write_sarif,
        [FORMAT_MARKDOWN] = write_markdown,
    };
    arena *memory = arena_new();
    const digest *view = digest_new(memory, catalogue_load(memory), report);
    buffer text = {0};
    bool written = true;
    // Files first: they must not depend on whoever reads the terminal's pipe.
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        if (outputs->paths[i]) {
            writers[i](&text, view);
            written &= deliver(outputs->paths[i], &text);
        }
    }
    if (text_is(getenv("GITHUB_ACTIONS"), "true")) {
        write_annotations(&text, view);
    }
    write_terminal(&text, view, style_for(outputs));
    written &= show(outputs, &text);
    arena_free(memory);
    return written;
}

bool report_publish_matrix(const labelled_report *columns, size_t count,
                           const report_outputs *outputs) {
    static matrix_writer *const writers[FORMAT_COUNT] = {
        [FORMAT_HTML] = write_matrix_html,
        [FORMAT_MARKDOWN] = write_matrix_markdown,
    };
    arena *memory = arena_new();
    const matrix *grid = matrix_new(memory, columns, count);
    buffer text = {0};
    bool written = true;
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        if (outputs->paths[i] && writers[i]) {
            writers[i](&text, grid);
            written &= deliver(outputs->paths[i], &text);
        }
    }
    write_matrix_terminal(&text, grid, style_for(outputs));
    written &= show(outputs, &text);
    arena_free(memory);
    return written;
}
