/* class_file.c: the outline of a class file: its version, its header and its members. */
#include "classfile/parser.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

constexpr uint32_t CLASS_MAGIC = 0xcafebabe;
constexpr uint16_t PREVIEW_MINOR_VERSION = 0xffff;

void parser_reject(Parser *parser, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    parser->parsed->complaint = arena_copy_text(parser->arena, text, strlen(text));
    longjmp(parser->escape, 1);
}

static const char *version_complaint(const Parser *parser)
{
    uint16_t major = parser->file->major_version;
    uint16_t minor = parser->file->minor_version;
    const char *problem = nullptr;
    if (major > NEWEST_CLASS_VERSION) {
        return arena_format(
            parser->arena,
            "has been compiled by a more recent version of the Java Runtime (class file version "
            "%u.%u), this version of the Java Runtime only recognizes class file versions up to %u.0",
            major, minor, NEWEST_CLASS_VERSION);
    }
    if (major < OLDEST_CLASS_VERSION)
        problem = "was compiled with an invalid major version";
    else if (major < 56 || minor == 0)
        return nullptr;
    else if (minor != PREVIEW_MINOR_VERSION)
        problem = "was compiled with an invalid non-zero minor version";
    else if (major != NEWEST_CLASS_VERSION)
        problem = "was compiled with preview features that are unsupported";
    else if (!parser->options.allows_preview)
        problem = "needs preview features. Try running with '--enable-preview'";
    return problem ? arena_format(parser->arena, "(class file version %u.%u) %s", major, minor, problem)
                   : nullptr;
}

AccessFlags parser_class_access(Parser *parser, uint16_t written)
{
    AccessFlags access = access_with_implied((AccessFlags)written, parser->file->major_version);
    bool is_modern = parser->file->major_version >= 49;
    bool is_illegal = (access & ACCESS_ABSTRACT) && (access & ACCESS_FINAL);
    if (access & ACCESS_INTERFACE)
        is_illegal |= !(access & ACCESS_ABSTRACT) || (is_modern && (access & (ACCESS_SUPER | ACCESS_ENUM)));
    else
        is_illegal |= is_modern && (access & ACCESS_ANNOTATION);
    if (is_illegal)
        parser_reject(parser, "Illegal class modifiers 0x%X", access);
    return access & (ACCESS_PUBLIC | ACCESS_FINAL | ACCESS_SUPER | ACCESS_INTERFACE | ACCESS_ABSTRACT |
                     ACCESS_SYNTHETIC | ACCESS_ANNOTATION | ACCESS_ENUM);
}

static bool is_legal_field_access(const Parser *parser, AccessFlags access)
{
    constexpr AccessFlags constant = ACCESS_PUBLIC | ACCESS_STATIC | ACCESS_FINAL;
    if (__builtin_popcount(access & ACCESS_VISIBILITY) > 1 ||
        ((access & ACCESS_FINAL) && (access & ACCESS_VOLATILE)))
        return false;
    if (parser->parsed->access & ACCESS_INTERFACE)
        return (access & constant) == constant && !(access & ACCESS_TRANSIENT);
    return true;
}

static bool is_legal_method_access(const Parser *parser, AccessFlags access, bool is_constructor)
{
    constexpr AccessFlags concrete_only = ACCESS_FINAL | ACCESS_NATIVE | ACCESS_PRIVATE | ACCESS_STATIC;
    constexpr AccessFlags class_only = ACCESS_PROTECTED | ACCESS_FINAL | ACCESS_NATIVE | ACCESS_SYNCHRONIZED;
    if (__builtin_popcount(access & ACCESS_VISIBILITY) > 1 ||
        ((access & ACCESS_ABSTRACT) && (access & concrete_only)))
        return false;
    if (parser->parsed->access & ACCESS_INTERFACE) {
        if (parser->file->major_version < 49)
            access &= ~ACCESS_SYNCHRONIZED;
        bool may_have_code = parser->file->major_version >= 52;
        return !is_constructor && (access & ACCESS_VISIBILITY) && !(access & class_only) &&
               (may_have_code || (access & ACCESS_ABSTRACT));
    }
    if (is_constructor && (access & ACCESS_BRIDGE) && parser->file->major_version >= 49)
        return false;
    return !is_constructor ||
           !(access & (ACCESS_STATIC | ACCESS_FINAL | ACCESS_SYNCHRONIZED | ACCESS_NATIVE | ACCESS_ABSTRACT));
}

