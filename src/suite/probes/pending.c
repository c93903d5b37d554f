#include "suite/probes/probes.h"
void auth_learn_protection(run *of) {
    (void)of;
}
void auth_test_locked_server(run *of) {
    of->report->locked_out = true;
}
void advise_migration(run *of) {
    (void)of;
}
