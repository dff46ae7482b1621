/* native_entries.h: machine code that takes a native method's calls, so that they bypass the interpreter. */
#pragma once

#include "compiler/x86_64/sequences.h"
#include "object/class.h"

/* For a method with no bytecode that has become hot. May leave it to the interpreter. */
void native_entry_install(Method *method);

/* Changes r11. */
void entry_call_function(Assembler *assembler, const void *function);

/* Takes the method in rax, and leaves its result there. Goes to `unusual` with nothing changed. */
void jni_entry_write_call(Assembler *assembler, const Method *method, Label unusual);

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
