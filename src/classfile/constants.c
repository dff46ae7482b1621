/* constants.c: reading and checking the constant pool. */
#include "classfile/parser.h"

static size_t operand_size(Parser *parser, uint8_t tag)
{
    uint16_t since = OLDEST_CLASS_VERSION;
    size_t size = 4;
    switch (tag) {
    case TAG_UTF8:
        return parser_u2(parser);
    case TAG_CLASS:
    case TAG_STRING:
        return 2;
    case TAG_LONG:
    case TAG_DOUBLE:
        return 8;
    case TAG_INTEGER:
    case TAG_FLOAT:
    case TAG_FIELD:
    case TAG_METHOD:
    case TAG_INTERFACE_METHOD:
    case TAG_NAME_AND_TYPE:
        return 4;
    case TAG_METHOD_HANDLE:
    case TAG_METHOD_TYPE:
        size = tag == TAG_METHOD_HANDLE ? 3 : 2;
        [[fallthrough]];
    case TAG_INVOKE_DYNAMIC:
        since = 51;
        break;
    case TAG_DYNAMIC:
        since = 55;
        break;
    case 19: /* a module and a package, which are refused later unless this is a module-info */
    case 20:
        size = 2;
        since = 53;
        break;
    default:
        parser_reject(parser, "Unknown constant tag %u", tag);
    }
    if (parser->file->major_version < since)
        parser_reject(parser, "Class file version does not support constant tag %u", tag);
    return size;
}

void parser_read_constants(Parser *parser)
{
    uint16_t count = parser_u2(parser);
    if (count == 0)
        parser_reject(parser, "Illegal constant pool size 0");
    uint32_t *offsets = ARENA_ARRAY(parser->arena, uint32_t, count);
    for (uint32_t index = 1; index < count; index++) {
        offsets[index] = parser_offset(parser);
        uint8_t tag = *parser_take(parser, 1);
        parser_take(parser, operand_size(parser, tag));
        if ((tag == TAG_LONG || tag == TAG_DOUBLE) && ++index == count)
            parser_reject(parser, "Invalid constant pool entry %u", index - 1);
    }
    parser->parsed->file.constant_offsets = offsets;
    parser->parsed->file.constant_count = count;
}

static Utf8 text_of(Parser *parser, uint16_t index)
{
    return constant_utf8(parser->file, parser_expect(parser, index, TAG_UTF8));
}

static void require(Parser *parser, bool condition, const char *what, Utf8 text)
{
    if (!condition)
        parser_reject(parser, "Illegal %s \"%.*s\"", what, (int)text.length, text.text);
}

Utf8 parser_text_for(Parser *parser, uint16_t index, TextUse use)
{
    Utf8 text = text_of(parser, index);
    if (parser->checked_uses[index] & use)
        return text;
    if (use == USE_FIELD_NAME)
        require(parser, name_is_field_name(text), "field name", text);
    else
        require(parser, name_is_field_descriptor(text), "field signature", text);
    parser->checked_uses[index] |= use;
    return text;
}

static bool describes_method(Utf8 descriptor)
{
    return descriptor.length > 0 && descriptor.text[0] == '(';
}

static void check_name_and_type(Parser *parser, uint32_t index)
{
    Utf8 descriptor = text_of(parser, constant_second(parser->file, index));
    if (!describes_method(descriptor)) {
        parser_text_for(parser, constant_first(parser->file, index), USE_FIELD_NAME);
        parser_text_for(parser, constant_second(parser->file, index), USE_FIELD_DESCRIPTOR);
        return;
    }
    Utf8 name = text_of(parser, constant_first(parser->file, index));
    require(parser, name_is_method_name(name), "method name", name);
    int32_t slots = name_check_method_descriptor(descriptor);
    bool has_right_result = name.text[0] != '<' || descriptor.text[descriptor.length - 1] == 'V';
    require(parser, slots >= 0 && slots <= UINT8_MAX && has_right_result, "method signature", descriptor);
}

