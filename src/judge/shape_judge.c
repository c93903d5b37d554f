// Walks a value and its shape together.
#include "judge/shape.h"

static bool in_revision(const shape *line, revision in) {
    return line->since <= in && in <= line->until;
}

const shape *shape_variant(const shape *tagged, const char *tag, revision in) {
    for (size_t i = 0; i < tagged->children.count; i++) {
        const shape *variant = tagged->children.items[i];
        if (in_revision(variant, in) && text_is(variant->name, tag)) {
            return variant;
        }
    }
    return NULL;
}

static const shape_type *alternative_for(const shape_type *type, const cJSON *value);

static bool is_of_kind(const shape_type *type, const cJSON *value) {
    switch (type->kind) {
    case TYPE_ANY:
        return true;
    case TYPE_STRING:
        return cJSON_IsString(value);
    case TYPE_INTEGER:
        return json_is_integer(value);
    case TYPE_NUMBER:
        return cJSON_IsNumber(value);
    case TYPE_BOOLEAN:
        return cJSON_IsBool(value);
    case TYPE_WORD:
        return text_is(json_text(value), type->text);
    case TYPE_ARRAY:
        return cJSON_IsArray(value);
    case TYPE_NAMED:
        return alternative_for(type->inner->type, value);
    default:
        return cJSON_IsObject(value);
    }
}

static const shape_type *alternative_for(const shape_type *type, const cJSON *value) {
    while (type && !is_of_kind(type, value)) {
        type = type->other;
    }
    return type;
}

static const char *variant_names(const hearing *on, const shape *tagged) {
    buffer names = {0};
    for (size_t i = 0; i < tagged->children.count; i++) {
        const shape *variant = tagged->children.items[i];
        if (variant && in_revision(variant, on->by->revision)) {
            buffer_format(&names, "%s%s", names.len ? ", " : "one of ", variant->name);
        }
    }
    return buffer_finish(&names, on->by->memory).data;
}

static bool judge_variant(hearing *on, const shape *line, const cJSON *value, const char *rule) {
    const char *name = line->type->text;
    const cJSON *tag = json_get(value, name);
    const shape *variant = !tag && line->type->tag_optional
                               ? line->children.items[0]
                               : shape_variant(line, json_text(tag), on->by->revision);
    if (!variant) {
        hearing_mismatch(on, rule, tag ? tag : value, tag ? NULL : name, variant_names(on, line));
    }
    return variant && shape_judge(on, variant, value, rule);
}

static bool is_waived(const shape *member, const cJSON *object) {
    for (size_t i = 0; i < member->unless.count; i++) {
        if (json_get(object, member->unless.items[i])) {
            return true;
        }
    }
    return false;
}

static bool judge_member(hearing *on, const shape *member, const cJSON *object, const char *rule) {
    if (!in_revision(member, on->by->revision) || is_waived(member, object)) {
        return true;
    }
    const cJSON *value = member->name ? json_get(object, member->name) : object;
    if (!value) {
        if (!member->optional) {
            hearing_mismatch(on, member->rule ? member->rule : rule, object, member->name,
                             member->expected);
        }
        const cJSON *misspelt = member->snake_name ? json_get(object, member->snake_name) : NULL;
        if (misspelt) {
            hearing_report(on, SNAKE_CASE_RULE, GRADE_BROKEN, misspelt,
                           "means nothing to a client; the member is spelt %s", member->name);
        }
        return member->optional;
    }
    bool doubting = on->doubting;
    on->doubting |= member->doubtful;
    bool sound = shape_judge(on, member, value, rule);
    on->doubting = doubting;
    return sound;
}

static bool judge_inside(hearing *on, const shape *line, const shape_type *type, const cJSON *value,
                         const char *rule) {
    if (type->kind == TYPE_TAGGED) {
        return judge_variant(on, line, value, rule);
    }
    bool sound = true;
    if (type->kind == TYPE_NAMED) {
        sound = shape_judge(on, type->inner, value, rule);
    } else if (type->inner) {
        JSON_EACH (item, value) {
            sound &= shape_judge(on, type->inner, item, rule);
        }
    }
    for (size_t i = 0; i < line->children.count; i++) {
        sound &= judge_member(on, line->children.items[i], value, rule);
    }
    return sound;
}

bool shape_judge(hearing *on, const shape *line, const cJSON *value, const char *rule) {
    if (!in_revision(line, on->by->revision)) {
        return true;
    }
    if (line->rule) {
        rule = line->rule;
        hearing_held(on, rule);
    }
    const shape_type *type = alternative_for(line->type, value);
    if (!type) {
        hearing_mismatch(on, rule, value, NULL, line->expected);
        return false;
    }
    bool sound = judge_inside(on, line, type, value, rule);
    for (size_t i = 0; sound && i < line->checks.count; i++) {
        const shape_step *step = &line->checks.items[i];
        step->run(on, step->rule ? step->rule : rule, value);
    }
    return sound;
}
