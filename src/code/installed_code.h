/* installed_code.h: what the rest of the VM may ask about compiled code. Nothing here takes a lock. */
#pragma once

#include "layout/thread_layout.h"
#include "object/object.h"

typedef struct InstalledCode InstalledCode;

/* The compiled method that contains `pc`, or null. Safe in a signal handler. */
InstalledCode *code_find(CodeAddress pc);

/* One activation in a compiled frame. */
typedef struct {
    Method *method;
    uint32_t bci;
    uint32_t caller; /* for code_caller_position */
} CodePosition;

/* The innermost activation at a site's return address. The method is null if `pc` is not a site. */
CodePosition code_position(const InstalledCode *code, CodeAddress pc);

/* Moves to the activation that this one is inlined in. False if it is the outermost. */
bool code_caller_position(const InstalledCode *code, CodePosition *position);

Method *code_method(const InstalledCode *code);

/* The references in one compiled frame. */
void code_visit_frame(InstalledCode *code, const FrameAnchor *frame, RootVisitor *visitor);

/* The same for any frame at one site, as a list, in the same order. */
typedef struct {
    CodeAddress pc;
    Reference keeper;
    uint16_t count;
    int16_t offsets[25]; /* from the frame pointer; plus one if the slot holds an address */
} SiteRoots;

/* Leaves `pc` null if they are too many, or not all in the frame. */
void code_list_roots(InstalledCode *code, const FrameAnchor *frame, SiteRoots *roots);

/* In a pause: the references in all code. With `only_young`,
 * code whose objects were all old at the last visit may be skipped. */
void code_visit_roots(RootVisitor *visitor, bool only_young, bool (*is_young)(const Object *));

/* Where to go on if the instruction at `pc` faults on null; null if it should not. Safe in a handler. */
CodeAddress code_null_check_target(CodeAddress pc);
