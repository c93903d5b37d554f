// The syntax of a case file.
#include "codec/header_value.h"
#include "suite/case.h"
#include "suite/facts.h"
#include "suite/variables.h"

#include <stdlib.h>
#include <string.h>

constexpr int MOST_STEPS = 1000;
constexpr int MOST_PADDING = 32 << 20;
constexpr int MOST_PIECES = 1000;
constexpr int LONGEST_PAUSE_MS = 10000;

typedef struct {
    arena *memory;
    catalogue *rules;
    const char *file;
    case_list *cases;
    test_case *current;
    const char *rule;
} parser;

// Any variable reads as 0 while the syntax is checked; a misspelt one has no value.
static const cJSON *placeholder(void *context, const char *name) {
    const parser *p = context;
    slice label = {name, strcspn(name, "/.")};
    bool known = text_among(name, CASE_VARIABLES);
    for (size_t i = 0; i < p->current->steps.count; i++) {
        known |= name[label.len] && slice_is(label, p->current->steps.items[i].label);
    }
    return known ? json_build(p->memory, "0") : NULL;
}

static const char *check_text(parser *p, slice text, expansion how, slice *expanded) {
    const char *missing = NULL;
    *expanded = slice_of(
        case_expand(p->memory, arena_text(p->memory, text), how, placeholder, p, &missing));
    return missing
               ? arena_format(p->memory, "${%s} is neither a variable nor part of an earlier step",
                              missing)
               : NULL;
}

static const char *check_json(parser *p, slice text) {
    const char *error = check_text(p, text, EXPAND_JSON, &text);
    if (!error && !json_read_file(p->memory, text, false, &error)) {
        return arena_format(p->memory, "bad JSON%s", strchr(error, ':'));
    }
    return error;
}

static const char *check_quoted(parser *p, slice text) {
    const char *error = check_text(p, text, EXPAND_RAW, &text);
    buffer bytes = {0};
    bool read = error || case_unquote(&bytes, text);
    buffer_free(&bytes);
    return read ? error
                : "raw takes one quoted string, with the escapes \\\" \\\\ \\n \\r \\t and \\xHH";
}

static const char *check_count(const parser *p, slice text, long most) {
    char *end = NULL;
    text = arena_copy(p->memory, text);
    long count = text.len ? strtol(text.data, &end, 10) : 0;
    return count > 0 && count <= most && end == text.data + text.len
               ? NULL
               : "the number is missing or out of range";
}

static const char *check_modifier(parser *p, const char *keyword, slice rest) {
    if (text_among(keyword, "held invalid anonymous")) {
        return rest.len ? "this modifier takes no argument" : NULL;
    }
    if (text_among(keyword, "id pieces")) {
        return text_is(keyword, "id") ? check_json(p, rest) : check_count(p, rest, MOST_PIECES);
    }
    if (text_is(keyword, "header")) {
        header field = header_parse(p->memory, rest);
        return !header_is_token(slice_of(field.name)) ? "expected `header Name: value`"
               : text_starts(field.value, "\"")       ? check_quoted(p, slice_of(field.value))
                                                      : check_text(p, rest, EXPAND_HEADER, &rest);
    }
    slice name = slice_word(&rest);
    if (!name.len || (text_among(keyword, "set unset pad") && name.data[0] != '/')) {
        return text_among(keyword, "set unset pad")
                   ? "expected a JSON pointer, such as /params/name"
                   : "expected a name";
    }
    return text_among(keyword, "set meta") ? check_json(p, rest)
           : text_is(keyword, "pad")       ? check_count(p, rest, MOST_PADDING)
           : rest.len                      ? "this modifier takes one name"
                                           : NULL;
}

static const char *check_send(parser *p, slice what, slice rest) {
    if (slice_is(what, "raw")) {
        return check_quoted(p, rest);
    }
    if (slice_is(what, "json")) {
        return check_json(p, rest);
    }
    what = slice_is(what, "notify") ? slice_word(&rest) : what;
    const char *error =
        what.len ? check_text(p, what, EXPAND_PLAIN, &what) : "expected `> LABEL METHOD [PARAMS]`";
    return error || !rest.len ? error : check_json(p, rest);
}

