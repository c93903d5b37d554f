// `mcpassay fuzz`: a campaign against a live server (docs/fuzzing.md).
#ifndef CAMPAIGN_CAMPAIGN_H
#define CAMPAIGN_CAMPAIGN_H

#include "results/results.h"
#include "results/secrets.h"
#include "suite/case.h"

constexpr int MOST_WORKERS = 64;

typedef struct {
    size_t inputs;     // messages that were sent, without pings and the repeats of triage
    size_t blocked;    // by the tool gate
    size_t corpus;     // entries kept
    size_t findings;   // distinct ones
    size_t suspects;   // crashes and hangs that did not happen again
    size_t slow_calls; // that were given up without blame
    double seconds;
} campaign_totals;

// The texts are printable and hold no secret.
typedef struct {
    const char *path, *rule, *title;
} campaign_finding;

typedef struct {
    target target; // `jobs` is connections for a URL, or else up to MOST_WORKERS processes
    const char *target_name;
    catalogue *rules;
    const secrets *secrets;
    const cJSON *config;
    const char *out;
    uint64_t seed;
    double seconds; // 0: no limit
    size_t runs;    // 0: no limit
    double rate;    // inputs a second; 0: no limit

    // Called a few times a second.
    void (*progress)(void *context, const campaign_totals *now);
    // Called once a finding is saved, possibly in another process.
    void (*found)(void *context, const campaign_finding *what);
    // Told of what the user should know at once. The text is printable.
    void (*remark)(void *context, const char *text);
    void *context;
} campaign_options;

typedef struct {
    exit_status status;
    campaign_totals totals;
    const char *problem; // why it ended early, or NULL; printable and without secrets
    const char *server_stderr;
} campaign_result;

campaign_result campaign_run(arena *memory, const campaign_options *options);
// Adds the `fuzz.*` rules that findings name, with their notes and fixes.
void campaign_add_rules(catalogue *rules, arena *memory);

#endif
