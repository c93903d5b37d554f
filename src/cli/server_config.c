#include "cli/server_config.h"

#include "base/file.h"
#include "cli/variables.h"
#include "transport/url.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    target_options *options;
    arena *memory;
    slice text;
    launch command; // starts as the command line's
    variable_scope scope;
    bool of_project; // clients run such a file's commands in the workspace
    const char *error;
} reader;

// The first complaint is kept, so the steps need not check each other.
PRINTF_LIKE(3, 4) static void complain(reader *in, const cJSON *at, const char *format, ...) {
    va_list args;
    va_start(args, format);
    if (!in->error) {
        in->error =
            arena_format(in->memory, "line %zu: %s", file_line_at(in->text, json_offset(at)),
                         arena_vformat(in->memory, format, args));
    }
    va_end(args);
}

// The member under the first of these names that is there. Clients disagree on names.
static const cJSON *member(const cJSON *object, const char *names) {
    for (slice rest = slice_of(names); rest.len && cJSON_IsObject(object);) {
        slice name = slice_word(&rest);
        JSON_EACH (item, object) {
            if (slice_is_nocase(name, item->string) && !cJSON_IsNull(item)) {
                return item;
            }
        }
    }
    return NULL;
}

static const cJSON *container(reader *in, const cJSON *entry, const char *names, int type) {
    const cJSON *found = member(entry, names);
    if (found && found->type != type) {
        complain(in, found, "\"%s\" must be %s, not %s", found->string,
                 type == cJSON_Array ? "an array" : "an object", json_kind(found));
        return NULL;
    }
    return found;
}

static char *expand(reader *in, const cJSON *value) {
    const char *text = cJSON_IsBool(value) ? json_print(in->memory, value) : value->valuestring;
    const char *error =
        text ? NULL : arena_format(in->memory, "expected a string, not %s", json_kind(value));
    char *expanded = text ? variables_expand(&in->scope, text, &error) : NULL;
    if (!expanded) {
        complain(in, value, "%s", error);
    }
    return expanded ? expanded : "";
}

static char *with_home(const reader *in, char *path) {
    const char *home = getenv("HOME");
    return home && text_starts(path, "~/") ? arena_format(in->memory, "%s%s", home, path + 1)
                                           : path;
}

static const char *expand_path(reader *in, const cJSON *value) {
    const char *path = with_home(in, expand(in, value));
    return *path == '/' ? path : arena_format(in->memory, "%s/%s", in->scope.workspace, path);
}

// The file's folder, or the one above a folder such as .vscode. A file in the home folder serves
// every project, so its workspace is the current one.
static void find_workspace(reader *in) {
    const char *path = in->options->server_config;
    char *real = realpath(dirname(arena_text(in->memory, slice_of(path))), NULL);
    char *folder = arena_text(in->memory, slice_of(real ? real : "."));
    free(real);
    const char *name = basename(arena_text(in->memory, slice_of(folder)));
    bool nested = name[0] == '.' && name[1];
    folder = nested ? dirname(folder) : folder;
    bool global = text_is(folder, getenv("HOME")) || text_starts(path, "/dev/");
    char *current = global ? realpath(".", NULL) : NULL;
    in->scope.workspace = current ? arena_text(in->memory, slice_of(current)) : folder;
    in->of_project = !global && (nested || slice_ends(slice_of(path), ".mcp.json"));
    free(current);
}

#define URL_NAMES "url serverUrl httpUrl"

static bool is_entry(const cJSON *value) {
    const cJSON *start = member(value, "command " URL_NAMES);
    return cJSON_IsString(start) || cJSON_IsArray(start);
}

static const cJSON *find_servers(reader *in, const cJSON *root) {
    const cJSON *home =
        member(root, "mcp") && !is_entry(member(root, "mcp")) && !member(root, "mcpServers servers")
            ? member(root, "mcp")
            : root;
    in->scope.inputs = member(home, "inputs");
    const cJSON *servers =
        container(in, home, "mcpServers servers mcp.servers context_servers", cJSON_Object);
    if (!servers && cJSON_IsObject(home) && is_entry(json_first(home))) {
        return home;
    }
    if (!json_first(servers)) {
        complain(in, servers ? servers : root, "no server under \"mcpServers\" or \"servers\"");
    }
    return servers;
}

static const cJSON *choose_entry(reader *in, const cJSON *servers) {
    const char *wanted = in->options->server;
    const cJSON *chosen = wanted ? json_get(servers, wanted) : NULL;
    const cJSON *candidate = NULL;
    size_t candidates = 0;
    bool alone = json_count(servers) == 1;
    buffer names = {0};
    JSON_EACH (entry, servers) {
        bool disabled =
            cJSON_IsTrue(member(entry, "disabled")) || cJSON_IsFalse(member(entry, "enabled"));
        if (wanted ? slice_is_nocase(slice_of(wanted), entry->string) : alone || !disabled) {
            candidate = entry;
            candidates++;
        }
        buffer_format(&names, "%s%s", names.len ? ", " : "", entry->string);
    }
    chosen = !chosen && candidates == 1 ? candidate : chosen;
    if (!chosen && wanted) {
        complain(in, servers, "no server is named \"%s\"; there are: %s", wanted, names.data);
    } else if (!chosen) {
        complain(in, servers, "choose a server with --server NAME: %s", names.data);
    }
    buffer_free(&names);
    return chosen;
}

