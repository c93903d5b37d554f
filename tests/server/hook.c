// The faults that exist, and running those that were chosen.
#include "fault.h"
#include "fault_tables.h"
#include "http.h"

#define TABLE(name) extern const fault name[];
FAULT_TABLES
#undef TABLE
#define TABLE(name) name,
static const fault *const tables[] = {FAULT_TABLES};

bool hook(moment *now) {
    for (size_t i = 0; i < now->server->faults.count && !now->stop; i++) {
        const fault_step *step = now->server->faults.items[i];
        if (step->at == now->at && fault_applies(now, step->when)) {
            step->act(now, step);
        }
    }
    return now->stop;
}

bool duty(call *self, const char *label) {
    return !hook(&(moment){.at = AT_DUTY, .server = self->server, .call = self, .label = label});
}

bool http_duty(exchange *http, const char *label) {
    return !hook(
        &(moment){.at = AT_DUTY, .server = http->channel.server, .http = http, .label = label});
}

bool server_duty(server *host, const char *label, buffer *made) {
    return !hook(&(moment){.at = AT_DUTY, .server = host, .label = label, .bytes = made});
}

static const fault *fault_named(const char *name) {
    for (size_t i = 0; i < COUNT(tables); i++) {
        for (const fault *each = tables[i]; each->name; each++) {
            if (text_is(each->name, name)) {
                return each;
            }
        }
    }
    return NULL;
}

// faults_enable() has put the other fault's steps in its place.
void fault_include(moment *, const fault_step *) {}

bool faults_enable(server *host, const char *name) {
    const fault *chosen = fault_named(name);
    for (const fault_step *step = chosen ? chosen->steps : NULL; step && step->act; step++) {
        if (step->act != fault_include) {
            LIST_ADD(host->memory, host->faults, step);
        } else if (!faults_enable(host, step->what)) {
            return false;
        }
    }
    return chosen != NULL;
}

static void describe_setup(arena *memory, cJSON *entry, slice setup) {
    cJSON *arguments = json_get(entry, "server");
    while (setup.len) {
        const char *word = arena_text(memory, slice_word(&setup));
        if (text_is(word, "|")) {
            arguments = json_get(entry, "check");
        } else if (text_starts(word, "also:")) {
            json_append(json_get(entry, "also"), NULL, json_string(memory, word + sizeof "also"));
        } else if (text_among(word, "config namespace")) {
            json_set(memory, entry, word, json_new(memory, cJSON_True));
        } else {
            json_append(arguments, NULL, json_string(memory, word));
        }
    }
}

cJSON *faults_describe(arena *memory, bool planted) {
    cJSON *all = json_new(memory, cJSON_Array);
    for (size_t i = 0; i < COUNT(tables); i++) {
        for (const fault *each = tables[i]; each->name; each++) {
            slice name = slice_of(each->name);
            if (slice_starts(name, PLANTED) != planted) {
                continue;
            }
            const char *rule = each->rule ? each->rule : arena_text(memory, slice_next(&name, '/'));
            cJSON *entry = json_build(memory,
                                      "{'name':%s,'rule':%s,'verdict':%s,'server':[],'check':[],"
                                      "'also':[],'config':false,'namespace':false}",
                                      each->name, *rule ? rule : NULL, each->verdict);
            describe_setup(memory, entry, slice_of(each->setup));
            json_append(all, NULL, entry);
        }
    }
    return all;
}