static const char *check_conditions(parser *p, slice conditions) {
    const char *error = check_text(p, conditions, EXPAND_JSON, &conditions);
    if (!error) {
        case_conditions_hold(p->memory, conditions.data, NULL, &error);
    }
    return error;
}

static step *last_step(const parser *p, step_kind kind) {
    size_t count = p->current->steps.count;
    return count && p->current->steps.items[count - 1].kind == kind
               ? &p->current->steps.items[count - 1]
               : NULL;
}

static bool was_sent(const parser *p, slice label) {
    for (size_t i = 0; i < p->current->steps.count; i++) {
        if (p->current->steps.items[i].kind == STEP_SEND &&
            slice_is(label, p->current->steps.items[i].label)) {
            return true;
        }
    }
    return false;
}

static const char *add_step(parser *p, step_kind kind, size_t line, slice rest) {
    slice label = slice_word(&rest);
    if (p->current->steps.count == MOST_STEPS) {
        return "a case has at most 1,000 steps";
    }
    if (!label.len || was_sent(p, label) == (kind == STEP_SEND)) {
        return kind == STEP_SEND ? "each `>` needs a label of its own"
                                 : "no earlier `>` has this label";
    }
    if (kind == STEP_EXPECT && !p->rule) {
        return "an expectation needs a `rule` line before it";
    }
    step added = {.kind = kind, .label = arena_text(p->memory, label), .rule = p->rule};
    slice keyword = kind == STEP_SEND ? slice_word(&rest) : slice_of("or");
    const char *error = kind == STEP_SEND     ? check_send(p, keyword, rest)
                        : kind == STEP_EXPECT ? check_conditions(p, rest)
                        : rest.len            ? "expected one label"
                                              : NULL;
    LIST_ADD(p->memory, added.clauses,
             (clause){line, arena_text(p->memory, keyword), arena_text(p->memory, rest)});
    LIST_ADD(p->memory, p->current->steps, added);
    return error;
}

static const char *add_settling(parser *p, size_t line, slice rest) {
    step added = {.kind = STEP_SETTLE, .label = "", .rule = p->rule};
    LIST_ADD(p->memory, added.clauses, (clause){line, "settle", arena_text(p->memory, rest)});
    LIST_ADD(p->memory, p->current->steps, added);
    return p->current->steps.count > MOST_STEPS ? "a case has at most 1,000 steps"
           : rest.len                           ? check_count(p, rest, LONGEST_PAUSE_MS)
                                                : NULL;
}

static const char *add_clause(parser *p, step_kind kind, size_t line, const char *keyword,
                              slice rest) {
    step *to = last_step(p, kind);
    if (!to) {
        return arena_format(p->memory, "`%s` belongs under a `%c` line", keyword,
                            kind == STEP_SEND ? '>' : '<');
    }
    LIST_ADD(p->memory, to->clauses, (clause){line, keyword, arena_text(p->memory, rest)});
    return kind == STEP_SEND ? check_modifier(p, keyword, rest) : check_conditions(p, rest);
}

static const char *set_rule(parser *p, slice id) {
    p->rule = arena_lower(p->memory, id);
    if (!catalogue_find(p->rules, p->rule)) {
        const char *likely = catalogue_suggest(p->rules, p->rule);
        return arena_format(p->memory, "there is no rule %s; %s%s", p->rule,
                            likely ? "did you mean " : "add one with a `define` line",
                            likely ? likely : "");
    }
    p->current->rules = arena_format(p->memory, "%s%s%s", p->current->rules,
                                     *p->current->rules ? " " : "", p->rule);
    return NULL;
}

static const char *set_place(parser *p, slice name) {
    static const char *const names[] = {"main",  "features", "first", "second", "new",
                                        "fresh", "alone",    "last",  "invalid"};
    for (place at = 0; at < COUNT(names); at++) {
        if (slice_is_nocase(name, names[at])) {
            p->current->place = at;
            return NULL;
        }
    }
    return "`on` takes main, features, first, second, new, fresh, alone, last or invalid";
}

static const char *set_facts(parser *p, slice rest) {
    const char *facts = arena_lower(p->memory, rest);
    p->current->when = arena_format(p->memory, "%s %s", p->current->when, facts);
    const char *unknown = facts_unknown(p->memory, facts);
    return unknown ? arena_format(p->memory, "there is no fact %s", unknown) : NULL;
}

