// What counts as a symptom. Each is only a suspicion until triage has confirmed it.
#include "campaign/stage.h"
#include "client/mirroring.h"

constexpr int MOST_SYMPTOMS = 16;

bool symptom_is_wait(const symptom *seen) {
    return seen->kind == SYMPTOM_STUCK || seen->kind == SYMPTOM_SILENCE;
}

static void note(stage *self, symptom seen) {
    performance *show = self->current;
    for (size_t i = 0; i < show->symptoms.count; i++) {
        const symptom *old = &show->symptoms.items[i];
        if (old->kind == seen.kind && old->rule == seen.rule) {
            return;
        }
    }
    if (show->symptoms.count < MOST_SYMPTOMS || seen.kind <= SYMPTOM_STUCK) {
        seen.played = show->played;
        seen.detail = arena_text(show->memory, slice_of(seen.detail));
        seen.last_words = arena_copy(show->memory, session_stderr(self->session));
        LIST_ADD(show->memory, show->symptoms, seen);
    }
}

bool oracle_rule_survives(const char *rule, const move *one) {
    // A server that was sent broken JSON may echo it.
    return one->standing == STANDING_VALID ||
           (one->body && text_among(rule, "json.syntax json.utf8")) ||
           text_among(rule, "stdio.stdout.only-messages stdio.framing.one-per-line "
                            "jsonrpc.response.result-xor-error jsonrpc.error.shape "
                            "jsonrpc.error.code-integer");
}

void oracle_hear(void *context, const rule *which, const finding *what) {
    stage *self = context;
    const performance *show = self->current;
    if (!show || finding_verdict(which, what->seen.grade) != VERDICT_FAIL ||
        table_get(&self->muted, slice_of(which->id))) {
        return;
    }
    if (text_is(which->id, "error.code.defined-meaning") && what->about &&
        what->about->http_method && what->seen.at &&
        what->seen.at->valuedouble == ERROR_HEADER_MISMATCH) {
        return; // that is SYMPTOM_REFUSED
    }
    size_t culprit = NO_CULPRIT;
    for (size_t i = 0; what->about && i < show->played; i++) {
        culprit = show->sent[i] == what->about ? i : culprit;
    }
    // Without a culprit, whatever went before may be the cause.
    bool doubtful =
        self->off_era || (culprit == NO_CULPRIT &&
                          (self->session->disturbed || (what->about && what->about->invalid)));
    if ((!doubtful || oracle_rule_survives(which->id, &(move){.standing = STANDING_INVALID})) &&
        (culprit == NO_CULPRIT || oracle_rule_survives(which->id, &show->moves->items[culprit]))) {
        note(self, (symptom){.kind = SYMPTOM_RULE,
                             .rule = which->id,
                             .culprit = culprit,
                             .detail = what->seen.message});
    }
}

// Whether a server may take it, however flawed, for notifications and responses alone.
static bool may_be_one_way(const cJSON *sent) {
    if (cJSON_IsArray(sent)) {
        bool all = json_first(sent);
        JSON_EACH (item, sent) {
            all &= cJSON_IsObject(item) && may_be_one_way(item);
        }
        return all;
    }
    const cJSON *id = json_get(sent, "id");
    return json_get(sent, "method") ? !id || cJSON_IsNull(id)
                                    : json_get(sent, "result") || json_get(sent, "error");
}

// A gateway speaks for itself, 501 refuses an HTTP method, and a notification or a response may be
// refused with any error status.
bool oracle_is_server_error(const exchange *x) {
    return x->status >= 500 && (x->status < 501 || x->status > 505) && !may_be_one_way(x->sent);
}

