#include "cli/variables.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>

const char *variables_get(const launch *command, slice name) {
    for (size_t i = command->environment.count; i-- > 0;) {
        slice value = slice_of(command->environment.items[i]);
        if (slice_equal(slice_next(&value, '='), name)) {
            return command->environment.items[i] + name.len + 1;
        }
    }
    return NULL;
}

static const char *from_environment(const variable_scope *scope, const char *name) {
    const char *value = variables_get(scope->given, slice_of(name));
    value = value ? value : getenv(name);
    if (value) {
        secrets_add_environment(scope->secrets, arena_format(scope->memory, "%s=%s", name, value));
    }
    return value;
}

// An editor would prompt. A variable keeps the answer off the command line.
static const char *from_input(const variable_scope *scope, const char *id, const char **error) {
    const char *name = secrets_variable_name(scope->memory, "MCP_INPUT_", slice_of(id));
    const cJSON *declared = NULL;
    JSON_EACH (input, scope->inputs) {
        declared = text_is(json_get_text(input, "id"), id) ? input : declared;
    }
    const char *value = from_environment(scope, name);
    value = value ? value : json_get_text(declared, "default");
    if (!value) {
        *error =
            arena_format(scope->memory, "${input:%s} needs a value: set the variable %s", id, name);
    } else if (!declared || cJSON_IsTrue(json_get(declared, "password"))) {
        secrets_add(scope->secrets, name, slice_of(value));
    }
    return value;
}

static const char *predefined(const variable_scope *scope, const char *name) {
    return text_among(name, "workspaceFolder workspaceRoot") ? scope->workspace
           : text_is(name, "workspaceFolderBasename")        ? basename(scope->workspace)
           : text_is(name, "userHome")                       ? getenv("HOME")
           : text_among(name, "pathSeparator /")             ? "/"
                                                             : NULL;
}

static const char *resolve(const variable_scope *scope, slice reference, const char **error) {
    arena *memory = scope->memory;
    size_t split = slice_find(reference, slice_of(":-"));
    const char *name = arena_text(memory, slice_trim(slice_part(reference, 0, split)));
    if (text_starts(name, "input:")) {
        return from_input(scope, name + strlen("input:"), error);
    }
    const char *value = predefined(scope, name);
    name += text_starts(name, "env:") ? strlen("env:") : 0;
    value = value ? value : from_environment(scope, name);
    if (split != SIZE_MAX && !slice_of(value).len) {
        return arena_text(memory, slice_from(reference, split + 2));
    }
    value = !value && text_is(name, "CLAUDE_PROJECT_DIR") ? scope->workspace : value;
    if (!value) {
        *error = arena_format(memory,
                              strchr(name, ':') ? "only an editor can fill in ${%s}"
                                                : "the variable %s is not set",
                              name);
    }
    return value;
}

char *variables_expand(const variable_scope *scope, const char *text, const char **error) {
    buffer out = {0};
    for (const char *start, *end; (start = strstr(text, "${")) && (end = strchr(start, '}'));
         text = end + 1) {
        const char *value = resolve(scope, (slice){start + 2, (size_t)(end - start - 2)}, error);
        if (!value) {
            buffer_free(&out);
            return NULL;
        }
        buffer_add(&out, (slice){text, (size_t)(start - text)});
        buffer_text(&out, value);
    }
    buffer_text(&out, text);
    return (char *)buffer_finish(&out, scope->memory).data;
}

// Takes a value off `rest`, with the remainder of its last line. False if a quote stays open.
static bool take_value(slice *rest, buffer *out) {
    size_t at = strspn(rest->data, " \t");
    char quote = rest->data[at];
    if (quote != '"' && quote != '\'') {
        slice line = slice_next(rest, '\n');
        buffer_add(out, slice_trim(slice_part(line, 0, slice_find(line, slice_of(" #")))));
        return true;
    }
    for (at++; at < rest->len && rest->data[at] != quote; at++) {
        char byte = rest->data[at];
        if (quote == '"' && byte == '\\' && strspn(rest->data + at + 1, "n\"\\")) {
            byte = (char)(rest->data[++at] == 'n' ? '\n' : rest->data[at]);
        }
        if (byte != '\r') {
            buffer_byte(out, byte);
        }
    }
    bool closed = at < rest->len;
    *rest = slice_from(*rest, at);
    slice_next(rest, '\n');
    return closed;
}

const char *variables_read_file(arena *memory, slice text, launch *command) {
    const launch before = *command;
    for (slice rest = text; rest.len;) {
        slice start = rest;
        slice line = slice_trim(slice_next(&rest, '\n'));
        if (!line.len || line.data[0] == '#') {
            continue;
        }
        slice words = slice_part(line, 0, slice_find(line, slice_of("=")));
        bool valid = words.len < line.len;
        slice name = slice_word(&words);
        name = words.len && slice_is(name, "export") ? slice_word(&words) : name;
        buffer value = {0};
        if (valid) {
            rest = slice_from(start, slice_find(start, slice_of("=")) + 1);
            valid = name.len && !words.len && (!rest.len || take_value(&rest, &value));
        }
        if (valid && !variables_get(&before, name)) {
            LIST_ADD(memory, command->environment,
                     arena_format(memory, "%.*s=%s", SLICE_ARG(name), buffer_slice(&value).data));
        }
        buffer_free(&value);
        if (!valid) {
            return arena_format(memory, "line %zu: expected NAME=VALUE, with any quote closed",
                                file_line_at(text, (size_t)(start.data - text.data)));
        }
    }
    return NULL;
}
