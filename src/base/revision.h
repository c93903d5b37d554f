// The revisions of MCP, oldest first.
#ifndef BASE_REVISION_H
#define BASE_REVISION_H

#include "base/slice.h"

typedef enum {
    REVISION_2024_11_05,
    REVISION_2025_03_26,
    REVISION_2025_06_18,
    REVISION_2025_11_25,
    REVISION_2026_07_28,
    REVISION_COUNT,
    REVISION_MODERN = REVISION_2026_07_28,
    REVISION_NEWEST_LEGACY = REVISION_2025_11_25,
} revision;

// A set of revisions is a mask of these bits.
#define REVISION_BIT(r) (1U << (unsigned)(r))
#define REVISIONS_ALL (REVISION_BIT(REVISION_COUNT) - 1)

const char *revision_name(revision which);
// REVISION_COUNT for any other text.
revision revision_parse(slice name);
// The set written as `all`, `R` or `R..R`; 0 for any other text.
unsigned revision_parse_range(slice range);

#endif
