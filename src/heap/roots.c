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
    for (Thread *thread = first_thread; thread; thread = thread->next)
        roots_each_of_thread(thread, action);
    roots_each_global(set, action);
}

void roots_each_of_thread(Thread *thread, SlotAction action)
{
    thread_visit_roots(thread, &(&(ActionVisitor){ { visit_unless_null }, action })->visitor);
}

void roots_each_global(RootSet set, SlotAction action)
{
    RootVisitor *visitor = &(&(ActionVisitor){ { visit_unless_null }, action })->visitor;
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
