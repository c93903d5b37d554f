// The user's --config files (docs/config.md), merged into one checked JSON tree.
#ifndef SUITE_CONFIG_H
#define SUITE_CONFIG_H

#include "client/client.h"
#include "codec/json.h"

// Merges a file, or a built-in preset, into the object `config`. Returns NULL, or
// "FILE: line N: cause".
const char *config_add(cJSON *config, arena *memory, const char *path);
// Lets every tool that the configuration names run.
void config_name_tools(const cJSON *config, arena *memory, tool_policy *policy);
// The trigger of that name, or NULL.
const cJSON *config_trigger(const cJSON *config, const char *name);
// The value of the token under `key`, or NULL.
const char *config_token(const cJSON *config, const char *key);

#endif
