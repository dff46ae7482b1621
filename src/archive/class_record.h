/*
 * class_record.h: a class that is not the JDK's, parsed and verified. It is found by its content, so it
 * serves any loader, wherever the class came from, and is never found once the class has changed.
 */
#pragma once

#include "base/fingerprint.h"
#include "object/class.h"

/* A record is this, the class file, the constants' offsets, the members, and any VerifierLog; each part
 * starts at a multiple of eight. */
typedef struct {
    uint32_t length;
    uint32_t attributes;
    uint32_t interfaces; /* their offset in the class file */
    uint16_t constant_count;
    uint16_t major_version;
    uint16_t minor_version;
    uint16_t field_count;
    uint16_t method_count;
    uint16_t interface_count;
    uint16_t this_index;
    uint16_t super_index;
    AccessFlags access;
    bool is_verified;
} ClassRecord;

Fingerprint class_record_key(const uint8_t *bytes, uint32_t length);

/* A second key, from what a jar's directory says of it. */
Fingerprint class_record_jar_key(const char *name, uint32_t crc, uint32_t length);

/* Null if the archive has none. */
const ClassRecord *class_record_find(Fingerprint key);

/* Everything points into the record. */
ParsedClass class_record_parsed(const ClassRecord *record);
const VerifierLog *class_record_verifier_log(const ClassRecord *record);
