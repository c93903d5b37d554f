#include "client/mirroring.h"
#include "suite/evidence.h"
#include "transport/url.h"

#include <string.h>

#define INITIALIZED "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}"

constexpr int LONGEST_BODY = 4096;
constexpr int MOST_STEPS = 10;

typedef struct {
    buffer text;
    const secrets *known;
    const session *on;
} script;

static void word(script *out, const char *before, slice bytes) {
    buffer_text(&out->text, before);
    secrets_write_shell_word(out->known, &out->text, bytes);
}

static void option(script *out, const char *name, const char *value) {
    if (value) {
        word(out, name, slice_of(value));
    }
}

static void write_curl(script *out, const exchange *x, arena *memory) {
    const target *to = out->on->client->target;
    // The events of HTTP+SSE go into a pipe, which has to get them at once and without the head.
    buffer_format(&out->text, "curl -sS%c -m %g", x == out->on->stream ? 'N' : 'i', to->timeout);
    bool implied = x->kind != SENT_BARE && (!x->http_method || text_is(x->http_method, "POST"));
    option(out, " -X ", implied ? NULL : x->http_method);
    buffer_text(&out->text, strpbrk(x->url, "[]{}") ? " -g" : "");
    if (text_is(x->url, out->on->post_url) && x->kind != SENT_BARE) {
        buffer_text(&out->text, " \"$endpoint\"");
    } else {
        option(out, " ", x->url);
    }
    option(out, " --cacert ", to->http.cacert);
    option(out, " --capath ", to->http.capath);
    option(out, " --cert ", to->http.cert);
    option(out, " --key ", to->http.key);
    option(out, " --pass ", to->http.pass);
    option(out, " --proxy ", to->http.proxy);
    bool captured = !to->http.proxy && url_is_loopback(x->url) && http_proxy_variable(0);
    option(out, " --noproxy ", captured ? "*" : to->http.noproxy);
    buffer_text(&out->text, to->http.insecure ? " -k" : "");
    for (size_t i = 0; i < x->headers.count; i++) {
        const header *field = &x->headers.items[i];
        if (text_is(field->name, HEADER_SESSION) && text_is(field->value, out->on->id)) {
            buffer_text(&out->text, " -H \"" HEADER_SESSION ": $session\"");
        } else {
            option(out, " -H ",
                   arena_format(memory, *field->value ? "%s: %s" : "%s;%s", field->name,
                                field->value));
        }
    }
    if (x->bytes.data) {
        word(out, " --data-raw ", x->bytes);
    }
}

static void write_initialized(script *out, arena *memory) {
    const session *s = out->on;
    exchange notice = {.session = (session *)s,
                       .memory = memory,
                       .kind = SENT_NOTIFICATION,
                       .url = s->opening->url,
                       .bytes = slice_of(INITIALIZED)};
    notice.headers = mirroring_headers(&notice);
    for (size_t i = 0; i < s->client->target->headers.count; i++) {
        LIST_ADD(memory, notice.headers, s->client->target->headers.items[i]);
    }
    write_curl(out, &notice, memory);
    buffer_text(&out->text, " >/dev/null; ");
}

// Only the end of the endpoint is taken from the new stream, so the server cannot choose the host.
static void write_old_sse(script *out, const exchange *const *steps, size_t count, arena *memory) {
    const session *s = out->on;
    const char *query = strchr(s->post_url, '?');
    const char *cut = query ? query : strrchr(s->post_url, '/');
    write_curl(out, s->stream, memory);
    word(out, " | { while read -r line && [ \"${line#data:}\" = \"$line\" ]; do :; done; endpoint=",
         (slice){s->post_url, (size_t)(cut + 1 - s->post_url)});
    buffer_format(&out->text, "$(printf %%s \"${line%s}\" | tr -d '\\r'); ",
                  query ? "#*\\?" : "##*/");
    if (s->opening && steps[0] != s->opening) {
        write_curl(out, s->opening, memory);
        buffer_text(&out->text, " >/dev/null; ");
        write_initialized(out, memory);
    }
    for (size_t i = 0; i < count; i++) {
        write_curl(out, steps[i], memory);
        buffer_text(&out->text, "; ");
    }
    buffer_text(&out->text, "cat; }");
}

static void write_http(script *out, const exchange *const *steps, size_t count, arena *memory) {
    const session *s = out->on;
    if (s->id && steps[0] != s->opening) {
        buffer_text(&out->text, "session=$(");
        write_curl(out, s->opening, memory);
        buffer_text(&out->text, " | tr -d '\\r' | sed -n 's/^mcp-session-id: *//Ip'); ");
        write_initialized(out, memory);
    }
    // Without a session requests are independent, unless one listens to what the next does.
    for (size_t i = 0; i + 1 < count; i++) {
        if (exchange_listens(steps[i]) || (s->id && steps[i] != s->opening)) {
            write_curl(out, steps[i], memory);
            buffer_text(&out->text,
                        steps[i]->streamed && !steps[i]->answers ? " & sleep 1; " : "; ");
        }
    }
    write_curl(out, steps[count - 1], memory);
}

static bool fits_a_command(const exchange *x) {
    size_t size = x->bytes.len;
    for (size_t i = 0; i < x->headers.count; i++) {
        size += strlen(x->headers.items[i].value);
    }
    return x->transmitted && size <= LONGEST_BODY &&
           (!x->bytes.len || !memchr(x->bytes.data, 0, x->bytes.len));
}

static bool declares_all(const exchange *x) {
    return json_get(x->meta, META_LOG_LEVEL) && json_first(json_get(x->meta, META_CAPABILITIES));
}

