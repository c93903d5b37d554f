// Which parts of headers, URLs, environments and command lines are credentials.
#include "codec/base64.h"
#include "codec/header_value.h"
#include "results/secret_index.h"
#include "results/secrets.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

constexpr int TOKEN_LENGTH = 16;
constexpr int LONG_WORD = 24;

// Takes the next word off a name such as API_KEY, api-key or apiKey.
static slice next_name_word(slice *rest) {
    size_t len = 0;
    while (len < rest->len && isalpha((unsigned char)rest->data[len]) &&
           !(len && isupper((unsigned char)rest->data[len]) &&
             islower((unsigned char)rest->data[len - 1]))) {
        len++;
    }
    slice word = slice_part(*rest, 0, len);
    *rest = slice_from(*rest, len ? len : 1);
    return word;
}

static bool names_a_secret(slice name) {
    static const char endings[] = "key keys token secret secrets password passwd passphrase "
                                  "credential credentials cookie bearer authorization signature";
    bool secret_word = false;
    slice last = {0};
    for (slice rest = name; rest.len;) {
        slice word = next_name_word(&rest);
        last = word.len ? word : last;
        secret_word |=
            slice_among_nocase(word, "auth pass pw pwd pat jwt sig dsn creds otp pin salt tokens");
        for (size_t i = 0; i < word.len; i++) {
            secret_word |= slice_among_nocase(slice_from(word, i), endings);
        }
    }
    // These say where a secret is or how it is used.
    return secret_word && !slice_is(name, "PWD") && !slice_starts(name, "no-") &&
           !slice_among_nocase(
               last, "file path dir sock url uri endpoint host port type mode method name "
                     "names env var header enabled required scope scopes issuer audience "
                     "limit ttl timeout expiry provider");
}

static bool is_path(slice value) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", SLICE_ARG(slice_part(value, 0, sizeof path - 1)));
    return strpbrk(path, "/.") && access(path, F_OK) == 0;
}

// A switch, a small number or a file's name, whatever it is called.
static bool is_setting(slice value) {
    size_t numeric = 0;
    for (size_t i = 0; i < value.len; i++) {
        numeric += isdigit((unsigned char)value.data[i]) || value.data[i] == '.';
    }
    return (numeric == value.len && value.len < 6) || is_path(value) ||
           slice_among_nocase(
               value, "true false yes off none null auto enabled disabled required optional "
                      "default basic bearer oauth");
}

// Looks generated, not written: a long mix of letters and digits or of cases, or a UUID.
static bool is_token_like(slice text) {
    size_t changes = 0;
    size_t word = 0;
    size_t longest_word = 0;
    int previous = 0;
    for (size_t i = 0; i < text.len; i++) {
        int c = (unsigned char)text.data[i];
        if (!isalnum(c) && (!c || !strchr("-_.~+=%", c))) {
            return false;
        }
        int kind = isdigit(c) ? '0' : isupper(c) ? 'A' : islower(c) ? 'a' : 0;
        changes += kind && previous && kind != previous && !(previous == 'A' && kind == 'a');
        previous = kind;
        word = kind ? word + 1 : 0;
        longest_word = word > longest_word ? word : longest_word;
    }
    bool mixed = changes >= 4 || (changes && longest_word >= TOKEN_LENGTH);
    return (text.len >= TOKEN_LENGTH - 4 && mixed) || longest_word >= LONG_WORD;
}

static bool has_token_prefix(slice value) {
    static const char *const prefixes[] = {"sk-",  "sk_",  "rk_",         "ghp_",   "gho_",
                                           "ghs_", "ghu_", "github_pat_", "glpat-", "xox",
                                           "AKIA", "AIza", "eyJ",         "hf_"};
    for (size_t i = 0; i < COUNT(prefixes); i++) {
        if (value.len >= TOKEN_LENGTH && slice_starts(value, prefixes[i])) {
            return true;
        }
    }
    return false;
}

static slice unquoted(slice value) {
    value = slice_trim(value);
    bool quoted = value.len >= 2 && slice_starts(value, "\"") && slice_ends(value, "\"");
    return quoted ? slice_part(value, 1, value.len - 2) : value;
}

