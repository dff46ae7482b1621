#include "heap/roots.h"

#include "code/code_record.h"
#include "heap/intern_table.h"
#include "heap/references.h"
#include "heap/regions.h"
#include "heap/thread_heap.h"
#include "thread/handles.h"

typedef struct {
    RootVisitor visitor;
    SlotAction action;
} ActionVisitor;

static void visit_unless_null(RootVisitor *visitor, Reference *slot)
{
    if (slot->bits)
        ((ActionVisitor *)visitor)->action(slot);
}

static bool is_young(const Object *object)
{
    return address_is_young(object);
}

void roots_each_strong(RootSet set, SlotAction action)
{
    RootVisitor *visitor = &(&(ActionVisitor){ { visit_unless_null }, action })->visitor;
    for (Thread *thread = first_thread; thread; thread = thread->next)
        thread_visit_roots(thread, visitor);
    global_handles_visit(GLOBAL_STRONG, visitor);
    if (code_visit_compilations)
        code_visit_compilations(visitor);
    if (set != ROOTS_BUT_CODE)
        code_visit_roots(visitor, set == ROOTS_MAYBE_YOUNG, is_young);
    visit_unless_null(visitor, &pending_references);
}

void roots_each_weak(RootSet set, SlotAction action)
{
    ActionVisitor adapter = { { visit_unless_null }, action };
    global_handles_visit(GLOBAL_WEAK, &adapter.visitor);
    intern_table_visit(&adapter.visitor, set == ROOTS_MAYBE_YOUNG, is_young);
}

void roots_each_pinned(void (*action)(Object *array))
{
    for (const Thread *thread = first_thread; thread; thread = thread->next) {
        for (uint32_t i = 0; thread->heap && i < thread->heap->pins.count; i++)
            action(thread->heap->pins.items[i]);
    }
}
