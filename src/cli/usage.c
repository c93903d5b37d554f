#include "cli/usage.h"

#include "report/report.h"
#include "report/text.h"

#include <stdio.h>

int usage_help(const char *help) {
    buffer text = {0};
    buffer_text(&text, help);
    return report_print(&text) ? EXIT_PASSED : EXIT_USAGE;
}

int usage_hint(const char *command) {
    fprintf(stderr, "Try `mcpassay %s --help`.\n", command);
    return EXIT_USAGE;
}

int usage_error(const char *command, const char *format, ...) {
    arena *memory = arena_new();
    va_list args;
    va_start(args, format);
    fprintf(stderr, "mcpassay: %s\n", visible_text(memory, arena_vformat(memory, format, args)));
    va_end(args);
    arena_free(memory);
    return command ? usage_hint(command) : EXIT_USAGE;
}

int usage_unknown_rule(const catalogue *rules, const char *typed) {
    arena *memory = arena_new();
    int status = usage_error(NULL, "%s", catalogue_complaint(rules, memory, typed));
    arena_free(memory);
    return status;
}
