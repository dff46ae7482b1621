/* native_entries.h: machine code that takes a native method's calls, so that they bypass the interpreter. */
#pragma once

#include "object/class.h"

/* For a method with no bytecode that has become hot. May leave it to the interpreter. */
void native_entry_install(Method *method);

/* A C function that does the usual case of a native method, as a leaf routine. */
typedef struct {
    CodeAddress function; /* null if the method has none */
    bool can_decline;     /* it returns an Attempt */
} NativeShortcut;

/* The convention returns this in rax and rdx. One that declines has changed nothing. */
typedef struct {
    uint64_t result;
    uint64_t has_worked;
} Attempt;

NativeShortcut native_shortcut_for(const Method *method);