// define ID LEVEL REVISIONS TRANSPORT SECTION REQUIREMENT
static const char *define_rule(parser *p, slice rest) {
    slice words[5];
    for (size_t i = 0; i < COUNT(words); i++) {
        words[i] = slice_word(&rest);
    }
    if (!rest.len) {
        return "expected `define ID LEVEL REVISIONS TRANSPORT SECTION REQUIREMENT`";
    }
    const char *id = arena_lower(p->memory, words[0]);
    const rule *old = catalogue_find(p->rules, id);
    if (old && slice_is(rest, old->requirement)) {
        return NULL; // files that stand alone may each define it
    }
    words[4].len = slice_is(words[4], "-") ? 0 : words[4].len;
    return catalogue_add_row(
        p->rules, p->memory,
        slice_of(arena_format(p->memory, "%s\t%.*s\t%.*s\t%.*s\tprobe\t%.*s\t%.*s\t\t", id,
                              SLICE_ARG(words[2]), SLICE_ARG(words[3]), SLICE_ARG(words[1]),
                              SLICE_ARG(rest), SLICE_ARG(words[4]))));
}

static const char *start_case(parser *p, slice whole_line, slice name) {
    p->current = ARENA_NEW(p->memory, test_case);
    *p->current = (test_case){.name = arena_text(p->memory, name),
                              .file = p->file,
                              .text = whole_line,
                              .rules = "",
                              .when = ""};
    p->rule = NULL;
    LIST_ADD(p->memory, *p->cases, p->current);
    return name.len ? NULL : "a case needs a name";
}

static const char *parse_line(parser *p, size_t number, slice line) {
    slice rest = line;
    const char *keyword = arena_lower(p->memory, slice_word(&rest));
    if (memchr(line.data, '\0', line.len)) {
        return "a NUL byte; write it as \\x00 in a quoted string";
    }
    if (text_among(keyword, "case define")) {
        return text_is(keyword, "case") ? start_case(p, line, rest) : define_rule(p, rest);
    }
    if (!p->current) {
        return "expected `case NAME`";
    }
    p->current->text.len = (size_t)(line.data + line.len - p->current->text.data);
    return text_is(keyword, "rule")         ? set_rule(p, rest)
           : text_is(keyword, "on")         ? set_place(p, rest)
           : text_is(keyword, "when")       ? set_facts(p, rest)
           : text_is(keyword, ">")          ? add_step(p, STEP_SEND, number, rest)
           : text_is(keyword, "<")          ? add_step(p, STEP_EXPECT, number, rest)
           : text_is(keyword, "wait")       ? add_step(p, STEP_WAIT, number, rest)
           : text_is(keyword, "settle")     ? add_settling(p, number, rest)
           : text_is(keyword, "cancel")     ? add_step(p, STEP_CANCEL, number, rest)
           : text_is(keyword, "disconnect") ? add_step(p, STEP_DISCONNECT, number, rest)
           : text_among(keyword, "or note warn untested skip")
               ? add_clause(p, STEP_EXPECT, number, keyword, rest)
           : text_among(
                 keyword,
                 "header no-header set unset meta no-meta id pad pieces held invalid anonymous")
               ? add_clause(p, STEP_SEND, number, keyword, rest)
               : arena_format(p->memory, "`%.40s` is not a keyword", keyword);
}

const char *cases_parse(arena *memory, catalogue *rules, const char *file, slice text,
                        case_list *cases) {
    parser p = {.memory = memory, .rules = rules, .file = file, .cases = cases};
    size_t first = cases->count;
    text = slice_without_bom(text);
    for (size_t number = 1; text.len; number++) {
        slice line = slice_trim(slice_next(&text, '\n'));
        const char *error = line.len && line.data[0] != '#' ? parse_line(&p, number, line) : NULL;
        if (error) {
            return arena_format(memory, "%s: line %zu: %s", file, number, error);
        }
    }
    for (size_t i = first; i < cases->count; i++) {
        if (!cases->items[i]->steps.count || !*cases->items[i]->rules) {
            return arena_format(memory, "%s: the case \"%s\" needs a `rule` line and a `>` line",
                                file, cases->items[i]->name);
        }
    }
    return first < cases->count ? NULL : arena_format(memory, "%s: it holds no case", file);
}
