// JSON that a user wrote or saved.
#include "base/file.h"
#include "codec/json.h"

constexpr int VALUES_OF_A_FILE = 5000000;

// What copying from a page or a chat leaves in a file, and an editor hardly shows.
static const char *pasted_slip(slice rest) {
    static const char *const slips[][2] = {
        {"\xC2\xA0", "; found a no-break space"},
        {"\xE2\x80\x9C", "; found a curly quote"},
        {"\xE2\x80\x9D", "; found a curly quote"},
        {"```", "; remove the Markdown fence"},
    };
    for (size_t i = 0; i < COUNT(slips); i++) {
        if (slice_starts(rest, slips[i][0])) {
            return slips[i][1];
        }
    }
    return "";
}

cJSON *json_read_file(arena *memory, slice text, bool relaxed, const char **error) {
    json_document document = json_parse_within(memory, text, relaxed, VALUES_OF_A_FILE);
    const char *const causes[JSON_FLAW_COUNT] = {
        [JSON_SYNTAX] = document.cause,
        [JSON_TRAILING] = "text follows the JSON value",
        [JSON_BAD_UTF8] = "not UTF-8; save the file as UTF-8",
        [JSON_DUPLICATE] = "a name occurs twice in one object",
        [JSON_PRUNED] = "past the limit of 512 levels or 5 million values",
        [JSON_SAMPLED] = "past the limit of 5 million values",
    };
    for (json_flaw flaw = 0; flaw < JSON_FLAW_COUNT; flaw++) {
        if (json_flawed(&document, flaw) && causes[flaw]) {
            size_t at = document.flaw_at[flaw];
            *error = arena_format(memory, "line %zu: %s%s", file_line_at(text, at), causes[flaw],
                                  flaw <= JSON_TRAILING ? pasted_slip(slice_from(text, at)) : "");
            return NULL;
        }
    }
    return document.value;
}
