#include "campaign/values.h"

#include "codec/uri.h"
#include "codec/uri_template.h"
#include "schema/schema.h"
#include "suite/probes/probes.h"

#include <string.h>

// In the form of a JSON tree: C0 80 is U+0000, and ED A0 80 a lone surrogate.
// clang-format off
static const char *const texts[] = {
    "", "", " ", "  example ", "\t", "a b", "example", "a", "A", "_", "-", "*", ".", ",", ":", "/example",
    "0", "1", "-1", "01", "1.5", "1e999", "0x10", "NaN", "Infinity", "99999999999999999999",
    "null", "true", "false", "undefined", "None", "[]", "{}", "{", "[", "(", ")", "{example}",
    "\"", "\\", "'", "\n", "\r", "example\n", "example\"", "example\\", "%", "%d", "%zz", "%00", "%C3",
    "?", "#", "=", "+", "@", "a=b", "a,b", "a/b", "a:b",
    "\xC0\x80", "a\xC0\x80z", "\x01", "\x1B", "\x7F", "\xC2\x80", "\xC2\x85", "\xC2\xA0", "\xC3\xA9",
    "\xC3\x9F", "\xC4\xB0", "e\xCC\x81", "\xE4\xB8\x96\xE7\x95\x8C", "\xD9\xA3", "\xE2\x80\xA8",
    "\xE2\x80\x8B", "\xE2\x80\x8F", "\xEF\xBB\xBF", "\xEF\xBF\xBD", "\xEF\xBF\xBF", "\xF0\x9F\x8C\x8D",
    "\xF4\x8F\xBF\xBF", "\xED\xA0\x80", "a\xED\xB0\x80",
    "__proto__", "constructor", "toString", "length",
    "=?base64?ZXhhbXBsZQ==?=", "=?base64?", "=?base64?\?=", "ZXhhbXBsZQ==", "LTE=", "e30=",
    "2026-02-30", "0000-00-00", "9999-12-31T23:59:60Z", "00000000-0000-0000-0000-000000000000",
    "https://example.invalid/", "https://example.invalid:99999/", "user@example.invalid",
    "mcpassay:", "mcpassay:example",
};
static const char *const numbers[] = {
    "0", "0", "1", "-1", "-1", "2", "3", "10", "-0", "0.0", "-0.0", "0.5", "-0.5", "1.0", "1e2", "1E+2",
    "0.1", "1e-7", "100", "127", "128", "255", "256", "-129", "1000", "1024", "32767", "32768", "65535",
    "65536", "1000000", "2147483647", "2147483648", "-2147483648", "-2147483649", "4294967295",
    "4294967296", "9007199254740991", "-9007199254740991", "9007199254740992", "9007199254740993",
    "9223372036854775807", "9223372036854775808", "-9223372036854775808", "-9223372036854775809",
    "18446744073709551615", "18446744073709551616", "1e21", "3.5e38", "1e308", "-1e308", "5e-324",
    "1e999", "-1e999", "1e-999", "0.1234567890123456789012345678901234567890",
};
static const char *const others[] = {
    "null", "null", "null", "true", "false", "[]", "{}", "[null]", "[[]]", "[{}]", "[1,1]", "[1,\"a\"]",
    "[\"example\"]", "{\"\":null}", "{\"example\":{}}", "{\"length\":-1}",
};
static const char *const enumerations[] = {
    "accept decline cancel",
    LOG_LEVELS,
    "user assistant",
    "text image audio tool_use tool_result",
    "endTurn stopSequence maxTokens toolUse",
    "ref/prompt ref/resource",
};
// clang-format on

bool one_in(rng *dice, size_t odds) {
    return rng_below(dice, odds) == 0;
}

cJSON *any_child(rng *dice, const cJSON *parent) {
    return cJSON_GetArrayItem(parent, (int)rng_below(dice, json_count(parent)));
}

bool text_is_harmless(const char *text) {
    size_t len = strlen(text);
    if (len == 0 || !strchr("\"'\\\n\r", text[len - 1])) {
        return is_inert(text);
    }
    buffer head = {0};
    buffer_text(&head, "");
    buffer_add(&head, (slice){text, len - 1});
    bool inert = is_inert(head.data);
    buffer_free(&head);
    return inert;
}

bool name_is_plain(const char *name) {
    return name && *name && uri_span(slice_of(name), "_-") == strlen(name);
}

