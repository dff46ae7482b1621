/*
 * live_oracle.h: the oracle's side in the running VM, which answers questions and knows what each id
 * stands for.
 *
 * The answer functions run while the thread is RUNNING, so they may read the heap. They reach no safepoint.
 */
#pragma once

#include "compiler/answer_log.h"
#include "thread/thread.h"

/* Gives each address in metadata an id, in the order of first sight. */
typedef struct {
    VECTOR(uint32_t) addresses; /* by id */
    uint32_t *buckets;          /* ids, by open addressing */
    uint32_t bucket_count;
} IdTable;

typedef struct LiveOracle {
    Oracle oracle;
    Thread *thread;
    const Method *root; /* the method being compiled */
    IdTable classes;
    IdTable methods;
    VECTOR(Reference) objects;             /* by id; roots until the compilation ends */
    VECTOR(const uint32_t *) cell_offsets; /* by method id and bci, once a profile is asked for */
    VECTOR(NarrowMethod) sources;          /* the methods whose bytecode was asked for */
    uint8_t level;
    bool is_optimizing; /* so it is worth finding the declared types of fields */
    bool is_background; /* the thread is SAFE between questions */
    struct LiveOracle *next;
} LiveOracle;

/* The thread is RUNNING for both. */
void live_oracle_start(LiveOracle *live, Thread *thread, Arena *arena, const Method *root, uint8_t level);
void live_oracle_end(LiveOracle *live);
bool live_oracles_exist(void);
void live_oracles_visit_roots(RootVisitor *visitor);

/* Null and id 0 stand for each other. */
ClassId live_class_id(LiveOracle *live, const Class *class);
MethodId live_method_id(LiveOracle *live, const Method *method);
ObjectId live_object_id(LiveOracle *live, const Object *object);

static inline Class *live_class(const LiveOracle *live, uint32_t id)
{
    return FROM_LOW_ADDRESS(Class, live->classes.addresses.items[id]);
}

static inline Method *live_method(const LiveOracle *live, uint32_t id)
{
    return FROM_LOW_ADDRESS(Method, live->methods.addresses.items[id]);
}

static inline Object *live_object(const LiveOracle *live, uint32_t id)
{
    return reference_decode(live->objects.items[id]);
}

/* The value of the field or element of this kind at `address`. */
Constant live_constant_at(LiveOracle *live, Kind kind, const void *address);

#define QUESTION(NAME, name, Answer, ...) \
    void answer_##name(LiveOracle *live, const uint32_t *arguments, Answer *answer);
#include "compiler/questions.def"
#undef QUESTION
