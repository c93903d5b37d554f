// A round is many inputs in one script: all their first moves, then all their second ones, and so
// on. Feedback is read in the order of the inputs, so timing does not decide what is kept.
#include "campaign/mutate.h"
#include "campaign/worker.h"

constexpr int WIDEST = 96;
constexpr int WIDEST_AT_A_RATE = 4;
constexpr int WIDENING = 4;
constexpr int MOST_AVOIDED_IN_A_ROW = 50;

typedef struct {
    script moves;
    size_t next;       // the first move that is not in the round yet
    size_t *positions; // of its moves in the round
} input;
typedef LIST(input) input_list;

double round_patience(const worker *self) {
    const client *owner = self->stage.client;
    return fmin(owner->target->timeout, 1 + 10 * owner->latency);
}

// A playing ends with that, so a round that another follows has to say it.
static void cancel_subscriptions(worker *self, arena *memory, const script *round, script *moves) {
    for (size_t i = 0; i < round->count; i++) {
        if (move_listens(&round->items[i])) {
            LIST_ADD(memory, *moves,
                     (move){.kind = MOVE_CANCEL,
                            .label = ++self->labels,
                            .subject = round->items[i].label,
                            .waits = true});
        }
    }
}

script round_history(worker *self, arena *memory, size_t rounds, size_t played) {
    script moves = {0};
    for (size_t i = self->rounds > rounds ? self->rounds - rounds : 0; i < self->rounds; i++) {
        script part = self->history[i % ROUNDS_REMEMBERED].moves;
        part.count = i + 1 == self->rounds ? played : part.count;
        script_append(memory, &moves, &part, 0);
        if (i + 1 < self->rounds) {
            cancel_subscriptions(self, memory, &part, &moves);
        }
    }
    return moves;
}

static script next_script(worker *self, arena *memory, standing worst) {
    corpus *pool = self->pool;
    for (standing of = STANDING_VALID; of <= worst; of++) {
        // Not every input, so that a long list of seeds does not hold up the mutation.
        if (pool->tried[of] < pool->untried[of].count && !one_in(&self->dice, 3)) {
            script seed = {0};
            script_append(memory, &seed, &pool->untried[of].items[pool->tried[of]++]->moves, 0);
            return seed;
        }
    }
    return mutate(pool, memory, &self->dice, one_in(&self->dice, 3) ? STANDING_VALID : worst);
}

static input_list choose_inputs(worker *self, arena *memory, standing worst, bool last) {
    size_t room = self->runs ? self->runs - self->tally->inputs : SIZE_MAX;
    input_list inputs = {0};
    bool ending = last && worst == STANDING_OFF_ERA && stage_may_end_session(&self->stage);
    for (size_t avoided = 0;
         inputs.count < self->width && room && avoided < MOST_AVOIDED_IN_A_ROW;) {
        script moves = ending && inputs.count + 1 == self->width
                           ? mutate_ending(self->pool, memory, &self->dice)
                           : next_script(self, memory, worst);
        if (avoid_input(self, memory, &moves)) {
            avoided++;
            continue;
        }
        avoided = 0;
        moves.count = moves.count < room ? moves.count : room;
        room -= moves.count;
        LIST_ADD(memory, inputs,
                 (input){moves, 0, arena_alloc(memory, moves.count * sizeof(size_t))});
    }
    return inputs;
}

static script interleave(worker *self, arena *memory, const input_list *inputs) {
    script round = {0};
    for (size_t i = 0; i < inputs->count; i++) {
        // Labels become unique within the session, so that rounds can be joined.
        script_shift(&inputs->items[i].moves, self->labels);
        self->labels = script_last_label(&inputs->items[i].moves);
    }
    for (size_t start = SIZE_MAX; start != round.count;) {
        start = round.count;
        for (size_t i = 0; i < inputs->count; i++) {
            input *each = &inputs->items[i];
            for (size_t first = each->next;
                 each->next < each->moves.count &&
                 (each->next == first || !each->moves.items[each->next].waits);) {
                move added = each->moves.items[each->next];
                added.waits = round.count == start;
                each->positions[each->next++] = round.count;
                LIST_ADD(memory, round, added);
            }
        }
    }
    return round;
}

// Another id of the same kind where there is one, or else a plain one.
static cJSON *id_like(arena *memory, const cJSON *id, size_t serial) {
    const char *text = json_text(id) ? arena_format(memory, "%zu%s", serial, json_text(id)) : NULL;
    double number = json_is_integer(id) ? id->valuedouble : 0;
    if (text && text_is_harmless(text)) {
        return json_string(memory, text);
    }
    double further = number + copysign((double)serial, number);
    return (number < 0 || number > LAST_PLAIN_ID) && fabs(further) <= JSON_MAX_SAFE_INTEGER
               ? json_build(memory, "%f", further)
               : json_build(memory, "%d", FIRST_PLAIN_ID);
}

// An id must not repeat within a session, unless a move shares one on purpose.
static void renew_repeated_ids(worker *self, played_round *round) {
    for (size_t i = 0; i < round->moves.count; i++) {
        move *one = &round->moves.items[i];
        cJSON *id = json_get(one->body, "id");
        while (id && id->valuestring && !id_is_plain(id) &&
               !session_first_sight(self->stage.session, "id", id_likeness(round->memory, id))) {
            value_replace(id, id_like(round->memory, id, one->label));
            one->standing = move_standing(self->pool->era, one);
        }
    }
}

