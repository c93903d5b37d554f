#include "codec/uri.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <string.h>

#define NAME_MARKS URI_UNRESERVED URI_SUB_DELIMS

typedef struct {
    slice user, host, port, rest; // `port` keeps its colon; `rest` is path, query and fragment
} uri_parts;

static bool among(char c, const char *marks) {
    return c && strchr(marks, c);
}

size_t uri_span(slice text, const char *marks) {
    const unsigned char *bytes = (const unsigned char *)text.data;
    size_t at = 0;
    while (at < text.len) {
        if (isalnum(bytes[at]) || among(text.data[at], marks)) {
            at++;
        } else if (bytes[at] == '%' && slice_hex(slice_from(text, at + 1), 2) >= 0) {
            at += 3;
        } else {
            break;
        }
    }
    return at;
}

static bool made_of(slice text, const char *marks) {
    return uri_span(text, marks) == text.len;
}

// Takes the bytes before the first of `stops` off `rest`.
static slice take_until(slice *rest, const char *stops) {
    size_t len = 0;
    while (len < rest->len && !among(rest->data[len], stops)) {
        len++;
    }
    slice taken = slice_part(*rest, 0, len);
    *rest = slice_from(*rest, len);
    return taken;
}

static bool all(slice text, int (*in_class)(int)) {
    for (size_t i = 0; i < text.len; i++) {
        if (!in_class((unsigned char)text.data[i])) {
            return false;
        }
    }
    return true;
}

slice uri_scheme(slice text) {
    slice scheme = slice_part(text, 0, uri_span(text, "+-."));
    bool sound = scheme.len && isalpha((unsigned char)scheme.data[0]) &&
                 !slice_contains(scheme, "%") && slice_starts(slice_from(text, scheme.len), ":");
    return sound ? scheme : slice_of("");
}

static uri_parts split(slice text) {
    uri_parts parts = {.rest = slice_from(text, uri_scheme(text).len + 1)};
    if (!slice_starts(parts.rest, "//")) {
        return parts;
    }
    parts.rest = slice_from(parts.rest, 2);
    slice authority = take_until(&parts.rest, "/?#");
    if (slice_contains(authority, "@")) {
        parts.user = slice_next(&authority, '@');
    }
    size_t close = slice_starts(authority, "[") ? slice_find(authority, slice_of("]")) : SIZE_MAX;
    size_t host_len = close != SIZE_MAX ? close + 1 : slice_find(authority, slice_of(":"));
    parts.host = slice_part(authority, 0, host_len);
    parts.port = slice_from(authority, parts.host.len);
    return parts;
}

slice uri_host(slice text) {
    return uri_scheme(text).len ? split(text).host : slice_of("");
}

static bool read_address(int family, slice text, void *parsed) {
    char address[INET6_ADDRSTRLEN] = {0};
    if (!text.len || text.len >= sizeof address) {
        return false;
    }
    memcpy(address, text.data, text.len);
    return inet_pton(family, address, parsed) == 1;
}

bool uri_host_is_loopback(slice host) {
    static const char below[] = ".localhost";
    struct in_addr four;
    struct in6_addr six;
    if (slice_starts(host, "[") && slice_ends(host, "]")) {
        return read_address(AF_INET6, slice_part(host, 1, host.len - 2), &six) &&
               IN6_IS_ADDR_LOOPBACK(&six);
    }
    return slice_is_nocase(host, "localhost") ||
           (host.len > strlen(below) &&
            slice_is_nocase(slice_from(host, host.len - strlen(below)), below)) ||
           (slice_starts(host, "127.") && read_address(AF_INET, host, &four));
}

static bool ip_literal_valid(slice inside) {
    if (!made_of(inside, NAME_MARKS ":") || slice_contains(inside, "%")) {
        return false;
    }
    if (slice_is_nocase(slice_part(inside, 0, 1), "v")) {
        slice version = slice_from(slice_next(&inside, '.'), 1);
        return version.len && all(version, isxdigit) && inside.len;
    }
    struct in6_addr parsed;
    return read_address(AF_INET6, inside, &parsed);
}

static bool host_valid(slice host) {
    if (slice_starts(host, "[") && slice_ends(host, "]")) {
        return ip_literal_valid(slice_part(host, 1, host.len - 2));
    }
    return made_of(host, NAME_MARKS);
}

bool uri_valid(slice text) {
    if (!uri_scheme(text).len) {
        return false;
    }
    uri_parts parts = split(text);
    slice before_fragment = slice_next(&parts.rest, '#');
    bool port_valid = !parts.port.len ||
                      (slice_starts(parts.port, ":") && all(slice_from(parts.port, 1), isdigit));
    return made_of(parts.user, NAME_MARKS ":") && host_valid(parts.host) && port_valid &&
           made_of(before_fragment, NAME_MARKS ":@/?") && made_of(parts.rest, NAME_MARKS ":@/?");
}
