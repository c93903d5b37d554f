// `check` and `replay`: the same run, over the whole suite or over the user's case files.
#include "cli/commands.h"
#include "cli/report_options.h"
#include "cli/status_line.h"
#include "cli/target_options.h"
#include "cli/usage.h"
#include "report/baseline.h"
#include "transport/url.h"

#include <fnmatch.h>

enum {
    OPTION_REVISION = 0x3000,
    OPTION_CASES,
    OPTION_MAX_TIME,
    OPTION_ORIGIN,
    OPTION_REPLICA,
    OPTION_SOAK,
    OPTION_SKIP,
    // From here on: options that a command which reruns one rule leaves out.
    OPTION_ONLY,
    OPTION_BASELINE,
    OPTION_UPDATE_BASELINE,
    OPTION_FAIL_ON,
    OPTION_TRACE,
};
constexpr int LOG_INTERVAL = 5;

#define RUN_HELP                                                                                   \
    "  --revision REVISION     demand a revision, such as 2025-06-18; `all` tries each\n"          \
    "  --max-time SECONDS      for the whole run\n"                                                \
    "  --trace FILE            write the whole transcript, as JSON lines\n"

static const char check_help[] =
    "Usage: mcpassay check [options] TARGET\n"
    "\n"
    "Test a server against the specification. Exit 0: nothing failed; 1: a MUST is broken;\n"
    "2: wrong usage or a bad file; 3: the server could not be tested.\n"
    "\n" TARGET_HELP "\n"
    "What to test:\n" RUN_HELP "  --only GLOB             report only the rules with such an id\n"
    "  --skip GLOB             leave those rules out\n"
    "  --cases DIR             also run your own .case files\n"
    "  --origin ORIGIN         check that a browser page at this origin is served\n"
    "  --replica URL           another instance of the server, for steps of one flow\n"
    "  --soak SECONDS          hold a subscription open this long\n"
    "\n"
    "The gate:\n"
    "  --baseline FILE         known failures; a new one, or one that now passes, exits 1\n"
    "  --update-baseline       write this run's failures to that file\n"
    "  --fail-on LEVEL         fail (the default), warn or untested\n"
    "\n" REPORT_OPTIONS_HELP "\n"
    "Options:\n"
    "  -h, --help              show this help\n";

static const char replay_help[] =
    "Usage: mcpassay replay [options] FILE... TARGET\n"
    "\n"
    "Run saved findings or your own case files (or folders of them), each on a fresh session,\n"
    "and say which still fail. Exit 0: none; 1: one does; 2: wrong usage or a bad file;\n"
    "3: one could not be run.\n"
    "\n" TARGET_HELP "\n"
    "What to test:\n" RUN_HELP "\n" REPORT_OPTIONS_HELP "\n"
    "Options:\n"
    "  -h, --help              show this help\n";

static const struct option long_options[] = {
    TARGET_OPTIONS,
    REPORT_OPTIONS,
    {"revision", required_argument, NULL, OPTION_REVISION},
    {"only", required_argument, NULL, OPTION_ONLY},
    {"skip", required_argument, NULL, OPTION_SKIP},
    {"cases", required_argument, NULL, OPTION_CASES},
    {"baseline", required_argument, NULL, OPTION_BASELINE},
    {"update-baseline", no_argument, NULL, OPTION_UPDATE_BASELINE},
    {"fail-on", required_argument, NULL, OPTION_FAIL_ON},
    {"max-time", required_argument, NULL, OPTION_MAX_TIME},
    {"trace", required_argument, NULL, OPTION_TRACE},
    {"origin", required_argument, NULL, OPTION_ORIGIN},
    {"replica", required_argument, NULL, OPTION_REPLICA},
    {"soak", required_argument, NULL, OPTION_SOAK},
    {0},
};

typedef struct {
    arena *memory;
    catalogue *rules;
    target_options target;
    check_options run;
    report_outputs outputs;
    const char *baseline_path;
    bool update_baseline;
    verdict fail_on;
    status_line status;
    table outcomes; // replay: a verdict per case
} invocation;

