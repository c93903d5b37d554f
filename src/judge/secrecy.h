// Whether a name stands for a secret. Stricter than redaction, where a wrong guess costs nothing.
#ifndef JUDGE_SECRECY_H
#define JUDGE_SECRECY_H

#include "base/arena.h"

typedef enum {
    SECRECY_NONE,
    SECRECY_LIKELY, // such as "secret", which could also be the name of one
    SECRECY_PLAIN,  // a password, key, token or payment credential
} secrecy;

secrecy secrecy_of(arena *memory, const char *name);
// Whether it says "Password", "Your API key" or the like, and no more: a title may be a sentence.
bool secrecy_in_title(arena *memory, const char *title);

#endif