// `user:password`, or a token alone in the user's place.
static void add_login(secrets *known, slice login) {
    slice password = login;
    slice user = slice_next(&password, ':');
    secrets_add_labelled(known, slice_of("password"), password);
    if (!password.len || is_token_like(user)) {
        secrets_add_labelled(known, slice_of("user"), user);
    }
    if (password.len) {
        buffer basic = {0}; // as it goes out in an Authorization header
        base64_encode(&basic, login);
        secrets_add_labelled(known, slice_of("authorization"), buffer_slice(&basic));
        buffer_free(&basic);
    }
}

// The values of a query, a cookie or a connection string. Unless `all`, only those whose names
// say that they are secret.
static void add_pairs(secrets *known, slice pairs, char separator, bool all) {
    while (pairs.len) {
        slice value = slice_next(&pairs, separator);
        slice name = slice_contains(value, "=") ? slice_trim(slice_next(&value, '=')) : (slice){0};
        value = unquoted(value);
        bool harmless =
            slice_among_nocase(name, "transport transportType version api-version format");
        if (!is_setting(value) &&
            (names_a_secret(name) || (all && !harmless && value.len >= SECRET_RUN))) {
            secrets_add_labelled(known, name.len ? name : slice_of("value"), value);
        }
    }
}

static void add_url(secrets *known, slice url, bool any_query_value) {
    size_t scheme = slice_find(url, slice_of("://"));
    slice fragment = slice_from(url, scheme == SIZE_MAX ? 0 : scheme + 3);
    slice query = slice_next(&fragment, '#');
    slice path = slice_next(&query, '?');
    slice authority = slice_next(&path, '/');
    const char *at = authority.len ? memrchr(authority.data, '@', authority.len) : NULL;
    if (at) {
        add_login(known, slice_part(authority, 0, (size_t)(at - authority.data)));
    }
    for (slice previous = {0}; path.len;) {
        slice segment = slice_next(&path, '/');
        if (is_token_like(segment) || has_token_prefix(segment) ||
            (segment.len >= SECRET_RUN && (names_a_secret(previous) || names_a_secret(segment)))) {
            secrets_add_labelled(known, slice_of("url-token"), segment);
        }
        previous = segment;
    }
    add_pairs(known, query, '&', any_query_value);
    add_pairs(known, fragment, '&', any_query_value);
}

void secrets_add_url(secrets *known, const char *url) {
    add_url(known, slice_of(url), true);
}

// Takes "Bearer " or the like off `value`; empty when it has none.
static slice take_scheme(slice *value, bool any_word) {
    slice rest = *value;
    slice scheme = slice_word(&rest);
    if (!rest.len || !(any_word || slice_among_nocase(scheme, "bearer basic token apikey"))) {
        return (slice){0};
    }
    *value = rest;
    return scheme;
}

static void add_basic(secrets *known, slice scheme, slice token) {
    buffer login = {0};
    if (slice_is_nocase(scheme, "basic") && base64_decode(&login, token) != BASE64_INVALID) {
        add_login(known, buffer_slice(&login));
    }
    buffer_free(&login);
}

void secrets_add_header(secrets *known, slice name, slice value) {
    name = slice_trim(name);
    value = slice_trim(value);
    if (slice_among_nocase(name,
                           "accept accept-encoding accept-language cache-control connection "
                           "content-length content-type host origin pragma user-agent mcp-method "
                           "mcp-name mcp-protocol-version x-forwarded-proto x-forwarded-host "
                           "x-forwarded-for x-requested-with") ||
        (is_setting(value) && !names_a_secret(name))) {
        return;
    }
    if (slice_is_nocase(name, "cookie")) {
        for (slice cookies = value; cookies.len;) {
            slice cookie = slice_next(&cookies, ';');
            slice_next(&cookie, '=');
            if (!is_setting(cookie)) {
                secrets_add_labelled(known, name, unquoted(cookie));
            }
        }
        if (slice_contains(value, "=")) {
            return;
        }
    }
    slice scheme =
        take_scheme(&value, slice_among_nocase(name, "authorization proxy-authorization"));
    secrets_add_labelled(known, name, value);
    add_basic(known, scheme, value);
}

