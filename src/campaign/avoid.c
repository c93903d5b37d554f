#include "campaign/worker.h"

constexpr int MOST_AVOIDED = 500;
// A place rests while it has lost more than a second and this share of the campaign.
constexpr double share_of_time = 0.2;
// A time-out or a restart buys nothing, unlike the wait for a slow answer, so it counts more.
constexpr double long_loss = 0.25;
constexpr double long_loss_weight = 5;

account *avoid_account(worker *self, const move *one) {
    slice place = slice_of(move_place(self->pool->era, one));
    account *found = table_get(&self->accounts, place);
    if (!found) {
        found = arena_alloc(self->memory, 2 * sizeof(account));
        table_put(&self->accounts, self->memory, place, found);
    }
    return found + (one->standing != STANDING_VALID);
}

void avoid_charge(worker *self, const move *one, double seconds) {
    avoid_account(self, one)->debt += seconds * (seconds > long_loss ? long_loss_weight : 1);
}

static bool spares_the_harmless(const worker *self, const traits *avoided) {
    for (size_t i = 0; i < self->pool->harmless.count; i++) {
        if (traits_within(avoided, &self->pool->harmless.items[i])) {
            return false;
        }
    }
    return true;
}

// Two harmful inputs widen to what they share, unless a harmless one has all that too.
void avoid_learn(worker *self, const script *harmful) {
    constexpr int ENOUGH_TO_COMPARE = 20;
    arena *scratch = arena_new();
    traits own = traits_of(scratch, self->pool->era, harmful);
    traits *widened = NULL;
    traits best = {0};
    for (size_t i = 0; i < self->avoided.count && self->pool->harmless.count >= ENOUGH_TO_COMPARE;
         i++) {
        traits shared = traits_shared(scratch, &self->avoided.items[i], &own);
        if (shared.count > best.count && spares_the_harmless(self, &shared)) {
            best = shared;
            widened = &self->avoided.items[i];
        }
    }
    if (widened) {
        *widened = traits_shared(self->memory, widened, &own);
    } else if (own.count && self->avoided.count < MOST_AVOIDED && spares_the_harmless(self, &own)) {
        LIST_ADD(self->memory, self->avoided, traits_shared(self->memory, &own, &own));
    }
    arena_free(scratch);
}

static double allowance(const worker *self) {
    return 1 + share_of_time * client_now(self->stage.client);
}

bool avoid_invalid_input(const worker *self) {
    return self->lost.to_invalid_input > 2 * allowance(self);
}

bool avoid_races(const worker *self) {
    return self->lost.to_races > allowance(self);
}

bool avoid_may_spend(const worker *self) {
    return self->lost.in_vain <= allowance(self);
}

bool avoid_input(worker *self, arena *scratch, const script *input) {
    double allowed = allowance(self);
    for (size_t i = 0; i < input->count; i++) {
        if (avoid_account(self, &input->items[i])->debt > allowed) {
            return true;
        }
    }
    traits own = self->avoided.count ? traits_of(scratch, self->pool->era, input) : (traits){0};
    for (size_t i = 0; i < self->avoided.count; i++) {
        if (traits_within(&self->avoided.items[i], &own)) {
            return true;
        }
    }
    return false;
}

static bool speaks_of_time(arena *memory, const char *name) {
    static const char *const parts[] = {"sleep", "wait",    "delay", "duration", "second",
                                        "milli", "timeout", "slow",  "interval", "long",
                                        "poll",  "watch",   "pause", "minute"};
    slice lower = slice_of(arena_lower(memory, slice_of(name)));
    bool found = slice_is(lower, "ms") || slice_ends(lower, "_ms") ||
                 slice_ends(slice_of(name), "Ms") || slice_ends(lower, "secs");
    for (size_t i = 0; i < COUNT(parts); i++) {
        found |= slice_contains(lower, parts[i]);
    }
    return found;
}

bool avoid_is_slow_call(worker *self, const move *one) {
    arena *scratch = arena_new();
    const listed *tool = move_tool(self->pool->era, one);
    bool slow = tool && speaks_of_time(scratch, tool->key);
    JSON_EACH (argument, tool ? json_at(one->body, "/params/arguments") : NULL) {
        slow |= speaks_of_time(scratch, argument->string);
    }
    if (!tool && move_hides_call(scratch, one)) {
        slow = speaks_of_time(scratch, move_bytes(scratch, one).data);
    }
    arena_free(scratch);
    return slow;
}
