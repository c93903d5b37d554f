// mcpassay list: the rules.
#include "cli/commands.h"
#include "cli/usage.h"
#include "report/report.h"
#include "report/text.h"
#include "suite/case.h"

#include <fnmatch.h>
#include <getopt.h>

static const char help[] =
    "Usage: mcpassay list [--json] [GLOB]\n"
    "\n"
    "List the rules, or those whose id matches GLOB, such as 'http.header.*'.\n"
    "\n"
    "Options:\n"
    "  --json                  as a JSON array of id, level, revisions, checked and more\n"
    "  -h, --help              show this help\n";

static cJSON *rule_json(arena *memory, const rule *which) {
    cJSON *transports = json_new(memory, cJSON_Array);
    for (unsigned kind = TRANSPORT_STDIO; kind <= TRANSPORT_SSE; kind <<= 1U) {
        if (which->transports & kind) {
            json_append(transports, NULL, json_string(memory, transport_kind_name(kind)));
        }
    }
    return json_build(memory,
                      "{'id':%s,'level':%s,'revisions':%j,'checked':%b,'transports':%j,"
                      "'requirement':%s,'section':%s}",
                      which->id, rule_level_name(which->level),
                      revisions_json(memory, which->revisions), rule_is_checked(which), transports,
                      which->requirement, which->section);
}

static int list_rules(arena *memory, const char *glob, bool as_json) {
    catalogue *rules = catalogue_load(memory);
    cases_load_built_in(memory, rules, &(case_list){0}); // a case file may define a rule
    cJSON *array = json_new(memory, cJSON_Array);
    buffer out = {0};
    for (size_t i = 0; i < rules->rules.count; i++) {
        const rule *which = rules->rules.items[i];
        if (fnmatch(glob, which->id, FNM_CASEFOLD) != 0) {
            continue;
        }
        if (as_json) {
            json_append(array, NULL, rule_json(memory, which));
        } else {
            buffer_format(&out, "%-42s %-6s %s%s\n", which->id, rule_level_name(which->level),
                          rule_is_checked(which) ? "" : "(not checked) ", which->requirement);
        }
    }
    if (array->child) {
        write_json_document(&out, array);
    }
    if (!out.len) {
        return usage_unknown_rule(rules, glob);
    }
    return report_print(&out) ? EXIT_PASSED : EXIT_USAGE;
}

int command_list(int argc, char **argv) {
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'}, {"help", no_argument, NULL, 'h'}, {0}};
    bool as_json = false;
    for (int code; (code = getopt_long(argc, argv, "h", options, NULL)) != -1; as_json = true) {
        if (code != 'j') {
            return code == 'h' ? usage_help(help) : usage_hint("list");
        }
    }
    if (argc - optind > 1) {
        return usage_error("list", "give one GLOB at most, in quotes so that the shell leaves it");
    }
    arena *memory = arena_new();
    int status = list_rules(memory, optind < argc ? argv[optind] : "*", as_json);
    arena_free(memory);
    return status;
}
