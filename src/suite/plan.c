// Chooses the tasks and the tools for one revision.
#include "client/gate.h"
#include "suite/config.h"
#include "suite/facts.h"
#include "suite/probes/probes.h"
#include "suite/variables.h"

constexpr int MOST_TOOLS_CALLED = 100;
constexpr int MIRRORED_TOOLS_PREFERRED = 20;

session *plan_connect(plan *of, const char *url) {
    run *in = of->run;
    if (in->found.channel == CHANNEL_SSE && in->found.one_process &&
        client_is_distant(in->client)) {
        // The end of the last stream has to get there first.
        loop_wait(plan_events(of), NULL, NULL, client_now(in->client) + in->client->latency);
    }
    session *s = session_new(in->client, in->found.channel, of->revision);
    LIST_ADD(in->client->memory, in->found.made, s);
    s->url = url;
    s->survey = of->survey;
    if (of->first) {
        s->server_capabilities = of->first->server_capabilities;
        s->timeout = session_restart_timeout(of->first);
    }
    session_connect(s);
    return s;
}

void run_remark(run *of, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *text = secrets_redact_text(of->options->secrets, of->memory,
                                           arena_vformat(of->memory, format, args));
    va_end(args);
    for (size_t i = 0; i < of->report->remarks.count; i++) {
        if (text_is(of->report->remarks.items[i], text)) {
            return;
        }
    }
    LIST_ADD(of->memory, of->report->remarks, text);
}

static void add_tool(plan *of, table *taken, listed *tool, const cJSON *trigger) {
    arena *memory = of->run->memory;
    if (!tool || !tool->may_run || table_put(taken, memory, slice_of(tool->key), tool)) {
        return;
    }
    const cJSON *given = json_get(trigger, "arguments");
    LIST_ADD(memory, of->tools,
             (tool_record){.tool = tool,
                           .trigger = trigger,
                           .arguments = given
                                            ? given
                                            : arguments_for_tool(of->survey, memory,
                                                                 of->run->options->config, tool)});
}

static void add_configured_tools(plan *of, table *taken) {
    const cJSON *config = of->run->options->config;
    const cJSON *triggers = json_get(config, "triggers");
    JSON_EACH (trigger, json_get(triggers, "input")) {
        add_tool(of, taken, survey_tool(of->survey, json_get_text(trigger, "tool")), trigger);
    }
    JSON_EACH (trigger, triggers) {
        listed *tool = survey_tool(of->survey, json_get_text(trigger, "tool"));
        if (text_among(trigger->string, "progress log")) {
            add_tool(of, taken, tool, trigger);
        }
    }
    JSON_EACH (example, json_get(config, "tools")) {
        add_tool(of, taken, survey_tool(of->survey, example->string), NULL);
    }
    // The other triggers have effects that only their own probes should cause.
    JSON_EACH (trigger, triggers) {
        if (json_get_text(trigger, "tool")) {
            table_put(taken, of->run->memory, slice_of(json_get_text(trigger, "tool")), trigger);
        }
    }
}

static void choose_tools(plan *of) {
    table taken = {0};
    add_configured_tools(of, &taken);
    text_list idle = gate_idle_globs(of->run->memory, &of->run->options->target.tools, of->survey);
    for (size_t i = 0; i < idle.count; i++) {
        run_remark(of->run, "%s", idle.items[i]);
    }
    const listing *tools = &of->survey->lists[LIST_TOOLS];
    size_t allowed = 0;
    for (size_t i = 0, mirrored = 0; i < tools->entries.count; i++) {
        listed *tool = tools->entries.items[i];
        allowed += tool->may_run;
        if (tool->may_run && tool->mirrored && mirrored++ < MIRRORED_TOOLS_PREFERRED) {
            add_tool(of, &taken, tool, NULL);
        }
    }
    size_t stride = (allowed + MOST_TOOLS_CALLED - 1) / MOST_TOOLS_CALLED;
    for (size_t i = 0, seen = 0; i < tools->entries.count; i++) {
        if (tools->entries.items[i]->may_run && seen++ % stride == 0) {
            add_tool(of, &taken, tools->entries.items[i], NULL);
        }
    }
    if (stride > 1) {
        run_remark(
            of->run,
            "Of %zu tools that may run, one in %zu was called; all definitions were checked. "
            "Name a tool in --config to have it called.",
            allowed, stride);
    }
    if (allowed < tools->entries.count && !of->run->options->target.tools.no_calls) {
        run_remark(of->run,
                   "%zu of %zu tools were not called: only those with readOnlyHint run, unless "
                   "--call names them.",
                   tools->entries.count - allowed, tools->entries.count);
    }
}

