// A URI's parts lie within it, and a template expands to URI characters whatever the value.
#include "harness.h"

#include "codec/uri.h"
#include "codec/uri_template.h"

static bool has_uri_characters(slice text) {
    return uri_span(text, URI_UNRESERVED URI_RESERVED) == text.len;
}

void fuzz_one(arena *memory, slice input, rng *dice) {
    slice host = uri_host(input);
    REQUIRE(slice_find(input, host) != SIZE_MAX);
    // A name that merely starts like a loopback host is somebody else's.
    REQUIRE(!uri_host_is_loopback(host) ||
            !uri_host_is_loopback(slice_of(arena_format(memory, "%.*s.invalid", SLICE_ARG(host)))));
    if (uri_valid(input)) {
        REQUIRE(has_uri_characters(input) && !slice_contains(host, "/") &&
                !slice_contains(host, "@"));
        REQUIRE(uri_scheme(input).len && input.data[uri_scheme(input).len] == ':');
    }
    const char *pattern = arena_text(memory, input);
    const char *value = arena_text(memory, slice_part(input, rng_below(dice, input.len), 8));
    const char *expanded = uri_template_expand(memory, pattern, value);
    REQUIRE(has_uri_characters(slice_of(expanded)));
    if (uri_template_valid(slice_of(pattern))) {
        bool constant = !uri_template_first_variable(memory, pattern);
        REQUIRE(constant == !slice_contains(slice_of(pattern), "{"));
        REQUIRE(constant == text_is(uri_template_expand(memory, pattern, "a"),
                                    uri_template_expand(memory, pattern, "b")));
    }
}
