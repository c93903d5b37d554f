#include "judge/hearing.h"

#include <string.h>

// A longer text is not quoted at all: cut short, a credential would escape redaction.
constexpr int LONGEST_QUOTE = 160;

typedef struct rule_tally {
    const char *rule;
    size_t count[GRADE_BROKEN + 1];
    size_t last[GRADE_BROKEN + 1]; // the index in `problems` of the last one kept
} rule_tally;

static rule_tally *tally_of(hearing *on, const char *rule) {
    for (size_t i = 0; i < on->tallies.count; i++) {
        const char *known = on->tallies.items[i].rule;
        if (known == rule || (known[0] == rule[0] && strcmp(known, rule) == 0)) {
            return &on->tallies.items[i];
        }
    }
    LIST_ADD(on->by->memory, on->tallies, (rule_tally){.rule = rule});
    return &on->tallies.items[on->tallies.count - 1];
}

static size_t most_kept(grade level) {
    return level >= GRADE_DOUBTFUL ? HEARING_MOST_FAULTS : HEARING_MOST_REMARKS;
}

// Counts a problem, and returns the observation to fill in unless there are enough like it.
static observation *admit(hearing *on, const char *rule, grade level, const cJSON *at) {
    level = on->doubting && level == GRADE_BROKEN ? GRADE_DOUBTFUL : level;
    rule_tally *tally = tally_of(on, rule);
    if (tally->count[level]++ >= most_kept(level)) {
        return NULL;
    }
    tally->last[level] = on->problems.count;
    LIST_ADD(on->by->memory, on->problems, (observation){.rule = rule, .grade = level, .at = at});
    return &on->problems.items[on->problems.count - 1];
}

// A short scalar as JSON; otherwise NULL.
static const char *quote(const hearing *on, const cJSON *value) {
    bool quotable = value && !cJSON_IsObject(value) && !cJSON_IsArray(value) &&
                    slice_of(value->valuestring).len <= LONGEST_QUOTE;
    return quotable ? json_print(on->by->memory, value) : NULL;
}

static const char *quote_name(const hearing *on, const cJSON *owner) {
    const cJSON *name = json_get(owner, "uri");
    name = cJSON_IsString(name) ? name : json_get(owner, "name");
    return cJSON_IsString(name) ? quote(on, name) : NULL;
}

// The listed entry that `pointer` leads into, or else the method and its target.
static const char *subject(const hearing *on, const char *pointer) {
    static const char *const nouns[][2] = {{"/tools/", "Tool"},
                                           {"/prompts/", "Prompt"},
                                           {"/resources/", "Resource"},
                                           {"/resourceTemplates/", "Template"}};
    arena *memory = on->by->memory;
    const char *noun = on->method ? on->method : "Error";
    const char *name = quote_name(on, on->params);
    for (size_t i = 0; i < COUNT(nouns); i++) {
        if (text_starts(pointer, nouns[i][0])) {
            size_t len = strlen(nouns[i][0]);
            slice entry = {pointer, len + strcspn(pointer + len, "/")};
            noun = nouns[i][1];
            name = quote_name(on, json_at(on->root, arena_text(memory, entry)));
        }
    }
    return name ? arena_format(memory, "%s %s", noun, name) : noun;
}

static const char *sentence(const hearing *on, const cJSON *at, const char *member,
                            const char *predicate) {
    arena *memory = on->by->memory;
    const char *pointer = json_pointer_to(memory, on->root, at);
    pointer = pointer ? pointer : "";
    const char *place = member ? arena_format(memory, "%s/%s", pointer, member) : pointer;
    if (!*place) {
        place = json_get(on->root, "method") ? "the message" : on->method ? "the result" : "it";
    }
    return arena_format(memory, "%s: %s %s", subject(on, pointer), place, predicate);
}

void hearing_report(hearing *on, const char *rule, grade level, const cJSON *at, const char *format,
                    ...) {
    observation *problem = admit(on, rule, level, at);
    if (!problem) {
        return;
    }
    va_list args;
    va_start(args, format);
    const char *predicate = arena_vformat(on->by->memory, format, args);
    va_end(args);
    problem->actual = quote(on, at);
    if (problem->actual) {
        predicate = arena_format(on->by->memory, "(%s) %s", problem->actual, predicate);
    }
    problem->message = sentence(on, at, NULL, predicate);
}

void hearing_mismatch(hearing *on, const char *rule, const cJSON *at, const char *missing,
                      const char *expected) {
    observation *problem = admit(on, rule, GRADE_BROKEN, at);
    if (!problem) {
        return;
    }
    const char *quoted = missing ? "absent" : quote(on, at);
    problem->actual = quoted ? quoted : json_kind(at);
    problem->expected = expected;
    problem->message =
        sentence(on, at, missing,
                 arena_format(on->by->memory, "is %s, but must be %s", problem->actual, expected));
}

void hearing_held(hearing *on, const char *rule) {
    tally_of(on, rule)->count[GRADE_HELD]++;
}

bool hearing_require(hearing *on, const char *rule, bool holds, const cJSON *at,
                     const char *complaint) {
    if (holds) {
        hearing_held(on, rule);
    } else {
        hearing_report(on, rule, GRADE_BROKEN, at, "%s", complaint);
    }
    return holds;
}

bool hearing_since(const hearing *on, revision first) {
    return on->by->revision >= first;
}

arena *hearing_scratch(hearing *on) {
    if (on->scratch) {
        arena_clear(on->scratch);
    } else {
        on->scratch = arena_new();
    }
    return on->scratch;
}

void hearing_close(hearing *on) {
    const judge *by = on->by;
    for (size_t i = 0; i < on->problems.count; i++) {
        observation problem = on->problems.items[i];
        const rule_tally *tally = tally_of(on, problem.rule);
        size_t count = tally->count[problem.grade];
        size_t most = most_kept(problem.grade);
        if (count > most && tally->last[problem.grade] == i) {
            problem.message =
                arena_format(by->memory, "%s (and %zu more)", problem.message, count - most);
        }
        by->observe(by->context, &problem);
    }
    for (size_t i = 0; i < on->tallies.count; i++) {
        const size_t *count = on->tallies.items[i].count;
        if (count[GRADE_HELD] && !count[GRADE_NOTE] && !count[GRADE_DOUBTFUL] &&
            !count[GRADE_BROKEN]) {
            by->observe(by->context, &(observation){.rule = on->tallies.items[i].rule});
        }
    }
    if (on->scratch) {
        arena_free(on->scratch);
    }
}
