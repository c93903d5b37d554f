// The rules for tool definitions, applied to a file.
#ifndef SUITE_LINT_H
#define SUITE_LINT_H

#include "results/results.h"

// Adds the results to `report`. Returns NULL, or why the text holds no tool definitions.
const char *lint_tools(arena *memory, slice text, revision in, run_report *report);

#endif
