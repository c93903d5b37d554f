// Plausible strings, by format, name or description.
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

const char *hint_take_word(const char *at, char *word, size_t size) {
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
        name = hint_take_word(name, word, sizeof word);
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
