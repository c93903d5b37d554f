#include "judge/shape.h"
#include "judge/trial.h"
#include "results/catalogue.h"

#include <string.h>

static const char *const grade_names[] = {"held", "undecided", "note", "doubtful", "broken"};

static cJSON *load_samples(void) {
    return json_read(scratch, trial_file("samples.json"));
}

static bool has(const trial *run, slice rule_id, slice level) {
    for (size_t i = 0; i < run->seen.count; i++) {
        const observation *seen = &run->seen.items[i];
        if (slice_is(rule_id, seen->rule) && slice_is(level, grade_names[seen->grade])) {
            return true;
        }
    }
    return false;
}

// Nothing is wrong but under `rule_ids`, at `level`.
static void expect_only(const trial *run, const char *rule_ids, slice level, const char *label) {
    for (size_t i = 0; i < run->seen.count; i++) {
        const observation *seen = &run->seen.items[i];
        bool named = false;
        for (slice rest = slice_of(rule_ids); rest.len;) {
            named |= slice_is(slice_next(&rest, ','), seen->rule);
        }
        ck_assert_msg(
            seen->grade == GRADE_HELD || (named && slice_is(level, grade_names[seen->grade])),
            "%s: also %s %s: %s", label, seen->rule, grade_names[seen->grade], seen->message);
        ck_assert(seen->grade == GRADE_HELD || (seen->at && seen->message));
    }
}

START_TEST(samples_are_flawless) {
    const catalogue *rules = catalogue_load(scratch);
    JSON_EACH (sample, load_samples()) {
        if (sample_revisions(sample) & REVISION_BIT(_i)) {
            trial run = trial_run(scratch, sample_for(sample, _i), _i);
            expect_only(&run, "", slice_of(""), sample->string);
            for (size_t i = 0; i < run.seen.count; i++) {
                const char *id = run.seen.items[i].rule;
                const rule *known = catalogue_find(rules, id);
                ck_assert_msg(known || text_starts(id, "advice."), "no rule %s", id);
            }
        }
    }
}
END_TEST

static void run_change(const cJSON *original, revision in, const char *rule_ids, slice level,
                       slice change) {
    const char *label =
        arena_format(scratch, "%s %s %.*s", revision_name(in), original->string, SLICE_ARG(change));
    cJSON *sample = sample_for(original, in);
    slice ids = slice_of(rule_ids);
    trial before = trial_run(scratch, sample, in);
    const char *pointer = arena_text(scratch, slice_word(&change));
    if (json_get(sample, "wrapped") && text_starts(pointer, "/value/params")) {
        pointer = arena_format(scratch, "/value/inputRequests/r%s", pointer + strlen("/value"));
    }
    cJSON *value = change.len ? json_build(scratch, arena_text(scratch, change)) : NULL;
    ck_assert_msg(json_set_at(scratch, sample, pointer, value), "%s: no such place", label);
    trial after = trial_run(scratch, sample, in);
    expect_only(&after, rule_ids, level, label);
    while (ids.len) {
        slice id = slice_next(&ids, ',');
        ck_assert_msg(has(&before, id, slice_of("held")), "%s: not held before", label);
        ck_assert_msg(has(&after, id, level), "%s: not %.*s", label, SLICE_ARG(level));
    }
}

START_TEST(each_change_trips_its_rule_alone) {
    const catalogue *rules = catalogue_load(scratch);
    const cJSON *samples = load_samples();
    for (slice text = trial_file("changes.txt"); text.len;) {
        slice row = slice_next(&text, '\n');
        if (!row.len || slice_starts(row, "#")) {
            continue;
        }
        slice ids = slice_word(&row);
        const char *rule_ids = arena_text(scratch, ids);
        const rule *first = catalogue_find(rules, arena_text(scratch, slice_next(&ids, ',')));
        slice level = slice_word(&row);
        unsigned revisions = revision_parse_range(slice_word(&row));
        const cJSON *sample = json_get(samples, arena_text(scratch, slice_word(&row)));
        revisions &= sample_revisions(sample) & (first ? first->revisions : REVISIONS_ALL);
        ck_assert_msg(revisions, "%s runs in no revision", rule_ids);
        if (revisions & REVISION_BIT(_i)) {
            run_change(sample, _i, rule_ids, level, row);
        }
    }
}
END_TEST

static cJSON *modern_sample(const char *name) {
    return sample_for(json_get(load_samples(), name), REVISION_MODERN);
}

static bool trips(const cJSON *sample, const char *rule_id) {
    trial run = trial_run(scratch, sample, REVISION_MODERN);
    return has(&run, slice_of(rule_id), slice_of("broken"));
}