static const char *add_revision(invocation *call, const char *name) {
    revision named = revision_parse(slice_of(name));
    call->run.all_revisions |= slice_is_nocase(slice_of(name), "all");
    call->run.demanded |= named < REVISION_COUNT ? REVISION_BIT(named) : 0;
    return named < REVISION_COUNT || slice_is_nocase(slice_of(name), "all")
               ? NULL
               : "--revision takes 2026-07-28, 2025-11-25, 2025-06-18, 2025-03-26, 2024-11-05 or "
                 "all";
}

static const char *take_option(void *context, int code, const char *argument) {
    invocation *call = context;
    arena *memory = call->memory;
    check_options *run = &call->run;
    switch (code) {
    case OPTION_REVISION:
        return add_revision(call, argument);
    case OPTION_CASES:
        return cases_load(memory, call->rules, argument, &run->cases);
    case OPTION_MAX_TIME:
        return option_seconds(memory, "--max-time", argument, &run->max_time);
    case OPTION_SOAK:
        return option_seconds(memory, "--soak", argument, &run->soak);
    case OPTION_FAIL_ON:
        return fail_on_option(&call->fail_on, argument) ? NULL : "";
    case OPTION_ORIGIN:
        run->origin = url_resolve(memory, NULL, argument) ? url_origin(memory, argument) : NULL;
        return run->origin ? NULL : "--origin takes an origin, such as https://app.example";
    case OPTION_REPLICA:
        LIST_ADD(memory, run->replicas, argument);
        secrets_add_url(call->target.secrets, argument);
        return url_resolve(memory, NULL, argument) ? NULL
                                                   : "--replica takes an http:// or https:// URL";
    case OPTION_ONLY:
        LIST_ADD(memory, run->selection.only, argument);
        return NULL;
    case OPTION_SKIP:
        LIST_ADD(memory, run->selection.skip, argument);
        return NULL;
    case OPTION_BASELINE:
        call->baseline_path = argument;
        return NULL;
    case OPTION_TRACE:
        run->trace = argument;
        return NULL;
    case OPTION_UPDATE_BASELINE:
        call->update_baseline = true;
        return NULL;
    default:
        if (code >= OPTION_FORMAT && code <= OPTION_VERBOSE) {
            return report_option(&call->outputs, code, argument) ? NULL : "";
        }
        return target_option(&call->target, code, argument);
    }
}

static bool is_repeated(int code) {
    return code < OPTION_ONLY && (code < OPTION_FORMAT || code > OPTION_VERBOSE);
}

// A glob that matches nothing is a typing error, and would otherwise pass the gate.
static const char *check_globs(const invocation *call, const text_list *globs) {
    for (size_t i = 0; i < globs->count; i++) {
        bool matched = false;
        for (size_t k = 0; k < call->rules->rules.count; k++) {
            matched |= fnmatch(globs->items[i], call->rules->rules.items[k]->id, FNM_CASEFOLD) == 0;
        }
        if (!matched) {
            return catalogue_complaint(call->rules, call->memory, globs->items[i]);
        }
    }
    return NULL;
}

static const char *check_consistency(invocation *call) {
    const text_list *files = &call->target.operands;
    const char *error = NULL;
    for (size_t i = 0; call->run.replaying && !error && i < files->count; i++) {
        error = cases_load(call->memory, call->rules, files->items[i], &call->run.cases);
    }
    error = error ? error : check_globs(call, &call->run.selection.only);
    error = error ? error : check_globs(call, &call->run.selection.skip);
    return error                                           ? error
           : call->run.replaying && !call->run.cases.count ? "no case file to replay"
           : !call->run.replaying && files->count
               ? arena_format(
                     call->memory, "unexpected argument \"%s\"; a command follows --",
                     secrets_redact_text(call->target.secrets, call->memory, files->items[0]))
           : call->update_baseline && !call->baseline_path
               ? "--update-baseline needs --baseline FILE"
           : !call->target.target.url && (call->run.origin || call->run.replicas.count)
               ? "--origin and --replica need a URL as the target"
               : NULL;
}

static void show_progress(void *context, const check_progress *now) {
    status_line *line = &((invocation *)context)->status;
    if (!now) {
        status_clear(line);
    } else if (now->activity) {
        status_show(line, now->seconds, LOG_INTERVAL, "%s (%.0f s)", now->activity, now->seconds);
    } else {
        status_show(line, now->seconds, LOG_INTERVAL, "%zu of %zu cases, %zu failed (%.0f s)",
                    now->done, now->total, now->failures, now->seconds);
    }
}

