// Credentials that no output may hold.
#ifndef RESULTS_SECRETS_H
#define RESULTS_SECRETS_H

#include "base/arena.h"

typedef struct secrets secrets;

secrets *secrets_new(arena *memory);
// From now on `value` is shown as ${variable}.
void secrets_add(secrets *known, const char *variable, slice value);
// These add the parts that are credentials, if any.
void secrets_add_header(secrets *known, slice name, slice value);
void secrets_add_url(secrets *known, const char *url);
void secrets_add_environment(secrets *known, const char *name_equals_value);
void secrets_add_arguments(secrets *known, char *const *argv);

// `bytes` without any secret: whole, cut short, JSON-escaped, percent-encoded or in Base64.
// Returns `bytes` itself when it holds none. `known` may be NULL.
slice secrets_redact(const secrets *known, arena *memory, slice bytes);
// Always a copy; NULL stays NULL.
const char *secrets_redact_text(const secrets *known, arena *memory, const char *text);

#endif
