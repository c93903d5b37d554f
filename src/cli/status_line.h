// One line of progress on stderr, rewritten in place on a terminal.
#ifndef CLI_STATUS_LINE_H
#define CLI_STATUS_LINE_H

#include "base/slice.h"

// Zero is ready for use.
typedef struct {
    bool shown;
    double logged_at;
} status_line;

// Elsewhere than on a terminal, a line is printed only every `log_interval` seconds.
PRINTF_LIKE(4, 5)
void status_show(status_line *line, double seconds, double log_interval, const char *format, ...);
void status_clear(status_line *line);

#endif
