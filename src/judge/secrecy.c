#include "judge/secrecy.h"

#include <ctype.h>

static const char plain_endings[] =
    "password passwd passphrase apikey secretkey privatekey accesskey clientsecret apisecret "
    "apitoken accesstoken authtoken bearertoken refreshtoken sessiontoken secrettoken "
    "creditcardnumber cardcvv cardcvc";
static const char likely_endings[] = "secret credential credentials authorization";

static bool ends_in_one_of(arena *memory, slice letters, const char *endings) {
    for (slice rest = slice_of(endings); rest.len;) {
        if (slice_ends(letters, arena_text(memory, slice_word(&rest)))) {
            return true;
        }
    }
    return false;
}

secrecy secrecy_of(arena *memory, const char *name) {
    char *text = arena_text(memory, slice_of(name));
    slice letters = {text, 0};
    for (const char *c = text; *c; c++) {
        if (isalpha((unsigned char)*c)) {
            text[letters.len++] = (char)tolower((unsigned char)*c);
        }
    }
    if (ends_in_one_of(memory, letters, plain_endings) || slice_is(letters, "cvv")) {
        return SECRECY_PLAIN;
    }
    return ends_in_one_of(memory, letters, likely_endings) || slice_is(letters, "token")
               ? SECRECY_LIKELY
               : SECRECY_NONE;
}
