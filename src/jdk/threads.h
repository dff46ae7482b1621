/* threads.h: the life of a java.lang.Thread, and the Thread that runs it. */
#pragma once

#include "jdk/natives.h"

/* The slot of a local reference that was deleted while newer ones lived. */
typedef struct {
    Reference *slot;
    const FrameLink *frame; /* of the native method that deleted it, which alone may use it again */
} VacantSlot;

struct ThreadLibrary {
    Handle object; /* global: the java.lang.Thread, from when it is alive */
    ThreadLibrary *next;
    ThreadLibrary *previous;
    _Atomic pid_t system_id; /* zero until it runs */
    bool holds_vm_open;      /* DestroyJavaVM waits for it */
    uint64_t scope_closings_seen;
    Handle event_writer; /* global: the flight recorder's, if it has one */

    /* JNI's local references: the tops that PushLocalFrame saved, and what DeleteLocalRef has freed. */
    VECTOR(Reference *) local_frames;
    VECTOR(VacantSlot) vacant_slots;
    const FrameLink *deleting_frame;
    const Reference *lowest_deleted;

    /* For -Xcheck:jni. */
    const char *unchecked_call; /* the function whose exception native code has yet to look for */
    int32_t critical_depth;
};

/* Null unless it is alive, or a mounted virtual thread. The result is good until the caller's next safepoint,
 * or throughout a pause. A thread that has been started but has not run yet has no frames. */
Thread *library_thread_of(const Object *java_thread);

/* Thread.start0. Throws OutOfMemoryError if the system has no thread to give. */
void library_start_thread(Thread *thread, Handle java_thread);

/* Gives a thread from library_attach_system_thread its java.lang.Thread. A null group is the main one. */
bool library_adopt_thread(Thread *thread, Handle group, const char *name, bool is_daemon);
Handle library_system_group(void);

/* Reports a pending exception, ends the java.lang.Thread, and detaches and frees the Thread. */
void library_end_thread(Thread *thread);

/* Runs `body` on a new daemon thread of the system group. False if there is none to be had. */
typedef struct {
    const char *name;
    void (*body)(Thread *thread);
} Service;

bool library_start_service(const Service *service);

/* Every thread's name, state and stack, as SIGQUIT prints them. */
void library_print_threads(Thread *thread, bool with_synchronizers, FILE *output);
