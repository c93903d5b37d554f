#include "cli/status_line.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void status_show(status_line *line, double seconds, double log_interval, const char *format, ...) {
    bool live = isatty(STDERR_FILENO) && !text_is(getenv("TERM"), "dumb");
    if (!live && seconds < line->logged_at + log_interval) {
        return;
    }
    char text[80]; // a wrapped line could not be rewritten
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    fprintf(stderr, live ? "\r%s\033[K" : "mcpassay: %s\n", text);
    line->shown = live;
    line->logged_at = seconds;
}

void status_clear(status_line *line) {
    if (line->shown) {
        fputs("\r\033[K", stderr);
    }
    line->shown = false;
}
