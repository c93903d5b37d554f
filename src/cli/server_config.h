// --server-config: an entry of the mcp.json that the user's client reads.
#ifndef CLI_SERVER_CONFIG_H
#define CLI_SERVER_CONFIG_H

#include "cli/target_options.h"

// Fills in the target; what the command line has set stays. Returns NULL, or what is wrong, with
// the file and the line and without any value.
const char *server_config_read(target_options *options);

#endif
