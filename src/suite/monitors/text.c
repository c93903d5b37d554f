// The bytes of a message: stdout hygiene, framing, and JSON as text.
#include "suite/monitors/monitors.h"

#include "codec/media_type.h"

static void flag(const sight *at, const char *rule, json_flaw flaw, const char *text) {
    observation seen = {.rule = rule, .grade = GRADE_BROKEN, .message = text};
    sight_tell(at, &seen, at->received->document.flaw_at[flaw]);
}

static void judge_noise(const sight *at) {
    const message *m = at->received;
    const char *rule = "stdio.stdout.only-messages";
    const char *when = at->session->closing ? " as it exits" : "";
    if (slice_trim(m->bytes).len == 0) {
        sight_report(at, rule, GRADE_DOUBTFUL, NULL, "the server writes an empty line to stdout%s",
                     when);
    } else {
        sight_report(
            at, rule, GRADE_BROKEN, NULL, "the server writes %s to stdout%s",
            m->value ? "JSON that is not a JSON-RPC message" : "text that is not a message", when);
    }
}

// The rule for what an HTTP body or event holds, or NULL if its Content-Type took the blame.
static const char *container_rule(const exchange *carrier) {
    if (carrier->session->channel == CHANNEL_SSE) {
        return "sse.message-events";
    }
    if (carrier->streamed) {
        return "http.stream.framing";
    }
    return media_type_is(slice_of(exchange_header(carrier, "Content-Type")), "application/json")
               ? "http.response.json-body"
               : NULL;
}

static void judge_syntax(const sight *at) {
    const message *m = at->received;
    const json_document *document = &m->document;
    bool trailing = json_flawed(document, JSON_TRAILING) && !json_flawed(document, JSON_SYNTAX);
    bool second_value = trailing && m->bytes.data[document->flaw_at[JSON_TRAILING]] == '{';
    bool no_json = !m->value && !slice_starts(slice_trim(m->bytes), "{");
    if (m->carrier && (second_value || no_json)) {
        if (container_rule(m->carrier)) {
            flag(at, container_rule(m->carrier), second_value ? JSON_TRAILING : JSON_SYNTAX,
                 second_value ? "more than one JSON value stands where one message belongs"
                              : "text that is not JSON stands where a message belongs");
        }
    } else if (trailing && !m->carrier) {
        flag(at, "json.syntax", JSON_TRAILING, "other text follows a message on its line");
    } else if (trailing) {
        flag(at, "json.syntax", JSON_TRAILING, "other text follows a message");
    } else if (json_flawed(document, JSON_SYNTAX)) {
        bool miscounted = json_flawed(document, JSON_TRUNCATED) && m->carrier &&
                          exchange_header(m->carrier, "Content-Length");
        flag(at, "json.syntax", JSON_SYNTAX,
             arena_format(m->memory, "a message is not valid JSON: %s%s", document->cause,
                          miscounted ? "; Content-Length may be counting characters, not bytes"
                                     : ""));
    } else {
        sight_pass(at, "json.syntax");
    }
}

static void judge_flaw(const sight *at, const char *rule, json_flaw flaw, const char *text) {
    if (json_flawed(&at->received->document, flaw)) {
        flag(at, rule, flaw, text);
    } else {
        sight_pass(at, rule);
    }
}

static void judge_framing(const sight *at) {
    const message *m = at->received;
    if (m->carrier) {
        if (m->carrier->streamed) {
            SIGHT_CHECK(
                at, container_rule(m->carrier), !(m->framing & FRAMING_UNTERMINATED), NULL,
                "an event lacks the blank line that ends it, so no client is given its message");
        }
        return;
    }
    sight_pass(at, "stdio.stdout.only-messages");
    SIGHT_CHECK(at, "stdio.framing.one-per-line", !(m->framing & ~(unsigned)FRAMING_CRLF), NULL,
                "%s",
                m->framing & FRAMING_SPREAD   ? "a message is spread over several lines"
                : m->framing & FRAMING_SHARED ? "two messages stand on one line"
                                              : "a message does not end in a newline");
    SIGHT_CHECK(at, "advice.stdio.crlf", !(m->framing & FRAMING_CRLF), NULL,
                "lines end in CR LF, not in LF alone");
}

bool monitor_text(const sight *at) {
    const message *m = at->received;
    if (m->kind == MESSAGE_NOISE) {
        judge_noise(at);
        return false;
    }
    if (m->in_array) {
        return true;
    }
    // What a server says to broken input, as an HTTP body, may be anything.
    if (m->carrier && m->carrier->invalid && m->kind == MESSAGE_UNREADABLE) {
        return false;
    }
    judge_syntax(at);
    if (!m->value) {
        return false;
    }
    judge_framing(at);
    judge_flaw(at,
               at->session->revision == REVISION_2024_11_05 &&
                       json_flawed(&m->document, JSON_BAD_UTF8)
                   ? "json.syntax"
                   : "json.utf8",
               JSON_BAD_UTF8, "a message holds bytes that are not UTF-8");
    judge_flaw(at, "json.no-bom", JSON_BOM, "a message starts with a byte order mark");
    if (!json_flawed(&m->document, JSON_DUPLICATE) ||
        !judge_repeat_is_in_input_requests(json_get(m->value, "result"))) {
        judge_flaw(at, "json.unique-names", JSON_DUPLICATE, "an object repeats a member name");
    }
    return true;
}
