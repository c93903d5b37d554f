#include "cli/target_options.h"

#include "base/file.h"
#include "cli/server_config.h"
#include "cli/usage.h"
#include "suite/config.h"
#include "transport/url.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

constexpr int DEFAULT_TIMEOUT = 10;
constexpr int START_TIMEOUTS = 6;
constexpr int MOST_JOBS = 256;
constexpr int MOST_SECONDS = 1000000;

target_options target_options_new(arena *memory) {
    return (target_options){.memory = memory,
                            .target = {.timeout = DEFAULT_TIMEOUT},
                            .secrets = secrets_new(memory),
                            .config = json_new(memory, cJSON_Object)};
}

const char *option_number(arena *memory, const char *name, const char *text, double most,
                          double *value) {
    char *end = NULL;
    *value = strtod(text, &end);
    return !*end && *value > 0 && *value <= most
               ? NULL
               : arena_format(memory, "%s takes a number above 0 and up to %.0f, not \"%s\"", name,
                              most, text);
}

const char *option_seconds(arena *memory, const char *name, const char *text, double *value) {
    return option_number(memory, name, text, MOST_SECONDS, value);
}

// The line is never repeated in a message: it holds a credential.
const char *target_add_header(target_options *options, slice line) {
    header field = header_parse(options->memory, line);
    if (!header_is_token(slice_of(field.name))) {
        return "a header must be written as 'Name: value'";
    }
    if (!header_is_safe(slice_of(field.value)) || memchr(line.data, '\0', line.len)) {
        return arena_format(options->memory,
                            "the value of %s holds a line break or a character outside ASCII",
                            field.name);
    }
    secrets_add_header(options->secrets, slice_of(field.name), slice_of(field.value));
    LIST_ADD(options->memory, options->target.headers, field);
    return NULL;
}

static const char *add_header_file(target_options *options, const char *path) {
    slice text = {0};
    const char *error = file_read(options->memory, path, &text);
    if (error) {
        return arena_format(options->memory, "%s: %s", path, error);
    }
    for (size_t number = 1; text.len; number++) {
        slice line = slice_trim(slice_next(&text, '\n'));
        if (line.len && line.data[0] != '#' && (error = target_add_header(options, line))) {
            return arena_format(options->memory, "%s: line %zu: %s", path, number, error);
        }
    }
    return NULL;
}

static const char *add_bearer(target_options *options, const char *variable) {
    slice token = slice_trim(slice_of(getenv(variable)));
    if (!token.len) {
        return "--bearer-env takes the name of an environment variable that is set and holds the "
               "token";
    }
    secrets_add(options->secrets, variable, token);
    return target_add_header(
        options,
        slice_of(arena_format(options->memory, "Authorization: Bearer %.*s", SLICE_ARG(token))));
}

static const char *readable(const target_options *options, const char **setting, const char *path) {
    *setting = path;
    return access(path, R_OK) == 0 ? NULL
                                   : arena_format(options->memory, "%s: %s", path, strerror(errno));
}

static const char *set_jobs(target_options *options, const char *text) {
    double jobs = 0;
    const char *error = option_number(options->memory, "--jobs", text, MOST_JOBS, &jobs);
    options->target.jobs = error ? 0 : (size_t)ceil(jobs);
    return error;
}

// As in curl, the key's passphrase may follow a colon.
static const char *set_certificate(target_options *options, const char *argument) {
    slice phrase = slice_of(argument);
    const char *path = arena_text(options->memory, slice_next(&phrase, ':'));
    if (phrase.len && access(argument, R_OK) != 0) {
        options->target.http.pass = phrase.data;
        argument = path;
    }
    return readable(options, &options->target.http.cert, argument);
}

