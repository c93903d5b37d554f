// The 401 challenge and the protected resource metadata, which need no credentials.
#include "codec/media_type.h"
#include "codec/uri.h"
#include "suite/probes/auth.h"
#include "transport/url.h"

#include <string.h>

#define RESOURCE_METADATA "/.well-known/oauth-protected-resource"
#define SERVER_METADATA "/.well-known/oauth-authorization-server"

static challenges challenges_of(arena *memory, const exchange *x) {
    return challenges_parse(
        memory,
        slice_of(x ? headers_join(memory, &x->response_headers, "WWW-Authenticate") : NULL));
}

const challenge *auth_bearer(arena *memory, const exchange *x) {
    challenges all = challenges_of(memory, x);
    return challenges_find(&all, "Bearer");
}

static bool may_contact(const probe *p, const char *url) {
    bool allowed = false;
    JSON_EACH (origin, json_get(p->run->options->config, "allowOrigins")) {
        allowed |= url_same_origin(url, json_text(origin));
    }
    // A client certificate is a credential, and every connection would offer it.
    return url_same_origin(url, p->run->client->url) ||
           (allowed && !p->run->options->target.http.cert);
}

static exchange *fetch(probe *p, const char *url) {
    request get = request_bare(p->memory, "GET");
    const char *host = headers_get(&p->run->options->target.headers, "Host");
    get.url = url;
    get.anonymous = get.document = true;
    if (host && url_same_origin(url, p->run->client->url)) {
        request_header(&get, "Host", host);
    }
    return probe_send(p, &get);
}

static const cJSON *document_of(const probe *p, exchange *x) {
    const cJSON *value =
        x && web_wait(x)->status == 200 ? json_parse(p->memory, x->body).value : NULL;
    return cJSON_IsObject(value) ? value : NULL;
}

static slice without_final_slash(const char *path) {
    slice text = slice_of(path);
    text.len -= slice_ends(text, "/");
    return text;
}

typedef struct {
    const char *pointer;                   // as the challenge has it, or NULL
    exchange *pointed, *by_path, *at_root; // the first two may be NULL
    exchange *of_server;                   // the authorization server's, as 2025-03-26 has it
    exchange *found;
} search;

static search start_search(const auth_hearing *h) {
    probe *p = h->probe;
    const char *origin = url_origin(p->memory, p->run->client->url);
    slice path = without_final_slash(url_path(p->memory, p->run->client->url));
    search s = {.pointer = challenge_get(auth_bearer(p->memory, h->refusal), "resource_metadata")};
    const char *url = url_resolve(p->memory, NULL, s.pointer);
    s.pointed = url && may_contact(p, url) ? fetch(p, url) : NULL;
    s.by_path = path.len ? fetch(p, arena_format(p->memory, "%s" RESOURCE_METADATA "%.*s", origin,
                                                 SLICE_ARG(path)))
                         : NULL;
    s.at_root = fetch(p, arena_format(p->memory, "%s" RESOURCE_METADATA, origin));
    s.of_server = fetch(p, arena_format(p->memory, "%s" SERVER_METADATA, origin));
    exchange *tried[] = {s.pointed, s.by_path, s.at_root};
    for (size_t i = 0; i < COUNT(tried) && !s.found; i++) {
        const cJSON *document = document_of(p, tried[i]);
        // Some servers answer every path with the same JSON.
        if (json_get(document, "resource") || json_get(document, "authorization_servers")) {
            s.found = tried[i];
        }
    }
    return s;
}

static bool is_redirect(const exchange *x) {
    return x && x->status >= 300 && x->status < 400;
}

static void judge_discovery(const auth_hearing *h, const search *s) {
    probe *p = h->probe;
    bool absolute = url_resolve(p->memory, NULL, s->pointer) != NULL;
    if (auth_bearer(p->memory, h->refusal)) {
        probe_report(p, h->refusal, "auth.challenge.resource-metadata",
                     absolute ? GRADE_HELD : h->broken, "the challenge has %s",
                     s->pointer ? "a resource_metadata that is no absolute URL"
                                : "no resource_metadata");
    }
    if (s->pointer) { // a client that is given one tries nothing else
        probe_report(p, h->refusal, "auth.metadata.discoverable",
                     absolute   ? GRADE_HELD
                     : s->found ? GRADE_DOUBTFUL
                                : h->broken,
                     "the challenge's resource_metadata is no absolute URL");
        return;
    }
    p->control = h->refusal;
    p->doing = "the challenge has no resource_metadata, and GET " RESOURCE_METADATA;
    bool unknown = is_redirect(s->at_root) || is_redirect(s->by_path) ||
                   (s->by_path && !web_decided(s->by_path));
    web_expect(p, s->found ? s->found : s->at_root, "auth.metadata.discoverable", s->found,
               unknown ? GRADE_UNDECIDED : h->broken, "the metadata, by either way");
    p->control = NULL;
}

