// What the server offers. catalogue.json holds the definitions and the fixed answers.
#ifndef SERVER_OFFER_H
#define SERVER_OFFER_H

#include "server.h"

// catalogue.c

void catalogue_load(server *host);
// A part of the catalogue, without what the call's revision does not know.
cJSON *catalogue_part(const call *self, const char *name);
// The definition with this name or URI, or NULL.
const cJSON *catalogue_find(const call *self, list_kind kind, const char *key);
const cJSON *catalogue_behaviour(const call *self, const char *key);
void catalogue_list(call *self);
// A node that shares the children of `value`, so that these must not be changed.
cJSON *json_share(arena *memory, const cJSON *value);

// validate.c

// Whether `value` fits a schema of the catalogue. Only the keywords used there are known.
bool schema_fits(call *self, const cJSON *schema, const cJSON *value);
bool uri_is_valid(const char *uri);

// seal.c

// `text`, a dot and a checksum under a fixed key, so that any process can check it.
const char *seal(call *self, const char *text);
bool seal_is_intact(call *self, const char *sealed);

// mirrored.c: each returns false once it has refused the call.

bool version_header_agrees(call *self, const char *version);
bool method_header_agrees(call *self);
bool name_header_agrees(call *self);
bool parameter_headers_agree(call *self, const cJSON *schema, const cJSON *arguments);

// tools.c

void tools_call(call *self);
void tool_say(call *self, const char *text, bool is_error);

// input.c

// What a client's capabilities allow us to ask, as a set of bits.
unsigned abilities_of(const cJSON *capabilities);
// Runs a tool whose behaviour has `asks`.
void input_gather(call *self);
// Takes a legacy client's response to a request of ours.
void input_take_response(call *response);

// resources.c

bool resource_exists(const call *self, const char *uri);
// The bit of a listed resource in session.subscribed, or 0.
uint64_t resource_bit(const call *self, const char *uri);
void resources_read(call *self);
void resources_subscribe(call *self);

// prompts.c

void prompts_get(call *self);
void completion_complete(call *self);

// subscriptions.c

void subscriptions_listen(call *self);
void subscription_close(call *self);
void subscriptions_close_all(server *host);
void announce_list_change(call *cause, list_kind kind);
void announce_update(call *cause, const char *uri);

#endif
