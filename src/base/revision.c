#include "base/revision.h"

const char *revision_name(revision which) {
    static const char *const names[] = {"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25",
                                        "2026-07-28"};
    return which < REVISION_COUNT ? names[which] : "unknown";
}

revision revision_parse(slice name) {
    revision which = 0;
    while (which < REVISION_COUNT && !slice_is(name, revision_name(which))) {
        which++;
    }
    return which;
}

unsigned revision_parse_range(slice range) {
    if (slice_is_nocase(range, "all")) {
        return REVISIONS_ALL;
    }
    size_t dots = slice_find(range, slice_of(".."));
    revision first = revision_parse(slice_part(range, 0, dots));
    revision last = dots == SIZE_MAX ? first : revision_parse(slice_from(range, dots + 2));
    return first <= last && last < REVISION_COUNT ? REVISION_BIT(last + 1) - REVISION_BIT(first)
                                                  : 0;
}
