// What the first calls of the tools have shown, and which tool suits a later probe.
#include "suite/probes/probes.h"

size_t count_tools(plan *of) {
    return of->tools.count;
}

tool_record *probe_tool(const probe *p) {
    return &p->plan->tools.items[p->item];
}

request tool_request(probe *p, const tool_record *record, const cJSON *arguments) {
    p->doing = arena_format(p->memory, "a call of %.80s", record->tool->key);
    return probe_request(p, "tools/call", "{'name':%s,'arguments':%j}", record->tool->key,
                         arguments);
}

const cJSON *tool_input_schema(const probe *p, const tool_record *record) {
    return json_get(survey_entry(p->plan->survey, record->tool), "inputSchema");
}

bool tool_is_quick(const probe *p, const tool_record *record) {
    return !record->unanswered && !record->large &&
           record->seconds < QUICK_SECONDS + p->run->client->latency;
}

bool tool_is_plain(const tool_record *record) {
    return record->succeeded && record->tool->read_only && !record->asks_input && !record->large &&
           !record->unanswered;
}

const tool_record *quickest_tool(const probe *p, bool (*suits)(const tool_record *)) {
    const tool_record *best = NULL;
    for (size_t i = 0; i < p->plan->tools.count; i++) {
        const tool_record *each = &p->plan->tools.items[i];
        // A small difference is chance, and would change the choice from run to run.
        if (suits(each) && (!best || each->seconds < best->seconds / 4)) {
            best = each;
        }
    }
    return best;
}
