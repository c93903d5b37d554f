#include "cli/target_options.h"
const char *target_read_server_config(target_options *options) {
    (void)options;
    return "--server-config is not written yet";
}
