#include "transport/url.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <stdlib.h>

static char *url_part(arena *memory, const char *base, const char *url, CURLUPart which,
                      unsigned flags) {
    CURLU *parsed = curl_url();
    char *part = NULL;
    if (url && (!base || curl_url_set(parsed, CURLUPART_URL, base, 0) == CURLUE_OK) &&
        curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK) {
        curl_url_get(parsed, which, &part, flags);
    }
    char *copy = part ? arena_text(memory, slice_of(part)) : NULL;
    curl_free(part);
    curl_url_cleanup(parsed);
    return copy;
}

const char *url_resolve(arena *memory, const char *base, const char *reference) {
    const char *url = url_part(memory, base, reference, CURLUPART_URL, 0);
    return text_starts(url, "http://") || text_starts(url, "https://") ? url : NULL;
}

const char *url_with_query(arena *memory, const char *url, const char *name, const char *value) {
    const char *query = url_part(memory, NULL, url, CURLUPART_QUERY, 0);
    char *escaped = curl_easy_escape(NULL, value, 0);
    const char *reference =
        arena_format(memory, "?%s%s%s=%s", query ? query : "", query ? "&" : "", name, escaped);
    curl_free(escaped);
    return url_resolve(memory, url, reference);
}

static char *lower_host(arena *memory, const char *url) {
    const char *host = url_part(memory, NULL, url, CURLUPART_HOST, 0);
    return host ? arena_lower(memory, slice_of(host)) : NULL;
}

const char *url_origin(arena *memory, const char *url) {
    const char *host = lower_host(memory, url);
    const char *port = url_part(memory, NULL, url, CURLUPART_PORT, CURLU_NO_DEFAULT_PORT);
    return host ? arena_format(memory, "%s://%s%s%s",
                               url_part(memory, NULL, url, CURLUPART_SCHEME, 0), host,
                               port ? ":" : "", port ? port : "")
                : NULL;
}

const char *url_path(arena *memory, const char *url) {
    return url_part(memory, NULL, url, CURLUPART_PATH, 0);
}

unsigned url_port(const char *url) {
    arena *memory = arena_new();
    const char *text = url_part(memory, NULL, url, CURLUPART_PORT, CURLU_DEFAULT_PORT);
    unsigned port = text ? (unsigned)strtoul(text, NULL, 10) : 0;
    arena_free(memory);
    return port;
}

bool url_same_origin(const char *a, const char *b) {
    arena *memory = arena_new();
    bool same = text_is(url_origin(memory, a), url_origin(memory, b));
    arena_free(memory);
    return same;
}

bool url_is_loopback(const char *url) {
    arena *memory = arena_new();
    const char *host = lower_host(memory, url);
    struct in_addr address;
    bool loopback = text_among(host, "localhost [::1]") ||
                    slice_ends(slice_of(host), ".localhost") ||
                    (text_starts(host, "127.") && inet_pton(AF_INET, host, &address) == 1);
    arena_free(memory);
    return loopback;
}
