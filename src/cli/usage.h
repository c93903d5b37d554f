// Help and complaints about the command line. Each returns the exit status.
#ifndef CLI_USAGE_H
#define CLI_USAGE_H

#include "results/catalogue.h"

int usage_help(const char *help);
// Points to the help of `command`, after getopt_long or report_option has said what is wrong.
int usage_hint(const char *command);
// Says what is wrong, then gives the hint unless `command` is NULL.
PRINTF_LIKE(2, 3) int usage_error(const char *command, const char *format, ...);
// For an id or a glob that matches no rule.
int usage_unknown_rule(const catalogue *rules, const char *typed);

#endif
