/* attributes.c: checking the attributes that the VM reads, and finding them again later. */
#include "classfile/parser.h"

constexpr uint32_t ANNOTATION_NESTING_LIMIT = 256;

static uint16_t optional_constant(Parser *parser, ConstantTag tag)
{
    uint16_t index = parser_u2(parser);
    return index ? parser_expect(parser, index, tag) : 0;
}

static void read_text(Parser *parser, ParsedMember *)
{
    parser_constant(parser, TAG_UTF8);
}

static void read_class(Parser *parser, ParsedMember *)
{
    parser_constant(parser, TAG_CLASS);
}

static void read_classes(Parser *parser, ParsedMember *)
{
    for (uint32_t count = parser_u2(parser); count > 0; count--)
        parser_constant(parser, TAG_CLASS);
}

static void read_inner_classes(Parser *parser, ParsedMember *)
{
    for (uint32_t count = parser_u2(parser); count > 0; count--) {
        uint16_t inner = parser_constant(parser, TAG_CLASS);
        if (optional_constant(parser, TAG_CLASS) == inner)
            parser_reject(parser, "Class is both outer and inner class");
        optional_constant(parser, TAG_UTF8);
        parser_class_access(parser, parser_u2(parser));
    }
}

static void read_enclosing_method(Parser *parser, ParsedMember *)
{
    parser_constant(parser, TAG_CLASS);
    optional_constant(parser, TAG_NAME_AND_TYPE);
}

static void read_bootstrap_methods(Parser *parser, ParsedMember *)
{
    parser->bootstrap_count = parser_u2(parser);
    for (uint32_t i = 0; i < parser->bootstrap_count; i++) {
        parser_constant(parser, TAG_METHOD_HANDLE);
        for (uint32_t count = parser_u2(parser); count > 0; count--) {
            uint16_t index = parser_u2(parser);
            if (!constant_is_loadable(constant_tag(parser->file, index)))
                parser_reject(parser, "argument_index %u has bad constant type", index);
        }
    }
}

static void read_record(Parser *parser, ParsedMember *)
{
    for (uint32_t count = parser_u2(parser); count > 0; count--) {
        parser_text_for(parser, parser_u2(parser), USE_FIELD_NAME);
        parser_text_for(parser, parser_u2(parser), USE_FIELD_DESCRIPTOR);
        parser_read_attributes(parser, PLACE_COMPONENT, nullptr);
    }
}

static ConstantTag tag_for_field(Utf8 descriptor)
{
    switch (descriptor.text[0]) {
    case 'J':
        return TAG_LONG;
    case 'F':
        return TAG_FLOAT;
    case 'D':
        return TAG_DOUBLE;
    case 'L':
    case '[':
        return TAG_STRING;
    default:
        return TAG_INTEGER;
    }
}

static void read_constant_value(Parser *parser, ParsedMember *field)
{
    ConstantTag tag = constant_tag(parser->file, parser_u2(parser));
    Utf8 descriptor = constant_utf8(parser->file, field->descriptor_index);
    bool fits =
        tag == tag_for_field(descriptor) && (tag != TAG_STRING || utf8_is(descriptor, "Ljava/lang/String;"));
    if ((field->access & ACCESS_STATIC) && !fits)
        parser_reject(parser, "Inconsistent constant value type");
}

static void read_parameters(Parser *parser, ParsedMember *)
{
    size_t count = *parser_take(parser, 1);
    parser_take(parser, count * 4);
}

static void read_line_numbers(Parser *parser, ParsedMember *method)
{
    for (uint32_t count = parser_u2(parser); count > 0; count--) {
        if (parser_u2(parser) >= method->code_length)
            parser_reject(parser, "Invalid pc in LineNumberTable");
        parser_u2(parser);
    }
}

static void read_variables(Parser *parser, const ParsedMember *method, bool is_generic)
{
    for (uint32_t count = parser_u2(parser); count > 0; count--) {
        const uint8_t *row = parser_take(parser, 10);
        uint32_t start = read_u2(row);
        if (start >= method->code_length || start + read_u2(row + 2) > method->code_length)
            parser_reject(parser, "Invalid range of code for a local variable");
        parser_text_for(parser, read_u2(row + 4), USE_FIELD_NAME);
        uint32_t slots = 1;
        if (is_generic)
            parser_expect(parser, read_u2(row + 6), TAG_UTF8);
        else
            slots = kind_slots(
                kind_of_letter(*parser_text_for(parser, read_u2(row + 6), USE_FIELD_DESCRIPTOR).text));
        if (read_u2(row + 8) + slots > parser->max_locals)
            parser_reject(parser, "Invalid index %u of a local variable", read_u2(row + 8));
    }
}

