#include "hook.h"
bool hook(moment *now) {
    (void)now;
    return false;
}
bool duty(call *self, const char *label) {
    (void)self, (void)label;
    return true;
}
bool http_duty(exchange *http, const char *label) {
    (void)http, (void)label;
    return true;
}
bool server_duty(server *host, const char *label, buffer *made) {
    (void)host, (void)label, (void)made;
    return true;
}
bool faults_enable(server *host, const char *name) {
    (void)host, (void)name;
    return false;
}
cJSON *faults_describe(arena *memory) {
    return json_new(memory, cJSON_Array);
}
