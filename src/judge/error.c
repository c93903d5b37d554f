// The code, message and data of errors.
#include "judge/shape.h"

#include <stdio.h>

static bool within(double code, double least, double most) {
    return least <= code && code <= most;
}

static void judge_code(hearing *on, const cJSON *at) {
    double code = at->valuedouble;
    bool retired = code == -32002 || code == -32042;
    bool standard = code == -32700 || within(code, -32603, -32600);
    hearing_require(on, "error.code.retired", !retired, at,
                    code == -32002 ? "is retired; a missing resource is now -32602"
                                   : "is retired; ask for a URL elicitation with input_required");
    hearing_require(on, "error.code.undefined-reserved", retired || !within(code, -32099, -32023),
                    at, "is reserved for MCP, which has not defined it");
    hearing_require(on, "error.code.legacy-range", retired || !within(code, -32019, -32000), at,
                    "is in the legacy range, -32000 to -32019");
    hearing_require(on, "error.code.application-range", standard || !within(code, -32768, -32100),
                    at, "is in the range that JSON-RPC reserves, -32768 to -32000");
}

// Length alone proves little, as a message may quote a long input.
static void judge_message(hearing *on, const cJSON *at) {
    constexpr int MOST_LINES = 4;
    constexpr int MOST_WORDS = 150;
    slice rest = slice_trim(slice_of(json_text(at)));
    size_t lines = 0;
    size_t words = 0;
    bool trace = false;
    while (rest.len) {
        slice raw = slice_next(&rest, '\n');
        slice line = slice_trim(raw);
        bool indented = line.data != raw.data;
        trace |= indented && (slice_starts(line, "at ") || slice_starts(line, "File \""));
        lines += line.len > 0;
        for (; line.len && words <= MOST_WORDS; words++) {
            slice_word(&line);
        }
    }
    hearing_require(on, "jsonrpc.error.message-concise",
                    !trace && lines <= MOST_LINES && words <= MOST_WORDS, at,
                    trace ? "holds a stack trace; details belong in data"
                          : "is far more than one sentence; details belong in data");
}

void judge_error(const judge *by, const cJSON *error) {
    hearing on = {.by = by, .root = error};
    const cJSON *code = json_get(error, "code");
    const cJSON *message = json_get(error, "message");
    if (cJSON_IsString(message)) {
        judge_message(&on, message);
    }
    if (json_is_integer(code)) {
        if (hearing_since(&on, REVISION_MODERN)) {
            judge_code(&on, code);
        }
        if (within(code->valuedouble, -32099, -32020)) {
            char tag[sizeof "-2147483648"];
            snprintf(tag, sizeof tag, "%d", (int)code->valuedouble);
            const shape *own = shape_variant(shape_named("Error"), tag, by->revision);
            if (own) {
                shape_judge(&on, own, error, "jsonrpc.error.shape");
            }
        }
    }
    hearing_close(&on);
}
