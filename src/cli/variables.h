// The ${...} references of mcp.json, and .env files.
#ifndef CLI_VARIABLES_H
#define CLI_VARIABLES_H

#include "codec/json.h"
#include "results/secrets.h"
#include "transport/process.h"

typedef struct {
    arena *memory;
    secrets *secrets; // learns the credentials that references bring in
    const char *workspace;
    const cJSON *inputs; // VS Code's declarations
    const launch *given; // its environment comes before ours
} variable_scope;

// `text` with every reference replaced. NULL, with `error` set, when one has no value.
char *variables_expand(const variable_scope *scope, const char *text, const char **error);
// The value that `command` gives the variable, or NULL.
const char *variables_get(const launch *command, slice name);
// Adds the assignments of a .env file, except to variables that `command` has already.
// Returns NULL, or "line N: cause".
const char *variables_read_file(arena *memory, slice text, launch *command);

#endif