static void read_local_variables(Parser *parser, ParsedMember *method)
{
    read_variables(parser, method, false);
}

static void read_local_variable_types(Parser *parser, ParsedMember *method)
{
    read_variables(parser, method, true);
}

static void read_code(Parser *parser, ParsedMember *method)
{
    parser_u2(parser);
    parser->max_locals = parser_u2(parser);
    method->code_length = parser_u4(parser);
    if (parser->options.is_trusted) {
        parser->at = parser->end;
        return;
    }
    int32_t slots = name_check_method_descriptor(constant_utf8(parser->file, method->descriptor_index));
    if (slots + !(method->access & ACCESS_STATIC) > parser->max_locals)
        parser_reject(parser, "Arguments can't fit into locals");
    if (method->code_length == 0 || method->code_length > UINT16_MAX)
        parser_reject(parser, "Invalid method Code length %u", method->code_length);
    parser_take(parser, method->code_length);
    for (uint32_t count = parser_u2(parser); count > 0; count--) {
        uint16_t start = parser_u2(parser);
        uint16_t end = parser_u2(parser);
        if (start >= end || end > method->code_length)
            parser_reject(parser, "Illegal exception table range");
        if (parser_u2(parser) >= method->code_length)
            parser_reject(parser, "Illegal exception table handler");
        optional_constant(parser, TAG_CLASS);
    }
    parser_read_attributes(parser, PLACE_CODE, method);
}

static void skip_element_pairs(Parser *parser, uint32_t depth);

static void skip_element_value(Parser *parser, uint32_t depth)
{
    if (depth > ANNOTATION_NESTING_LIMIT)
        parser_reject(parser, "Annotations nest more than %u deep", ANNOTATION_NESTING_LIMIT);
    uint8_t tag = *parser_take(parser, 1);
    uint32_t operand = parser_u2(parser);
    if (tag == 'e')
        parser_u2(parser);
    else if (tag == '@')
        skip_element_pairs(parser, depth + 1);
    for (; tag == '[' && operand > 0; operand--)
        skip_element_value(parser, depth + 1);
}

static void skip_element_pairs(Parser *parser, uint32_t depth)
{
    for (uint32_t count = parser_u2(parser); count > 0; count--) {
        parser_u2(parser);
        skip_element_value(parser, depth);
    }
}

static void read_annotations(Parser *parser, ParsedMember *member)
{
    if (!parser->options.honours_annotations) {
        parser->at = parser->end;
        return;
    }
    for (uint32_t count = parser_u2(parser); count > 0; count--) {
        Utf8 type = constant_utf8(parser->file, parser_constant(parser, TAG_UTF8));
#define X(name, bit, descriptor)   \
    if (utf8_is(type, descriptor)) \
        member->annotations |= ANNOTATION_##name;
        VM_ANNOTATIONS(X)
#undef X
        skip_element_pairs(parser, 0);
    }
}

typedef struct {
    const char *name;
    uint32_t name_length;
    AttributePlace places;
    uint8_t since; /* before this class-file version the name means nothing */
    bool may_repeat;
    void (*read)(Parser *parser, ParsedMember *member);
} AttributeRule;

#define RULE(name, ...) { name, sizeof(name) - 1, __VA_ARGS__ }

/* Trusted classes need only the first two. */
static const AttributeRule rules[] = {
    RULE("Code", PLACE_METHOD, 45, false, read_code),
    RULE("RuntimeVisibleAnnotations", PLACE_CLASS | PLACE_FIELD | PLACE_METHOD, 49, false, read_annotations),
    RULE("LineNumberTable", PLACE_CODE, 45, true, read_line_numbers),
    RULE("LocalVariableTable", PLACE_CODE, 45, true, read_local_variables),
    RULE("Signature", PLACE_CLASS | PLACE_FIELD | PLACE_METHOD | PLACE_COMPONENT, 49, false, read_text),
    RULE("LocalVariableTypeTable", PLACE_CODE, 49, true, read_local_variable_types),
    RULE("Exceptions", PLACE_METHOD, 45, false, read_classes),
    RULE("MethodParameters", PLACE_METHOD, 45, false, read_parameters),
    RULE("ConstantValue", PLACE_FIELD, 45, false, read_constant_value),
    RULE("SourceFile", PLACE_CLASS, 45, false, read_text),
    RULE("InnerClasses", PLACE_CLASS, 45, false, read_inner_classes),
    RULE("EnclosingMethod", PLACE_CLASS, 49, false, read_enclosing_method),
    RULE("BootstrapMethods", PLACE_CLASS, 51, false, read_bootstrap_methods),
    RULE("NestHost", PLACE_CLASS, 55, false, read_class),
    RULE("NestMembers", PLACE_CLASS, 55, false, read_classes),
    RULE("Record", PLACE_CLASS, 60, false, read_record),
    RULE("PermittedSubclasses", PLACE_CLASS, 61, false, read_classes),
};