// Nothing but the mirrored headers may be wrong with it, or another refusal could rightly win.
static bool tests_agreement(const stage *self, const move *one, const exchange *x) {
    if (self->era->channel != CHANNEL_HTTP || self->era->revision != REVISION_MODERN ||
        x->kind != SENT_REQUEST || one->shares_id || x->agreement == HEADER_OPEN ||
        !body_is_valid(self->era, x->sent)) {
        return false;
    }
    // A server that also serves older revisions may take these for one of them.
    bool mirrored = !x->off_era;
    for (size_t i = 0; i < one->headers.count; i++) {
        const char *name = arena_lower(self->current->memory, slice_of(one->headers.items[i].name));
        mirrored &= text_starts(name, "mcp-") && !slice_is_nocase(slice_of(name), HEADER_SESSION);
    }
    return mirrored;
}

static bool is_unanswered(const stage *self, const move *one, const exchange *x) {
    // A gateway may hold back the start of a stream.
    bool buffered = x->streamed && text_is(x->method, "subscriptions/listen");
    bool lost = x->outcome == OUTCOME_DROPPED ||
                (x->outcome == OUTCOME_OPEN && !x->seen.acknowledged && !buffered);
    // Broken input may be read as having any small id, and be taken for the one that was answered.
    // It may also spoil the answer to a request of the server, which a tool is waiting for.
    bool confusable =
        self->session->disturbed &&
        (!id_is_plain(x->id) || (self->session->server_requests && exchange_runs_handler(x)));
    return lost && !confusable && one->standing == STANDING_VALID && !self->off_era &&
           !x->seen.progressed;
}

void oracle_judge(stage *self, size_t index) {
    const performance *show = self->current;
    const move *one = &show->moves->items[index];
    const exchange *x = show->sent[index];
    bool served = x->result && !exchange_refused(x) && x->agreement == HEADER_DIFFERS;
    bool refused = x->code == ERROR_HEADER_MISMATCH && x->agreement == HEADER_AGREES;
    symptom seen = {.culprit = index};
    if (oracle_is_server_error(x)) {
        seen.kind = SYMPTOM_STATUS;
    } else if (is_unanswered(self, one, x)) {
        seen.kind = SYMPTOM_SILENCE;
    } else if ((served || refused) && tests_agreement(self, one, x)) {
        seen.kind = served ? SYMPTOM_SERVED : SYMPTOM_REFUSED;
    } else {
        return;
    }
    seen.detail = x->outcome == OUTCOME_OPEN ? "no answer" : exchange_describe(x, show->memory);
    note(self, seen);
}

bool oracle_serves(const stage *self, const exchange *ping) {
    // In a session that we have deleted, any answer shows that it lives.
    return ping->outcome != OUTCOME_OPEN && ping->outcome != OUTCOME_DROPPED &&
           (stage_session_deleted(self) || (ping->status < 500 && ping->code != ERROR_INTERNAL));
}

static const char *how_it_went(const stage *self, process *server) {
    return server && (process_exited(server) || self->session->process)
               ? process_fate(server, self->current->memory)
           : self->session->ended ? "ends its event stream"
                                  : "takes no more connections";
}

void oracle_blame_server(stage *self, const exchange *ping) {
    constexpr double exit_wait = 0.5;
    performance *show = self->current;
    process *server = self->session->process ? self->session->process : self->client->hosted;
    symptom seen = {.kind = ping->outcome == OUTCOME_DROPPED ? SYMPTOM_CRASH : SYMPTOM_STUCK,
                    .culprit = NO_CULPRIT};
    if (seen.kind == SYMPTOM_CRASH && server) {
        loop_wait(self->client->events, process_exited, server,
                  client_now(self->client) + exit_wait);
    }
    seen.detail = seen.kind == SYMPTOM_CRASH      ? how_it_went(self, server)
                  : ping->outcome == OUTCOME_OPEN ? "no longer answers"
                                                  : "fails every request";
    seen.stream_only = self->session->channel == CHANNEL_SSE && self->session->ended &&
                       !(server && process_exited(server));
    show->symptoms.count = 0; // they may all follow from this one
    show->fatal = true;
    note(self, seen);
}
