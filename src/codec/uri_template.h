// URI templates: RFC 6570, level 4.
#ifndef CODEC_URI_TEMPLATE_H
#define CODEC_URI_TEMPLATE_H

#include "base/arena.h"

bool uri_template_valid(slice text);
// The URI with every variable set to `value`. Stray characters are escaped, and an
// unknown kind of name such as {user-id} is still a variable.
const char *uri_template_expand(arena *memory, const char *pattern, const char *value);
// NULL when there is none.
const char *uri_template_first_variable(arena *memory, const char *pattern);

#endif