static bool is_below(slice path, slice base) {
    return slice_equal(slice_part(path, 0, base.len), base) &&
           (path.len == base.len || path.data[base.len] == '/');
}

static void judge_resource(const auth_hearing *h, const search *s, const char *resource) {
    probe *p = h->probe;
    const char *own = p->run->options->target.url;
    const char *url = url_resolve(p->memory, NULL, resource);
    const char *path = url_path(p->memory, own);
    bool local = url && url_is_loopback(own);
    bool same_host = url && (url_same_origin(url, own) ||
                             (local && url_is_loopback(url) && url_port(url) == url_port(own)));
    grade how = GRADE_HELD;
    const char *flaw = "names another origin; that is right only if clients reach the server there";
    if (!uri_valid(slice_of(resource)) || strchr(resource, '#')) {
        how = h->broken;
        flaw = "has a fragment, or is no absolute URI";
    } else if (!same_host) {
        // Tested behind its proxy, a server names its public origin throughout.
        how = local && url_same_origin(url, s->pointer) ? GRADE_UNDECIDED : GRADE_DOUBTFUL;
    } else if (!is_below(slice_of(path), without_final_slash(url_path(p->memory, url)))) {
        how = h->broken;
        flaw = "names another path than the endpoint's";
    }
    probe_report(p, s->found, "auth.metadata.resource-matches", how, "the resource %.200s %s",
                 resource, flaw);
    bool needless = slice_ends(slice_of(resource), "/") &&
                    (text_is(path, "/") || !slice_ends(slice_of(path), "/"));
    probe_report(p, s->found, "auth.metadata.no-trailing-slash", needless ? GRADE_NOTE : GRADE_HELD,
                 "the resource %.200s ends in a slash", resource);
}

static bool is_cleartext(const char *url) {
    return slice_is_nocase(uri_scheme(slice_of(url)), "http") && !url_is_loopback(url);
}

static void judge_issuers(const auth_hearing *h, const exchange *x) {
    probe *p = h->probe;
    const cJSON *issuers = json_get(h->metadata, "authorization_servers");
    bool listed = cJSON_IsArray(issuers) && json_first(issuers);
    JSON_EACH (issuer, listed ? issuers : NULL) {
        const char *url = json_text(issuer);
        listed &= url_resolve(p->memory, NULL, url) != NULL;
        if (is_cleartext(url)) {
            probe_report(p, x, "auth.tls", h->broken,
                         "the authorization server %.200s does not use https", url);
        }
    }
    probe_report(p, x, "auth.metadata.authorization-servers", listed ? GRADE_HELD : h->broken,
                 "authorization_servers is not a list of one or more URLs");
}

void auth_judge_scope(probe *p, const exchange *x, const char *scope) {
    probe_report(p, x, "auth.no-offline-access",
                 scope && text_among("offline_access", scope) ? GRADE_BROKEN : GRADE_HELD,
                 "offline_access is named as a scope of the resource");
}

static void judge_document(const auth_hearing *h, const search *s) {
    probe *p = h->probe;
    const exchange *x = s->pointed ? s->pointed : s->found;
    const char *resource = json_get_text(h->metadata, "resource");
    if (!x) {
        if (url_resolve(p->memory, NULL, s->pointer)) {
            probe_report(p, NULL, "auth.metadata.document", GRADE_UNDECIDED,
                         "it is on another origin; add to --config: \"allowOrigins\": [\"%s\"]",
                         url_origin(p->memory, s->pointer));
        }
        return;
    }
    p->doing = arena_format(p->memory, "GET %.200s", x->url);
    if (x != s->found) {
        web_expect(p, x, "auth.metadata.document", false,
                   is_redirect(x) ? GRADE_UNDECIDED : h->broken,
                   "status 200 and a JSON object with a resource");
    } else {
        bool labelled =
            media_type_is(slice_of(exchange_header(x, "Content-Type")), "application/json");
        probe_report(p, x, "auth.metadata.document",
                     !resource  ? h->broken
                     : labelled ? GRADE_HELD
                                : GRADE_DOUBTFUL,
                     "the metadata %s",
                     resource ? "is not labelled application/json"
                              : "has no string named resource");
    }
    if (resource) {
        judge_resource(h, s, resource);
    }
    if (h->metadata) {
        judge_issuers(h, s->found);
    }
    JSON_EACH (scope, json_get(h->metadata, "scopes_supported")) {
        auth_judge_scope(p, s->found, json_text(scope));
    }
}

