// The standard HTTP headers of a message, and whether given ones agree with its body.
#ifndef CLIENT_MIRRORING_H
#define CLIENT_MIRRORING_H

#include "client/survey.h"

#define HEADER_VERSION "MCP-Protocol-Version"
#define HEADER_SESSION "Mcp-Session-Id"

// Mcp-Param-NAME.
const char *mirroring_header_name(arena *memory, const mirror *annotation);
// What a conforming client sends with `x`, whose body has been read back.
header_list mirroring_headers(const exchange *x);
// What a modern server has to decide about the headers of the request `x`.
header_agreement mirroring_agreement(const exchange *x);

#endif
