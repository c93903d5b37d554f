#include "schema/example.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int LARGEST_FACTOR = 1000;

typedef struct {
    double value;
    bool exclusive;
} bound;

cJSON *number_node(arena *memory, double number) {
    if (!isfinite(number)) {
        return NULL;
    }
    char text[32];
    if (number == floor(number) && fabs(number) < 1e19) {
        snprintf(text, sizeof text, "%.0f", number + 0.0); // adding 0 turns -0 into 0
    } else {
        snprintf(text, sizeof text, "%.15g", number);
    }
    return json_read(memory, slice_of(text));
}

// The lower bound for `side` 1, the upper for -1.
static bound tightest(nodes parts, keyword_id inclusive, keyword_id exclusive, double side) {
    bound found = {-side * INFINITY, false};
    PART_EACH (part, parts) {
        const cJSON *limit = node_get(part, inclusive);
        if (limit && limit->valuedouble * side > found.value * side) {
            found = (bound){limit->valuedouble, false};
        }
        limit = node_get(part, exclusive);
        if (limit && limit->valuedouble * side >= found.value * side) {
            found = (bound){limit->valuedouble, true};
        }
    }
    return found;
}

static bool is_whole(double number) {
    return fabs(number - round(number)) < 1e-9;
}

// The least common multiple of the steps, as far as a short search finds it; 0 for no step.
static double common_step(nodes parts, bool integer) {
    double step = integer;
    PART_EACH (part, parts) {
        const cJSON *divisor = node_get(part, KW_MULTIPLE_OF);
        if (!divisor) {
            continue;
        }
        int factor = 1;
        while (step > 0 && factor < LARGEST_FACTOR &&
               !is_whole(divisor->valuedouble * factor / step)) {
            factor++;
        }
        step = factor < LARGEST_FACTOR ? divisor->valuedouble * factor : step;
    }
    return step;
}

// The first whole number of steps on `side` of the bound.
static double steps_to(bound limit, double step, double side) {
    double steps = limit.value / step;
    return is_whole(steps) ? round(steps) + side * limit.exclusive : side * ceil(steps * side);
}

static double wanted(const scalar_request *request, double first, double last, double step) {
    double plain = fmin(fmax(fmax(round(1 / step), 1), first), last);
    if (request->dice) {
        double choices[] = {
            first, last, first + 1, last - 1, 0, -1, plain + (double)rng_below(request->dice, 100)};
        double choice = choices[rng_below(request->dice, COUNT(choices))];
        if (choice >= first && choice <= last && fabs(choice * step) <= JSON_MAX_SAFE_INTEGER) {
            return choice;
        }
    }
    // Upwards from the plain value while there is room, then downwards.
    double variant = (double)request->variant;
    return plain + variant <= last ? plain + variant : fmax(last - variant, first);
}

cJSON *example_number(const scalar_request *request, bool integer) {
    bound low = tightest(request->parts, KW_MINIMUM, KW_EXCLUSIVE_MINIMUM, 1);
    bound high = tightest(request->parts, KW_MAXIMUM, KW_EXCLUSIVE_MAXIMUM, -1);
    double step = common_step(request->parts, integer);
    bool any_fraction = step == 0;
    if (any_fraction) {
        step = request->variant || (request->dice && rng_below(request->dice, 2)) ? 0.5 : 1;
    }
    double first = steps_to(low, step, 1);
    double last = steps_to(high, step, -1);
    if (any_fraction && last - first < (double)request->variant) {
        return number_node(request->memory,
                           low.value + (high.value - low.value) / (2 + (double)request->variant));
    }
    double number = wanted(request, first, last, step) * step;
    if (fabs(number) > JSON_MAX_SAFE_INTEGER && request->variant % 2 == 0) {
        // Past the precision of doubles only the bound's own spelling is sure to be exact.
        const cJSON *limit = parts_get(request->parts, number > 0 ? KW_MINIMUM : KW_MAXIMUM);
        if (limit) {
            return json_copy(request->memory, limit);
        }
    }
    return number_node(request->memory, number);
}
