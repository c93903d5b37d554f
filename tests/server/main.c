// The command line of mcpassay-server.
#include "hook.h"
#include "offer.h"

#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int EXIT_USAGE = 2;
constexpr int GO_ON = -1;
constexpr int LARGEST_NUMBER = 100000000;

static const char usage[] =
    "Usage: mcpassay-server [options]\n"
    "An MCP server that conforms, or breaks the rule you name. Serves stdio by default.\n\n"
    "  --http PORT            serve HTTP on 127.0.0.1 (0: any port) and print the URL\n"
    "  --sse                  with --http: only the HTTP+SSE transport of 2024-11-05\n"
    "  --era ERA              modern, legacy or dual (default)\n"
    "  --revision R           the newest legacy revision served (default 2025-11-25)\n"
    "  --stream               answer every POST as an event stream\n"
    "  --auth                 demand a bearer token\n"
    "  --allow-origin ORIGIN  serve pages of this origin\n"
    "  --tools N              offer N more tools\n"
    "  --delay MS             wait before every answer\n"
    "  --keep-alive MS        send comments on open streams\n"
    "  --record FILE          append the name of each tool that runs\n"
    "  --fault NAME           misbehave (repeatable)\n"
    "  --list-faults          print the faults as JSON\n"
    "  --list-planted         the same for the bugs that are planted for the fuzzer\n";

static const struct option flags[] = {
    {"http", required_argument, NULL, 'p'},
    {"sse", no_argument, NULL, 'S'},
    {"era", required_argument, NULL, 'e'},
    {"revision", required_argument, NULL, 'r'},
    {"stream", no_argument, NULL, 's'},
    {"auth", no_argument, NULL, 'a'},
    {"allow-origin", required_argument, NULL, 'o'},
    {"tools", required_argument, NULL, 't'},
    {"delay", required_argument, NULL, 'd'},
    {"keep-alive", required_argument, NULL, 'k'},
    {"record", required_argument, NULL, 'R'},
    {"fault", required_argument, NULL, 'f'},
    {"list-faults", no_argument, NULL, 'l'},
    {"list-planted", no_argument, NULL, 'L'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static bool read_number(const char *text, long most, long *number) {
    char *end = NULL;
    *number = strtol(text, &end, 10);
    return end != text && !*end && *number >= 0 && *number <= most;
}

static bool take_option(server *host, int flag, const char *value) {
    options *chosen = &host->options;
    switch (flag) {
    case 'p':
        chosen->http = true;
        return read_number(value, UINT16_MAX, &chosen->port);
    case 'e':
        chosen->era = text_is(value, "modern")   ? ERA_MODERN
                      : text_is(value, "legacy") ? ERA_LEGACY
                                                 : ERA_DUAL;
        return chosen->era != ERA_DUAL || text_is(value, "dual");
    case 'r':
        chosen->newest_legacy = revision_parse(slice_of(value));
        return chosen->newest_legacy <= REVISION_NEWEST_LEGACY;
    case 't':
        return read_number(value, LARGEST_NUMBER, &chosen->extra_tools);
    case 'd':
        return read_number(value, LARGEST_NUMBER, &chosen->delay_ms);
    case 'k':
        return read_number(value, LARGEST_NUMBER, &chosen->keep_alive_ms);
    case 'f':
        return faults_enable(host, value);
    case 'o':
        chosen->allowed_origin = value;
        return true;
    case 'R':
        chosen->record_path = value;
        return true;
    default:
        chosen->sse |= flag == 'S';
        chosen->stream |= flag == 's';
        chosen->auth |= flag == 'a';
        return true;
    }
}

static int print_faults(arena *memory, bool planted) {
    buffer text = {0};
    json_write_indented(&text, faults_describe(memory, planted));
    puts(buffer_finish(&text, memory).data);
    return EXIT_SUCCESS;
}

static int read_options(server *host, int argc, char **argv) {
    options *chosen = &host->options;
    chosen->newest_legacy = REVISION_NEWEST_LEGACY;
    for (int flag, index = 0; (flag = getopt_long(argc, argv, "", flags, &index)) != -1;) {
        if (flag == 'l' || flag == 'L') {
            return print_faults(host->memory, flag == 'L');
        }
        if (flag == 'h' || flag == '?') {
            fputs(usage, flag == 'h' ? stdout : stderr);
            return flag == 'h' ? EXIT_SUCCESS : EXIT_USAGE;
        }
        if (!take_option(host, flag, optarg)) {
            fprintf(stderr, "mcpassay-server: --%s does not take '%s'\n", flags[index].name,
                    optarg);
            return EXIT_USAGE;
        }
    }
    const char *problem = optind < argc ? "there are no operands; see --help"
                          : (chosen->sse || chosen->auth) && !chosen->http
                              ? "--sse and --auth need --http"
                          : chosen->sse && chosen->era == ERA_MODERN ? "--sse is not modern"
                                                                     : NULL;
    if (problem) {
        fprintf(stderr, "mcpassay-server: %s\n", problem);
        return EXIT_USAGE;
    }
    if (chosen->sse) {
        chosen->era = ERA_LEGACY;
        chosen->newest_legacy = REVISION_2024_11_05;
    }
    return GO_ON;
}

static void on_signal(evutil_socket_t, short, void *context) {
    server *host = context;
    bool streams_open = host->call_count > 0;
    if (server_duty(host, "graceful-shutdown", NULL)) {
        subscriptions_close_all(host);
    }
    struct timeval time_to_flush = interval_of(streams_open ? 20 : 0);
    event_base_loopexit(host->loop, &time_to_flush);
}

static struct event_base *loop_new(bool http) {
    struct event_config *config = event_config_new();
    // stdin may be a plain file, which epoll refuses.
    event_config_require_features(config, http ? 0 : EV_FEATURE_FDS);
    event_config_set_flag(config, EVENT_BASE_FLAG_PRECISE_TIMER);
    struct event_base *loop = event_base_new_with_config(config);
    event_config_free(config);
    return loop;
}

static int serve(server *host) {
    TAILQ_INIT(&host->calls);
    TAILQ_INIT(&host->sessions);
    TAILQ_INIT(&host->exchanges);
    TAILQ_INIT(&host->connections);
    signal(SIGPIPE, SIG_IGN);
    host->loop = loop_new(host->options.http);
    struct event *signals[] = {evsignal_new(host->loop, SIGTERM, on_signal, host),
                               evsignal_new(host->loop, SIGINT, on_signal, host)};
    for (size_t i = 0; i < COUNT(signals); i++) {
        event_add(signals[i], NULL);
    }
    catalogue_load(host);
    hook(&(moment){.at = AT_START, .server = host, .message = host->catalogue});
    int status = host->options.http ? http_serve(host) : stdio_serve(host);
    hook(&(moment){.at = AT_EXIT, .server = host});
    for (size_t i = 0; i < COUNT(signals); i++) {
        event_free(signals[i]);
    }
    event_base_free(host->loop);
    return status;
}

int main(int argc, char **argv) {
    server host = {.memory = arena_new()};
    int status = read_options(&host, argc, argv);
    if (status == GO_ON) {
        status = serve(&host);
    }
    arena_free(host.memory);
    return status;
}
