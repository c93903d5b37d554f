// What the probes share whose `item` is one of the four lists.
#ifndef SUITE_PROBES_LISTS_H
#define SUITE_PROBES_LISTS_H

#include "suite/probes/probes.h"

size_t count_lists(plan *of);
const listing *surveyed_list(const probe *p);
const char *list_method(const probe *p);

#endif
