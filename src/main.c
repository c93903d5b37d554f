#include "cli/commands.h"
#include "cli/usage.h"
#include "results/results.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static const char help[] =
    "Usage: mcpassay COMMAND [options]\n"
    "\n"
    "A conformance suite and fuzzer for Model Context Protocol servers.\n"
    "\n"
    "Commands:\n"
    "  check                   test a server against the specification\n"
    "  fuzz                    run a fuzzing campaign against a live server\n"
    "  replay                  run saved findings or your own case files\n"
    "  lint                    check tool definitions in a file, offline\n"
    "  report                  render saved JSON reports; several make a matrix\n"
    "  list                    list the rules\n"
    "  explain                 show a rule, how it is tested, and the usual fix\n"
    "\n"
    "Options:\n"
    "  -h, --help              show this help; each command has its own\n"
    "  --version               show the version\n"
    "\n"
    "Examples:\n"
    "  mcpassay check -- node server.js\n"
    "  mcpassay check http://127.0.0.1:3000/mcp\n";

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"check", command_check},     {"fuzz", command_fuzz},     {"replay", command_replay},
    {"lint", command_lint},       {"report", command_report}, {"list", command_list},
    {"explain", command_explain},
};

// A pipe or a report must not take the number of a closed standard stream. Writes to the
// stand-in fail, as they should.
static void reserve_standard_streams(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0) {
            open("/dev/null", O_RDONLY);
        }
    }
}

int main(int argc, char **argv) {
    reserve_standard_streams();
    signal(SIGPIPE, SIG_IGN);
    const char *name = argc > 1 ? argv[1] : NULL;
    for (size_t i = 0; i < COUNT(commands); i++) {
        if (text_is(name, commands[i].name)) {
            argv[1] = "mcpassay"; // getopt_long starts its complaints with this
            return commands[i].run(argc - 1, argv + 1);
        }
    }
    if (text_among(name, "-h --help help")) {
        return usage_help(help);
    }
    if (text_is(name, "--version")) {
        return usage_help("mcpassay " MCPASSAY_VERSION "\n");
    }
    if (name) {
        usage_error(NULL, "the first argument must be a command, such as check");
    }
    fputs(help, stderr);
    return EXIT_USAGE;
}
