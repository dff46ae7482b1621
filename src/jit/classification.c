/* classification.c: recognising the JDK's methods that the compilers, or tuned routines, stand in for. */
#include "code/stubs.h"
#include "jit/leaf_lookup.h"
#include "object/upcalls.h"

typedef struct {
    const char *class;
    const char *method;
    const char *descriptor;
} IntrinsicName;

static const IntrinsicName names[INTRINSIC_COUNT] = {
#define INTRINSIC(name, class, method, descriptor) [INTRINSIC_##name] = { class, method, descriptor },
#include "compiler/intrinsics.def"
#undef INTRINSIC
};

typedef struct {
    const Class *class;
    uint32_t count;
    Intrinsic rows[INTRINSIC_COUNT];
} Candidates;

/* A class's methods come one after the other, and few classes have any row. */
static const Candidates *candidates_in(const Class *class)
{
    static thread_local Candidates latest;
    if (latest.class == class)
        return &latest;
    latest.class = class;
    latest.count = 0;
    bool matches = false;
    for (Intrinsic row = INTRINSIC_NONE + 1; row < INTRINSIC_COUNT; row++) {
        if (names[row].class != names[row - 1].class)
            matches = symbol_is(class->name, names[row].class);
        if (matches)
            latest.rows[latest.count++] = row;
    }
    return &latest;
}

static Intrinsic intrinsic_of(const Method *method)
{
    const Candidates *candidates = candidates_in(method->holder);
    for (uint32_t i = 0; i < candidates->count; i++) {
        const IntrinsicName *name = &names[candidates->rows[i]];
        if (name->method[0] == method->name->text[0] && symbol_is(method->name, name->method) &&
            (!name->descriptor || symbol_is(method->descriptor, name->descriptor)))
            return candidates->rows[i];
    }
    return INTRINSIC_NONE;
}

void jit_choose_entry(Method *method)
{
    CodeAddress routine = leaf_routine_for(method);
    method->is_leaf_routine = routine != nullptr;
    method->head.entry = routine ? routine : stub_interpret;
}

void jit_classify_method(Method *method)
{
    method->intrinsic = intrinsic_of(method);
    jit_choose_entry(method);
}
