#include "cli/commands.h"
#include "cli/usage.h"
int command_fuzz(int argc, char **argv) {
    (void)argc;
    (void)argv;
    return usage_error(NULL, "fuzz is not written yet");
}