/* Returns the name. The pair itself is checked in its turn. */
static Utf8 check_member(Parser *parser, uint32_t index, bool is_method)
{
    uint16_t pair = parser_expect(parser, constant_second(parser->file, index), TAG_NAME_AND_TYPE);
    Utf8 name = text_of(parser, constant_first(parser->file, pair));
    Utf8 descriptor = text_of(parser, constant_second(parser->file, pair));
    require(parser, describes_method(descriptor) == is_method,
            is_method ? "method signature" : "field signature", descriptor);
    require(parser, !is_method || !utf8_is(name, "<clinit>"), "method name", name);
    return name;
}

static void check_method_handle(Parser *parser, uint32_t index)
{
    const uint8_t *operands = constant_operands(parser->file, index);
    uint8_t kind = operands[0];
    uint16_t member = read_u2(operands + 1);
    if (kind < REFERENCE_GET_FIELD || kind > REFERENCE_INVOKE_INTERFACE)
        parser_reject(parser, "Bad method handle kind at constant pool index %u", index);
    if (kind <= REFERENCE_PUT_STATIC) {
        parser_expect(parser, member, TAG_FIELD);
        return;
    }
    bool may_be_interface = (kind == REFERENCE_INVOKE_STATIC || kind == REFERENCE_INVOKE_SPECIAL) &&
                            parser->file->major_version >= 52;
    bool is_interface = kind == REFERENCE_INVOKE_INTERFACE ||
                        (may_be_interface && constant_tag(parser->file, member) == TAG_INTERFACE_METHOD);
    parser_expect(parser, member, is_interface ? TAG_INTERFACE_METHOD : TAG_METHOD);
    Utf8 name = check_member(parser, member, true);
    require(parser, utf8_is(name, "<init>") == (kind == REFERENCE_NEW_INVOKE_SPECIAL), "method name", name);
}

static void check_constant(Parser *parser, uint32_t index)
{
    const ClassFile *file = parser->file;
    ConstantTag tag = constant_tag(file, index);
    switch (tag) {
    case TAG_UNUSABLE:
    case TAG_INTEGER:
    case TAG_FLOAT:
    case TAG_LONG:
    case TAG_DOUBLE:
        return;
    case TAG_UTF8:
        if (!name_is_valid_utf8(constant_utf8(file, index), file->major_version <= 47))
            parser_reject(parser, "Illegal UTF8 string in constant pool");
        return;
    case TAG_NAME_AND_TYPE:
        check_name_and_type(parser, index);
        return;
    case TAG_STRING:
        text_of(parser, constant_first(file, index));
        return;
    case TAG_CLASS:
    case TAG_METHOD_TYPE: {
        Utf8 text = text_of(parser, constant_first(file, index));
        if (tag == TAG_CLASS)
            require(parser, name_is_class_name(text), "class name", text);
        else
            require(parser, name_check_method_descriptor(text) >= 0, "method signature", text);
        return;
    }
    case TAG_FIELD:
    case TAG_METHOD:
    case TAG_INTERFACE_METHOD:
        parser_expect(parser, constant_first(file, index), TAG_CLASS);
        [[fallthrough]];
    case TAG_DYNAMIC:
    case TAG_INVOKE_DYNAMIC:
        check_member(parser, index, tag != TAG_FIELD && tag != TAG_DYNAMIC);
        return;
    case TAG_METHOD_HANDLE:
        check_method_handle(parser, index);
        return;
    }
    parser_reject(parser, "Unknown constant tag %u", tag);
}

void parser_check_constants(Parser *parser)
{
    parser->checked_uses = ARENA_ARRAY(parser->arena, TextUse, parser->file->constant_count);
    for (uint32_t index = 1; index < parser->file->constant_count; index++)
        check_constant(parser, index);
}

void parser_check_bootstrap_uses(Parser *parser)
{
    for (uint32_t index = 1; index < parser->file->constant_count; index++) {
        ConstantTag tag = constant_tag(parser->file, index);
        bool is_dynamic = tag == TAG_DYNAMIC || tag == TAG_INVOKE_DYNAMIC;
        if (is_dynamic && constant_first(parser->file, index) >= parser->bootstrap_count)
            parser_reject(parser, "Missing bootstrap method for constant pool index %u", index);
    }
}
