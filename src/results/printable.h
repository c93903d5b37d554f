// Which characters of someone else's text may be shown as they are.
#ifndef RESULTS_PRINTABLE_H
#define RESULTS_PRINTABLE_H

#include "base/slice.h"

// The length of the character at the front of `rest`; 0 if it is invalid UTF-8, a control, an
// invisible or reordering character, or the start of a CI runner's `##[command]`.
size_t printable_character(slice rest);
// The length of the longest prefix that is made of such characters.
size_t printable_prefix(slice rest);

#endif