// The command line wins over `env`, and `env` over `envFile`.
static void read_environment(reader *in, const cJSON *entry) {
    launch all = in->command;
    JSON_EACH (variable, container(in, entry, "env environment", cJSON_Object)) {
        if (!cJSON_IsNull(variable) && !variables_get(&in->command, slice_of(variable->string))) {
            char *setting =
                arena_format(in->memory, "%s=%s", variable->string, expand(in, variable));
            LIST_ADD(in->memory, all.environment, setting);
        }
    }
    const cJSON *file = member(entry, "envFile");
    if (file) {
        const char *path = expand_path(in, file);
        slice text = {0};
        const char *error = file_read(in->memory, path, &text);
        error = error ? error : variables_read_file(in->memory, text, &all);
        if (error) {
            complain(in, file, "%s: %s", path, error);
        }
    }
    in->command = all;
    for (size_t i = 0; i < all.environment.count; i++) {
        secrets_add_setting(in->options->secrets, all.environment.items[i]);
    }
}

static void read_command(reader *in, const cJSON *entry, const cJSON *command) {
    const cJSON *directory = member(entry, "cwd");
    if (!in->command.directory && directory) {
        in->command.directory = expand_path(in, directory);
    } else if (!in->command.directory && in->of_project) {
        in->command.directory = in->scope.workspace;
    }
    LIST(char *) words = {0};
    JSON_EACH (word, cJSON_IsArray(command) ? command : NULL) {
        LIST_ADD(in->memory, words, expand(in, word));
    }
    const cJSON *arguments = container(in, entry, "args", cJSON_Array);
    if (!cJSON_IsArray(command)) {
        char *line = with_home(in, expand(in, command));
        // Some clients take a whole command line here.
        bool splits = !json_first(arguments) && !strpbrk(line, "\"'") && access(line, X_OK) != 0;
        for (slice rest = slice_trim(slice_of(line)); rest.len;) {
            slice word = splits ? slice_word(&rest) : slice_next(&rest, '\0');
            LIST_ADD(in->memory, words, arena_text(in->memory, word));
        }
    }
    if (!words.count) {
        complain(in, command, "\"command\" is empty");
    }
    JSON_EACH (argument, arguments) {
        LIST_ADD(in->memory, words, expand(in, argument));
    }
    LIST_ADD(in->memory, words, NULL);
    in->command.argv = words.items;
    in->options->target.command = in->command;
}

static void read_url(reader *in, const cJSON *entry, const cJSON *url) {
    target *to = &in->options->target;
    to->url = arena_text(in->memory, slice_trim(slice_of(expand(in, url))));
    if (!url_resolve(in->memory, NULL, to->url)) {
        complain(in, url, "\"%s\" is not a valid http:// or https:// address", url->string);
    }
    const header_list given = to->headers;
    JSON_EACH (field, container(in, entry, "headers", cJSON_Object)) {
        if (cJSON_IsNull(field) || headers_get(&given, field->string)) {
            continue;
        }
        const char *line = arena_format(in->memory, "%s: %s", field->string, expand(in, field));
        const char *error = target_add_header(in->options, slice_of(line));
        if (error) {
            complain(in, field, "%s", error);
        }
    }
}

static void read_entry(reader *in, const cJSON *entry) {
    const cJSON *command = member(entry, "command");
    const cJSON *url = member(entry, URL_NAMES);
    const cJSON *type = member(entry, "type transport transportType");
    const char *kind = arena_lower(in->memory, slice_trim(slice_of(json_text(type))));
    bool local = text_among(kind, "stdio local");
    bool remote =
        text_among(kind, "http sse streamable-http streamable_http streamablehttp remote");
    if (*kind && !local && !remote) {
        complain(in, type, "the type \"%s\" cannot be tested; stdio, http and sse can", kind);
    } else if (local ? !command : remote ? !url : !command == !url) {
        complain(in, entry, "the server needs %s",
                 local    ? "a \"command\""
                 : remote ? "a \"url\""
                          : "either a \"command\" or a \"url\"");
    } else {
        read_environment(in, entry);
        remote || !command ? read_url(in, entry, url) : read_command(in, entry, command);
    }
}

const char *server_config_read(target_options *options) {
    reader in = {.options = options, .memory = options->memory, .command = options->target.command};
    in.error = file_read(in.memory, options->server_config, &in.text);
    const cJSON *root = in.error ? NULL : json_read_file(in.memory, in.text, true, &in.error);
    in.scope =
        (variable_scope){.memory = in.memory, .secrets = options->secrets, .given = &in.command};
    find_workspace(&in);
    const cJSON *servers = root && !is_entry(root) ? find_servers(&in, root) : NULL;
    const cJSON *entry = in.error ? NULL : servers ? choose_entry(&in, servers) : root;
    if (entry) {
        read_entry(&in, entry);
    }
    return in.error ? secrets_redact_text(
                          options->secrets, in.memory,
                          arena_format(in.memory, "%s: %s", options->server_config, in.error))
                    : NULL;
}
