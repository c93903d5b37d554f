#include "suite/finding.h"

#include <stdio.h>
#include <stdlib.h>

transport_kind transport_of(channel over) {
    return over == CHANNEL_STDIO  ? TRANSPORT_STDIO
           : over == CHANNEL_HTTP ? TRANSPORT_HTTP
                                  : TRANSPORT_SSE;
}

bool rule_binds(const rule *which, revision in, channel over) {
    return (which->revisions & REVISION_BIT(in)) && (which->transports & transport_of(over));
}

void reporter_tell(const reporter *to, const finding *what) {
    if (to->problems_only && what->seen.grade <= GRADE_UNDECIDED) {
        return;
    }
    const rule *which = catalogue_find(to->rules, what->seen.rule);
    if (!which) {
        fprintf(stderr, "mcpassay: internal error: no rule %s in the catalogue\n", what->seen.rule);
        abort();
    }
    if (what->session ? rule_binds(which, what->revision, what->session->channel)
                      : (which->revisions & REVISION_BIT(what->revision)) != 0) {
        to->found(to->context, which, what);
    }
}

verdict finding_verdict(const rule *which, grade how) {
    if (how <= GRADE_UNDECIDED) {
        return how == GRADE_HELD ? VERDICT_PASS : VERDICT_UNTESTED;
    }
    if (how == GRADE_NOTE || which->level == LEVEL_ADVICE) {
        return VERDICT_NOTE;
    }
    return how == GRADE_BROKEN && which->level == LEVEL_MUST ? VERDICT_FAIL : VERDICT_WARN;
}
