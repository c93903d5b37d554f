#include "client/changes.h"

#include "base/slice.h"

const change_facts change_kinds[CHANGE_KINDS] = {
    {"notifications/tools/list_changed", "toolsListChanged", "/tools/listChanged"},
    {"notifications/prompts/list_changed", "promptsListChanged", "/prompts/listChanged"},
    {"notifications/resources/list_changed", "resourcesListChanged", "/resources/listChanged"},
    {"notifications/resources/updated", "resourceSubscriptions", "/resources/subscribe"},
};

change_kind change_announced_by(const char *method) {
    change_kind kind = 0;
    while (kind < CHANGE_KINDS && !text_is(method, change_kinds[kind].method)) {
        kind++;
    }
    return kind;
}
