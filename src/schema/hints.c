// Plausible strings, and the test that keeps every generated string harmless.
#include "schema/example.h"

#include <ctype.h>
#include <string.h>

// A row without formats and words is another spelling of the row above, for stricter patterns.
static const string_hint hints[] = {
    {"uri url iri uri-reference iri-reference uri-template",
     "url uri href link endpoint website site webhook origin callback proxy",
     "https://example.invalid/#", HINT_ADDRESS},
    {"email idn-email", "email mail recipient sender cc bcc", "user#@example.invalid",
     HINT_ADDRESS},
    {"hostname idn-hostname", "host hostname domain server fqdn address addr", "example#.invalid",
     HINT_ADDRESS},
    {"ipv4 ip ipvanyaddress", "ip ipv4 ipaddress", "192.0.2.1#", HINT_ADDRESS},
    {"ipv6", "ipv6", "2001:db8::1#", HINT_ADDRESS},
    {"cidr cidrv4 ipv4network ipvanynetwork", "cidr subnet", "192.0.2.0/24", HINT_ADDRESS},
    {"cidrv6 ipv6network", "", "2001:db8::/32", HINT_ADDRESS},
    {"e164 phone", "phone telephone", "+12025550100", HINT_ADDRESS},
    {"date-time datetime", "datetime timestamp at since until after before", "2025-01-15T12:00:00Z",
     HINT_PLAIN},
    {"", "", "2025-01-15T12:00:00.000Z", HINT_PLAIN},
    {"partial-date-time", "", "2025-01-15T12:00:00", HINT_PLAIN},
    {"date", "date day birthday", "2025-01-15", HINT_PLAIN},
    {"time", "", "12:00:00Z", HINT_PLAIN},
    {"partial-time", "time", "12:00", HINT_PLAIN},
    {"", "", "12:00:00", HINT_PLAIN},
    {"duration time-delta", "", "PT1S", HINT_PLAIN},
    {"uuid guid uuid4", "uuid guid", "00000000-0000-4000-8000-000000000001", HINT_PLAIN},
    {"", "timezone tz zone", "UTC", HINT_PLAIN},
    {"path directory-path", "path dir directory folder cwd root", ".", HINT_PLAIN},
    {"file-path", "file filename filepath", "example#.txt", HINT_PLAIN},
    {"byte base64 base64url", "base64", "ZXhhbXBsZXMh", HINT_PLAIN},
    {"json-pointer", "", "", HINT_PLAIN},
    {"relative-json-pointer int32 int64 uint64 decimal", "id number count limit page amount", "1#",
     HINT_PLAIN},
    {"json json-string", "json", "{}", HINT_PLAIN},
    {"", "language lang locale", "en", HINT_PLAIN},
    {"", "country", "US", HINT_PLAIN},
    {"", "currency", "USD", HINT_PLAIN},
    {"", "city location", "London", HINT_PLAIN},
    {"semver", "version", "1.0.0", HINT_PLAIN},
    {"", "year", "2025", HINT_PLAIN},
    {"", "encoding charset", "utf-8", HINT_PLAIN},
    {"", "mime mimetype", "text/plain", HINT_PLAIN},
    {"", "revision rev commit", "HEAD", HINT_PLAIN},
    {"", "expression expr", "1#", HINT_CODE},
    {"", "command cmd script sql statement shell code args argv", "example#", HINT_CODE},
    {"emoji", "emoji", "\xF0\x9F\x99\x82", HINT_PLAIN},
    {"password", "password", "Example-1_pass#", HINT_PLAIN},
};

const string_hint *hint_at(size_t index) {
    return index < COUNT(hints) ? &hints[index] : NULL;
}

static const string_hint *hint_of_format(const char *format) {
    for (size_t i = 0; format && i < COUNT(hints); i++) {
        if (text_among(format, hints[i].formats)) {
            return &hints[i];
        }
    }
    return NULL;
}

static const string_hint *hint_of_word(const char *word) {
    size_t len = strlen(word);
    for (size_t i = 0; len && i < COUNT(hints); i++) {
        for (const char *at = hints[i].words; (at = strstr(at, word)); at++) {
            if ((at == hints[i].words || at[-1] == ' ') && (!at[len] || at[len] == ' ')) {
                return &hints[i];
            }
        }
    }
    return NULL;
}

// Takes the next word of snake_case, camelCase or prose, in lower case.
static const char *take_word(const char *at, char *word, size_t size) {
    size_t len = 0;
    while (*at && !isalnum((unsigned char)*at)) {
        at++;
    }
    for (; isalnum((unsigned char)*at) && len + 1 < size; at++) {
        if (len && isupper((unsigned char)*at) && islower((unsigned char)at[-1])) {
            break;
        }
        word[len++] = (char)tolower((unsigned char)*at);
    }
    word[len] = '\0';
    return at;
}

// The last word says what a name is; an earlier one counts if it suggests an address or a date.
static const string_hint *hint_of_name(const char *name) {
    const string_hint *earlier = NULL;
    const string_hint *last = NULL;
    for (char word[32]; name && *name;) {
        if (last && (last->kind == HINT_ADDRESS || text_is(last->formats, "date"))) {
            earlier = last;
        }
        name = take_word(name, word, sizeof word);
        if (last && text_is(word, "code")) {
            continue; // country_code is a country
        }
        last = hint_of_word(word);
        if (!last && slice_ends(slice_of(word), "s")) {
            word[strlen(word) - 1] = '\0';
            last = hint_of_word(word);
        }
    }
    // ip_address is an IP address, and email_address an e-mail address.
    bool vague = last && earlier && text_starts(last->formats, "hostname");
    return last && !vague ? last : earlier;
}

static const string_hint *hint_of_description(const char *description) {
    static const char *const phrases[][2] = {{"YYYY-MM-DDT", "date-time"},
                                             {"YYYY-MM-DD", "date"},
                                             {"ISO 8601", "date-time"},
                                             {"RFC 3339", "date-time"},
                                             {"RFC3339", "date-time"},
                                             {"UUID", "uuid"},
                                             {"URL", "uri"}};
    for (size_t i = 0; description && i < COUNT(phrases); i++) {
        if (strstr(description, phrases[i][0])) {
            return hint_of_format(phrases[i][1]);
        }
    }
    return NULL;
}

const string_hint *hint_for(nodes parts, const char *name) {
    const string_hint *hint = hint_of_format(json_text(parts_get(parts, KW_FORMAT)));
    hint = hint ? hint : hint_of_format(json_text(parts_get(parts, KW_CONTENT_ENCODING)));
    if (hint) {
        return hint;
    }
    const string_hint *named = hint_of_name(name);
    bool open = !named || strstr(named->formats, "time") || text_is(named->sample, "1#");
    hint = open ? hint_of_description(json_text(parts_get(parts, KW_DESCRIPTION))) : NULL;
    return hint ? hint : named;
}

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
    take_word(text, first, sizeof first);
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
