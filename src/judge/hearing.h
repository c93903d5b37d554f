// The judging of one message: which rules it exercised, and what was wrong.
#ifndef JUDGE_HEARING_H
#define JUDGE_HEARING_H

#include "judge/judge.h"

// Problems past these counts, per rule, grade and message, are only counted.
constexpr int HEARING_MOST_FAULTS = 10;
constexpr int HEARING_MOST_REMARKS = 1;

typedef struct {
    const judge *by;
    const char *method;  // NULL for an error
    const cJSON *params; // of the request that is being answered, or NULL
    const cJSON *root;   // what pointers start from
    bool doubting;       // report what is broken as doubtful
    // Private.
    LIST(struct rule_tally) tallies;
    LIST(observation) problems;
    arena *scratch;
} hearing;

// Hands the problems to the observer, then each rule that was exercised and had none.
void hearing_close(hearing *on);
// An empty arena, whose contents last until the next call.
arena *hearing_scratch(hearing *on);
bool hearing_since(const hearing *on, revision first);

void hearing_held(hearing *on, const char *rule);
// `format` goes on from the pointer and value of `at`: "is not a URI".
PRINTF_LIKE(5, 6)
void hearing_report(hearing *on, const char *rule, grade level, const cJSON *at, const char *format,
                    ...);
// Held if `holds`, which is returned; otherwise broken, with `complaint`.
bool hearing_require(hearing *on, const char *rule, bool holds, const cJSON *at,
                     const char *complaint);
// `at` is not what was `expected`; or, with a `missing` name, it lacks that member.
void hearing_mismatch(hearing *on, const char *rule, const cJSON *at, const char *missing,
                      const char *expected);

#endif