static void check_field(Parser *parser, const ParsedMember *field)
{
    parser_text_for(parser, field->name_index, USE_FIELD_NAME);
    parser_text_for(parser, field->descriptor_index, USE_FIELD_DESCRIPTOR);
    if (!is_legal_field_access(parser, field->access))
        parser_reject(parser, "Illegal field modifiers 0x%X", field->access);
}

static void check_method(Parser *parser, ParsedMember *method, Utf8 name, Utf8 descriptor)
{
    if (!name_is_method_name(name))
        parser_reject(parser, "Illegal method name \"%.*s\"", (int)name.length, name.text);
    int32_t slots = name_check_method_descriptor(descriptor);
    if (slots < 0 || (name.text[0] == '<' && descriptor.text[descriptor.length - 1] != 'V'))
        parser_reject(parser, "Method \"%.*s\" has an illegal signature", (int)name.length, name.text);

    if (utf8_is(name, "<clinit>")) {
        if (parser->file->major_version >= 51 && (!(method->access & ACCESS_STATIC) || slots > 0))
            parser_reject(parser, "Method <clinit> is not static, or has parameters");
        method->access = ACCESS_STATIC;
    } else if (!is_legal_method_access(parser, method->access, name.text[0] == '<')) {
        parser_reject(parser, "Method %.*s has illegal modifiers 0x%X", (int)name.length, name.text,
                      method->access);
    }
    if (slots + !(method->access & ACCESS_STATIC) > UINT8_MAX)
        parser_reject(parser, "Too many arguments in method signature");
}

typedef struct {
    Utf8 name;
    Utf8 descriptor;
} MemberKey;

static int compare_text(Utf8 left, Utf8 right)
{
    if (left.length != right.length)
        return left.length < right.length ? -1 : 1;
    return memcmp(left.text, right.text, left.length);
}

static int compare_keys(const void *left, const void *right)
{
    const MemberKey *first = left;
    const MemberKey *second = right;
    int order = compare_text(first->name, second->name);
    return order ? order : compare_text(first->descriptor, second->descriptor);
}

static void check_distinct(Parser *parser, MemberKey *keys, uint32_t count, const char *what)
{
    qsort(keys, count, sizeof *keys, compare_keys);
    for (uint32_t i = 1; i < count; i++) {
        if (compare_keys(&keys[i - 1], &keys[i]) == 0)
            parser_reject(parser, "Duplicate %s name \"%.*s\"", what, (int)keys[i].name.length,
                          keys[i].name.text);
    }
}

static ParsedMember *read_members(Parser *parser, AttributePlace place, uint16_t *count)
{
    *count = parser_u2(parser);
    bool checks = !parser->options.is_trusted;
    ParsedMember *members = ARENA_ARRAY(parser->arena, ParsedMember, *count);
    MemberKey *keys = ARENA_ARRAY(parser->arena, MemberKey, checks ? *count : 0);
    for (uint32_t i = 0; i < *count; i++) {
        ParsedMember *member = &members[i];
        member->access = parser_u2(parser) & (place == PLACE_FIELD ? ACCESS_OF_FIELDS : ACCESS_OF_METHODS);
        member->name_index = parser_constant(parser, TAG_UTF8);
        member->descriptor_index = parser_constant(parser, TAG_UTF8);
        if (checks) {
            keys[i].name = constant_utf8(parser->file, member->name_index);
            keys[i].descriptor = constant_utf8(parser->file, member->descriptor_index);
            if (place == PLACE_FIELD)
                check_field(parser, member);
            else
                check_method(parser, member, keys[i].name, keys[i].descriptor);
        }
        member->attributes = parser_offset(parser);
        parser_read_attributes(parser, place, member);

        bool needs_code = place == PLACE_METHOD && !(member->access & (ACCESS_NATIVE | ACCESS_ABSTRACT));
        if (needs_code && !member->code_length)
            parser_reject(parser, "Absent Code attribute in method that is not native or abstract");
        if (!needs_code && member->code_length)
            parser_reject(parser, "Code attribute in native or abstract methods");
    }
    if (checks)
        check_distinct(parser, keys, *count, place == PLACE_FIELD ? "field" : "method");
    return members;
}