static const AttributeRule *find_rule(Utf8 name, size_t rule_count)
{
    for (const AttributeRule *rule = rules; rule < rules + rule_count; rule++) {
        if (rule->name_length == name.length && memcmp(rule->name, name.text, name.length) == 0)
            return rule;
    }
    return nullptr;
}

void parser_read_attributes(Parser *parser, AttributePlace place, ParsedMember *member)
{
    const uint8_t *outer_end = parser->end;
    uint32_t seen = 0;
    for (uint32_t count = parser_u2(parser); count > 0; count--) {
        Utf8 name = constant_utf8(parser->file, parser_constant(parser, TAG_UTF8));
        const uint8_t *start = parser_take(parser, parser_u4(parser));
        const AttributeRule *rule = find_rule(name, parser->options.is_trusted ? 2 : COUNT_OF(rules));
        if (!rule || !(rule->places & place) || parser->file->major_version < rule->since)
            continue;
        uint32_t bit = 1U << (rule - rules);
        if ((seen & bit) && !rule->may_repeat)
            parser_reject(parser, "Multiple '%s' attributes", rule->name);
        seen |= bit;

        parser->end = parser->at;
        parser->at = start;
        rule->read(parser, member);
        if (parser->at != parser->end)
            parser_reject(parser, "Wrong %s attribute length", rule->name);
        parser->end = outer_end;
    }
}

/* Finds the next attribute of that name, given how many are left at `*at`. */
static Attribute next_attribute(const ClassFile *file, const uint8_t **at, uint32_t *left, Utf8 name)
{
    while (*left > 0) {
        Utf8 found = constant_utf8(file, read_u2(*at));
        Attribute attribute = { *at + 6, read_u4(*at + 2) };
        *at = attribute.bytes + attribute.length;
        --*left;
        if (found.length == name.length && memcmp(found.text, name.text, name.length) == 0)
            return attribute;
    }
    return (Attribute){};
}

Attribute class_file_attribute(const ClassFile *file, uint32_t attributes, const char *name)
{
    if (!attributes)
        return (Attribute){};
    Utf8 wanted = { name, (uint32_t)strlen(name) };
    const uint8_t *at = file->bytes + attributes + 2;
    uint32_t left = read_u2(at - 2);
    Attribute attribute = next_attribute(file, &at, &left, wanted);

    /* One that the file's version does not know was never checked. */
    const AttributeRule *rule = attribute.bytes ? find_rule(wanted, COUNT_OF(rules)) : nullptr;
    return rule && file->major_version < rule->since ? (Attribute){} : attribute;
}

Bytecode class_file_code(Arena *arena, const ClassFile *file, uint32_t attributes, uint32_t *code_attributes)
{
    const uint8_t *at = class_file_attribute(file, attributes, "Code").bytes;
    Bytecode code = {
        .max_stack = read_u2(at),
        .max_locals = read_u2(at + 2),
        .length = read_u4(at + 4),
        .bytes = at + 8,
    };
    at = code.bytes + code.length + 2;
    code.handler_count = read_u2(at - 2);
    if (code.handler_count) {
        ExceptionHandler *handlers = ARENA_ARRAY(arena, ExceptionHandler, code.handler_count);
        for (uint32_t i = 0; i < code.handler_count; i++, at += 8)
            handlers[i] =
                (ExceptionHandler){ read_u2(at), read_u2(at + 2), read_u2(at + 4), read_u2(at + 6) };
        code.handlers = handlers;
    }
    *code_attributes = (uint32_t)(at - file->bytes);
    return code;
}

int32_t class_file_line_number(const ClassFile *file, uint32_t code_attributes, uint32_t bci)
{
    const Utf8 name = { "LineNumberTable", strlen("LineNumberTable") };
    const uint8_t *at = file->bytes + code_attributes + 2;
    uint32_t left = read_u2(at - 2);
    int32_t line = -1;
    uint32_t best_start = 0;
    for (Attribute table; (table = next_attribute(file, &at, &left, name)).bytes;) {
        for (uint32_t offset = 2; offset < table.length; offset += 4) {
            uint32_t start = read_u2(table.bytes + offset);
            if (start == bci)
                return read_u2(table.bytes + offset + 2);
            if (start < bci && start >= best_start) {
                best_start = start;
                line = read_u2(table.bytes + offset + 2);
            }
        }
    }
    return line;
}
