#include "base/file.h"
#include "cli/commands.h"
#include "cli/report_options.h"
#include "cli/usage.h"
#include "suite/lint.h"

static const char help[] =
    "Usage: mcpassay lint [options] FILE\n"
    "\n"
    "Check tool definitions offline. FILE (- is standard input) holds a tools/list response or\n"
    "result, an array of tools, or one tool. Exit 0: nothing failed; 1: a MUST is broken;\n"
    "2: wrong usage or a bad file.\n"
    "\n" REPORT_OPTIONS_HELP "\n"
    "Options:\n"
    "  --revision REVISION     judge by this revision (default 2026-07-28)\n"
    "  --fail-on LEVEL         fail (the default), warn or untested\n"
    "  -h, --help              show this help\n";

static int lint_file(arena *memory, const char *path, revision in, verdict fail_on,
                     const report_outputs *outputs) {
    slice text = {0};
    run_report report = {.target = path, .transport = "file", .revisions_tested = REVISION_BIT(in)};
    const char *error = file_read(memory, path, &text);
    error = error ? error : lint_tools(memory, text, in, &report);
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
