/* jni_invoke.h: the call into a native method's C function. */
#pragma once

#include "object/class.h"

/* The x86-64 convention returns this in the two result registers. A float is in the low half. */
typedef struct {
    uint64_t integer;
    double floating;
} NativeResult;

/* The JNIEnv and the receiver or class come before the method's own values. */
constexpr uint32_t JNI_LEADING_VALUES = 2;

/* The thread is SAFE. Each value takes one slot, and references are jobjects. */
NativeResult jni_invoke(const Method *method, NativeFunction function, const Slot *values);
