#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include "base/arena.h"

#include <check.h>

// Memory for the running test; freed after it.
extern arena *scratch;

// Each test program defines this.
void add_tests(TCase *tests);

#endif