// The monitors judge all traffic, so even for one rule every task that provokes is run; only
// tasks whose own rules were skipped by name are left out.
static bool is_wanted_rule(const plan *of, const rule *which) {
    return which && rule_binds(which, of->revision, of->run->found.channel) &&
           rule_selected(&(rule_selection){.skip = of->run->options->selection.skip}, which->id);
}

static bool names_wanted_rule(const plan *of, slice glob) {
    const catalogue *all = of->run->options->rules;
    if (!slice_ends(glob, "*")) {
        return is_wanted_rule(of, catalogue_find_typed(all, glob));
    }
    for (size_t i = 0; i < all->rules.count; i++) {
        if (rule_matches(glob, all->rules.items[i]->id) &&
            is_wanted_rule(of, all->rules.items[i])) {
            return true;
        }
    }
    return false;
}

// A task that names no rule only provokes, for the monitors.
static bool is_wanted(const plan *of, const probe_kind *kind) {
    bool wanted = !*kind->rules;
    for (slice rest = slice_of(kind->rules); rest.len && !wanted;) {
        wanted = names_wanted_rule(of, slice_next(&rest, ' '));
    }
    return wanted && !facts_unmet(of->run->memory, of->facts, kind->when);
}

static void add_tasks(plan *of, const probe_kind *kind, const test_case *source) {
    size_t count = !is_wanted(of, kind) ? 0 : kind->count ? kind->count(of) : 1;
    for (size_t item = 0; item < count; item++) {
        LIST_ADD(of->run->memory, of->tasks, (task){.kind = kind, .source = source, .item = item});
    }
}

static void add_probes(plan *of, bool alone) {
    for (size_t i = 0; !of->run->options->replaying && probe_files[i]; i++) {
        for (const probe_kind *kind = probe_files[i]; kind->name; kind++) {
            if ((kind->place == PLACE_ALONE) == alone) {
                add_tasks(of, kind, NULL);
            }
        }
    }
}

void plan_prepare(plan *of) {
    run *in = of->run;
    const check_options *options = in->options;
    of->survey = survey_take(of->main.session, in->memory);
    of->facts = facts_of(
        in->memory,
        &(circumstances){
            of->first, in->found.modern && (in->found.legacy || in->found.legacy_deferred),
            in->guarded, options->origin != NULL, options->replicas.count > 0, options->soak > 0});
    if (of->revision == REVISION_MODERN && in->found.legacy && judge_era_choice(of)) {
        return;
    }
    choose_tools(of);
    add_probes(of, true); // they are long, and their waits can pass while the cases run
    for (size_t i = 0; i < options->cases.count; i++) {
        const test_case *source = options->cases.items[i];
        probe_kind *kind = ARENA_NEW(in->memory, probe_kind);
        *kind = (probe_kind){source->name,  source->rules,  source->when,
                             source->place, probe_run_case, NULL};
        if (options->replaying) {
            kind->place = source->place == PLACE_FIRST || source->place == PLACE_NEW ? PLACE_NEW
                                                                                     : PLACE_FRESH;
        }
        add_tasks(of, kind, source);
    }
    add_probes(of, false);
}
