/*
 * versions.h: redefining classes.
 *
 * A class and its members keep their addresses, and get the new file, constants and bodies. The old ones move
 * to a copy of the Class, an old version, whose methods the running frames then belong to. An old version
 * shares the class's mirror, and is never a type: class_current gives the class.
 *
 * Each version after the first has a class group of its own, so it is freed when its last frame has gone.
 *
 * Resolving a constant can outlast a redefinition. So with agents, or for the recorder's events, it works on
 * a copy from the start, the class's twin, which becomes the old version.
 */
#pragma once

#include "object/agent_events.h"
#include "object/recorder.h"
#include "thread/thread.h"

struct ClassHistory {
    Class *_Atomic twin;
    struct OldVersion *newest;
    ClassGroup *group;      /* of the present version; null for the first */
    Reference *keeper;      /* the root slot by which the class keeps that */
    Reference keeper_block; /* which that slot is in */
    Bytes original;     /* what a retransformation starts from; null if that is the first version's file */
    bool owns_original; /* it lies in `group` */
};

typedef struct OldVersion {
    Class class;
    struct OldVersion *older;
} OldVersion;

static inline ClassGroup *class_version_group(const Class *class)
{
    const ClassHistory *history = class->history;
    return history && history->group && class_current(class) == class ? history->group : class->group;
}

/* While classes are being unloaded. */
void class_forget_dead_versions(const Class *class);

Class *class_make_twin(Class *class);

/* A Class whose file and constants stay as the class's are now. No safepoint. */
static inline Class *class_pin_version(Class *class)
{
    return UNLIKELY(agents_exist || (recorder_is_loaded && class_is_event(class))) ? class_make_twin(class)
                                                                                   : class;
}

void class_keep_original(Class *class, Bytes original);
Bytes class_original(Arena *arena, const Class *class);

/* Checks the bytes against the linked class, and verifies them. The draft, in the arena, is for the next; it
 * is null if the bytes are those that the class has. */
jvmtiError class_check_version(Thread *thread, Arena *arena, Class *class, Bytes bytes, Class **draft);

/* In a pause with no compilation under way. */
void class_adopt_version(Thread *thread, Class *class, const Class *draft);

/* For a method of an old version: the class's own, and whether that does something else. */
Method *method_current(const Method *method);
bool method_is_obsolete(const Method *method);