static Utf8 class_name(Parser *parser, uint16_t index)
{
    Utf8 name =
        constant_utf8(parser->file, constant_first(parser->file, parser_expect(parser, index, TAG_CLASS)));
    if (name.text[0] == '[')
        parser_reject(parser, "Bad class name \"%.*s\"", (int)name.length, name.text);
    return name;
}

static void read_supertypes(Parser *parser)
{
    ParsedClass *parsed = parser->parsed;
    parsed->this_index = parser_u2(parser);
    bool is_root = utf8_is(class_name(parser, parsed->this_index), "java/lang/Object");
    parsed->super_index = parser_u2(parser);
    if (!is_root || parsed->super_index) {
        bool extends_root = utf8_is(class_name(parser, parsed->super_index), "java/lang/Object");
        if ((parsed->access & ACCESS_INTERFACE) && !extends_root)
            parser_reject(parser, "Interfaces must have java.lang.Object as superclass");
    }
    parsed->interface_count = parser_u2(parser);
    parsed->interfaces = parser->at;
    MemberKey *keys = ARENA_ARRAY(parser->arena, MemberKey, parsed->interface_count);
    for (uint32_t i = 0; i < parsed->interface_count; i++)
        keys[i] = (MemberKey){ class_name(parser, parser_u2(parser)), { "", 0 } };
    check_distinct(parser, keys, parsed->interface_count, "interface");
}

static ParseVerdict parse(Parser *parser)
{
    ParsedClass *parsed = parser->parsed;
    uint32_t magic = parser_u4(parser);
    if (magic != CLASS_MAGIC)
        parser_reject(parser, "Incompatible magic value %u", magic);
    parsed->file.minor_version = parser_u2(parser);
    parsed->file.major_version = parser_u2(parser);
    parsed->complaint = version_complaint(parser);
    if (parsed->complaint)
        return PARSE_UNSUPPORTED_VERSION;

    parser_read_constants(parser);
    uint16_t access = parser_u2(parser);
    if ((access & ACCESS_MODULE) && parsed->file.major_version >= 53)
        return PARSE_MODULE;
    if (!parser->options.is_trusted)
        parser_check_constants(parser);
    parsed->access = parser_class_access(parser, access);
    read_supertypes(parser);
    parsed->fields = read_members(parser, PLACE_FIELD, &parsed->field_count);
    parsed->methods = read_members(parser, PLACE_METHOD, &parsed->method_count);
    parsed->file.attributes = parser_offset(parser);
    ParsedMember whole = {};
    parser_read_attributes(parser, PLACE_CLASS, &whole);
    parsed->annotations = whole.annotations;
    if (parser->at != parser->end)
        parser_reject(parser, "Extra bytes at the end of class file");
    if (!parser->options.is_trusted)
        parser_check_bootstrap_uses(parser);
    return PARSE_ACCEPTED;
}

ParseVerdict class_file_parse(Arena *arena, const uint8_t *bytes, uint32_t length, ParseOptions options,
                              ParsedClass *parsed)
{
    *parsed = (ParsedClass){ .file = { .bytes = bytes, .length = length } };
    Parser parser = {
        .arena = arena,
        .parsed = parsed,
        .file = &parsed->file,
        .options = options,
        .at = bytes,
        .end = bytes + length,
    };
    if (setjmp(parser.escape))
        return PARSE_MALFORMED;
    return parse(&parser);
}
