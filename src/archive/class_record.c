#include "archive/class_record.h"

#include "archive/archive.h"

Fingerprint class_record_key(const uint8_t *bytes, uint32_t length)
{
    return fingerprint_of(bytes, length);
}

Fingerprint class_record_jar_key(const char *name, uint32_t crc, uint32_t length)
{
    return fingerprint_text((uint64_t)crc << 32 | length, name);
}

const ClassRecord *class_record_find(Fingerprint key)
{
    return (const ClassRecord *)archive_find(key).data;
}

static const uint8_t *after(const void *part, size_t size)
{
    return (const uint8_t *)part + align_up(size, 8);
}

ParsedClass class_record_parsed(const ClassRecord *record)
{
    const uint8_t *bytes = after(record, sizeof *record);
    const uint32_t *offsets = (const uint32_t *)after(bytes, record->length);
    ParsedMember *members = (ParsedMember *)after(offsets, record->constant_count * sizeof *offsets);
    return (ParsedClass){ .file = { bytes, offsets, record->length, record->attributes,
                                    record->constant_count, record->major_version, record->minor_version,
                                    false },
                          .fields = members,
                          .methods = members + record->field_count,
                          .interfaces = bytes + record->interfaces,
                          .field_count = record->field_count,
                          .method_count = record->method_count,
                          .interface_count = record->interface_count,
                          .this_index = record->this_index,
                          .super_index = record->super_index,
                          .access = record->access };
}

const VerifierLog *class_record_verifier_log(const ClassRecord *record)
{
    size_t size = (size_t)(record->field_count + record->method_count) * sizeof(ParsedMember);
    return record->is_verified ? (const VerifierLog *)after(class_record_parsed(record).fields, size)
                               : nullptr;
}
