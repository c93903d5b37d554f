// prompts/get, and completion of the arguments of prompts and templates.
#include "offer.h"

static bool lacks_argument(const cJSON *prompt, const cJSON *given) {
    JSON_EACH (argument, json_get(prompt, "arguments")) {
        if (cJSON_IsTrue(json_get(argument, "required")) &&
            !json_get(given, json_get_text(argument, "name"))) {
            return true;
        }
    }
    return false;
}

void prompts_get(call *self) {
    const cJSON *prompt = catalogue_find(self, PROMPTS, self->target);
    const cJSON *given = json_get(self->params, "arguments");
    if (refuse_if(self, !prompt, "unknown-prompt", INVALID_PARAMS, "Unknown prompt.") ||
        refuse_if(self, lacks_argument(prompt, given), "prompt-argument", INVALID_PARAMS,
                  "A required argument is missing.")) {
        return;
    }
    const cJSON *fixed = json_get(catalogue_behaviour(self, self->target), "result");
    const char *language = json_get_text(given, "language");
    const char *text =
        language ? arena_format(self->memory, "Review this %s code.", language) : "Say hello.";
    call_result(self, fixed ? json_copy(self->memory, fixed)
                            : json_build(self->memory,
                                         "{'messages':[{'role':'user','content':"
                                         "{'type':'text','text':%s}}]}",
                                         text));
}

void completion_complete(call *self) {
    const cJSON *ref = json_get(self->params, "ref");
    bool for_prompt = text_is(json_get_text(ref, "type"), "ref/prompt");
    const char *key = json_get_text(ref, for_prompt ? "name" : "uri");
    if (refuse_if(self, ref && !key, "params", INVALID_PARAMS, "The reference names nothing.") ||
        refuse_if(self, key && for_prompt && !catalogue_find(self, PROMPTS, key), "unknown-prompt",
                  INVALID_PARAMS, "Unknown prompt.")) {
        return;
    }
    const char *name = json_text(json_at(self->params, "/argument/name"));
    const char *typed = json_text(json_at(self->params, "/argument/value"));
    cJSON *values = json_new(self->memory, cJSON_Array);
    JSON_EACH (value, name ? json_get(catalogue_part(self, "suggestions"), name) : NULL) {
        if (!typed || text_starts(value->valuestring, typed)) {
            json_append(values, NULL, json_share(self->memory, value));
        }
    }
    call_result(self,
                json_build(self->memory, "{'completion':{'values':%j,'total':%z,'hasMore':false}}",
                           values, json_count(values)));
}
