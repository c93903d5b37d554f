#include "campaign/campaign.h"
#include "cli/commands.h"
#include "cli/status_line.h"
#include "cli/target_options.h"
#include "cli/usage.h"
#include "transport/url.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    OPTION_TIME = 0x3000,
    OPTION_RUNS,
    OPTION_SEED,
    OPTION_OUT,
    OPTION_RATE,
    OPTION_ALLOW_REMOTE
};
constexpr int DEFAULT_SECONDS = 60;
constexpr int REMOTE_RATE = 10;
constexpr int MOST_SECONDS = 100000000;
constexpr int LOG_INTERVAL = 10;
constexpr int LONGEST_COUNT = 15;
constexpr int SEEDS = 1000000;

static const char help[] =
    "Usage: mcpassay fuzz [options] TARGET\n"
    "\n"
    "Send a server mutated input, and save what breaks it as cases for `mcpassay replay`.\n"
    "Tools that declare openWorldHint run only if you name them. Exit 0: no finding; 1: a\n"
    "finding; 2: wrong usage or a bad file; 3: the server could not be tested.\n"
    "\n" TARGET_HELP "\n"
    "The campaign:\n"
    "  --time SECONDS          stop after this long (default 60, unless --runs is given)\n"
    "  --runs N                stop after this many inputs\n"
    "  --seed N                the same seed gives the same inputs (default: a new one)\n"
    "  --out DIR               findings, corpus and summary; resumed if it exists\n"
    "                          (default mcpassay-fuzz)\n"
    "  --rate N                at most this many inputs a second (default 10 beyond loopback)\n"
    "  --allow-remote          fuzz a host that is not loopback; only one that is yours\n"
    "\n"
    "Options:\n"
    "  -h, --help              show this help\n";

static const struct option long_options[] = {
    TARGET_OPTIONS,
    {"time", required_argument, NULL, OPTION_TIME},
    {"runs", required_argument, NULL, OPTION_RUNS},
    {"seed", required_argument, NULL, OPTION_SEED},
    {"out", required_argument, NULL, OPTION_OUT},
    {"rate", required_argument, NULL, OPTION_RATE},
    {"allow-remote", no_argument, NULL, OPTION_ALLOW_REMOTE},
    {0},
};

typedef struct {
    arena *memory;
    target_options target;
    campaign_options run;
    bool allow_remote;
    status_line status;
} invocation;

static bool read_count(const char *text, uint64_t *count) {
    size_t len = strlen(text);
    *count = strtoull(text, NULL, 10);
    return len > 0 && len <= LONGEST_COUNT && strspn(text, "0123456789") == len;
}

static const char *take_option(void *context, int code, const char *argument) {
    invocation *call = context;
    campaign_options *run = &call->run;
    uint64_t runs = 0;
    switch (code) {
    case OPTION_TIME:
        return option_number(call->memory, "--time", argument, MOST_SECONDS, &run->seconds);
    case OPTION_RATE:
        return option_number(call->memory, "--rate", argument, MOST_SECONDS, &run->rate);
    case OPTION_RUNS:
        run->runs = read_count(argument, &runs) ? (size_t)runs : 0;
        return run->runs ? NULL : "--runs takes a whole number above 0";
    case OPTION_SEED:
        return read_count(argument, &run->seed) ? NULL
                                                : "--seed takes a whole number of up to 15 digits";
    case OPTION_OUT:
        run->out = argument;
        return *argument ? NULL : "--out takes a folder";
    case OPTION_ALLOW_REMOTE:
        call->allow_remote = true;
        return NULL;
    default:
        return target_option(&call->target, code, argument);
    }
}

static bool is_repeated(int code) {
    return code < OPTION_TIME && code != OPTION_JOBS;
}

