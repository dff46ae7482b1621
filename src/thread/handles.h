/* handles.h: how C code holds references across safepoints. */
#pragma once

#include "thread/thread.h"

/* Lasts until the enclosing HANDLE_SCOPE, or the native method, ends. Null gives the null handle. */
static inline Handle handle_new(Thread *thread, const Object *object)
{
    if (!object)
        return (Handle){};
    if (UNLIKELY(thread->handle_top == thread->handle_end))
        FATAL("a thread holds too many local references");
    *thread->handle_top = reference_encode(object);
    return (Handle){ thread->handle_top++ };
}

typedef struct {
    Thread *thread;
    Reference *top;
} HandleScope;

static inline void handle_scope_end(const HandleScope *scope)
{
    scope->thread->handle_top = scope->top;
}

#define HANDLE_SCOPE(thread)                   \
    __attribute__((cleanup(handle_scope_end))) \
    const HandleScope handle_scope = { thread, (thread)->handle_top }

typedef enum : uint8_t {
    GLOBAL_STRONG,
    GLOBAL_WEAK, /* the collector nulls the slot when the object is phantom reachable */
} GlobalStrength;

/* These always give a slot, even for null, which a RUNNING thread may assign. No safepoint. */
Handle global_handle_new(GlobalStrength strength, const Object *object);
bool global_handles_are_short(GlobalStrength strength);
void global_handle_release(Handle handle);
bool global_handle_is(GlobalStrength strength, Handle handle);
void global_handles_visit(GlobalStrength strength, RootVisitor *visitor);
