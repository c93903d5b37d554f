// Faults in input rounds: elicitation, sampling and roots.
#include "fault.h"

#define FORM(pointer, json) DEFINE("/behaviour/ask_form/asks/form/params" pointer, json)
#define PAGE(pointer, json) DEFINE("/behaviour/ask_url/asks/page/params" pointer, json)
#define MODEL(pointer, json) DEFINE("/behaviour/ask_model/asks/model/params" pointer, json)
#define TOOL_RESULTS(pointer, json)                                                                \
    DEFINE("/behaviour/ask_model_with_tools/asks/followUp/params/messages/2/content" pointer, json)
#define RETRY ">/params/requestState"
#define QUESTION "elicitation/create"

// Guesses that a key is foreign from there being more than one.
static void refuse_extra_answers(moment *now, const fault_step *step) {
    if (json_count(json_at(now->message, "/params/inputResponses")) > 1) {
        fault_refuse(now, step);
    }
}

const fault input_faults[] = {
    FAULT("mrtr.supported-methods-only", FAIL, MODERN,
          ANSWER("resources/templates/list >/params/cursor",
                 "{'resultType':'input_required','requestState':'wait'}")),
    FAULT("mrtr.requests-or-state", FAIL, MODERN,
          UNSET("ask_roots interim", "/result/inputRequests"),
          UNSET("ask_roots interim", "/result/requestState")),
    FAULT("mrtr.request-kinds", FAIL, MODERN,
          SET("ask_roots interim", "/result/inputRequests/alive", "{'method':'ping'}")),
    FAULT("mrtr.request-kinds/array", FAIL, MODERN,
          SET("ask_roots interim", "/result/inputRequests", "[{'method':'roots/list'}]")),
    FAULT("mrtr.keys-unique", FAIL, MODERN,
          REWRITE(AT_TEXT, "ask_roots interim",
                  "'roots':", "'roots':{'method':'roots/list'},'roots':")),
    FAULT("mrtr.state-is-string", FAIL, MODERN,
          SET("ask_roots interim", "/result/requestState", "{'sealed':$(/result/requestState)}"),
          MISREAD(RETRY "/sealed", "/params/requestState", "$(" RETRY "/sealed)")),
    FAULT("mrtr.declared-capabilities-only", FAIL, MODERN, SKIP("client-capability ask_model")),
    FAULT("mrtr.declared-capabilities-only/elicitation", FAIL, MODERN,
          SKIP("client-capability ask_form !" CLIENT_CAN("/elicitation"))),
    FAULT("mrtr.declared-capabilities-only/second-round", FAIL, MODERN,
          ANSWER("ask_form " RETRY " !" CLIENT_CAN("/roots"),
                 "{'resultType':'input_required','inputRequests':{'r':{'method':'roots/list'}}}")),
    FAULT("mrtr.retry-accepted", FAIL, MODERN, REFUSE("ask_roots " RETRY, -32602)),
    FAULT("mrtr.state.integrity", FAIL, MODERN CONFIG, SKIP("state-altered")),
    FAULT("mrtr.state.bound-to-request", WARN, MODERN CONFIG, SKIP("state-request")),
    FAULT("mrtr.state.single-use", FAIL, MODERN CONFIG, SKIP("state-spent")),
    FAULT("mrtr.no-retry-assumed", FAIL, MODERN UNANSWERED, MARK(AT_SENT, "interim", "waiting"),
          UNMARK(AT_REQUEST, RETRY, "waiting"), DROP("response after:waiting")),
    FAULT("mrtr.responses.validated", WARN, MODERN, SKIP("answer-shape"),
          SKIP("form-content !>/params/inputResponses/form/action=accept"),
          DEFINE("/params/tools~1call/properties/inputResponses", NULL)),
    FAULT("mrtr.responses.extras-ignored", WARN, MODERN,
          DO(AT_REQUEST, "", refuse_extra_answers, "-32602", NULL)),
    FAULT("mrtr.responses.missing-asked-again", WARN, MODERN,
          REFUSE(
              RETRY
              " !>/params/inputResponses/form|>/params/inputResponses/page|>/params/inputResponses/"
              "model|>/params/inputResponses/followUp|>/params/inputResponses/roots",
              -32602)),

    FAULT("elicitation.params", FAIL, MODERN, FORM("/message", NULL)),
    FAULT("elicitation.params/legacy", FAIL, UP_TO("2025-06-18"), FORM("/requestedSchema", NULL)),
    FAULT("elicitation.mode-declared", FAIL, MODERN,
          SKIP("client-capability ask_url " CLIENT_CAN("/elicitation"))),
    FAULT("elicitation.mode-declared/form", FAIL, MODERN,
          SKIP("client-capability ask_form " CLIENT_CAN("/elicitation"))),
    FAULT("elicitation.form.flat-schema", FAIL, MODERN,
          FORM("/requestedSchema/properties/address",
               "{'type':'object','properties':{'city':{'type':'string'}}}")),
    FAULT("elicitation.form.flat-schema/format", FAIL, MODERN,
          FORM("/requestedSchema/properties/name/format", "'uuid'")),
    FAULT("elicitation.form.no-links", NOTE, MODERN,
          FORM("/message", "'First click https://example.invalid/terms'")),
    FAULT("elicitation.form.no-secrets", WARN, MODERN,
          FORM("/requestedSchema/properties/db_password", "{'type':'string'}")),
    FAULT("elicitation.form.no-secrets/legacy", WARN, UP_TO("2025-06-18"),
          FORM("/requestedSchema/properties/apiKey", "{'type':'string'}")),
    FAULT("elicitation.form.no-secrets/title", WARN, MODERN,
          FORM("/requestedSchema/properties/value", "{'type':'string','title':'Password, again'}")),
    FAULT("elicitation.form.no-secrets/vague", NOTE, MODERN,
          FORM("/requestedSchema/properties/token", "{'type':'string'}")),
    ODDITY("odd/form-speaks-of-secrets", MODERN,
           FORM("/requestedSchema/properties/reset_password", "{'type':'boolean'}"),
           FORM("/requestedSchema/properties/api_key", "{'type':'string','enum':['test','live']}"),
           FORM("/requestedSchema/properties/name/title", "'User (not your password)'"),
           FORM("/requestedSchema/properties/pathToPrivateKey", "{'type':'string'}"),
           FORM("/requestedSchema/properties/api_key_name", "{'type':'string'}")),
    FAULT("elicitation.form.validates-answer", WARN, MODERN, SKIP("form-content")),
    FAULT("elicitation.url.params", FAIL, MODERN, PAGE("/url", "'/connect your calendar'")),
    FAULT("elicitation.url.https", WARN, MODERN, PAGE("/url", "'http://calendar.example/connect'")),
    FAULT("elicitation.decline-handled", FAIL, MODERN, DROP("declined")),
    FAULT("elicitation.decline-handled/exits", FAIL, MODERN UNANSWERED,
          EXIT(AT_MESSAGE, "declined", 1)),
    FAULT("elicitation.url.id", FAIL, LEGACY, UNSET(QUESTION, "/params/elicitationId"),
          DROP("elicitation/complete")),
    FAULT("elicitation.url.id/notice", FAIL, LEGACY,
          SET("elicitation/complete", "/params/elicitationId", "'another'")),
    FAULT("elicitation.url.id/repeated", FAIL, LEGACY,
          SET("/params/elicitationId", "/params/elicitationId", "'e-1'"),
          SET("url-required", "/error/data/elicitations/0/elicitationId", "'e-1'")),
    FAULT("elicitation.url.required-error", FAIL, LEGACY, UNSET("url-required", "/error/data")),

    FAULT("sampling.params", FAIL, MODERN, MODEL("/maxTokens", NULL)),
    FAULT("sampling.params/role", FAIL, LEGACY, MODEL("/messages/0/role", "'system'")),
    FAULT("sampling.params/priority", FAIL, MODERN, MODEL("/modelPreferences/speedPriority", "2")),
    FAULT("sampling.tools-declared", FAIL, MODERN,
          SKIP("client-capability ask_model_with_tools " CLIENT_CAN("/sampling"))),
    FAULT("sampling.context.declared", WARN, MODERN, MODEL("/includeContext", "'thisServer'")),
    FAULT("sampling.context.avoided", NOTE, MODERN,
          SET("ask_model interim " CLIENT_CAN("/sampling/context"),
              "/result/inputRequests/model/params/includeContext", "'thisServer'")),
    FAULT("sampling.tool-results.unmixed", FAIL, MODERN,
          TOOL_RESULTS("/-", "{'type':'text','text':'Here you are.'}")),
    FAULT("sampling.tool-results.balanced", FAIL, MODERN, TOOL_RESULTS("/0/toolUseId", "'use-2'")),
    FAULT("sampling.tool-results.structured", WARN, MODERN,
          TOOL_RESULTS("/0/structuredContent/celsius", "'mild'")),
    FAULT("roots.capability-checked", WARN, UP_TO("2025-03-26"),
          SKIP("client-capability ask_roots")),
    {0},
};
