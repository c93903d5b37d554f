// Tools that need input from the client, one question a round: as input-required results in the
// modern era, and as requests of our own before it.
#include "hook.h"
#include "http.h"
#include "offer.h"

#include <event2/util.h>
#include <stdlib.h>
#include <time.h>

constexpr int STATE_LIFETIME_S = 600;
constexpr int PATIENCE_MS = 30000;

enum { FORM, URL, SAMPLING, SAMPLING_TOOLS, ROOTS, ABILITIES };
static const struct {
    const char *name, *capability;
    revision since;
} abilities[ABILITIES] = {
    [FORM] = {"form", "{'elicitation':{'form':{}}}", REVISION_2025_06_18},
    [URL] = {"url", "{'elicitation':{'url':{}}}", REVISION_2025_11_25},
    [SAMPLING] = {"sampling", "{'sampling':{}}", REVISION_2024_11_05},
    [SAMPLING_TOOLS] = {"sampling-tools", "{'sampling':{'tools':{}}}", REVISION_2025_11_25},
    [ROOTS] = {"roots", "{'roots':{}}", REVISION_2024_11_05},
};

unsigned abilities_of(const cJSON *capabilities) {
    const cJSON *elicitation = json_get(capabilities, "elicitation");
    const cJSON *sampling = json_get(capabilities, "sampling");
    const cJSON *declared[ABILITIES] = {
        // An empty capability means forms.
        [FORM] = json_first(elicitation) ? json_get(elicitation, "form") : elicitation,
        [URL] = json_get(elicitation, "url"),
        [SAMPLING] = sampling,
        [SAMPLING_TOOLS] = json_get(sampling, "tools"),
        [ROOTS] = json_get(capabilities, "roots"),
    };
    unsigned bits = 0;
    for (unsigned i = 0; i < ABILITIES; i++) {
        bits |= cJSON_IsObject(declared[i]) ? 1U << i : 0;
    }
    return bits;
}

static unsigned ability_needed(const call *self) {
    unsigned which = 0;
    while (which < ROOTS &&
           !text_is(abilities[which].name, json_get_text(self->behaviour, "needs"))) {
        which++;
    }
    return which;
}

// The question of this round, under its key; NULL after the last.
static const cJSON *question_of(const call *self) {
    const cJSON *question = json_first(json_get(self->behaviour, "asks"));
    for (unsigned round = 0; question && round < self->round; round++) {
        question = question->next;
    }
    return question;
}

static unsigned long long random_number(void) {
    unsigned long long number = 0;
    evutil_secure_rng_get_bytes(&number, sizeof number);
    return number;
}

// requestState is these numbers in hexadecimal, sealed.
enum { STATE_ROUND, STATE_NONCE, STATE_EXPIRY, STATE_REQUEST, STATE_USER, STATE_FIELDS };

static unsigned long long request_digest(const call *self) {
    const cJSON *arguments = json_get(self->params, "arguments");
    return slice_hash(slice_of(self->target)) ^ (json_first(arguments) ? json_hash(arguments) : 0);
}

static unsigned long long user_digest(const call *self) {
    return slice_hash(slice_of(auth_user(self)));
}

static bool was_spent(const server *host, uint64_t nonce) {
    for (size_t i = 0; i < SPENT_STATES && i < host->spent_count; i++) {
        if (host->spent[i] == nonce) {
            return true;
        }
    }
    return false;
}

static bool refuse_state(call *self, bool broken, const char *check) {
    return refuse_if(self, broken, check, INVALID_PARAMS, "requestState is not valid here.");
}

static bool restore_state(call *self, const char *state) {
    server *host = self->server;
    unsigned long long field[STATE_FIELDS];
    slice rest = slice_of(state);
    for (size_t i = 0; i < STATE_FIELDS; i++) {
        field[i] = strtoull(arena_text(self->memory, slice_next(&rest, '.')), NULL, 16);
    }
    bool intact = seal_is_intact(self, state);
    bool single_use = json_get(self->behaviour, "singleUse");
    if (!intact) {
        return !refuse_state(self, true, "state-altered");
    }
    if (refuse_state(self, field[STATE_EXPIRY] < (unsigned long long)time(NULL), "state-expired") ||
        refuse_state(self, field[STATE_REQUEST] != request_digest(self), "state-request") ||
        refuse_state(self, field[STATE_USER] != user_digest(self), "state-user") ||
        refuse_state(self, single_use && was_spent(host, field[STATE_NONCE]), "state-spent")) {
        return false;
    }
    self->round = (unsigned)field[STATE_ROUND];
    self->nonce = field[STATE_NONCE];
    return true;
}

