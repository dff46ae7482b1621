/*
 * class_file.h: the class-file parser.
 *
 * Parsing copies nothing. It checks the format and records where things are, as offsets into the bytes,
 * which must outlive the class. Everything that it accepts can be read later with no further checks.
 */
#pragma once

#include "base/arena.h"
#include "classfile/access.h"
#include "classfile/bytecode.h"

typedef enum : uint8_t {
    TAG_UNUSABLE = 0, /* entry 0, the one after a long or double, and any index out of range */
    TAG_UTF8 = 1,
    TAG_INTEGER = 3,
    TAG_FLOAT = 4,
    TAG_LONG = 5,
    TAG_DOUBLE = 6,
    TAG_CLASS = 7,
    TAG_STRING = 8,
    TAG_FIELD = 9,
    TAG_METHOD = 10,
    TAG_INTERFACE_METHOD = 11,
    TAG_NAME_AND_TYPE = 12,
    TAG_METHOD_HANDLE = 15,
    TAG_METHOD_TYPE = 16,
    TAG_DYNAMIC = 17,
    TAG_INVOKE_DYNAMIC = 18,
} ConstantTag;

/* Whether ldc can load it. */
static inline bool constant_is_loadable(ConstantTag tag)
{
    return (tag >= TAG_INTEGER && tag <= TAG_STRING) || (tag >= TAG_METHOD_HANDLE && tag <= TAG_DYNAMIC);
}

/* The kinds of method handle. */
typedef enum : uint8_t {
    REFERENCE_GET_FIELD = 1,
    REFERENCE_GET_STATIC,
    REFERENCE_PUT_FIELD,
    REFERENCE_PUT_STATIC,
    REFERENCE_INVOKE_VIRTUAL,
    REFERENCE_INVOKE_STATIC,
    REFERENCE_INVOKE_SPECIAL,
    REFERENCE_NEW_INVOKE_SPECIAL,
    REFERENCE_INVOKE_INTERFACE,
} ReferenceKind;

constexpr uint16_t OLDEST_CLASS_VERSION = 45;
constexpr uint16_t NEWEST_CLASS_VERSION = 69;

/* Modified UTF-8, not terminated. */
typedef struct {
    const char *text;
    uint32_t length;
} Utf8;

/* A run of bytes inside the class file; `bytes` is null if the attribute is absent. */
typedef struct {
    const uint8_t *bytes;
    uint32_t length;
} Attribute;

typedef struct {
    const uint8_t *bytes;
    const uint32_t *constant_offsets; /* of each entry's tag, and signed; 0 if unusable */
    uint32_t length;
    uint32_t attributes; /* offset of the class's attribute count */
    uint16_t constant_count;
    uint16_t major_version;
    uint16_t minor_version;
    bool is_packed; /* then only offsets lead to valid bytes; see object/packed_file.h */
} ClassFile;

typedef struct {
    uint32_t attributes; /* offset of the member's attribute count */
    uint16_t name_index;
    uint16_t descriptor_index;
    AccessFlags access;
    VmAnnotations annotations;
    uint32_t code_length;
} ParsedMember;

typedef enum : uint8_t {
    PARSE_ACCEPTED,
    PARSE_MALFORMED,
    PARSE_UNSUPPORTED_VERSION,
    PARSE_MODULE, /* a module-info, which is no class */
} ParseVerdict;

typedef struct {
    bool is_trusted; /* from the JDK's own image: skip checking names, descriptors and references */
    bool honours_annotations;
    bool allows_preview;
} ParseOptions;

typedef struct {
    ClassFile file;
    VmAnnotations annotations;
    ParsedMember *fields;
    ParsedMember *methods;
    const uint8_t *interfaces; /* constant indexes, two bytes each */
    const char *complaint;     /* unless accepted */
    uint16_t field_count;
    uint16_t method_count;
    uint16_t interface_count;
    uint16_t this_index;
    uint16_t super_index;
    AccessFlags access;
} ParsedClass;

ParseVerdict class_file_parse(Arena *arena, const uint8_t *bytes, uint32_t length, ParseOptions options,
                              ParsedClass *parsed);

static inline const uint8_t *constant_entry(const ClassFile *file, uint32_t index)
{
    return file->bytes + (int32_t)file->constant_offsets[index];
}

static inline ConstantTag constant_tag(const ClassFile *file, uint32_t index)
{
    if (index >= file->constant_count || !file->constant_offsets[index])
        return TAG_UNUSABLE;
    return (ConstantTag)*constant_entry(file, index);
}

static inline const uint8_t *constant_operands(const ClassFile *file, uint32_t index)
{
    return constant_entry(file, index) + 1;
}

/* The two indexes that most entries consist of. */
static inline uint16_t constant_first(const ClassFile *file, uint32_t index)
{
    return read_u2(constant_operands(file, index));
}

static inline uint16_t constant_second(const ClassFile *file, uint32_t index)
{
    return read_u2(constant_operands(file, index) + 2);
}

/* The bits of an integer, float, long or double. */
static inline uint64_t constant_bits(const ClassFile *file, uint32_t index)
{
    const uint8_t *operands = constant_operands(file, index);
    if (operands[-1] == TAG_LONG || operands[-1] == TAG_DOUBLE)
        return (uint64_t)read_u4(operands) << 32 | read_u4(operands + 4);
    return read_u4(operands);
}

static inline Utf8 constant_utf8(const ClassFile *file, uint32_t index)
{
    return (Utf8){ (const char *)constant_operands(file, index) + 2, constant_first(file, index) };
}

/* Of a field, method or dynamic entry. */
static inline Utf8 constant_member_descriptor(const ClassFile *file, uint32_t index)
{
    return constant_utf8(file, constant_second(file, constant_second(file, index)));
}

static inline bool utf8_is(Utf8 utf8, const char *text)
{
    return utf8.length == strlen(text) && memcmp(utf8.text, text, utf8.length) == 0;
}

/* `attributes` is the offset of an attribute count. Finds the first of that name. */
Attribute class_file_attribute(const ClassFile *file, uint32_t attributes, const char *name);

/* A method's code, with the handlers in `arena`. `code_attributes` receives its attribute count's offset. */
Bytecode class_file_code(Arena *arena, const ClassFile *file, uint32_t attributes, uint32_t *code_attributes);

/* -1 if the code has no line there. */
int32_t class_file_line_number(const ClassFile *file, uint32_t code_attributes, uint32_t bci);
