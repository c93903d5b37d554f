// Reading resources, and subscribing to them in a legacy session. No file is ever opened: the
// `file:` resource lives in the catalogue like the others.
#include "hook.h"
#include "http.h"
#include "offer.h"

#include <ctype.h>
#include <string.h>

// Our templates are a prefix and one variable, which stands for a plain word.
static const cJSON *template_for(const call *self, const char *uri) {
    JSON_EACH (entry, catalogue_part(self, "resourceTemplates")) {
        slice pattern = slice_of(json_get_text(entry, "uriTemplate"));
        slice prefix = slice_next(&pattern, '{');
        if (!slice_equal(slice_part(slice_of(uri), 0, prefix.len), prefix)) {
            continue;
        }
        const char *at = uri + prefix.len;
        while (isalnum((unsigned char)*at) || *at == '-' || *at == '_') {
            at++;
        }
        if (!*at && at > uri + prefix.len) {
            return entry;
        }
    }
    return NULL;
}

static const cJSON *resource_at(const call *self, const char *uri) {
    const cJSON *listed = catalogue_find(self, RESOURCES, uri);
    return listed || !uri ? listed : template_for(self, uri);
}

bool resource_exists(const call *self, const char *uri) {
    return resource_at(self, uri) != NULL;
}

uint64_t resource_bit(const call *self, const char *uri) {
    uint64_t bit = 1;
    JSON_EACH (entry, catalogue_part(self, "resources")) {
        if (text_is(json_get_text(entry, "uri"), uri)) {
            return bit;
        }
        bit <<= 1U;
    }
    return 0;
}

static bool refuse_uri(call *self, const char *uri) {
    bool valid = uri_is_valid(uri);
    return refuse_if(self, !valid, "uri", INVALID_PARAMS, "This is not a URI.") ||
           refuse_if(self, valid && !resource_exists(self, uri), "unknown-resource",
                     call_is_modern(self) ? INVALID_PARAMS : LEGACY_NOT_FOUND,
                     "Resource not found.");
}

void resources_read(call *self) {
    const char *uri = self->target;
    if (refuse_uri(self, uri)) {
        return;
    }
    const cJSON *behaviour = catalogue_behaviour(self, uri);
    const char *blob = json_get_text(behaviour, "blob");
    const char *text = json_get_text(behaviour, "text");
    const char *type = json_get_text(resource_at(self, uri), "mimeType");
    bool personal = json_get(behaviour, "personal");
    if (personal) {
        text = arena_format(self->memory, "The notes of %s.", auth_user(self));
    } else if (json_get(behaviour, "touchable")) {
        text = arena_format(self->memory, "%s Edit %zu.", text, self->server->touches);
    }
    call_cacheable(self,
                   json_build(self->memory, "{'contents':[{'uri':%s,'mimeType':%s,%s:%s}]}", uri,
                              type ? type : "text/plain", blob ? "blob" : "text",
                              blob   ? blob
                              : text ? text
                                     : "Nothing is noted here."),
                   personal ? "private" : "public");
}

void resources_subscribe(call *self) {
    const char *uri = json_get_text(self->params, "uri");
    if (refuse_uri(self, uri)) {
        return;
    }
    // Only listed resources ever change.
    uint64_t bit = resource_bit(self, uri);
    if (text_is(self->method, "resources/subscribe")) {
        self->session->subscribed |= bit;
    } else if (duty(self, "unsubscribe")) {
        self->session->subscribed &= ~bit;
    }
    call_result(self, json_new(self->memory, cJSON_Object));
}
