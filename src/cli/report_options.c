#include "cli/report_options.h"

#include "cli/usage.h"

#include <stdio.h>

bool report_option(report_outputs *outputs, int code, const char *argument) {
    if (code == OPTION_VERBOSE) {
        return outputs->verbose = true;
    }
    if (code < OPTION_FORMAT || code > OPTION_VERBOSE) {
        return false;
    }
    outputs->paths[code - OPTION_FORMAT] = NULL;
    // In `--json -- COMMAND` and `--json URL` the file was forgotten.
    if (!*argument || text_starts(argument, "--") || slice_contains(slice_of(argument), "://")) {
        fputs("mcpassay: a report option needs a file name, or - for standard output\n", stderr);
        return false;
    }
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        if (text_is(outputs->paths[i], argument) && !text_is(argument, "/dev/null")) {
            fprintf(stderr, "mcpassay: two reports cannot both go to %s\n",
                    text_is(argument, "-") ? "standard output" : argument);
            return false;
        }
    }
    outputs->paths[code - OPTION_FORMAT] = argument;
    return true;
}

bool fail_on_option(verdict *fail_on, const char *argument) {
    *fail_on = verdict_parse(slice_of(argument));
    if (*fail_on != VERDICT_FAIL && *fail_on != VERDICT_WARN && *fail_on != VERDICT_UNTESTED) {
        usage_error(NULL, "--fail-on takes fail, warn or untested");
        return false;
    }
    return true;
}
