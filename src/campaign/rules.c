// The rules that only a campaign judges. They are no part of the catalogue, so the file of a
// finding defines its own.
#include "campaign/worker.h"

static const struct {
    const char *id, *level, *revisions, *transports, *section, *requirement, *note, *fix;
} own_rules[] = {
    {RULE_ROBUSTNESS, "ADVICE", "all", "any", "-",
     "The server goes on serving after invalid input.",
     "It is a finding when the server then dies, stops answering, fails every request or leaves a "
     "valid one unanswered. That breaks no rule of the specification, but one faulty client can "
     "end the service. Not a finding: silence or a refusal in answer to the invalid input itself.",
     "Catch errors of decoding, parsing and validation for each message. Answer -32700, -32600 or "
     "-32602, or drop the message, and read on."},
    {RULE_SERVER_ERROR, "ADVICE", "all", "http,sse", "-", "No input draws an HTTP status of 5xx.",
     "Such a status usually means an exception that nothing caught, and tells the client to try "
     "the same again. Not a finding: 501 to 505, and the refusal of a notification or a response, "
     "for which the specification allows any error status.",
     "Validate headers and body before they are used. Answer what is wrong with a 4xx status, and "
     "a handler's failure with a JSON-RPC error."},
    {RULE_AGREEMENT, "MUST", "2026-07-28", "http",
     "2026-07-28/basic/transports/streamable-http#server-validation",
     "A request is refused with -32020 if, and only if, its headers differ from its body.",
     "It is a finding when a request whose Mcp-* headers differ from its body is served, or one "
     "whose headers agree is refused with -32020. Not a finding: what the specification leaves "
     "open, such as unpadded Base64 or an integer past 2^53.",
     "Decode =?base64?...?= values to their exact bytes, and compare Mcp-Method, Mcp-Name and "
     "every "
     "Mcp-Param-* with the body before the request is served."},
};

void campaign_add_rules(catalogue *rules, arena *memory) {
    for (size_t i = 0; i < COUNT(own_rules); i++) {
        const char *section = text_is(own_rules[i].section, "-") ? "" : own_rules[i].section;
        catalogue_add_row(
            rules, memory,
            slice_of(arena_format(memory, "%s\t%s\t%s\t%s\tprobe\t%s\t%s\t%s\t%s", own_rules[i].id,
                                  own_rules[i].revisions, own_rules[i].transports,
                                  own_rules[i].level, own_rules[i].requirement, section,
                                  own_rules[i].note, own_rules[i].fix)));
    }
}

void rules_write_definition(buffer *out, const char *id) {
    for (size_t i = 0; i < COUNT(own_rules); i++) {
        if (text_is(own_rules[i].id, id)) {
            buffer_format(out, "define %s %s %s %s %s %s\n", id, own_rules[i].level,
                          own_rules[i].revisions, own_rules[i].transports, own_rules[i].section,
                          own_rules[i].requirement);
        }
    }
}
