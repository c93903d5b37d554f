// The options that say which server to drive and how, for check, fuzz and replay.
#ifndef CLI_TARGET_OPTIONS_H
#define CLI_TARGET_OPTIONS_H

#include "suite/check.h"

#include <getopt.h>

enum {
    OPTION_BEARER_ENV = 0x2000,
    OPTION_SERVER_CONFIG,
    OPTION_SERVER,
    OPTION_ENV,
    OPTION_CWD,
    OPTION_CACERT,
    OPTION_CAPATH,
    OPTION_KEY,
    OPTION_PASS,
    OPTION_NOPROXY,
    OPTION_CALL,
    OPTION_NO_CALL,
    OPTION_NO_CALLS,
    OPTION_CONFIG,
    OPTION_TIMEOUT,
    OPTION_START_TIMEOUT,
    OPTION_JOBS,
};

// A leading - makes getopt_long return each operand in its place, as option 1.
#define TARGET_SHORT_OPTIONS "-hH:E:x:k"
// clang-format off
#define TARGET_OPTIONS                                                                             \
    {"header", required_argument, NULL, 'H'},                                                      \
    {"bearer-env", required_argument, NULL, OPTION_BEARER_ENV},                                    \
    {"server-config", required_argument, NULL, OPTION_SERVER_CONFIG},                              \
    {"server", required_argument, NULL, OPTION_SERVER},                                            \
    {"env", required_argument, NULL, OPTION_ENV},                                                  \
    {"cwd", required_argument, NULL, OPTION_CWD},                                                  \
    {"cacert", required_argument, NULL, OPTION_CACERT},                                            \
    {"capath", required_argument, NULL, OPTION_CAPATH},                                            \
    {"cert", required_argument, NULL, 'E'},                                                        \
    {"key", required_argument, NULL, OPTION_KEY},                                                  \
    {"pass", required_argument, NULL, OPTION_PASS},                                                \
    {"insecure", no_argument, NULL, 'k'},                                                          \
    {"proxy", required_argument, NULL, 'x'},                                                       \
    {"noproxy", required_argument, NULL, OPTION_NOPROXY},                                          \
    {"call", required_argument, NULL, OPTION_CALL},                                                \
    {"no-call", required_argument, NULL, OPTION_NO_CALL},                                          \
    {"no-calls", no_argument, NULL, OPTION_NO_CALLS},                                              \
    {"config", required_argument, NULL, OPTION_CONFIG},                                            \
    {"timeout", required_argument, NULL, OPTION_TIMEOUT},                                          \
    {"start-timeout", required_argument, NULL, OPTION_START_TIMEOUT},                              \
    {"jobs", required_argument, NULL, OPTION_JOBS},                                                \
    {"help", no_argument, NULL, 'h'}
// clang-format on

#define TARGET_HELP                                                                                \
    "TARGET is one of:\n"                                                                          \
    "  URL                     Streamable HTTP, or the old HTTP+SSE\n"                             \
    "  -- COMMAND [ARG...]     stdio\n"                                                            \
    "  URL -- COMMAND...       start the command, wait for the URL, test it, stop it\n"            \
    "  --server-config FILE    an entry of the mcp.json that your client reads\n"                  \
    "\n"                                                                                           \
    "Reaching the server:\n"                                                                       \
    "  --server NAME           which entry of --server-config\n"                                   \
    "  --env NAME=VALUE        set a variable for the command\n"                                   \
    "  --cwd DIR               run the command there\n"                                            \
    "  -H, --header HEADER     send 'Name: value', or the lines of @FILE\n"                        \
    "  --bearer-env VARIABLE   send the token in this environment variable\n"                      \
    "  --cacert FILE           trust this certificate authority\n"                                 \
    "  --capath DIR            trust the authorities in this folder\n"                             \
    "  -E, --cert FILE         the client certificate\n"                                           \
    "  --key FILE              its private key\n"                                                  \
    "  --pass PHRASE           the passphrase of that key\n"                                       \
    "  -k, --insecure          do not verify the server's certificate\n"                           \
    "  -x, --proxy URL         use this proxy\n"                                                   \
    "  --noproxy HOSTS         but not for these hosts\n"                                          \
    "  --timeout SECONDS       per exchange (default 10)\n"                                        \
    "  --start-timeout SECS    for the command's first answer (default 6 times --timeout)\n"       \
    "  --jobs N                processes or unanswered requests at once\n"                         \
    "\n"                                                                                           \
    "Tools (only those with readOnlyHint run, unless you name them):\n"                            \
    "  --call TOOL             let this tool run; a glob\n"                                        \
    "  --no-call TOOL          never run this tool; a glob\n"                                      \
    "  --no-calls              run no tool\n"                                                      \
    "  --config FILE           arguments, triggers and tokens; `conformance` is a preset\n"

typedef struct {
    arena *memory;
    target target;
    secrets *secrets;
    cJSON *config;
    const char *name; // of the target, without secrets; set by target_read_options

    const char *server_config, *server;
    bool help;
    text_list repeated;
    text_list operands; // before `--`, in order
} target_options;

target_options target_options_new(arena *memory);

// What a command adds to the target's options.
typedef struct {
    const struct option *long_options;
    // Takes any option but --help, and hands those that are not its own to target_option.
    const char *(*take)(void *context, int code, const char *argument);
    // Whether a printed command repeats this option.
    bool (*is_repeated)(int code);
    void *context;
} command_options;

// Reads the whole command line and settles the target, or stops at --help. The last operand is
// taken as the URL if it is one. Returns NULL, or what is wrong.
const char *target_read_options(target_options *options, const command_options *command, int argc,
                                char **argv);
// The repeated options and the target, quoted and without secrets.
const char *target_repeated_arguments(const target_options *options);
// Takes one result of getopt_long. Returns NULL, or what is wrong: "" when getopt_long has said so.
const char *target_option(target_options *options, int code, const char *argument);
// A number above 0 and at most `most`. Returns NULL, or what is wrong.
const char *option_number(arena *memory, const char *name, const char *text, double most,
                          double *value);
const char *option_seconds(arena *memory, const char *name, const char *text, double *value);
// Adds a header that the user gave, as `Name: value`.
const char *target_add_header(target_options *options, slice line);

#endif