// getopt_long, whose own complaints would repeat the value of a mistyped `--name=credential`.
static int next_option(int argc, char **argv, const struct option *long_options) {
    const char *word = optind < argc ? argv[optind] : NULL;
    opterr = 0;
    int code = getopt_long(argc, argv, TARGET_SHORT_OPTIONS, long_options, NULL);
    if (code == '?') {
        slice value = slice_of(word);
        bool is_long = slice_starts(value, "--");
        slice name = is_long ? slice_next(&value, '=') : slice_part(value, 0, 2);
        bool known = optopt && (is_long || strchr(TARGET_SHORT_OPTIONS, optopt));
        usage_error(NULL, "%.*s %s", SLICE_ARG(name),
                    !known                 ? "is not an option of this command"
                    : is_long && value.len ? "takes no value"
                                           : "needs a value");
    }
    return code;
}

const char *target_option(target_options *options, int code, const char *argument) {
    arena *memory = options->memory;
    target *to = &options->target;
    switch (code) {
    case 'H':
        return *argument == '@' ? add_header_file(options, argument + 1)
                                : target_add_header(options, slice_of(argument));
    case OPTION_BEARER_ENV:
        return add_bearer(options, argument);
    case OPTION_CACERT:
        return readable(options, &to->http.cacert, argument);
    case OPTION_CAPATH:
        return readable(options, &to->http.capath, argument);
    case 'E':
        return set_certificate(options, argument);
    case OPTION_PASS:
        to->http.pass = argument;
        return NULL;
    case OPTION_KEY:
        return readable(options, &to->http.key, argument);
    case OPTION_CWD:
        return readable(options, &to->command.directory, argument);
    case OPTION_CONFIG:
        return config_add(options->config, memory, argument);
    case OPTION_TIMEOUT:
        return option_seconds(memory, "--timeout", argument, &to->timeout);
    case OPTION_START_TIMEOUT:
        return option_seconds(memory, "--start-timeout", argument, &to->start_timeout);
    case OPTION_JOBS:
        return set_jobs(options, argument);
    case OPTION_ENV:
        LIST_ADD(memory, to->command.environment, (char *)argument);
        return *argument != '=' && strchr(argument, '=') ? NULL : "--env takes NAME=VALUE";
    case 1:
        LIST_ADD(memory, options->operands, argument);
        return NULL;
    case OPTION_CALL:
        LIST_ADD(memory, to->tools.call, argument);
        return NULL;
    case OPTION_NO_CALL:
        LIST_ADD(memory, to->tools.no_call, argument);
        return NULL;
    case OPTION_NO_CALLS:
        to->tools.no_calls = true;
        return NULL;
    case 'k':
        to->http.insecure = true;
        return NULL;
    case 'x':
        to->http.proxy = argument;
        return NULL;
    case OPTION_NOPROXY:
        to->http.noproxy = argument;
        return NULL;
    case OPTION_SERVER_CONFIG:
        options->server_config = argument;
        return NULL;
    case OPTION_SERVER:
        options->server = argument;
        return NULL;
    default:
        return "";
    }
}

// Everything that the server is given, and so could echo.
static void collect_secrets(target_options *options) {
    const target *to = &options->target;
    JSON_EACH (variable, json_get(options->config, "tokens")) {
        secrets_add(options->secrets, json_text(variable),
                    slice_of(config_token(options->config, variable->string)));
    }
    secrets_add_labelled(options->secrets, slice_of("passphrase"), slice_of(to->http.pass));
    for (size_t i = 0; http_proxy_variable(i); i++) {
        secrets_add_url(options->secrets, http_proxy_variable(i));
    }
    const char *urls[] = {to->url, to->http.proxy};
    for (size_t i = 0; i < COUNT(urls); i++) {
        if (urls[i]) {
            secrets_add_url(options->secrets, urls[i]);
        }
    }
    for (size_t i = 0; i < to->command.environment.count; i++) {
        secrets_add_setting(options->secrets, to->command.environment.items[i]);
    }
    for (char **variable = environ; to->command.argv && *variable; variable++) {
        secrets_add_environment(options->secrets, *variable);
    }
    if (to->command.argv) {
        secrets_add_arguments(options->secrets, to->command.argv);
    }
}