// Later requests were answered well before it, so the wait was for it alone.
static bool is_straggler(const performance *show, size_t index) {
    constexpr double lead = 0.003;
    for (size_t i = index + 1; i < show->played && show->spent[index] > lead; i++) {
        if (show->sent[i] && show->sent[i]->answers &&
            show->sent[i]->answered_at + lead < show->sent[index]->answered_at) {
            return true;
        }
    }
    return false;
}

static void count_moves(worker *self, const performance *show) {
    double usual = 0.05 + 10 * self->stage.client->latency;
    size_t sent = 0;
    for (size_t i = 0; i < show->played; i++) {
        const exchange *x = show->sent[i];
        if (x) {
            const move *one = &show->moves->items[i];
            if (show->spent[i] > usual || is_straggler(show, i)) {
                avoid_charge(self, one, show->spent[i]);
            }
            avoid_account(self, one)->answered |= exchange_succeeded(x);
            self->tally->blocked += x->outcome == OUTCOME_BLOCKED;
            sent += x->transmitted;
        }
    }
    self->tally->inputs += sent;
}

static void learn(worker *self, const performance *show, const input *from) {
    exchange **sent = arena_alloc(show->memory, from->moves.count * sizeof(exchange *));
    for (size_t i = 0; i < from->moves.count; i++) {
        size_t at = from->positions[i];
        sent[i] = show->sent[at];
        if (at >= show->played ||
            (sent[i] && (sent[i]->status >= 500 || sent[i]->outcome == OUTCOME_DROPPED ||
                         (sent[i]->outcome == OUTCOME_OPEN && !sent[i]->invalid)))) {
            return;
        }
    }
    const entry *kept = corpus_learn(self->pool, show->memory, &from->moves, sent);
    if (kept) {
        archive_entry(self, &kept->moves);
        self->tally->corpus++;
    }
}

// A tool that is waiting as it was asked to explains a silence.
static bool excused_as_slow(worker *self, const performance *show) {
    bool excused = false;
    for (size_t i = 0; i < show->played; i++) {
        const move *one = &show->moves->items[i];
        if (show->sent[i] && !show->sent[i]->answers && show->sent[i]->transmitted &&
            avoid_is_slow_call(self, one)) {
            avoid_charge(self, one, show->patience);
            excused = true;
        }
    }
    self->tally->slow_calls += excused;
    return excused;
}

static size_t count_sighting(worker *self, symptom_kind kind, const char *about) {
    uint64_t hash = hash_mix(slice_hash(slice_of(about)), kind);
    slice key = {(const char *)&hash, sizeof hash};
    size_t *count = table_get(&self->sightings, key);
    if (!count) {
        count = ARENA_NEW(self->memory, size_t);
        table_put(&self->sightings, self->memory, arena_copy(self->memory, key), count);
    }
    return ++*count;
}

// A symptom that cannot be confirmed must not cost a triage each time.
static bool is_due(worker *self, const script *round, const symptom *seen) {
    if (seen->kind <= SYMPTOM_STUCK) {
        // A server that keeps losing its event stream to races only gets a new one.
        return !seen->stream_only || count_sighting(self, seen->kind, NULL) == 1 ||
               !avoid_races(self) || !stage_owns_server(&self->stage);
    }
    size_t count = count_sighting(
        self, seen->kind,
        seen->rule ? seen->rule : move_place(self->pool->era, &round->items[seen->culprit]));
    return (count & (count - 1)) == 0; // the first, second, fourth...
}

static void look_into(worker *self, const performance *show, bool excused) {
    bool restarted = !self->stage.session;
    for (size_t i = 0; i < show->symptoms.count; i++) {
        const symptom *seen = &show->symptoms.items[i];
        if (!(excused && symptom_is_wait(seen)) && is_due(self, show->moves, seen)) {
            triage(self, seen);
            restarted = true;
        }
    }
    // Starts are dear, so the session that confirmed a finding goes on unless it is spoilt.
    if (self->stage.session && restarted &&
        (self->stage.session->disturbed || self->stage.off_era)) {
        stage_close(&self->stage, false);
    }
    self->rounds = restarted ? 0 : self->rounds;
}

size_t round_play(worker *self, standing worst, bool last) {
    played_round *slot = &self->history[self->rounds++ % ROUNDS_REMEMBERED];
    arena *scratch = arena_new();
    arena_clear(slot->memory);
    input_list inputs = choose_inputs(self, slot->memory, worst, last);
    slot->moves = interleave(self, slot->memory, &inputs);
    if (stage_open(&self->stage)) {
        renew_repeated_ids(self, slot);
    }
    if (avoid_races(self)) {
        script_serialise(&slot->moves);
    }
    performance show = {
        .memory = scratch, .moves = &slot->moves, .patience = round_patience(self), .hasty = true};
    stage_play(&self->stage, &show);
    count_moves(self, &show);
    for (size_t i = 0; i < inputs.count && !show.fatal && !self->stage.stale; i++) {
        learn(self, &show, &inputs.items[i]);
    }
    bool excused = show.symptoms.count && symptom_is_wait(&show.symptoms.items[0]) &&
                   excused_as_slow(self, &show);
    stage_release(&self->stage, &show);
    look_into(self, &show, excused);
    // A server that breaks often gets narrow rounds, of which less is lost.
    size_t widest = self->options->rate > 0 ? WIDEST_AT_A_RATE : WIDEST;
    self->width = show.fatal ? (self->width + 1) / 2 : self->width + WIDENING;
    self->width = self->width < widest ? self->width : widest;
    arena_free(scratch);
    return slot->moves.count;
}
