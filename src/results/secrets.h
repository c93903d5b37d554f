// Credentials that no output may hold.
#ifndef RESULTS_SECRETS_H
#define RESULTS_SECRETS_H

#include "base/buffer.h"

typedef struct secrets secrets;

secrets *secrets_new(arena *memory);
// From now on `value` is shown as ${variable}. Values under three bytes are ignored.
void secrets_add(secrets *known, const char *variable, slice value);
// For a value that came from no variable. It takes the name of an environment variable that holds
// it, or else one made from `label`: MCP_X_API_KEY for "X-Api-Key".
void secrets_add_labelled(secrets *known, slice label, slice value);
// A name that every shell takes for a variable; in upper case if it has a prefix.
const char *secrets_variable_name(arena *memory, const char *prefix, slice label);
// These add the parts that are credentials, if any.
void secrets_add_header(secrets *known, slice name, slice value);
void secrets_add_url(secrets *known, const char *url);
void secrets_add_environment(secrets *known, const char *name_equals_value);
// The same for a variable that is set for the server alone, where any value that looks generated
// counts.
void secrets_add_setting(secrets *known, const char *name_equals_value);
void secrets_add_arguments(secrets *known, char *const *argv);

// `bytes` without any secret: whole, cut short, JSON-escaped, percent-encoded or in Base64.
// Returns `bytes` itself when it holds none. `known` may be NULL.
slice secrets_redact(const secrets *known, arena *memory, slice bytes);
// Always a copy; NULL stays NULL.
const char *secrets_redact_text(const secrets *known, arena *memory, const char *text);
// secrets_redact, which also moves the range from `*start` to `*end` along with its bytes.
slice secrets_redact_range(const secrets *known, arena *memory, slice bytes, size_t *start,
                           size_t *end);
// Writes `bytes` as one shell word of printable text, with secrets as "${VARIABLE}". A plain word
// stays unquoted. No shell word can hold NUL: put that in a printf format instead.
void secrets_write_shell_word(const secrets *known, buffer *out, slice bytes);

#endif
