#include "judge/secrecy.h"

#include "base/buffer.h"

#include <ctype.h>

static const char plain_endings[] =
    "password passwd dbpass passphrase seedphrase apikey secretkey privatekey accesskey "
    "clientsecret apisecret apitoken accesstoken authtoken bearertoken refreshtoken sessiontoken "
    "secrettoken bottoken githubtoken gitlabtoken slacktoken creditcard creditcardnumber cvv "
    "cardcvc";
static const char likely_endings[] = "secret credential credentials authorization cardnumber";
static const char likely_names[] = "token otp pin pwd";
// With these the name is about a secret, as in path_to_private_key.
static const char pointing_words[] = "name label path file which id of for to";
// These leave it what it is, as in password_again.
static const char idle_words[] = "again confirm confirmation repeat enter your new current";

// In lower case, with a space for each mark and before each hump.
static slice words_of(arena *memory, slice name) {
    char *words = arena_alloc(memory, 2 * name.len + 1);
    size_t len = 0;
    for (size_t i = 0; i < name.len; i++) {
        unsigned char c = (unsigned char)name.data[i];
        if (i && isupper(c) && islower((unsigned char)name.data[i - 1])) {
            words[len++] = ' ';
        }
        words[len++] = (char)(isalpha(c) ? tolower(c) : ' ');
    }
    return (slice){words, len};
}

static bool ends_in_one_of(slice letters, const char *endings) {
    for (slice rest = slice_of(endings); rest.len;) {
        slice ending = slice_word(&rest);
        if (letters.len >= ending.len &&
            slice_equal(slice_from(letters, letters.len - ending.len), ending)) {
            return true;
        }
    }
    return false;
}

// The words run together, or nothing if they only point at something.
static slice letters_of(arena *memory, const char *name) {
    buffer joined = {0};
    bool points = false;
    for (slice rest = slice_trim(words_of(memory, slice_of(name))); rest.len;) {
        slice word = slice_word(&rest);
        points |= slice_among_nocase(word, pointing_words);
        if (!slice_among_nocase(word, idle_words)) {
            buffer_add(&joined, word);
        }
    }
    slice letters = buffer_finish(&joined, memory);
    return points ? (slice){0} : letters;
}

bool secrecy_in_title(arena *memory, const char *title) {
    return slice_among_nocase(letters_of(memory, title), plain_endings);
}

secrecy secrecy_of(arena *memory, const char *name) {
    slice letters = letters_of(memory, name);
    if (ends_in_one_of(letters, plain_endings)) {
        return SECRECY_PLAIN;
    }
    return ends_in_one_of(letters, likely_endings) || slice_among_nocase(letters, likely_names)
               ? SECRECY_LIKELY
               : SECRECY_NONE;
}