static const char *prepare_run(invocation *call) {
    campaign_options *run = &call->run;
    const target *to = &call->target.target;
    bool remote = to->url && !url_is_loopback(to->url);
    run->target = *to;
    run->target_name = call->target.name;
    run->secrets = call->target.secrets;
    run->config = call->target.config;
    run->seconds = run->seconds > 0 || run->runs ? run->seconds : DEFAULT_SECONDS;
    run->rate = run->rate > 0 || !remote ? run->rate : REMOTE_RATE;
    if (!to->url && to->jobs > MOST_WORKERS) {
        return arena_format(call->memory, "--jobs takes at most %d for a command", MOST_WORKERS);
    }
    return call->target.operands.count     ? "unexpected argument; a command follows --"
           : remote && !call->allow_remote ? "the host is not loopback, and fuzzing may bring it "
                                             "down; if it is yours, add --allow-remote"
                                           : NULL;
}

static double rate_of(const campaign_totals *totals) {
    return totals->seconds > 0 ? (double)totals->inputs / totals->seconds : 0;
}

static void show_progress(void *context, const campaign_totals *now) {
    status_show(&((invocation *)context)->status, now->seconds, LOG_INTERVAL,
                "%.0f s: %zu inputs, %.0f/s, corpus %zu, findings %zu", now->seconds, now->inputs,
                rate_of(now), now->corpus, now->findings);
}

static void show_finding(void *context, const campaign_finding *what) {
    invocation *call = context;
    buffer text = {0};
    buffer_format(&text, "FOUND %s: %s\n  mcpassay replay ", what->rule, what->title);
    secrets_write_shell_word(call->target.secrets, &text, slice_of(what->path));
    buffer_format(&text, " %s", target_repeated_arguments(&call->target));
    call->status.shown |= isatty(STDERR_FILENO); // another process may have drawn it
    status_clear(&call->status);
    printf("%s\n", text.data);
    fflush(stdout);
    buffer_free(&text);
}

static void show_remark(void *context, const char *text) {
    status_clear(&((invocation *)context)->status);
    fprintf(stderr, "mcpassay: %s\n", text);
}

static void show_result(const invocation *call, const campaign_result *end) {
    const campaign_totals *sum = &end->totals;
    if (sum->inputs || !end->problem) {
        printf("%zu finding%s in %zu inputs (%.1f s, %.0f/s, seed %" PRIu64
               "); corpus %zu, in %s\n",
               sum->findings, sum->findings == 1 ? "" : "s", sum->inputs, sum->seconds,
               rate_of(sum), call->run.seed, sum->corpus, call->run.out);
    }
    if (sum->suspects) {
        printf("Crashes or hangs that could not be confirmed: %zu, in %s/suspects\n", sum->suspects,
               call->run.out);
    }
    if (sum->slow_calls) {
        printf("Slow answers that were not held against the server: %zu; --no-call leaves a tool "
               "out\n",
               sum->slow_calls);
    }
    fflush(stdout);
    if (end->problem) {
        fprintf(stderr, "mcpassay: %s: %s\n",
                sum->inputs ? "the campaign ended early" : "could not test", end->problem);
    }
    if (end->problem && end->server_stderr && *end->server_stderr) {
        fprintf(stderr, "The end of the server's stderr:\n  %s\n", end->server_stderr);
    }
}

static int run_command(invocation *call, int argc, char **argv) {
    const char *error = target_read_options(
        &call->target, &(command_options){long_options, take_option, is_repeated, call}, argc,
        argv);
    if (call->target.help) {
        return usage_help(help);
    }
    error = error ? error : prepare_run(call);
    if (error) {
        return *error ? usage_error("fuzz", "%s", error) : usage_hint("fuzz");
    }
    campaign_result end = campaign_run(call->memory, &call->run);
    status_clear(&call->status);
    if (end.status == EXIT_USAGE) {
        return usage_error(NULL, "%s", end.problem);
    }
    show_result(call, &end);
    return (int)end.status;
}

int command_fuzz(int argc, char **argv) {
    arena *memory = arena_new();
    invocation call = {.memory = memory, .target = target_options_new(memory)};
    call.run = (campaign_options){.rules = catalogue_load(memory),
                                  .out = "mcpassay-fuzz",
                                  .seed = ((uint64_t)time(NULL) * 31 + (uint64_t)getpid()) % SEEDS,
                                  .progress = show_progress,
                                  .found = show_finding,
                                  .remark = show_remark,
                                  .context = &call};
    int status = run_command(&call, argc, argv);
    arena_free(memory);
    return status;
}
