#include "suite/probes/web.h"

#include "suite/facts.h"

bool web_succeeded(const exchange *x) {
    return x->status >= 200 && x->status < 300;
}

bool web_is_stream(const exchange *x) {
    return x->status == 200 && x->streamed;
}

exchange *web_wait(exchange *x) {
    if (x->kind != SENT_BARE) {
        return exchange_wait(x);
    }
    if (!exchange_watch(x, exchange_has_head, x->session->client->target->timeout)) {
        exchange_expire(x);
    }
    return x;
}

bool web_decided(const exchange *x) {
    return x->status && x->status != 407 && x->status != 429 &&
           (x->status < 502 || x->status > 504) && !(web_succeeded(x) && !probe_conclusive(x));
}

bool web_expect(probe *p, const exchange *x, const char *rule, bool held, grade otherwise,
                const char *expected) {
    grade how = !web_decided(x) ? GRADE_UNDECIDED : held ? GRADE_HELD : otherwise;
    const char *actual = exchange_describe(x, p->memory);
    const char *text =
        arena_format(p->memory, "%s%s gets %s", how == GRADE_UNDECIDED ? "inconclusive: " : "",
                     p->doing, actual);
    reporter_tell(&p->run->reporter, &(finding){.seen = {rule, how, NULL, text, expected, actual},
                                                .revision = p->plan->revision,
                                                .session = p->session,
                                                .about = x,
                                                .control = p->control == x ? NULL : p->control,
                                                .case_name = p->task->kind->name});
    return how == GRADE_HELD;
}

const char *web_plain_method(const probe *p) {
    return json_text(facts_variable(p->session, p->memory, p->run->options->config, "list"));
}

const tool_record *web_plain_tool(const probe *p) {
    const tool_record *best = NULL;
    for (size_t i = 0; i < p->plan->tools.count; i++) {
        const tool_record *each = &p->plan->tools.items[i];
        const cJSON *tool = survey_entry(p->plan->survey, each->tool);
        if (each->succeeded && !each->asks_input && !each->large &&
            cJSON_IsTrue(json_at(tool, "/annotations/readOnlyHint")) &&
            (!best || each->seconds < best->seconds / 4)) {
            best = each;
        }
    }
    return best;
}