static void ask_in_result(call *self, const cJSON *question) {
    const char *state =
        seal(self, arena_format(self->memory, "%x.%llx.%llx.%llx.%llx", self->round,
                                random_number(), (unsigned long long)time(NULL) + STATE_LIFETIME_S,
                                request_digest(self), user_digest(self)));
    call_result(self, json_build(self->memory,
                                 "{'resultType':'input_required','inputRequests':{%s:%j},"
                                 "'requestState':%s}",
                                 question->string, question, state));
}

static const char *elicitation_id(const call *self) {
    return arena_format(self->memory, "e-%llx", (unsigned long long)self->nonce);
}

static void give_up(call *self) {
    call_notify(self, "notifications/cancelled",
                json_build(self->memory, "{'requestId':%z}", self->awaiting));
    tool_say(self, "The client did not answer.", true);
}

static void ask_by_request(call *self, const cJSON *question) {
    cJSON *request = json_copy(self->memory, question);
    cJSON *params = json_get(request, "params");
    if (ability_needed(self) == URL) {
        self->nonce = random_number();
        json_append(params, "elicitationId", json_string(self->memory, elicitation_id(self)));
    }
    if (json_get(self->behaviour, "asError")) {
        call_fail(self, "url-required", URL_ELICITATION_REQUIRED, "Open the page, then try again.",
                  json_build(self->memory, "{'elicitations':[%j]}", params));
        return;
    }
    self->awaiting = ++self->session->requests_sent;
    json_append(request, "jsonrpc", json_string(self->memory, "2.0"));
    json_append(request, "id", json_build(self->memory, "%z", self->awaiting));
    call_wait(self, PATIENCE_MS, give_up);
    channel_send(self->out, self, request);
}

static void ask(call *self) {
    const cJSON *question = question_of(self);
    unsigned needed = ability_needed(self);
    bool able = (self->abilities & 1U << needed) && self->revision >= abilities[needed].since;
    bool ready = call_is_modern(self) || self->session->ready;
    if (!question) {
        tool_say(self, "Thank you: that is all that was needed.", false);
    } else if ((able || !duty(self, "client-capability")) && ready) {
        (call_is_modern(self) ? ask_in_result : ask_by_request)(self, question);
    } else if (call_is_modern(self)) {
        call_fail(self, "client-capability", MISSING_CAPABILITY, "The client lacks a capability.",
                  json_build(self->memory, "{'requiredCapabilities':%j}",
                             json_build(self->memory, abilities[needed].capability)));
    } else {
        tool_say(self, "This client cannot supply the input that the tool needs.", true);
    }
}

static void take_answer(call *self, const cJSON *answer) {
    const cJSON *question = question_of(self);
    const cJSON *shape =
        json_get(catalogue_part(self, "answers"), json_get_text(question, "method"));
    const cJSON *form = json_at(question, "/params/requestedSchema");
    const char *action = json_get_text(answer, "action");
    if (refuse_if(self, !schema_fits(self, shape, answer), "answer-shape", INVALID_PARAMS,
                  "The answer is malformed.")) {
        return;
    }
    if (text_is(action, "decline") || text_is(action, "cancel")) {
        self->refusal = "declined";
        tool_say(self, "The user declined.", true);
        return;
    }
    if (!schema_fits(self, form, json_get(answer, "content")) && duty(self, "form-content")) {
        tool_say(self, "The answer does not fit the form.", true);
        return;
    }
    if (json_get(self->behaviour, "singleUse")) {
        self->server->spent[self->server->spent_count++ % SPENT_STATES] = self->nonce;
    }
    if (!call_is_modern(self) && ability_needed(self) == URL) {
        call_notify(self, "notifications/elicitation/complete",
                    json_build(self->memory, "{'elicitationId':%s}", elicitation_id(self)));
    }
    self->round++;
    ask(self);
}

void input_gather(call *self) {
    const char *state = call_is_modern(self) ? json_get_text(self->params, "requestState") : NULL;
    if (state && !restore_state(self, state)) {
        return;
    }
    const cJSON *question = state ? question_of(self) : NULL;
    const cJSON *answer =
        question ? json_get(json_get(self->params, "inputResponses"), question->string) : NULL;
    if (answer) {
        take_answer(self, answer);
    } else {
        ask(self);
    }
}

static void take_reply(call *self) {
    if (self->reply) {
        take_answer(self, self->reply);
    } else {
        tool_say(self, "The client refused the request.", true);
    }
}

void input_take_response(call *response) {
    const cJSON *id = json_get(response->message, "id");
    call *each = NULL;
    TAILQ_FOREACH(each, &response->server->calls, link) {
        if (each->session == response->session && each->awaiting && cJSON_IsNumber(id) &&
            id->valuedouble == (double)each->awaiting) {
            each->reply = json_get(response->message, "result");
            call_run(each, take_reply);
            return;
        }
    }
}