const char *text_repeated(arena *memory, const char *unit, size_t times) {
    size_t len = strlen(unit);
    char *text = arena_alloc(memory, len * times + 1);
    for (size_t done = 0, more = 0; done < len * times; done += more) {
        more = !done ? len : done < len * times - done ? done : len * times - done;
        memcpy(text + done, done ? text : unit, more);
    }
    return text;
}

// Just around a power of two, and seldom large: size costs time.
static size_t odd_size(rng *dice, size_t usual_bits, size_t most_bits) {
    size_t bits = 4 + rng_below(dice, usual_bits - 3);
    bits = one_in(dice, 12)
               ? usual_bits + rng_below(dice, 1 + rng_below(dice, most_bits - usual_bits + 1))
               : bits;
    return ((size_t)1 << bits) + rng_below(dice, 3) - 1;
}

static const char *any_word(const value_source *from) {
    return from->words->count ? from->words->items[rng_below(from->dice, from->words->count)] : "";
}

const char *odd_text(const value_source *from) {
    constexpr int PAST_A_MEGABYTE = (1 << 20) + 1;
    static const char *const units[] = {"a", "a", "a", "9", " ", "\xC3\xA9", "\xF0\x9F\x8C\x8D",
                                        "("};
    size_t choice = rng_below(from->dice, 10);
    if (choice == 0 && one_in(from->dice, 2000)) {
        return text_repeated(from->memory, "a", PAST_A_MEGABYTE);
    }
    if (choice == 0) {
        const char *unit = PICK(from->dice, units);
        return text_repeated(from->memory, unit, odd_size(from->dice, 11, 18) / strlen(unit) + 1);
    }
    return choice < 3                             ? any_word(from)
           : choice == 3 && one_in(from->dice, 2) ? ""
                                                  : PICK(from->dice, texts);
}

size_t character_start(const char *text, size_t offset) {
    while (offset && (unsigned char)text[offset] >> 6U == 2) {
        offset--;
    }
    return offset;
}

static bool is_on_network(arena *memory, const char *address) {
    return text_among(arena_lower(memory, uri_scheme(slice_of(address))), "http https ws wss ftp");
}

const char *template_filled(arena *memory, const char *pattern, const char *value) {
    const char *uri = uri_template_expand(memory, pattern, value);
    const char *other = uri_template_expand(memory, pattern, "mcpassay");
    bool same_host = slice_equal(uri_host(slice_of(uri)), uri_host(slice_of(other)));
    return strstr(uri, "..") || (is_on_network(memory, uri) && !same_host) ? NULL : uri;
}

// An address that the server listed keeps its host, and one on the network is not varied at all.
static const char *address_changed(const value_source *from, const char *address) {
    static const char *const separators[] = {"/", "?", "#"};
    const char *tail = odd_text(from);
    if (is_on_network(from->memory, address) || slice_ends(slice_of(address), "/") ||
        strpbrk(address, "\"'\\\n\r") || strchr(tail, '/')) {
        return tail;
    }
    return arena_format(from->memory, "%s%s%s", address, PICK(from->dice, separators), tail);
}

const char *word_swapped(const value_source *from, const char *word) {
    for (size_t i = 0; i < COUNT(enumerations); i++) {
        LIST(slice) words = {0};
        for (slice rest = slice_of(enumerations[i]);
             rest.len && text_among(word, enumerations[i]);) {
            LIST_ADD(from->memory, words, slice_word(&rest));
        }
        if (words.count) {
            return arena_text(from->memory, words.items[rng_below(from->dice, words.count)]);
        }
    }
    return NULL;
}

const char *text_changed(const value_source *from, const char *text) {
    constexpr int LONGEST_CHANGED = 2048;
    slice old = slice_of(text);
    if (old.len > LONGEST_CHANGED) {
        return odd_text(from);
    }
    if (slice_contains(old, "://")) {
        return address_changed(from, text);
    }
    int cut = (int)character_start(text, rng_below(from->dice, old.len + 1));
    const char *piece = PICK(from->dice, texts);
    const char *changed = NULL;
    switch (rng_below(from->dice, 7)) {
    case 0:
        changed = arena_format(from->memory, "%.*s", cut, text);
        break;
    case 1:
        changed = arena_format(from->memory, "%.*s%s%s", cut, text, piece, text + cut);
        break;
    case 2:
        changed = arena_format(from->memory, "%s%s", piece, text);
        break;
    case 3:
        changed = swap_case(from->memory, old);
        break;
    case 4:
        changed = text_repeated(from->memory, text, 2 + rng_below(from->dice, 7));
        break;
    default:
        changed = arena_format(from->memory, "%s%s", text, piece);
    }
    return text_is_harmless(changed) ? changed : piece;
}

