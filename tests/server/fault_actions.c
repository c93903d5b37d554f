// The stock actions of faults.
#include "fault.h"
#include "http.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

constexpr int MOST_MARKS = 65536;

static cJSON *expand_json(const moment *now, const char *pattern) {
    buffer text = {0};
    fault_expand(&text, now, pattern);
    cJSON *value = json_parse(moment_memory(now), buffer_slice(&text)).value;
    if (!value) {
        fprintf(stderr, "mcpassay-server: a fault's template is not JSON: %s\n", text.data);
        abort();
    }
    buffer_free(&text);
    return value;
}

static int number_of(const fault_step *step) {
    return (int)strtol(step->what, NULL, 10);
}

// In the pointer, `*` stands for every child and `=NAME` for the child with that name.
static void edit_at(arena *memory, cJSON *root, const char *pointer, const cJSON *value) {
    const char *choice = strpbrk(pointer, "*=");
    if (!choice) {
        json_set_at(memory, root, pointer, json_copy(memory, value));
        return;
    }
    const char *rest = choice + strcspn(choice, "/");
    slice name = {choice + 1, (size_t)(rest - choice) - 1};
    cJSON *parent =
        json_at(root, arena_text(memory, (slice){pointer, (size_t)(choice - pointer) - 1}));
    for (cJSON *next, *child = json_first(parent); child; child = next) {
        next = child->next;
        if (*choice == '=' && !slice_equal(name, slice_of(json_get_text(child, "name")))) {
            continue;
        }
        if (*rest) {
            edit_at(memory, child, rest, value);
        } else {
            cJSON_DetachItemViaPointer(parent, child);
        }
    }
}

void fault_edit(moment *now, const fault_step *step) {
    arena *memory = moment_memory(now);
    if (now->at == AT_MESSAGE) {
        now->message = json_copy(memory, now->message); // it shares parts with the catalogue
    }
    const cJSON *value = step->value ? expand_json(now, step->value) : NULL;
    if (*step->what) {
        edit_at(memory, now->message, step->what, value);
    } else {
        now->message = json_copy(memory, value);
    }
}

void fault_stop(moment *now, const fault_step *) {
    now->stop = true;
    if (now->at == AT_REQUEST) {
        call_end(now->call);
    }
}

void fault_refuse(moment *now, const fault_step *step) {
    now->stop = true;
    call_fail(now->call, "refused", number_of(step), "The request was refused.", NULL);
}

void fault_answer(moment *now, const fault_step *step) {
    if (now->call->id) {
        now->stop = true;
        call_result(now->call, expand_json(now, step->what));
    }
}

void fault_emit(moment *now, const fault_step *step) {
    channel *out = now->out ? now->out : now->call ? now->call->out : NULL;
    if (out) {
        out->send(out, now->call, step->what ? expand_json(now, step->what) : now->message);
    }
}

void fault_delay(moment *now, const fault_step *step) {
    now->call->delay_ms = number_of(step);
}

void fault_exit(moment *, const fault_step *step) {
    fflush(stdout);
    _exit(number_of(step));
}

void fault_mark(moment *now, const fault_step *step) {
    server *host = now->server;
    buffer key = {0};
    fault_expand(&key, now, step->what);
    bool *mark = table_get(&host->fault_marks, buffer_slice(&key));
    if (!mark && host->fault_marks.count < MOST_MARKS) {
        mark = ARENA_NEW(host->memory, bool);
        table_put(&host->fault_marks, host->memory, arena_copy(host->memory, buffer_slice(&key)),
                  mark);
    }
    if (mark) {
        *mark = step->value != NULL;
    }
    buffer_free(&key);
}

static void splice(const moment *now, buffer *bytes, size_t start, size_t len,
                   const char *pattern) {
    buffer changed = {0};
    buffer_add(&changed, slice_part(buffer_slice(bytes), 0, start));
    fault_expand(&changed, now, pattern);
    buffer_add(&changed, slice_from(buffer_slice(bytes), start + len));
    buffer_free(bytes);
    *bytes = changed;
}

void fault_rewrite(moment *now, const fault_step *step) {
    buffer old = {0};
    fault_expand(&old, now, step->what);
    if (now->bytes) {
        size_t start = step->what ? slice_find(buffer_slice(now->bytes), buffer_slice(&old)) : 0;
        if (start != SIZE_MAX) {
            splice(now, now->bytes, start, step->what ? old.len : now->bytes->len, step->value);
        }
    }
    buffer_free(&old);
}

void fault_wrap(moment *now, const fault_step *step) {
    if (now->bytes) {
        splice(now, now->bytes, 0, 0, step->what);
        fault_expand(now->bytes, now, step->value);
    }
}

void fault_print(moment *now, const fault_step *step) {
    if (now->server->options.http) {
        return; // stdout then holds the URL, and no messages
    }
    buffer text = {0};
    fault_expand(&text, now, step->what);
    fputs(text.data, stdout);
    fflush(stdout);
    buffer_free(&text);
}

void fault_status(moment *now, const fault_step *step) {
    now->status = number_of(step);
}

void fault_header(moment *now, const fault_step *step) {
    buffer kept = {0};
    for (slice rest = buffer_slice(now->bytes); rest.len;) {
        slice line = slice_next(&rest, '\n');
        if (!slice_starts(line, step->what)) {
            buffer_format(&kept, "%.*s\n", SLICE_ARG(line));
        }
    }
    if (step->value) {
        buffer_format(&kept, "%s: ", step->what);
        fault_expand(&kept, now, step->value);
        buffer_text(&kept, "\r\n");
    }
    buffer_free(now->bytes);
    *now->bytes = kept;
}

void fault_body(moment *now, const fault_step *step) {
    if (now->body) {
        splice(now, now->body, 0, now->body->len, step->what);
    }
}

void fault_reply(moment *now, const fault_step *step) {
    now->stop = true;
    exchange_reply(now->http, number_of(step), NULL);
}

void fault_indent(moment *now, const fault_step *) {
    buffer_clear(now->bytes);
    json_write_indented(now->bytes, now->message);
}

void fault_hang_up(moment *now, const fault_step *) {
    exchange *http = moment_http(now);
    if (http) {
        exchange_open_stream(http, now->call);
        exchange_hang_up(http);
    }
}

// Replaces the id line of an event.
void fault_event_id(moment *now, const fault_step *step) {
    slice frame = buffer_slice(now->bytes);
    size_t line = slice_starts(frame, "id:") ? slice_next(&frame, '\n').len + 1 : 0;
    splice(now, now->bytes, 0, line, step->what);
}

void fault_drop_later(moment *now, const fault_step *step) {
    call_wait(now->call, number_of(step), call_end);
}