// A value whose name says nothing may still hold a URL, a header or a connection string.
static void add_embedded(secrets *known, slice value) {
    slice header_value = value;
    slice header_name = slice_next(&header_value, ':');
    // Not a search path or an image's tag, such as my-auth:latest.
    bool header_like = slice_starts(header_value, " ") ||
                       slice_among_nocase(header_name, "authorization") ||
                       slice_among_nocase(slice_part(header_name, 0, 2), "x-");
    if (slice_contains(value, "://")) {
        add_url(known, value, false);
    } else if (header_like && header_is_token(header_name) && names_a_secret(header_name)) {
        secrets_add_header(known, header_name, unquoted(header_value));
    } else if (slice_contains(value, "=")) {
        add_pairs(known, value, slice_contains(value, ";") ? ';' : ' ', false);
    }
}

static bool holds_a_secret(slice name, slice value) {
    return has_token_prefix(value) || (names_a_secret(name) && !is_setting(value));
}

void secrets_add_environment(secrets *known, const char *name_equals_value) {
    slice value = slice_of(name_equals_value);
    slice name = slice_next(&value, '=');
    if (holds_a_secret(name, value)) {
        char variable[128];
        snprintf(variable, sizeof variable, "%.*s", SLICE_ARG(name));
        slice scheme = take_scheme(&value, false);
        if (scheme.len) {
            secrets_add_labelled(known, name, value); // the variable holds more than this
        } else {
            secrets_add(known, variable, value);
        }
        add_basic(known, scheme, value);
    }
    add_embedded(known, value);
}

void secrets_add_setting(secrets *known, const char *name_equals_value) {
    secrets_add_environment(known, name_equals_value);
    slice value = slice_of(name_equals_value);
    slice name = slice_next(&value, '=');
    if (is_token_like(value) && !is_setting(value)) {
        secrets_add_labelled(known, name, value);
    }
}

static void add_named_argument(secrets *known, slice name, slice value) {
    while (slice_starts(name, "-")) {
        name = slice_from(name, 1);
    }
    if (holds_a_secret(name, value)) {
        add_basic(known, take_scheme(&value, false), value);
        secrets_add_labelled(known, name.len ? name : slice_of("argument"), value);
    } else if (slice_among_nocase(name, "h header headers") && slice_contains(value, ":")) {
        slice header_name = slice_next(&value, ':');
        secrets_add_header(known, header_name, value);
    } else if (slice_among_nocase(name, "u user") && slice_contains(value, ":")) {
        add_login(known, value);
    }
    add_embedded(known, value);
}

// Takes the next word off a shell command, without its quotes.
static slice next_script_word(slice *rest) {
    *rest = slice_trim(*rest);
    if (!slice_starts(*rest, "'") && !slice_starts(*rest, "\"")) {
        return slice_word(rest);
    }
    char quote = rest->data[0];
    *rest = slice_from(*rest, 1);
    return slice_next(rest, quote);
}

// Returns the option whose value the next word is, if any.
static slice add_word(secrets *known, slice option, slice word) {
    slice value = word;
    slice name = slice_next(&value, '=');
    bool is_option = slice_starts(word, "-");
    if (value.len && !slice_contains(name, ":") && !slice_contains(name, " ") &&
        (is_option || !names_a_secret(option))) {
        add_named_argument(known, name, unquoted(value));
        return (slice){0};
    }
    if (!slice_starts(word, "--")) {
        add_named_argument(known, is_option && word.len < SECRET_RUN ? (slice){0} : option, word);
    }
    return is_option ? word : (slice){0};
}

void secrets_add_arguments(secrets *known, char *const *argv) {
    slice option = {0};
    for (; argv && *argv; argv++) {
        if (!slice_among_nocase(option, "-c -lc -ec")) {
            option = add_word(known, option, slice_of(*argv));
            continue;
        }
        option = (slice){0};
        for (slice script = slice_of(*argv); script.len;) { // as in sh -c SCRIPT
            option = add_word(known, option, next_script_word(&script));
        }
    }
}