static slice key_of(test_case *const *slot) {
    return (slice){(const char *)slot, sizeof(test_case *)};
}

// A case runs once per revision; its weightiest verdict counts.
static void note_case(void *context, const test_case *which, verdict worst) {
    invocation *call = context;
    verdict *known = table_get(&call->outcomes, key_of((test_case *const *)&which));
    *known = worst > *known ? worst : *known;
}

static const char *summarise_replay(invocation *call, run_report *report) {
    const char *not_run = NULL;
    for (size_t i = 0; i < call->run.cases.count; i++) {
        const test_case *each = call->run.cases.items[i];
        verdict worst = *(verdict *)table_get(&call->outcomes, key_of(&call->run.cases.items[i]));
        const char *line = arena_format(call->memory, "%s: %s (%s)",
                                        worst > VERDICT_PASS    ? "still failing"
                                        : worst == VERDICT_PASS ? "fixed"
                                                                : "not run",
                                        each->name, each->file);
        LIST_ADD(call->memory, report->remarks,
                 secrets_redact_text(call->target.secrets, call->memory, line));
        not_run = worst < VERDICT_PASS ? "a case does not apply to this server, or proved nothing; "
                                         "a tool that it calls may need --call"
                                       : not_run;
        report->status = worst > VERDICT_PASS ? EXIT_FAILED : report->status;
    }
    return not_run;
}

static void conclude_replay(invocation *call, run_report *report) {
    const char *not_run = summarise_replay(call, report);
    bool failing = report->status == EXIT_FAILED;
    report->incomplete = report->incomplete || failing ? report->incomplete : not_run;
    report_conclude(report, call->fail_on);
    report->status = failing ? EXIT_FAILED : report->status;
}

static void prepare_run(invocation *call) {
    check_options *run = &call->run;
    run->target = call->target.target;
    run->rules = call->rules;
    run->secrets = call->target.secrets;
    run->config = call->target.config;
    run->progress = show_progress;
    run->context = call;
    run->arguments = run->replaying ? NULL : target_repeated_arguments(&call->target);
    run->case_done = run->replaying ? note_case : NULL;
    for (size_t i = 0; run->replaying && i < run->cases.count; i++) {
        table_put(&call->outcomes, call->memory, key_of(&run->cases.items[i]),
                  ARENA_NEW(call->memory, verdict));
    }
}

static int run_command(invocation *call, int argc, char **argv) {
    arena *memory = call->memory;
    if (!call->run.replaying) {
        cases_load_built_in(memory, call->rules, &call->run.cases);
    }
    const char *error = target_read_options(
        &call->target, &(command_options){long_options, take_option, is_repeated, call}, argc,
        argv);
    if (call->target.help) {
        return usage_help(call->run.replaying ? replay_help : check_help);
    }
    error = error ? error : check_consistency(call);
    baseline *known =
        !error && call->baseline_path
            ? baseline_load(memory, call->rules, call->baseline_path, call->update_baseline, &error)
            : NULL;
    const char *command = call->run.replaying ? "replay" : "check";
    if (error) {
        return *error ? usage_error(command, "%s", error) : usage_hint(command);
    }
    prepare_run(call);
    run_report report = {.target = call->target.name};
    error = check_run(memory, &call->run, &report);
    if (error && !report.transport) {
        return usage_error(NULL, "%s", error);
    }
    if (known && call->update_baseline && !error) {
        error = baseline_update(known, memory, &report, call->fail_on);
    }
    if (known) {
        baseline_apply(known, memory, &report);
    }
    call->run.replaying ? conclude_replay(call, &report)
                        : (void)report_conclude(&report, call->fail_on);
    bool written = report_publish(&report, &call->outputs);
    return error ? usage_error(NULL, "%s", error) : written ? (int)report.status : EXIT_USAGE;
}

static int invoke(int argc, char **argv, bool replaying) {
    arena *memory = arena_new();
    invocation call = {.memory = memory,
                       .rules = catalogue_load(memory),
                       .target = target_options_new(memory),
                       .run = {.replaying = replaying},
                       .fail_on = VERDICT_FAIL};
    int status = run_command(&call, argc, argv);
    arena_free(memory);
    return status;
}

int command_check(int argc, char **argv) {
    return invoke(argc, argv, false);
}

int command_replay(int argc, char **argv) {
    return invoke(argc, argv, true);
}