START_TEST(limits_are_inclusive) {
    cJSON *completion = modern_sample("completion");
    for (size_t count = 2; count <= 101; count++) {
        json_set_at(scratch, completion, "/value/completion/values/-", json_string(scratch, "a"));
        ck_assert(trips(completion, "completion.max-100") == (count > 100));
    }
    cJSON *tools = modern_sample("tools");
    for (int length = 128; length <= 129; length++) {
        json_set_at(scratch, tools, "/value/tools/0/name",
                    json_string(scratch, arena_format(scratch, "%0*d", length, 0)));
        ck_assert(trips(tools, "tools.name.length") == (length > 128));
    }
}
END_TEST

START_TEST(problems_are_located_and_capped) {
    cJSON *sample = modern_sample("tools");
    for (int i = 0; i < 25; i++) {
        json_set_at(scratch, sample, "/value/tools/-",
                    json_build(scratch, "{'name':%s,'title':null,'inputSchema':{'type':'object'}}",
                               arena_format(scratch, "x%d", i)));
    }
    trial run = trial_run(scratch, sample, REVISION_MODERN);
    const observation *seen = run.seen.items;
    ck_assert_str_eq(seen->message, "Tool \"x0\": /tools/2/title is null, but must be a string");
    ck_assert_ptr_eq(seen->at, json_at(sample, "/value/tools/2/title"));
    ck_assert(slice_ends(slice_of(seen[HEARING_MOST_FAULTS - 1].message), "(and 15 more)"));
    ck_assert_int_eq(seen[HEARING_MOST_FAULTS].grade, GRADE_HELD);
    ck_assert(!has(&run, slice_of("tools.list.shape"), slice_of("held")));
}
END_TEST

START_TEST(what_was_not_seen_is_not_held) {
    cJSON *sample = modern_sample("tools");
    json_set_at(scratch, sample, "/value/tools", json_build(scratch, "[]"));
    trial run = trial_run(scratch, sample, REVISION_MODERN);
    ck_assert(has(&run, slice_of("tools.list.shape"), slice_of("held")));
    for (slice ids = slice_of("icons.shape jsonschema.valid tools.name.unique tools.name.length "
                              "tools.input-schema.object tools.x-mcp-header.token");
         ids.len;) {
        ck_assert(!has(&run, slice_word(&ids), slice_of("held")));
    }
}
END_TEST

START_TEST(an_echoed_replacement_character_is_no_damage) {
    cJSON *sample = modern_sample("call");
    json_set_at(scratch, sample, "/value/content/0/text", json_build(scratch, "'\\ufffd'"));
    ck_assert(trips(sample, "advice.text.replacement-character"));
    json_set_at(scratch, sample, "/params/arguments/a", json_build(scratch, "'\\ud800'"));
    ck_assert(!trips(sample, "advice.text.replacement-character"));
}
END_TEST

START_TEST(tells_where_a_name_repeats) {
    ck_assert(judge_repeat_is_in_input_requests(
        json_build(scratch, "{'resultType':'input_required','inputRequests':{'a':1,'a':2}}")));
    ck_assert(!judge_repeat_is_in_input_requests(json_build(
        scratch, "{'resultType':'input_required','inputRequests':{'a':{'b':1,'b':2}}}")));
    ck_assert(!judge_repeat_is_in_input_requests(NULL));
}
END_TEST

static const char *const bad_shapes[][2] = {
    {"A strin", "line 1: unknown type \"strin\""},
    {"# note\n\nA object\n  b string !nope", "line 4: unknown check \"nope\""},
    {"A object since=2020", "line 1: unknown revision \"2020\""},
    {"A object extra", "line 1: unknown modifier \"extra\""},
    {"A object\n    b any", "line 2: wrong indentation of \"b any\""},
    {"A any\nA any", "line 2: second definition of \"A\""},
};

START_TEST(names_the_mistake_in_a_shape) {
    table shapes = {0};
    ck_assert_pstr_eq(shapes_parse(scratch, slice_of(bad_shapes[_i][0]), &shapes),
                      bad_shapes[_i][1]);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, samples_are_flawless, 0, REVISION_COUNT);
    tcase_add_loop_test(tests, each_change_trips_its_rule_alone, 0, REVISION_COUNT);
    tcase_add_test(tests, limits_are_inclusive);
    tcase_add_test(tests, problems_are_located_and_capped);
    tcase_add_test(tests, what_was_not_seen_is_not_held);
    tcase_add_test(tests, an_echoed_replacement_character_is_no_damage);
    tcase_add_test(tests, tells_where_a_name_repeats);
    tcase_add_loop_test(tests, names_the_mistake_in_a_shape, 0, COUNT(bad_shapes));
}