cJSON *odd_number(const value_source *from) {
    size_t choice = rng_below(from->dice, 40);
    if (choice >= 34) {
        return json_build(from->memory, choice >= 36 ? "0" : "-1");
    }
    if (choice < 10) {
        return json_build(from->memory, "%d",
                          (int)rng_below(from->dice, choice < 7 ? 20 : 130) - 4);
    }
    return json_read(from->memory,
                     slice_of(choice == 10
                                  ? text_repeated(from->memory, "9", odd_size(from->dice, 9, 14))
                                  : PICK(from->dice, numbers)));
}

static cJSON *nested(const value_source *from) {
    int type = one_in(from->dice, 2) ? cJSON_Array : cJSON_Object;
    cJSON *value = json_new(from->memory, type);
    for (size_t depth = 1 + rng_below(from->dice, one_in(from->dice, 3) ? 140 : 12); depth;
         depth--) {
        cJSON *outer = json_new(from->memory, type);
        json_append(outer, type == cJSON_Object ? "a" : NULL, value);
        value = outer;
    }
    return value;
}

static cJSON *many(const value_source *from, const cJSON *item) {
    constexpr int LONGEST_ITEM = 64;
    bool small = item && strlen(json_print(from->memory, item)) <= LONGEST_ITEM;
    cJSON *array = json_new(from->memory, cJSON_Array);
    size_t count =
        one_in(from->dice, 3) ? odd_size(from->dice, 7, 12) : 2 + rng_below(from->dice, 4);
    for (; count; count--) {
        json_append(array, NULL,
                    small ? json_copy(from->memory, item) : json_string(from->memory, "a"));
    }
    return array;
}

cJSON *odd_value(const value_source *from) {
    size_t choice = rng_below(from->dice, 40);
    return choice < 10   ? json_string(from->memory, odd_text(from))
           : choice < 19 ? odd_number(from)
           : choice < 20 ? nested(from)
           : choice < 21 ? many(from, NULL)
                         : json_read(from->memory, slice_of(PICK(from->dice, others)));
}

static cJSON *number_changed(const value_source *from, double number) {
    const double near[] = {number + 1, number - 1, -number, number * 2, number + 0.5};
    return one_in(from->dice, 3) ? json_build(from->memory, "%f", PICK(from->dice, near))
                                 : odd_number(from);
}

// The same content under another type.
static cJSON *retyped(const value_source *from, const cJSON *value) {
    if (cJSON_IsNumber(value) || cJSON_IsBool(value)) {
        const char *text = json_print(from->memory, value);
        return json_string(from->memory, text_is_harmless(text) ? text : "1");
    }
    cJSON *array = json_new(from->memory, cJSON_Array);
    json_append(array, NULL, json_copy(from->memory, value));
    return array;
}

cJSON *value_changed(const value_source *from, const cJSON *value) {
    size_t choice = rng_below(from->dice, 12);
    if (choice < 3) {
        return choice ? odd_value(from) : retyped(from, value);
    }
    if (cJSON_IsString(value)) {
        const char *word = choice % 3 ? word_swapped(from, value->valuestring) : NULL;
        return json_string(from->memory, word         ? word
                                         : choice < 7 ? text_changed(from, value->valuestring)
                                                      : odd_text(from));
    }
    if (cJSON_IsBool(value)) {
        return json_new(from->memory, cJSON_IsTrue(value) ? cJSON_False : cJSON_True);
    }
    return cJSON_IsNumber(value)                ? number_changed(from, value->valuedouble)
           : cJSON_IsArray(value) && choice < 9 ? many(from, json_first(value))
           : json_first(value) && choice > 9    ? json_new(from->memory, value->type)
                                                : odd_value(from);
}

void value_replace(cJSON *node, const cJSON *value) {
    node->type = value->type;
    node->child = value->child;
    node->valuestring = value->valuestring;
    node->valuedouble = value->valuedouble;
}