bool auth_judge_framework(auth_hearing *h) {
    probe *p = h->probe;
    search s = start_search(h);
    const challenge *bearer = auth_bearer(p->memory, h->refusal ? h->refusal : h->bare);
    bool has_issuer = json_get(document_of(p, s.of_server), "issuer") != NULL;
    h->metadata = document_of(p, s.found);
    // A fixed key is often sent as a bearer token too, so a bare challenge proves little.
    bool certain = s.found || s.pointer || has_issuer || challenge_get(bearer, "scope");
    bool plausible = bearer && p->plan->revision == REVISION_2025_03_26;
    h->broken = certain ? GRADE_BROKEN : GRADE_DOUBTFUL;
    probe_report(p, h->bare, "auth.framework",
                 certain || plausible     ? GRADE_HELD
                 : web_decided(s.at_root) ? GRADE_BROKEN
                                          : GRADE_UNDECIDED,
                 "a request without credentials gets status %d, with %s and no OAuth metadata",
                 h->bare->status, bearer ? "a bare Bearer challenge" : "no Bearer challenge");
    if (!certain && !bearer) {
        return false;
    }
    probe_report(p, NULL, "auth.tls",
                 is_cleartext(p->run->client->url) ? GRADE_DOUBTFUL : GRADE_HELD,
                 "tokens are asked for over plain HTTP, which is right only behind a TLS proxy");
    judge_discovery(h, &s);
    judge_document(h, &s);
    p->doing = "GET " SERVER_METADATA;
    web_expect(p, s.of_server, "auth.server-metadata", has_issuer,
               is_redirect(s.of_server) ? GRADE_UNDECIDED : GRADE_BROKEN, "the issuer's metadata");
    return true;
}

static void judge_challenge(const auth_hearing *h, const exchange *x) {
    probe *p = h->probe;
    challenges all = challenges_of(p->memory, x);
    const challenge *bearer = challenges_find(&all, "Bearer");
    probe_report(p, x, "auth.challenge.present", bearer ? GRADE_HELD : h->broken,
                 "a 401 has no WWW-Authenticate header with a Bearer challenge");
    if (!bearer) {
        return;
    }
    probe_report(p, x, "auth.challenge.syntax",
                 all.well_formed && !all.repeated && !bearer->token68 ? GRADE_HELD : h->broken,
                 "WWW-Authenticate %s%.40s",
                 all.repeated ? "repeats the parameter "
                              : "is not a scheme and name=\"value\" pairs between commas",
                 all.repeated ? all.repeated : "");
    const char *error = challenge_get(bearer, "error");
    bool fits = x == h->bare ? !error : text_is(error, "invalid_token");
    probe_report(p, x, "auth.challenge.error-code", fits ? GRADE_HELD : GRADE_BROKEN,
                 "the challenge for a request with %s token has %s%.60s",
                 x == h->bare ? "no" : "a made-up", error ? "the error " : "no error",
                 error ? error : "");
    const char *scope = challenge_get(bearer, "scope");
    auth_judge_scope(p, x, scope);
    // A server may have no scopes.
    if (x == h->refusal && (scope || json_first(json_get(h->metadata, "scopes_supported")))) {
        probe_report(p, x, "auth.challenge.scope", scope ? GRADE_HELD : GRADE_BROKEN,
                     "the challenge names no scope, although the metadata lists some");
    }
}

void auth_judge_challenges(const auth_hearing *h) {
    const exchange *both[] = {h->bare, h->made_up};
    for (size_t i = 0; i < COUNT(both); i++) {
        if (both[i]->status == 401) {
            judge_challenge(h, both[i]);
        }
    }
}
