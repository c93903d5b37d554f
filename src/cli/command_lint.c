#include "base/file.h"
#include "cli/commands.h"
#include "cli/report_options.h"
#include "cli/usage.h"
#include "codec/sse.h"
#include "suite/lint.h"

static const char help[] =
    "Usage: mcpassay lint [options] FILE\n"
    "\n"
    "Check tool definitions offline. FILE (- is standard input) holds a tools/list response\n"
    "(also as an event stream) or result, an array of tools, or one tool. Exit 0: nothing\n"
    "failed; 1: a MUST is broken; 2: wrong usage or a bad file.\n"
    "\n" REPORT_OPTIONS_HELP "\n"
    "Options:\n"
    "  --revision REVISION     judge by this revision (default 2026-07-28)\n"
    "  --fail-on LEVEL         fail (the default), warn or untested\n"
    "  -h, --help              show this help\n";

static void keep_data(void *context, const sse_event *event) {
    if (event->data.len) {
        buffer_clear(context);
        buffer_add(context, event->data);
    }
}

// What curl saves from most servers is an event stream, whose last message is the response. No
// line of a JSON text is an event's data.
static slice without_framing(arena *memory, slice text) {
    buffer last = {0};
    sse_parser events = {0};
    if (!slice_starts(text, "{") && !slice_starts(text, "[")) {
        sse_feed(&events, text, keep_data, &last);
        sse_flush(&events, keep_data, &last);
        sse_free(&events);
    }
    return last.len ? buffer_finish(&last, memory) : text;
}

static int lint_file(arena *memory, const char *path, revision in, verdict fail_on,
                     const report_outputs *outputs) {
    slice text = {0};
    run_report report = {.target = path, .transport = "file", .revisions_tested = REVISION_BIT(in)};
    const char *error = file_read(memory, path, &text);
    error = error ? error : lint_tools(memory, without_framing(memory, text), in, &report);
    if (error) {
        return usage_error(NULL, "%s: %s", path, error);
    }
    report_conclude(&report, fail_on);
    return report_publish(&report, outputs) ? (int)report.status : EXIT_USAGE;
}

int command_lint(int argc, char **argv) {
    static const struct option options[] = {REPORT_OPTIONS,
                                            {"revision", required_argument, NULL, 'r'},
                                            {"fail-on", required_argument, NULL, 'f'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    report_outputs outputs = {0};
    revision in = REVISION_MODERN;
    verdict fail_on = VERDICT_FAIL;
    for (int code; (code = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (code == 'h') {
            return usage_help(help);
        }
        in = code == 'r' ? revision_parse(slice_of(optarg)) : in;
        if (in == REVISION_COUNT) {
            return usage_error("lint", "--revision takes a revision of MCP, such as 2025-11-25");
        }
        if (code == 'f' ? !fail_on_option(&fail_on, optarg)
                        : code != 'r' && !report_option(&outputs, code, optarg)) {
            return usage_hint("lint");
        }
    }
    if (argc - optind != 1) {
        return usage_error("lint", "give one file of tool definitions");
    }
    arena *memory = arena_new();
    int status = lint_file(memory, argv[optind], in, fail_on, &outputs);
    arena_free(memory);
    return status;
}
