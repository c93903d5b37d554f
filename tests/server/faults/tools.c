// Faults in tools, their schemas and their content.
#include "fault.h"

#include <ctype.h>
#include <unistd.h>

#define BLOCK(pointer, json) DEFINE("/behaviour/media/result/content" pointer, json)
#define MIRRORED(type, name) "{'type':" type ",'x-mcp-header':" name "}"
#define REGION MIRRORED("'string'", "'Region'")
#define PARAMETER(schema) TOOL_TAKING("'properties':{'region':" schema "}")
#define SUM "add /result/structuredContent"
#define TEN "abcdefghij"

static void shuffle(moment *now, const fault_step *) {
    cJSON *tools = json_at(now->message, "/result/tools");
    size_t turns = (size_t)getpid() + now->server->received;
    for (turns %= json_count(tools) + 1; turns; turns--) {
        json_append(tools, NULL, cJSON_DetachItemViaPointer(tools, tools->child));
    }
}

static void fold_name(moment *now, const fault_step *) {
    for (char *at = json_at(now->message, "/params/name")->valuestring; *at; at++) {
        *at = (char)tolower((unsigned char)*at);
    }
}

const fault tools_faults[] = {
    FAULT("content.block-shape/one-branch", FAIL, MODERN,
          SET("tools/call route complete >/params/arguments/dryRun=true", "/result/content/-",
              "{'type':'text'}")),
    FAULT("jsonschema.valid", FAIL, MODERN, PARAMETER("{'type':'text'}")),
    FAULT("jsonschema.valid/required", FAIL, MODERN,
          PARAMETER("{'type':'string','required':true}")),
    FAULT("jsonschema.valid/tuple-items", FAIL, MODERN,
          PARAMETER("{'type':'array','items':[{'type':'string'}]}")),
    FAULT("jsonschema.valid/output", FAIL, MODERN,
          TOOL("{'name':'export','inputSchema':{'type':'object'},'outputSchema':{'type':'object','"
               "minProperties':-1}}")),
    FAULT("jsonschema.supports-2020-12", FAIL, MODERN, SKIP("2020-12")),
    FAULT("jsonschema.prefer-2020-12", NOTE, MODERN,
          TOOL_TAKING("'$schema':'http://json-schema.org/draft-07/schema#'")),

    FAULT("tools.capability-declared", FAIL, MODERN, DEFINE("/capabilities/tools", NULL),
          SKIP("not-offered")),
    FAULT("tools.list.answered", FAIL, MODERN, REFUSE("tools/list", -32601)),
    FAULT("tools.list.shape", FAIL, MODERN, DEFINE("/tools/=echo/description", "null")),
    FAULT("tools.list.shape/no-schema", FAIL, MODERN, TOOL("{'name':'export'}")),
    FAULT("tools.list.shape/hint", FAIL, LEGACY,
          DEFINE("/tools/=delete_everything/annotations/readOnlyHint", "'true'")),
    FAULT("tools.list.connection-independent", FAIL, MODERN,
          MARK(AT_REQUEST, "two-way !tools/list|server/discover", "busy"),
          SET("tools/list " FIRST_PAGE "after:busy", "/result/tools/-", PLAIN_TOOL("unlocked"))),
    FAULT("tools.list.connection-independent/per-connection", FAIL, MODERN HTTP,
          SET("tools/list " LAST_PAGE, "/result/tools/-", PLAIN_TOOL("scratch_$(connection)"))),
    FAULT("tools.list.stable-order", WARN, MODERN,
          DO(AT_MESSAGE, "tools/list " FIRST_PAGE, shuffle, NULL, NULL)),
    FAULT("caching.ttl-valid/after-use", FAIL, MODERN, MARK(AT_REQUEST, "tools/call", "called"),
          SET("tools/list result after:called", "/result/ttlMs", "-1")),
    FAULT("tools.list-changed.sent", WARN, MODERN CONFIG, DROP("tools/list_changed")),
    FAULT("tools.list-changed.sent/legacy", WARN, LEGACY HTTP CONFIG, DROP("tools/list_changed")),
    FAULT("tools.input-schema.object", FAIL, MODERN, TOOL("{'name':'export','inputSchema':{}}")),
    FAULT("tools.input-schema.object/type-array", FAIL, MODERN,
          TOOL("{'name':'export','inputSchema':{'type':['object','null']}}")),
    FAULT("tools.output-schema.is-schema", FAIL, MODERN,
          DEFINE("/tools/=delete_everything/outputSchema", "true")),
    FAULT("tools.output-schema.object-root", FAIL, LEGACY,
          DEFINE("/tools/=delete_everything/outputSchema", "{'type':'array'}")),
    FAULT("tools.output-schema.object-root/content", FAIL, LEGACY,
          DEFINE("/behaviour/plot",
                 "{'result':{'content':[{'type':'text','text':'[1]'}],'structuredContent':[1]}}")),
    FAULT("tools.name.length", WARN, MODERN,
          TOOL(PLAIN_TOOL(TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN "abcdefghi"))),
    FAULT("tools.name.length/empty", WARN, MODERN, TOOL(PLAIN_TOOL(""))),
    FAULT("tools.name.characters", WARN, MODERN, TOOL(PLAIN_TOOL("notes/export"))),
    FAULT("tools.name.unique", WARN, MODERN, TOOL(PLAIN_TOOL("delete_everything"))),
    FAULT("tools.name.unique/across-pages", WARN, MODERN, TOOL(PLAIN_TOOL("change_tools"))),
    FAULT("tools.name.case-sensitive", WARN, MODERN,
          DO(AT_REQUEST, "tools/call >/params/name:string", fold_name, NULL, NULL)),

    FAULT("tools.x-mcp-header.token", FAIL, MODERN, PARAMETER(MIRRORED("'string'", "'My Region'"))),
    FAULT("tools.x-mcp-header.token/empty", FAIL, MODERN, PARAMETER(MIRRORED("'string'", "''"))),
    FAULT("tools.x-mcp-header.token/newline", FAIL, MODERN,
          PARAMETER(MIRRORED("'string'", "'Region\\n'"))),
    FAULT("tools.x-mcp-header.token/not-a-string", FAIL, MODERN,
          PARAMETER(MIRRORED("'string'", "true"))),
    FAULT("tools.x-mcp-header.token/last-of-many", FAIL, MODERN "--tools 1000 ",
          SET("tools/list " LAST_PAGE, "/result/tools/-",
              "{'name':'export','inputSchema':{'type':'object','properties':{'a':" MIRRORED(
                  "'string'", "'A:B'") "}}}")),
    FAULT("tools.x-mcp-header.unique", FAIL, MODERN,
          TOOL_TAKING("'properties':{'a':" REGION ",'b':" MIRRORED("'string'", "'REGION'") "}")),
    FAULT("tools.x-mcp-header.unique/nested", FAIL, MODERN,
          TOOL_TAKING("'properties':{'a':" REGION ",'b':{'type':'object','properties':{'c':" REGION
                      "}}}")),
    FAULT("tools.x-mcp-header.primitive", FAIL, MODERN,
          PARAMETER(MIRRORED("'number'", "'Region'"))),
    FAULT("tools.x-mcp-header.primitive/array", FAIL, MODERN,
          PARAMETER(MIRRORED("'array'", "'Region'"))),
    FAULT("tools.x-mcp-header.primitive/object", FAIL, MODERN,
          PARAMETER(MIRRORED("'object'", "'Region'"))),
    FAULT("tools.x-mcp-header.primitive/type-array", FAIL, MODERN,
          PARAMETER(MIRRORED("['string','number']", "'Region'"))),
    FAULT("tools.x-mcp-header.reachable", FAIL, MODERN,
          PARAMETER("{'type':'array','items':" REGION "}")),
    FAULT("tools.x-mcp-header.reachable/root", FAIL, MODERN,
          TOOL_TAKING("'x-mcp-header':'Region'")),
    FAULT("tools.x-mcp-header.reachable/defs", FAIL, MODERN,
          TOOL_TAKING("'$defs':{'region':" REGION "}")),
    FAULT("tools.x-mcp-header.reachable/composition", FAIL, MODERN,
          TOOL_TAKING("'anyOf':[{'properties':{'region':" REGION "}}]")),
    FAULT("tools.x-mcp-header.reachable/conditional", FAIL, MODERN,
          TOOL_TAKING("'if':{},'then':{'properties':{'region':" REGION "}}")),
    FAULT("tools.x-mcp-header.reachable/additional", FAIL, MODERN,
          TOOL_TAKING("'additionalProperties':" REGION)),
    FAULT("tools.x-mcp-header.safe-integer", FAIL, MODERN HTTP, SKIP("param-header-unsafe")),

    FAULT("tools.call.result-shape", FAIL, MODERN, UNSET("plot complete", "/result/content")),
    FAULT("tools.call.result-shape/is-error", FAIL, LEGACY,
          SET("echo result !/result/isError", "/result/isError", "null")),
    FAULT("tools.call.unknown-tool", WARN, MODERN,
          SUCCEED("unknown-tool",
                  COMPLETE("'content':[{'type':'text','text':'Unknown tool.'}],'isError':true"))),
    FAULT("tools.call.malformed", WARN, MODERN,
          SUCCEED("tools/call params",
                  COMPLETE("'content':[{'type':'text','text':'Bad call.'}],'isError':true"))),
    FAULT("tools.call.failure-in-result", WARN, MODERN CONFIG, REFUSE("tools/call fail", -32603)),
    FAULT("tools.call.validates-input", FAIL, MODERN, SKIP("arguments echo")),
    FAULT("tools.call.validates-input/in-words", WARN, MODERN,
          ANSWER("echo >/params/arguments:object !>/params/arguments/text",
                 "{'content':[{'type':'text','text':'The argument text is required.'}]}")),
    FAULT("tools.call.validates-input/enum", WARN, MODERN, SKIP("enum")),
    FAULT("tools.call.validates-input/range", NOTE, LEGACY, SKIP("maximum")),
    FAULT("tools.structured.conforms", FAIL, MODERN,
          SET(SUM, "/result/structuredContent/sum", "'many'"),
          SET(SUM, "/result/content/0/text", "'{\\'sum\\':\\'many\\'}'")),
    FAULT("tools.structured.conforms/absent", FAIL, MODERN,
          UNSET(SUM, "/result/structuredContent")),
    FAULT("tools.structured.conforms/least", FAIL, MODERN,
          DEFINE("/tools/=add/inputSchema/properties/b/minimum", "0"),
          UNSET(SUM " >/params/arguments/b=0", "/result/structuredContent")),
    FAULT("tools.structured.text-copy", WARN, MODERN, SET(SUM, "/result/content", "[]")),
    FAULT("tools.embedded.resources-capability", WARN, MODERN,
          DEFINE("/capabilities/resources", NULL)),

    FAULT("content.block-shape", FAIL, MODERN, BLOCK("/0/text", NULL)),
    FAULT("content.block-shape/unknown-type", FAIL, MODERN,
          BLOCK("/-", "{'type':'json','json':{}}")),
    FAULT("content.block-shape/too-new", FAIL, UP_TO("2025-03-26"),
          SET("media complete", "/result/content/-",
              "{'type':'resource_link','uri':'notes://today','name':'today'}")),
    FAULT("content.media.base64", FAIL, MODERN,
          BLOCK("/1/data", "'data:image/png;base64,iVBORw0KGgo='")),
    FAULT("content.media.base64/unpadded", WARN, MODERN, BLOCK("/1/data", "'iVBORw0KGgo'")),
    FAULT("content.media.mime-type", FAIL, MODERN,
          DEFINE("/behaviour/illustrated/result/messages/0/content/mimeType", "'png'")),
    FAULT("content.annotations.shape", FAIL, MODERN,
          DEFINE("/resources/0/annotations/priority", "5")),
    FAULT("content.annotations.shape/audience", FAIL, MODERN,
          BLOCK("/0/annotations/audience", "['system']")),
    FAULT("content.annotations.timestamp", WARN, MODERN,
          DEFINE("/resources/0/annotations/lastModified", "'Fri, 02 Jan 2026 03:04:05 GMT'")),
    {0},
};
