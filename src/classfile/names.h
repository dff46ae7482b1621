/* names.h: whether names and descriptors from an untrusted source are well formed. */
#pragma once

#include "classfile/class_file.h"

constexpr uint32_t DIMENSION_LIMIT = 255;

bool name_is_valid_utf8(Utf8 text, bool allows_overlong);
bool name_is_field_name(Utf8 name);

/* Includes <init> and <clinit>. */
bool name_is_method_name(Utf8 name);

/* A class in internal form, or an array's descriptor. */
bool name_is_class_name(Utf8 name);
bool name_is_field_descriptor(Utf8 descriptor);

/* The slots that the parameters take, or -1 if it is malformed. */
int32_t name_check_method_descriptor(Utf8 descriptor);
