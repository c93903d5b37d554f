// A run from detection to report.
#include "suite/gaps.h"
#include "suite/losses.h"
#include "suite/monitor.h"
#include "suite/probes/probes.h"

#include <errno.h>
#include <string.h>

constexpr int MOST_TIME_OUTS = 6;
constexpr double progress_interval = 0.1;

static void on_finding(void *context, const rule *which, const finding *what) {
    run *of = context;
    reporter book = ledger_reporter(of->ledger);
    book.found(book.context, which, what);
    verdict drawn = finding_verdict(which, what->seen.grade);
    // Of the monitors' findings, only a broken MUST is the case's own concern.
    if ((what->case_name || drawn == VERDICT_FAIL) && drawn > of->case_verdict) {
        of->case_verdict = drawn;
    }
}

static void on_entry(void *context, const session *on, const transcript_entry *entry) {
    const run *of = ((const reporter *)context)->context;
    trace_add(of->trace, on, entry);
}

static void on_message(void *context, const message *received) {
    monitor_observer(context).message(context, received);
    gaps_see_message(((const reporter *)context)->context, received);
}

static void on_stream_end(void *context, exchange *x) {
    monitor_observer(context).stream_end(context, x);
    gaps_see_response(((const reporter *)context)->context, x);
}

void run_case_done(run *of, const task *finished) {
    if (of->options->case_done && finished->source) {
        bool unexplained = of->losses.first && !of->losses.explained;
        losses_conclude(of);
        of->losses.first = NULL;
        of->losses.confirmed = of->losses.explained = false;
        of->options->case_done(of->options->context, finished->source,
                               unexplained ? VERDICT_FAIL : of->case_verdict);
    }
}

static void show_progress(void *context, short) {
    run *of = context;
    check_progress now = {.seconds = client_now(of->client),
                          .failures =
                              ledger_count(of->ledger, VERDICT_FAIL, of->report->revisions_tested)};
    for (size_t i = 0; i < of->plans.count; i++) {
        for (size_t k = 0; k < of->plans.items[i]->tasks.count; k++, now.total++) {
            now.done += of->plans.items[i]->tasks.items[k].state >= TASK_DONE;
        }
    }
    now.activity = now.total         ? NULL
                   : of->plans.count ? "reading the server's lists"
                                     : "waiting for the server";
    of->options->progress(of->options->context, &now);
    of->ticker.due = now.seconds + progress_interval;
}

static plan *add_plan(run *of, session *opened) {
    plan *made = ARENA_NEW(of->memory, plan);
    *made = (plan){.run = of,
                   .revision = opened->revision,
                   .first = opened,
                   .facts = "",
                   .main = {.plan = made, .session = opened, .capable = true, .opened = true},
                   .second = {.plan = made}};
    LIST_ADD(of->memory, of->plans, made);
    of->report->revisions_tested |= REVISION_BIT(opened->revision);
    return made;
}

plan *run_add_unopened_plan(run *of, revision assumed) {
    for (revision in = 0; of->found.channel != CHANNEL_SSE && in < REVISION_COUNT; in++) {
        assumed = of->options->demanded & REVISION_BIT(in) ? in : assumed;
    }
    plan *made = ARENA_NEW(of->memory, plan);
    *made = (plan){.run = of, .revision = assumed, .facts = ""};
    LIST_ADD(of->memory, of->plans, made);
    of->report->revisions_tested |= REVISION_BIT(assumed);
    return made;
}

static bool is_wanted(const run *of, revision in) {
    const check_options *options = of->options;
    return options->all_revisions || !options->demanded || (options->demanded & REVISION_BIT(in));
}

// Tests the revisions of the given opened sessions side by side. Either may be NULL.
static void test_sessions(run *of, session *a, session *b) {
    size_t first = of->plans.count;
    session *opened[] = {a, b};
    for (size_t i = 0; i < COUNT(opened); i++) {
        if (opened[i]) {
            of->report->revisions_spoken |= REVISION_BIT(opened[i]->revision);
        }
        if (opened[i] && is_wanted(of, opened[i]->revision)) {
            add_plan(of, opened[i]);
        } else if (opened[i]) {
            session_close(opened[i]);
        }
    }
    schedule_run(of, of->plans.items + first, of->plans.count - first);
}

static void refuse_revision(run *of, revision in, const exchange *opening) {
    const char *actual = opening ? exchange_describe(opening, of->memory) : "no opening";
    const char *offered = opening ? json_get_text(opening->result, "protocolVersion") : NULL;
    const char *text = arena_format(
        of->memory,
        "--revision demands %s, which the server does not serve: its opening gets %s%s%.40s",
        revision_name(in), actual, offered ? " with the version " : "", offered ? offered : "");
    of->refused |= REVISION_BIT(in);
    reporter_tell(&of->reporter, &(finding){.seen = {"revision.demanded", GRADE_BROKEN, NULL, text,
                                                     revision_name(in), offered ? offered : actual},
                                            .revision = in,
                                            .about = opening});
}

