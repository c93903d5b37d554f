// mcpassay report: renders saved JSON reports.
#include "base/file.h"
#include "cli/commands.h"
#include "cli/report_options.h"
#include "cli/usage.h"

#include <string.h>

static const char help[] =
    "Usage: mcpassay report [options] FILE...\n"
    "\n"
    "Render reports that --json saved. Several make a rule-by-server matrix, in the terminal,\n"
    "as HTML or as Markdown. The exit status is 0 whatever the reports say.\n"
    "\n" REPORT_OPTIONS_HELP "\n"
    "Options:\n"
    "  -h, --help              show this help\n";

static const run_report *load(arena *memory, const char *path) {
    arena *work = arena_new();
    slice text = {0};
    const char *error = file_read(work, path, &text);
    const run_report *report = error ? NULL : report_read(memory, text, &error);
    if (!report) {
        usage_error(NULL, "%s: %s", path, error);
    }
    arena_free(work);
    return report;
}

// Files' names without folder and extension, unless that makes two of them alike.
static void label_columns(arena *memory, labelled_report *columns, size_t count, char **paths) {
    table taken = {0};
    bool distinct = true;
    for (size_t i = 0; i < count; i++) {
        slice name = slice_of(basename(paths[i]));
        name.len -= slice_ends(name, ".json") ? strlen(".json") : 0;
        columns[i].label = arena_text(memory, name);
        distinct &= !table_put(&taken, memory, name, paths[i]);
    }
    for (size_t i = 0; i < count && !distinct; i++) {
        columns[i].label = paths[i];
    }
}

static int render(arena *memory, char **paths, size_t count, const report_outputs *outputs) {
    labelled_report *columns = arena_alloc(memory, count * sizeof(labelled_report));
    for (size_t i = 0; i < count; i++) {
        for (report_format format = FORMAT_JSON + 1; format < FORMAT_COUNT; format++) {
            if (text_is(outputs->paths[format], paths[i]) && !text_is(paths[i], "-")) {
                return usage_error("report", "%s is both read and written", paths[i]);
            }
        }
        columns[i].report = load(memory, paths[i]);
        if (!columns[i].report) {
            return EXIT_USAGE;
        }
    }
    label_columns(memory, columns, count, paths);
    bool written = count == 1 ? report_publish(columns[0].report, outputs)
                              : report_publish_matrix(columns, count, outputs);
    return written ? EXIT_PASSED : EXIT_USAGE;
}

int command_report(int argc, char **argv) {
    static const struct option options[] = {REPORT_OPTIONS, {"help", no_argument, NULL, 'h'}, {0}};
    report_outputs outputs = {0};
    for (int code; (code = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (code == 'h') {
            return usage_help(help);
        }
        if (!report_option(&outputs, code, optarg)) {
            return usage_hint("report");
        }
    }
    size_t count = (size_t)(argc - optind);
    if (!count) {
        return usage_error("report", "name at least one JSON report");
    }
    if (count > 1 && (outputs.paths[FORMAT_JSON] || outputs.paths[FORMAT_JUNIT] ||
                      outputs.paths[FORMAT_SARIF])) {
        return usage_error("report", "--json, --junit and --sarif take one report at a time");
    }
    arena *memory = arena_new();
    int status = render(memory, argv + optind, count, &outputs);
    arena_free(memory);
    return status;
}
