// The options that choose reports, for every command that writes them.
//
//   static const struct option options[] = {REPORT_OPTIONS, {"help", ...}, {0}};
//   default: if (!report_option(&outputs, code, optarg)) { return EXIT_USAGE; }
#ifndef CLI_REPORT_OPTIONS_H
#define CLI_REPORT_OPTIONS_H

#include "report/report.h"

#include <getopt.h>

// getopt_long returns this plus the report_format, or OPTION_VERBOSE.
constexpr int OPTION_FORMAT = 0x1000;
constexpr int OPTION_VERBOSE = OPTION_FORMAT + FORMAT_COUNT;

// clang-format off
#define REPORT_OPTIONS                                                                             \
    {"json", required_argument, NULL, OPTION_FORMAT + FORMAT_JSON},                                \
    {"junit", required_argument, NULL, OPTION_FORMAT + FORMAT_JUNIT},                              \
    {"html", required_argument, NULL, OPTION_FORMAT + FORMAT_HTML},                                \
    {"sarif", required_argument, NULL, OPTION_FORMAT + FORMAT_SARIF},                              \
    {"markdown", required_argument, NULL, OPTION_FORMAT + FORMAT_MARKDOWN},                        \
    {"verbose", no_argument, NULL, OPTION_VERBOSE}
// clang-format on

#define REPORT_OPTIONS_HELP                                                                        \
    "Reports (any number; - is standard output):\n"                                                \
    "  --json FILE             every result, for programs and for `mcpassay report`\n"             \
    "  --junit FILE            JUnit XML\n"                                                        \
    "  --html FILE             one self-contained page\n"                                          \
    "  --sarif FILE            SARIF 2.1.0, for code scanning\n"                                   \
    "  --markdown FILE         Markdown, for a job summary\n"                                      \
    "  --verbose               list every rule in the terminal\n"

// Takes one of these options. False for any other `code`; also false, after saying why, when two
// reports would go to one place.
bool report_option(report_outputs *outputs, int code, const char *argument);
// Reads --fail-on. False, after saying why, for another word.
bool fail_on_option(verdict *fail_on, const char *argument);

#endif
