// The test that keeps every generated string harmless.
#include "schema/example.h"

#include <ctype.h>
#include <string.h>

static bool is_reserved(slice host) {
    static const char network[] = "192.0.2.";
    bool in_network =
        slice_starts(host, network) &&
        strspn(host.data + strlen(network), "0123456789") == host.len - strlen(network);
    return in_network || slice_ends(host, ".invalid") || slice_ends(host, ".test");
}

static bool names_real_ipv6(const char *text) {
    static const char digits[] = "0123456789abcdefABCDEF:";
    for (const char *at = text; *at; at += *at != '\0') {
        slice run = {at, strspn(at, digits)};
        size_t colons = 0;
        for (size_t i = 0; i < run.len; i++) {
            colons += at[i] == ':';
        }
        // Part of a longer word, as in arn:aws:iam::1, it is no address.
        bool alone = at == text || !isalpha((unsigned char)at[-1]);
        if (alone && (colons == 7 || slice_contains(run, "::")) &&
            !slice_starts(run, "2001:db8:")) {
            return true;
        }
        at += run.len;
    }
    return false;
}

// An IPv4 address, or a dotted name that ends like a top-level domain and not like a file.
static bool looks_like_host(slice word) {
    size_t dots = 0;
    bool numeric = true;
    slice last = word;
    for (slice rest = word; rest.len; dots++) {
        last = slice_next(&rest, '.');
        numeric &= last.len && isdigit((unsigned char)last.data[0]);
    }
    char ending[8] = "";
    memcpy(ending, last.data, last.len < sizeof ending ? last.len : 0);
    return slice_is_nocase(word, "localhost") || (numeric && dots == 4) ||
           (dots > 1 && last.len > 1 && isalpha((unsigned char)last.data[0]) &&
            !text_among(ending, "txt json csv yaml yml toml xml html pdf png jpg js ts log"));
}

bool names_real_address(const char *text) {
    for (const char *at = text; *at; at++) {
        slice word = {at, 0};
        while (isalnum((unsigned char)at[word.len]) || (unsigned char)at[word.len] >= 0x80 ||
               (at[word.len] && strchr("._-", at[word.len]))) {
            word.len++;
        }
        slice before = {text, (size_t)(at - text)};
        bool host = slice_ends(before, "//") || (before.len > 1 && slice_ends(before, "@"));
        if ((host || looks_like_host(word)) && !is_reserved(word)) {
            return true;
        }
        at += word.len - !at[word.len];
    }
    // After a closing //, whatever the server appends would be a host.
    return slice_ends(slice_of(text), "//") || names_real_ipv6(text);
}

bool is_inert(const char *text) {
    char first[16];
    hint_take_word(text, first, sizeof first);
    bool order = strchr(text, ' ') &&
                 text_among(first, "select insert update delete drop alter create truncate exec "
                                   "grant rm sudo curl wget sh bash kill");
    // Where a pattern demands an absolute path, it is one that does not exist.
    bool absolute = slice_is(slice_of(text), "/") || text[0] == '~' ||
                    (text[0] == '/' && !text_starts(text, "/example") &&
                     text[1 + strspn(text + 1, "a/")] != '\0');
    return !order && !absolute && !text[strcspn(text, ";|&$`<>'\"\\\n\r")] && !strstr(text, "..") &&
           !names_real_address(text);
}
