// One process of a campaign. Private to src/campaign.
#ifndef CAMPAIGN_WORKER_H
#define CAMPAIGN_WORKER_H

#include "campaign/campaign.h"
#include "campaign/corpus.h"
#include "campaign/stage.h"

#include <stdatomic.h>

constexpr int MOST_FINDINGS = 100;
constexpr int ROUNDS_REMEMBERED = 32;
constexpr int LONGEST_LINE = 240;

typedef struct {
    char name[LONGEST_LINE], rule[LONGEST_LINE], title[LONGEST_LINE];
    uint64_t last_words; // of a crash; else 0
} finding_record;

// What a worker has done, in memory that all workers share. Only it writes there.
typedef struct {
    atomic_size_t inputs, blocked, corpus, suspects, slow_calls, finding_count;
    finding_record findings[MOST_FINDINGS];
    char problem[4 * LONGEST_LINE]; // read once it has ended
} tally;

typedef struct {
    tally *tallies;
    size_t count;
    pid_t processes[MOST_WORKERS]; // of all but the first
} crew;

// What is known of the valid, or else the invalid, moves to a place.
typedef struct {
    double debt;          // seconds lost to it
    bool answered, tried; // `tried` by triage
} account;

typedef struct {
    arena *memory;
    script moves;
} played_round;

typedef struct {
    case_list findings; // of earlier campaigns, which are played first
    case_list others;
} seed_cases;

typedef struct worker worker;
struct worker {
    arena *memory;
    const campaign_options *options;
    const seed_cases *cases;
    crew *crew;
    tally *tally;
    size_t runs; // its share
    rng dice;
    stage stage;
    LIST(corpus *) pools; // one for each era
    corpus *pool;         // of the era in hand
    table accounts, sightings;
    LIST(traits) avoided;
    struct {
        double in_vain, to_invalid_input, to_races;
    } lost;                                  // seconds of triage
    played_round history[ROUNDS_REMEMBERED]; // of this session, as a ring
    size_t rounds, labels, width;
    watch ticker;
    const char *server_stderr;
    double seconds;       // that it ran
    double start_seconds; // until the server had first answered
    // These may be NULL. One is called a few times a second; the other may wait, at the end.
    void (*tick)(worker *self);
    void (*last_job)(void *self);
    campaign_totals summarised;
};

// worker.c

// Runs until a limit is reached or the loop is halted.
void worker_run(worker *self);
bool worker_out_of_time(const worker *self, double grace);

// round.c

// Plays one round of inputs whose standing is at most `worst`. Returns how many moves it had. The
// `last` of a session may end it under the inputs' feet.
size_t round_play(worker *self, standing worst, bool last);
// The last `rounds` rounds of the session as one script, with `played` moves of the latest.
script round_history(worker *self, arena *memory, size_t rounds, size_t played);
// How long the server may be silent before that is looked into.
double round_patience(const worker *self);

// avoid.c: keeps slow tools and known crashes from using up the campaign.

account *avoid_account(worker *self, const move *one);
void avoid_charge(worker *self, const move *one, double seconds);
// Inputs like this one are not sent again.
void avoid_learn(worker *self, const script *harmful);
bool avoid_input(worker *self, arena *scratch, const script *input);
// Whether invalid input rests, as the server has died of it too often.
bool avoid_invalid_input(const worker *self);
// Whether inputs go one by one, as the server has lost too many races.
bool avoid_races(const worker *self);
// Whether there is time for triage that will probably give nothing.
bool avoid_may_spend(const worker *self);
// Whether the move calls a tool that may well take longer than any time-out.
bool avoid_is_slow_call(worker *self, const move *one);

// triage.c

// Confirms, shrinks and saves what the latest round showed.
void triage(worker *self, const symptom *seen);

// archive.c: the files under --out.

// Makes the folders, and adds their corpus and findings to `cases`. Returns NULL, or the cause.
const char *archive_open(arena *memory, const campaign_options *options, seed_cases *cases);
void archive_entry(worker *self, const script *moves);
// Saves a finding that is not final, and returns its path.
const char *archive_draft(worker *self, arena *memory, const char *folder, const script *moves,
                          const symptom *seen, double linger);
// Whether the campaign has that finding already.
bool archive_knows(const worker *self, const script *moves, const symptom *seen);
// Saves and announces a finding, unless the campaign has it already.
void archive_finding(worker *self, const script *moves, const symptom *seen, double linger);
campaign_totals archive_totals(const crew *all, double seconds);
const char *archive_summary(const campaign_options *options, const crew *all, double seconds);

// rules.c

#define RULE_ROBUSTNESS "fuzz.robustness"
#define RULE_SERVER_ERROR "fuzz.http-5xx"
#define RULE_AGREEMENT "fuzz.header-agreement"

// The `define` line of one of these; nothing for another rule.
void rules_write_definition(buffer *out, const char *id);

// finding_case.c

typedef struct {
    const char *rule, *title;
    const char *name; // of its file; the same for the same bug
    bool robustness;
} description;

// The move that showed the symptom, or else the last invalid one, or else the last; NULL for none.
const move *culprit_of(const script *moves, const symptom *seen);
description finding_describe(const worker *self, arena *memory, const script *moves,
                             const symptom *seen);
void finding_write(buffer *out, const worker *self, const script *moves, const symptom *seen,
                   double linger);
// Tells crashes apart, by how the process ended and by the first `words` of its last complaint.
uint64_t finding_signature(const symptom *seen, size_t words);
constexpr int SIGNATURE_WORDS = 4;
// Others' text without secrets and control characters; its lines are joined by `line_break`.
const char *finding_printable(arena *memory, const secrets *known, slice text,
                              const char *line_break);

#endif
