#include "results/results.h"

constexpr int EXCERPT_BYTES = 600;
constexpr int EXCERPT_LEAD = 200; // before the mark
constexpr int WINDOW_REACH = 16 * 1024;
// A secret that the window's edge cuts to under eight bytes is not recognised. Escaped, those
// bytes still lie within this distance of the edge.
constexpr int EDGE_GUARD = 96;

const char *wire_direction_name(wire_direction direction) {
    return direction == WIRE_SENT ? "sent" : direction == WIRE_RECEIVED ? "received" : "event";
}

const char *verdict_name(verdict which) {
    static const char *const names[] = {"skip", "untested", "pass", "note", "warn", "fail"};
    return which < VERDICT_COUNT ? names[which] : "unknown";
}

verdict verdict_parse(slice name) {
    verdict which = 0;
    while (which < VERDICT_COUNT && !slice_is_nocase(name, verdict_name(which))) {
        which++;
    }
    return which;
}

bool verdict_reaches(verdict which, verdict fail_on) {
    return which >= fail_on && (which >= VERDICT_WARN || which == VERDICT_UNTESTED);
}

exit_status report_conclude(run_report *report, verdict fail_on) {
    report->fail_on = fail_on;
    bool judged = false;
    bool proven = false;
    bool gaps = false;
    for (size_t i = 0; i < report->results.count; i++) {
        const result *item = &report->results.items[i];
        bool counts = !item->known && verdict_reaches(item->verdict, fail_on);
        judged |= item->verdict >= VERDICT_PASS;
        proven |= counts && item->verdict != VERDICT_UNTESTED;
        gaps |= counts && item->verdict == VERDICT_UNTESTED;
    }
    if (!report->incomplete && report->locked_out) {
        report->incomplete = "the server never let us in";
    } else if (!report->incomplete && !judged) {
        report->incomplete = "no rule was judged: the selected rules do not apply to this server, "
                             "cannot be checked from outside, or nothing exercised them";
    }
    if (report->locked_out || (report->incomplete && !proven)) {
        return report->status = EXIT_UNTESTED;
    }
    return report->status = proven || gaps || report->stale.count ? EXIT_FAILED : EXIT_PASSED;
}

static size_t clamp(size_t value, size_t low, size_t high) {
    return value < low ? low : value > high ? high : value;
}

static size_t back(size_t from, size_t distance) {
    return from > distance ? from - distance : 0;
}

// Steps back to the start of a UTF-8 character.
static size_t character_start(slice bytes, size_t at) {
    for (int steps = 0; steps < 3 && at && at < bytes.len; steps++) {
        at -= ((unsigned char)bytes.data[at] & 0xC0U) == 0x80;
    }
    return at;
}

wire_line wire_excerpt(arena *memory, const secrets *known, wire_line line) {
    size_t mark = line.mark_len ? clamp(line.mark, 0, line.bytes.len) : 0;
    size_t before = back(mark, WINDOW_REACH);
    slice window = slice_part(line.bytes, before, mark - before + WINDOW_REACH);
    size_t after = line.bytes.len - before - window.len;
    size_t start = mark - before;
    size_t end = start + clamp(line.mark_len, 0, window.len - start);

    arena *work = arena_new();
    slice clean = secrets_redact_range(known, work, window, &start, &end);
    size_t low = before ? clamp(EDGE_GUARD, 0, start) : 0;
    bool cut = after || (line.cut_after && line.bytes.len > EXCERPT_BYTES);
    size_t high = cut ? clamp(back(clean.len, EDGE_GUARD), start, clean.len) : clean.len;
    size_t to = clamp(back(start, EXCERPT_LEAD) + EXCERPT_BYTES, low, high);
    size_t from = character_start(clean, clamp(back(to, EXCERPT_BYTES), low, to));
    to = clamp(character_start(clean, to), from, to);

    line.bytes = arena_copy(memory, slice_part(clean, from, to - from));
    line.mark_len = line.mark_len ? clamp(end, from, to) - clamp(start, from, to) : 0;
    line.mark = line.mark_len ? clamp(start, from, to) - from : 0;
    line.cut_before += before + from;
    line.cut_after += after + clean.len - to;
    arena_free(work);
    return line;
}