// A process may wrongly remember what an earlier call declared, most likely one of the same tool.
static const exchange *remembered_call(const exchange *x) {
    const session *s = x->session;
    const exchange *found = NULL;
    for (size_t i = s->exchange_count; exchange_runs_handler(x) && !declares_all(x) && i-- > 0;) {
        const exchange *each = s->exchanges[i];
        if (each->sent_at < x->sent_at && declares_all(each) && fits_a_command(each) &&
            !json_get(each->params, "requestState")) {
            if (json_equal(json_get(each->params, "name"), json_get(x->params, "name"))) {
                return each;
            }
            found = found ? found : each;
        }
    }
    return found;
}

static void write_line(script *out, const exchange *x) {
    word(out, " ", slice_part(x->bytes, 0, x->bytes.len - slice_ends(x->bytes, "\n")));
}

// Once the server is reading, and with the first cut inside a character where there is one.
static void write_in_pieces(script *out, const exchange *x) {
    size_t size = 1;
    while (size < x->bytes.len && (unsigned char)x->bytes.data[size] >> 6U != 2) {
        size++;
    }
    buffer_format(&out->text, "; sleep %.0f; printf '%%s\\n'", ceil(out->on->startup));
    write_line(out, x);
    buffer_format(&out->text, " | split -b %zu --filter='cat; sleep 0.1'",
                  size < x->bytes.len ? size : 1 + size / x->pieces);
}

static void write_pipe(script *out, const exchange *const *steps, size_t count, arena *memory) {
    const session *s = out->on;
    const launch *command = &s->client->target->command;
    buffer_text(&out->text, "{ printf '%s\\n'");
    if (s->opening && (count == 0 || s->opening->sent_at < steps[0]->sent_at)) {
        word(out, " ", s->opening->bytes);
        buffer_text(&out->text, s->initialized ? " '" INITIALIZED "'" : "");
    }
    const exchange *remembered = count ? remembered_call(steps[0]) : NULL;
    if (remembered) {
        write_line(out, remembered);
    }
    for (size_t i = 0; i < count; i++) {
        if (steps[i]->pieces > 1 && i + 1 == count) {
            write_in_pieces(out, steps[i]);
        } else {
            write_line(out, steps[i]);
        }
        if (steps[i]->cancelled && exchange_listens(steps[i])) {
            const cJSON *params = json_build(memory, "{'requestId':%j}", steps[i]->id);
            option(
                out, " ",
                json_print(memory,
                           request_notification(memory, "notifications/cancelled", params).body));
        }
    }
    buffer_format(&out->text, "; sleep %.0f; } | ", ceil(s->startup) + 1);
    option(out, "env -C ", command->directory);
    for (size_t i = 0; i < command->environment.count; i++) {
        option(out, i == 0 && !command->directory ? "env " : " ", command->environment.items[i]);
    }
    for (char **argument = command->argv; *argument; argument++) {
        bool first =
            argument == command->argv && !command->directory && !command->environment.count;
        option(out, first ? "" : " ", *argument);
    }
}

static const exchange *latest_call(const session *s, double after) {
    for (size_t i = s->exchange_count; i-- > 0 && s->exchanges[i]->sent_at > after;) {
        if (text_is(s->exchanges[i]->method, "tools/call")) {
            return s->exchanges[i];
        }
    }
    return NULL;
}

// For an offence that names no request: one open call of each handler, or else the last message.
static size_t add_suspects(const session *s, const exchange **steps, size_t count) {
    size_t first = count;
    for (size_t i = 0; i < s->exchange_count && count < MOST_STEPS; i++) {
        const exchange *x = s->exchanges[i];
        bool wanted = x->outcome == OUTCOME_OPEN && exchange_runs_handler(x) && fits_a_command(x);
        for (size_t k = first; k < count; k++) {
            wanted &= !json_equal(json_get(steps[k]->params, "name"), json_get(x->params, "name"));
        }
        if (wanted) {
            steps[count++] = x;
        }
    }
    if (count == first) {
        steps[count++] = s->exchanges[s->exchange_count - 1];
    }
    return count;
}

const char *evidence_command(arena *memory, const secrets *known, const finding *what) {
    const session *s = what->about ? what->about->session : what->session;
    // The stream of HTTP+SSE carries everything, and so names no cause.
    const exchange *about = s && s->startup > 0 && what->about == s->stream ? NULL : what->about;
    const exchange *steps[MOST_STEPS];
    size_t count = 0;
    if (s && what->control && what->control->session == s && what->control != s->stream &&
        fits_a_command(what->control)) {
        steps[count++] = what->control;
    }
    if (about) {
        steps[count++] = about;
    }
    if (s && about && exchange_listens(about) && latest_call(s, about->sent_at)) {
        steps[count++] = latest_call(s, about->sent_at); // it may have caused what was delivered
    } else if (s && !about && !s->closing && s->startup > 0 && !what->bytes.data) {
        return NULL; // a probe has compared many answers
    } else if (s && !about && s->exchange_count && !s->closing && s->startup > 0) {
        count = add_suspects(s, steps, count);
    }
    if (!s || (count && !fits_a_command(steps[count - 1])) ||
        (s->channel != CHANNEL_STDIO ? count == 0 : !s->process || (!count && !s->opening))) {
        return NULL;
    }
    script out = {.known = known, .on = s};
    if (s->channel == CHANNEL_STDIO) {
        write_pipe(&out, steps, count, memory);
    } else if (s->stream && s->post_url && steps[count - 1]->kind != SENT_BARE) {
        write_old_sse(&out, steps, count, memory);
    } else {
        write_http(&out, steps, count, memory);
    }
    return buffer_finish(&out.text, memory).data;
}
