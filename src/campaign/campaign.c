// Starts a process for each job beyond the first, and sums up.
#include "campaign/worker.h"
#include "transport/platform.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void show_progress(worker *self) {
    campaign_totals now = archive_totals(self->crew, client_now(self->stage.client));
    self->options->progress(self->options->context, &now);
    // Kept current, for a campaign that is killed.
    if (now.findings != self->summarised.findings || now.seconds >= self->summarised.seconds + 5) {
        archive_summary(self->options, self->crew, now.seconds);
        self->summarised = now;
    }
}

static bool others_have_ended(void *context) {
    crew *all = context;
    bool ended = true;
    for (size_t i = 1; i < all->count; i++) {
        all->processes[i] = all->processes[i] > 0 && waitpid(all->processes[i], NULL, WNOHANG) == 0
                                ? all->processes[i]
                                : 0;
        ended &= !all->processes[i];
    }
    return ended;
}

static void await_others(void *context) {
    worker *self = context;
    crew *all = self->crew;
    loop *events = self->stage.client->events;
    if (!loop_wait(events, others_have_ended, all, NEVER)) {
        for (size_t i = 1; i < all->count; i++) {
            if (all->processes[i] > 0) {
                kill(all->processes[i], SIGTERM);
            }
        }
        loop_outwait(events, others_have_ended, all,
                     loop_now(events) + self->options->target.timeout);
    }
}

static worker worker_for(arena *memory, const campaign_options *options, const seed_cases *cases,
                         crew *all, size_t index) {
    return (worker){.memory = memory,
                    .options = options,
                    .cases = cases,
                    .crew = all,
                    .tally = &all->tallies[index],
                    .runs = (options->runs + all->count - 1 - index) / all->count,
                    .dice = {hash_mix(hash_mix(options->seed, 0), index)}};
}

static size_t worker_count(const campaign_options *options) {
    size_t count = options->target.url || !options->target.jobs ? 1 : options->target.jobs;
    return options->runs && options->runs < count ? options->runs : count;
}

static campaign_result conclude(const worker *first) {
    const campaign_options *options = first->options;
    campaign_result end = {.totals = archive_totals(first->crew, first->seconds)};
    for (size_t i = 0; i < first->crew->count && !end.problem; i++) {
        const char *problem = first->crew->tallies[i].problem;
        end.problem = *problem ? arena_text(first->memory, slice_of(problem)) : NULL;
    }
    end.server_stderr =
        finding_printable(first->memory, options->secrets, slice_of(first->server_stderr), "\n  ");
    end.status = end.totals.findings ? EXIT_FAILED : end.problem ? EXIT_UNTESTED : EXIT_PASSED;
    if (end.status == EXIT_PASSED && !end.totals.inputs) {
        end.status = EXIT_UNTESTED;
        end.problem = "the time ran out before the first input; raise --time";
    }
    const char *error = archive_summary(options, first->crew, first->seconds);
    if (error) {
        end.status = EXIT_USAGE;
        end.problem =
            arena_format(first->memory, "cannot write %s/summary.json: %s", options->out, error);
    }
    return end;
}

campaign_result campaign_run(arena *memory, const campaign_options *options) {
    seed_cases cases = {0};
    const char *error = archive_open(memory, options, &cases);
    if (error) {
        return (campaign_result){.status = EXIT_USAGE, .problem = error};
    }
    cases_load_built_in(memory, options->rules, &cases.others);
    crew all = {.count = worker_count(options)};
    size_t size = all.count * sizeof(tally);
    all.tallies = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (all.tallies == MAP_FAILED) {
        memory_exhausted();
    }
    fflush(NULL);
    for (size_t i = 1; i < all.count; i++) {
        all.processes[i] = fork();
        if (all.processes[i] < 0) {
            snprintf(all.tallies[i].problem, sizeof all.tallies[i].problem,
                     "job %zu could not be started: %s; lower --jobs", i + 1, strerror(errno));
        } else if (all.processes[i] == 0) {
            platform_isolate_child();
            worker other = worker_for(memory, options, &cases, &all, i);
            worker_run(&other);
            _exit(0);
        }
    }
    worker first = worker_for(memory, options, &cases, &all, 0);
    first.tick = show_progress;
    first.last_job = await_others;
    worker_run(&first);
    campaign_result end = conclude(&first);
    munmap(all.tallies, size);
    return end;
}