static const char *name_of(const target_options *options) {
    const target *to = &options->target;
    buffer name = {0};
    for (char **word = to->url ? NULL : to->command.argv; word && *word; word++) {
        buffer_text(&name, name.len ? " " : "");
        secrets_write_shell_word(options->secrets, &name, slice_of(*word));
    }
    return to->url ? secrets_redact_text(options->secrets, options->memory, to->url)
                   : buffer_finish(&name, options->memory).data;
}

static const char *choose_target(target_options *options, char **command) {
    target *to = &options->target;
    text_list *operands = &options->operands;
    if (operands->count && strstr(operands->items[operands->count - 1], "://")) {
        to->url = operands->items[--operands->count];
    }
    to->command.argv = *command ? command : NULL;
    if (options->server_config) {
        return to->url || *command ? "give either --server-config, or a URL or command"
                                   : server_config_read(options);
    }
    return options->server       ? "--server needs --server-config"
           : to->url || *command ? NULL
           : operands->count
               ? "no target: a URL starts with http:// or https://, and a command follows --"
               : "no target: give a URL, or -- and a command";
}

// An operand that is no file will be quoted in a complaint, and may hold a credential.
static const char *guard_operands(target_options *options) {
    for (size_t i = 0; i < options->operands.count; i++) {
        if (access(options->operands.items[i], F_OK) == 0) {
            continue;
        }
        secrets_add_url(options->secrets, options->operands.items[i]);
        if (options->target.headers.count) {
            return "an argument is neither an option, the URL nor a file that exists; quote a "
                   "header as one word: -H 'Name: value'";
        }
    }
    return NULL;
}

static void complete_http_settings(target *to) {
    // The curl command reads these; its library does not.
    const char *bundle = getenv("CURL_CA_BUNDLE");
    bundle = bundle ? bundle : getenv("SSL_CERT_FILE");
    if (!to->http.cacert && slice_of(bundle).len && text_starts(to->url, "https:")) {
        to->http.cacert = bundle;
    }
    if (to->http.proxy && !to->http.noproxy) {
        to->http.noproxy = ""; // no_proxy must not overrule a proxy that the user names
    }
}

static const char *finish(target_options *options, char **command) {
    target *to = &options->target;
    const char *error = choose_target(options, command);
    error = error ? error : guard_operands(options);
    if (error) {
        return error;
    }
    if (to->url && !url_resolve(options->memory, NULL, to->url)) {
        return "the URL is not a valid http:// or https:// address";
    }
    if (!to->url && to->headers.count) {
        return "headers need a URL; give a stdio server its credentials with --env";
    }
    if (!to->command.argv && (to->command.environment.count || to->command.directory)) {
        return "--env and --cwd need a command";
    }
    const char *valid = json_get_text(json_get(options->config, "tokens"), "valid");
    if (to->url && valid && !headers_get(&to->headers, "Authorization")) {
        add_bearer(options, valid);
    }
    complete_http_settings(to);
    to->start_timeout = to->start_timeout > 0 ? to->start_timeout : START_TIMEOUTS * to->timeout;
    config_name_tools(options->config, options->memory, &to->tools);
    collect_secrets(options);
    options->name = name_of(options);
    return NULL;
}

const char *target_read_options(target_options *options, const command_options *command, int argc,
                                char **argv) {
    for (int code, first = optind = 1;
         (code = next_option(argc, argv, command->long_options)) != -1; first = optind) {
        options->help = code == 'h';
        const char *error = options->help ? NULL : command->take(command->context, code, optarg);
        if (error || options->help) {
            return error;
        }
        for (int i = first; command->is_repeated(code) && i < optind; i++) {
            LIST_ADD(options->memory, options->repeated, argv[i]);
        }
    }
    for (int i = optind - 1; optind < argc && i < argc; i++) { // from the `--` on
        LIST_ADD(options->memory, options->repeated, argv[i]);
    }
    return finish(options, argv + optind);
}

const char *target_repeated_arguments(const target_options *options) {
    buffer text = {0};
    for (size_t i = 0; i < options->repeated.count; i++) {
        buffer_text(&text, i ? " " : "");
        secrets_write_shell_word(options->secrets, &text, slice_of(options->repeated.items[i]));
    }
    return buffer_finish(&text, options->memory).data;
}
