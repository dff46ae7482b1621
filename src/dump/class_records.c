#include "dump/class_records.h"

#include "archive/class_record.h"
#include "link/boot_path.h"
#include "link/jdk_library.h"
#include "link/loader.h"
#include "link/modules.h"

#define RECORD(member) MEMBER(ClassRecord, member)

STRUCT_LAYOUT(record_layout, "ClassRecord", ClassRecord, RECORD(length), RECORD(attributes),
              RECORD(interfaces), RECORD(constant_count), RECORD(major_version), RECORD(minor_version),
              RECORD(field_count), RECORD(method_count), RECORD(interface_count), RECORD(this_index),
              RECORD(super_index), RECORD(access), RECORD(is_verified));
STRUCT_LAYOUT(member_layout, "Members", ParsedMember, MEMBER(ParsedMember, attributes),
              MEMBER(ParsedMember, name_index), MEMBER(ParsedMember, descriptor_index),
              MEMBER(ParsedMember, access), MEMBER(ParsedMember, annotations),
              MEMBER(ParsedMember, code_length));
ARRAY_LAYOUT(bytes_layout, "ClassFile", uint8_t);
ARRAY_LAYOUT(offsets_layout, "ConstantOffsets", uint32_t);
ARRAY_LAYOUT(log_layout, "VerifierLog", uint8_t);

static void add_head(Draft *draft, const char *name, const ParsedClass *parsed, bool is_verified)
{
    ClassRecord *record = draft_add(draft, ARCHIVE_RECORDS, &record_layout, name, sizeof *record);
    record->length = parsed->file.length;
    record->attributes = parsed->file.attributes;
    record->interfaces = (uint32_t)(parsed->interfaces - parsed->file.bytes);
    record->constant_count = parsed->file.constant_count;
    record->major_version = parsed->file.major_version;
    record->minor_version = parsed->file.minor_version;
    record->field_count = parsed->field_count;
    record->method_count = parsed->method_count;
    record->interface_count = parsed->interface_count;
    record->this_index = parsed->this_index;
    record->super_index = parsed->super_index;
    record->access = parsed->access;
    record->is_verified = is_verified;
}

static void add_parts(Draft *draft, const char *name, const ParsedClass *parsed, Bytes verification)
{
    const ClassFile *file = &parsed->file;
    draft_copy(draft, ARCHIVE_RECORDS, &bytes_layout, name, file->bytes, file->length);
    draft_copy(draft, ARCHIVE_RECORDS, &offsets_layout, name, file->constant_offsets,
               file->constant_count * sizeof(uint32_t));
    uint32_t count = (uint32_t)parsed->field_count + parsed->method_count;
    ParsedMember *members = draft_add(draft, ARCHIVE_RECORDS, &member_layout, name, count * sizeof *members);
    for (uint32_t i = 0; i < count; i++)
        members[i] = i < parsed->field_count ? parsed->fields[i] : parsed->methods[i - parsed->field_count];
    if (!verification.data)
        return;
    VerifierLog *log =
        draft_add(draft, ARCHIVE_RECORDS, &log_layout, name, sizeof *log + verification.length);
    log->length = (uint32_t)verification.length;
    memcpy(log->bytes, verification.data, verification.length);
}

/* What does not parse here, such as a class that needs preview features, is left to the run. */
static void add_record(Draft *draft, const TrainedClass *class, Bytes bytes)
{
    typedef uint32_t Crc(uint32_t crc, const uint8_t *bytes, int32_t length);
    SCRATCH_ARENA(scratch);
    ParsedClass parsed;
    uint32_t length = (uint32_t)bytes.length;
    Fingerprint key = class_record_key(bytes.data, length);
    if (number_map_get(&draft->record_keys, key) ||
        class_file_parse(&scratch, bytes.data, length, (ParseOptions){}, &parsed) != PARSE_ACCEPTED)
        return;
    const char *name = symbol_dotted(&draft->arena, symbol_of(class->name));
    uint32_t start = draft->regions[ARCHIVE_RECORDS].size;
    uint32_t crc = ((Crc *)jdk_library_function("zip", "ZIP_CRC32"))(0, bytes.data, (int32_t)length);
    add_head(draft, name, &parsed, class->verification.data);
    add_parts(draft, name, &parsed, class->verification);
    draft_name_record(draft, key, start);
    draft_name_record(draft, class_record_jar_key(class->name, crc, length), start);
}

void class_records_add(Draft *draft, const Training *training, const char *class_path)
{
    if (class_path)
        loader_append_boot_path(*class_path ? class_path : ".");
    VECTOR_FOR_EACH (class, &training->classes) {
        SCRATCH_ARENA(scratch);
        Bytes bytes = class->bytes;
        if (!class->content && class_path) {
            Resource found =
                boot_path_find(&scratch, boot_loader->unnamed_module, symbol_of(class->name)).resource;
            bytes = (Bytes){ found.bytes, found.length };
        }
        if (bytes.length)
            add_record(draft, class, bytes);
    }
}
