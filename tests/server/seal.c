// Cursors and requestState carry a checksum, so that any process of the server can trust them.
#include "hook.h"
#include "offer.h"

#include <string.h>

// A real server would use an HMAC and a secret key.
const char *seal(call *self, const char *text) {
    buffer keyed = {0};
    buffer_text(&keyed, text);
    buffer_text(&keyed, " reference server key");
    hook(&(moment){
        .at = AT_DUTY, .server = self->server, .call = self, .label = "seal", .bytes = &keyed});
    unsigned long long sum = slice_hash(buffer_slice(&keyed));
    buffer_free(&keyed);
    return arena_format(self->memory, "%s.%016llx", text, sum);
}

bool seal_is_intact(call *self, const char *sealed) {
    const char *dot = strrchr(sealed, '.');
    return dot && text_is(sealed, seal(self, arena_text(self->memory,
                                                        (slice){sealed, (size_t)(dot - sealed)})));
}