static void test_older_revision(run *of, revision in) {
    bool demanded = of->options->demanded & REVISION_BIT(in);
    if ((!demanded && !of->options->all_revisions) ||
        (of->report->revisions_spoken & REVISION_BIT(in)) || loop_halted(of->client->events)) {
        return;
    }
    session *s = plan_connect(&(plan){.run = of, .revision = in}, NULL);
    if (session_open(s, true) && s->revision == in) {
        test_sessions(of, s, NULL);
    } else if (demanded && !loop_halted(of->client->events)) {
        refuse_revision(of, in, s->opening);
    }
    session_close(s);
}

static void describe_server(run *of) {
    const session *s = of->found.modern ? of->found.modern : of->found.legacy;
    const cJSON *opening = s->opening ? s->opening->result : NULL;
    const cJSON *info = json_get(json_get(opening, "_meta"), META_SERVER_INFO);
    info = info ? info : json_get(opening, "serverInfo");
    const secrets *known = of->options->secrets;
    of->report->server_name = secrets_redact_text(known, of->memory, json_get_text(info, "name"));
    of->report->server_version =
        secrets_redact_text(known, of->memory, json_get_text(info, "version"));
    of->report->era = !of->found.modern ? "legacy" : of->found.legacy ? "dual-era" : "modern";
}

static void test_server(run *of) {
    detection *found = &of->found;
    sessions_learn_limit(of);
    test_sessions(of, found->modern, found->legacy);
    if (found->legacy_deferred && !loop_halted(of->client->events)) {
        found->legacy_deferred = false;
        detect_legacy(of->client, found);
        test_sessions(of, found->legacy, NULL);
    }
    if (!found->modern && (of->options->demanded & REVISION_BIT(REVISION_MODERN))) {
        refuse_revision(of, REVISION_MODERN, found->discover);
    }
    for (revision in = REVISION_MODERN; in-- > 0;) {
        test_older_revision(of, in);
    }
    describe_server(of);
    if (!of->options->replaying) {
        judge_openings(of);
        gateway_judge_detection(of);
        soak_test_restart(of);
    }
    losses_conclude(of);
}

static void conduct(void *argument) {
    run *of = argument;
    const char *failure = client_host(of->client);
    if (!failure) {
        auth_learn_protection(of);
        of->found = detect(of->client);
        failure = of->found.failure;
    }
    if (!failure) {
        test_server(of);
    } else if (of->found.challenge && !of->options->replaying) {
        auth_test_locked_server(of);
    } else if (!of->options->replaying) {
        sse_judge_unopened(of);
        gateway_judge_detection(of);
    }
    failure = failure ? failure : loop_halted(of->client->events);
    failure = failure ? failure : of->gap;
    of->report->incomplete = secrets_redact_text(of->options->secrets, of->memory, failure);
    for (size_t i = 0; i < of->found.made.count; i++) {
        session_close(of->found.made.items[i]);
    }
    client_unhost(of->client);
}

// The stderr of the process that fared worst.
static slice last_words(const run *of) {
    const exchange *lost = of->losses.first;
    slice words = lost ? session_stderr(lost->session) : (slice){0};
    for (size_t i = 0; i < of->found.made.count && !words.len; i++) {
        words = session_stderr(of->found.made.items[i]);
    }
    return words.len || !of->client->hosted ? words : process_stderr(of->client->hosted);
}

const char *check_run(arena *memory, const check_options *options, run_report *report) {
    run of = {.memory = memory, .options = options, .report = report};
    if (options->trace && !(of.trace = trace_open(memory, options->trace, options->secrets))) {
        return arena_format(memory, "cannot write %s: %s", options->trace, strerror(errno));
    }
    of.ledger = ledger_new(memory, options->rules, options->secrets, options->arguments);
    of.reporter = (reporter){.rules = options->rules, .found = on_finding, .context = &of};
    observer watcher = monitor_observer(&of.reporter);
    watcher.message = on_message;
    watcher.stream_end = on_stream_end;
    watcher.entry = of.trace ? on_entry : NULL;
    of.client = client_new(&options->target, watcher);
    of.client->time_outs.most = MOST_TIME_OUTS;
    client_limit_time(of.client, options->max_time);
    of.ticker = (watch){.fd = -1,
                        .due = options->progress ? progress_interval : 0,
                        .fire = show_progress,
                        .context = &of};
    loop_watch(of.client->events, &of.ticker);
    loop_spawn(of.client->events, conduct, &of, NULL);
    loop_run(of.client->events);
    if (options->progress) {
        options->progress(options->context, NULL);
    }
    report->transport = !options->target.url              ? "stdio"
                        : of.found.channel == CHANNEL_SSE ? "sse"
                                                          : "http";
    report->requests = of.client->requests;
    report->seconds = client_now(of.client);
    if (report->incomplete) {
        report->server_stderr =
            arena_copy(memory, secrets_redact(options->secrets, memory, last_words(&of)));
    }
    run_conclude(&of);
    for (size_t i = 0; i < of.found.made.count; i++) {
        session_free(of.found.made.items[i]);
    }
    client_free(of.client);
    return of.trace && !trace_close(of.trace)
               ? arena_format(memory, "cannot write all of %s", options->trace)
               : NULL;
}
