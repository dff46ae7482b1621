/* objects.c: making instances, testing their types, and locking them. */
#include "heap/heap.h"
#include "interpret/machine.h"
#include "link/loader.h"
#include "link/resolve.h"
#include "sync/monitor.h"

static bool can_instantiate(Thread *thread, Class *class)
{
    if (!(class->access & (ACCESS_ABSTRACT | ACCESS_INTERFACE)))
        return class_initialize(thread, class);
    SCRATCH_ARENA(scratch);
    throw_new(thread, EXCEPTION_INSTANTIATION_ERROR, "%s", class_external_name(&scratch, class));
    return false;
}

HANDLER(NEW)
{
    SAVE();
    uint16_t index = original_operand(body, ip);
    Class *class = resolve_class(thread, body->method->holder, index);
    const Object *object =
        class && can_instantiate(thread, class) ? heap_new_instance(thread, class) : nullptr;
    if (!object)
        GO_TO(resume);
    if (*ip == OP_NEW && class_is_initialized(class) && !class->has_finalizer)
        quicken(ip, QUICK_NEW_INSTANCE, index);
    *--sp = slot_of_object(object);
    NEXT(3);
}

HANDLER(NEW_INSTANCE)
{
    const Class *class = QUICK_CONSTANT(Class, body, ip);
    const Object *object = heap_try_allocate(thread, class, class->head.instance_size);
    if (UNLIKELY(!object))
        GO_TO(NEW);
    *--sp = slot_of_object(object);
    NEXT(3);
}

/* Null passes either test without loading the class, and is its own result. The class is resolved all
 * the same if that costs nothing, so that the compilers need not treat it as unknown. */
static HANDLER(resolve_type_test)
{
    Class *user = body->method->holder;
    uint16_t index = original_operand(body, ip);
    bool is_null = !slot_object(sp[0]);
    if (is_null && !loader_find_loaded(user->loader, class_constant_name(user, index)))
        NEXT(3);
    SAVE();
    if (resolve_class(thread, user, index)) {
        quicken(ip, body->code.bytes[machine_bci(body, ip)] == OP_CHECKCAST ? QUICK_CAST : QUICK_IS_INSTANCE,
                index);
        DISPATCH();
    }
    if (!is_null)
        GO_TO(resume);
    thread_take_exception(thread);
    NEXT(3);
}

HANDLER(CHECKCAST)
{
    GO_TO(resolve_type_test);
}

HANDLER(INSTANCEOF)
{
    GO_TO(resolve_type_test);
}

static HANDLER(throw_class_cast)
{
    SAVE();
    jit_note_trap(body, machine_bci(body, ip), TRAP_CLASS_CAST);
    throw_class_cast(thread, object_class(slot_object(sp[0])), QUICK_CONSTANT(Class, body, ip));
    GO_TO(resume);
}

HANDLER(CAST)
{
    const Object *object = slot_object(sp[0]);
    if (object && UNLIKELY(!class_is_subtype(object_class(object), QUICK_CONSTANT(Class, body, ip))))
        GO_TO(throw_class_cast);
    NEXT(3);
}

HANDLER(IS_INSTANCE)
{
    sp[0] = slot_of_int(object_is_instance(slot_object(sp[0]), QUICK_CONSTANT(Class, body, ip)));
    NEXT(3);
}

HANDLER(MONITORENTER)
{
    Object *object = slot_object(sp[0]);
    REQUIRE_OBJECT(object);
    if (UNLIKELY(!monitor_try_enter(thread, object, LOCK_PLAIN))) {
        SAVE();
        monitor_enter_from_java(thread, (Handle){ &sp->reference }, LOCK_PLAIN);
    }
    sp++;
    NEXT(1);
}

HANDLER(MONITOREXIT)
{
    Object *object = slot_object(sp[0]);
    REQUIRE_OBJECT(object);
    if (UNLIKELY(thread->head.lock_top[-1].object.bits != sp->reference.bits ||
                 !monitor_try_exit_newest(thread))) {
        SAVE();
        monitor_exit(thread, object);
        if (thread_has_exception(thread))
            GO_TO(resume);
    }
    sp++;
    NEXT(1);
}
