/* native_shortcuts.c: the usual cases of the hottest builtins, which need no frame, handle or safepoint. */
#include "heap/heap.h"
#include "jit/native_entries.h"
#include "object/agent_events.h"
#include "object/known.h"
#include "sync/thread_sync.h"

#define DECLINED ((Attempt){})

static Attempt give(uint32_t result)
{
    return (Attempt){ result, true };
}

static Attempt give_object(const Object *object)
{
    return object ? give(reference_encode(object).bits) : DECLINED;
}

static Class *class_of_mirror(Reference mirror)
{
    return mirror_class(reference_decode(mirror));
}

static uint64_t identity_hash(Reference reference)
{
    Object *object = reference_decode(reference);
    if (!object)
        return 0;
    uint32_t hash = atomic_load_explicit(&object->status, memory_order_relaxed) >> STATUS_HASH_SHIFT;
    return LIKELY(hash) ? hash : (uint32_t)heap_identity_hash(current_thread, object);
}

static uint64_t get_class(Reference object)
{
    return object_class(reference_decode(object))->head.mirror.bits;
}

static uint64_t is_instance(Reference mirror, Reference object)
{
    return object.bits && class_is_subtype(object_class(reference_decode(object)), class_of_mirror(mirror));
}

static uint64_t get_superclass(Reference mirror)
{
    const Class *class = class_of_mirror(mirror);
    return class->super && !class_is_interface(class) && !class_is_primitive(class)
               ? class->super->head.mirror.bits
               : 0;
}

static uint64_t is_hidden(Reference mirror)
{
    return class_of_mirror(mirror)->is_hidden && !class_is_array(class_of_mirror(mirror));
}

static Attempt is_assignable_from(Reference mirror, Reference other)
{
    if (!other.bits)
        return DECLINED;
    const Class *class = class_of_mirror(other);
    const Class *super = class_of_mirror(mirror);
    if (class_is_primitive(class) || class_is_primitive(super))
        return give(class == super);
    return give(class_is_subtype(class, super));
}

static Attempt get_length(Reference reference)
{
    const Object *array = reference_decode(reference);
    return array && class_is_array(object_class(array)) ? give((uint32_t)array_length(array)) : DECLINED;
}

/* ---- Allocation, from the thread's buffer ---- */

static Attempt allocate_instance(Reference, Reference mirror)
{
    const Class *class = mirror.bits ? class_of_mirror(mirror) : nullptr;
    if (!class || class->head.shape != SHAPE_INSTANCE || !class_is_initialized(class) ||
        class->has_finalizer || (class->access & (ACCESS_ABSTRACT | ACCESS_INTERFACE)))
        return DECLINED;
    return give_object(heap_try_allocate(current_thread, class, class->head.instance_size));
}

static Attempt new_array(Reference component, int32_t length)
{
    const Class *class = component.bits ? class_widen(class_of_mirror(component)->head.array) : nullptr;
    Object *array =
        class && length >= 0 ? heap_try_allocate(current_thread, class, array_size(class, length)) : nullptr;
    if (array)
        ((Array *)array)->length = length;
    return give_object(array);
}

static Attempt clone_object(Reference reference)
{
    const Object *original = reference_decode(reference);
    const Class *class = object_class(original);
    if (!class_is_array(class) && (class->head.shape != SHAPE_INSTANCE || class->has_finalizer ||
                                   !class_is_subtype(class, core.cloneable)))
        return DECLINED;
    size_t size = object_size(original);
    Object *copy = heap_try_allocate(current_thread, class, size);
    if (copy)
        memcpy(copy + 1, original + 1, size - sizeof(Object));
    return give_object(copy);
}

/* ---- System.arraycopy ---- */

static uint8_t *element_address(const Object *array, const Class *class, int32_t index)
{
    return (uint8_t *)array + class->head.instance_size + ((size_t)index << class->head.element_shift);
}

/* Each element is read once, since another thread may change it after its check. */
static Attempt copy_checking(const Reference *from, Object *target, Reference *to, int32_t count)
{
    Reference checked[64];
    const Class *component = class_component(object_class(target));
    if (count > (int32_t)COUNT_OF(checked))
        return DECLINED;
    for (int32_t i = 0; i < count; i++) {
        checked[i].bits = ((const volatile Reference *)from)[i].bits;
        if (checked[i].bits && !class_is_subtype(object_class(reference_decode(checked[i])), component))
            return DECLINED;
    }
    heap_copy_references(current_thread, target, to, checked, (size_t)count);
    return give(0);
}

static Attempt copy_array(Reference source_reference, int32_t source_index, Reference target_reference,
                          int32_t target_index, int32_t count)
{
    const Object *source = reference_decode(source_reference);
    Object *target = reference_decode(target_reference);
    if (!source || !target || (source_index | target_index | count) < 0)
        return DECLINED;
    const Class *class = object_class(target);
    bool fits = object_class(source) == class || class_is_subtype(object_class(source), class);
    if (fits ? !class_is_array(class)
             : class->head.shape != SHAPE_REFERENCE_ARRAY ||
                   object_class(source)->head.shape != SHAPE_REFERENCE_ARRAY)
        return DECLINED;
    if (count > array_length(source) - source_index || count > array_length(target) - target_index)
        return DECLINED;

    const uint8_t *from = element_address(source, class, source_index);
    uint8_t *to = element_address(target, class, target_index);
    if (!fits)
        return copy_checking((const Reference *)from, target, (Reference *)to, count);
    if (class->head.shape == SHAPE_REFERENCE_ARRAY)
        heap_copy_references(current_thread, target, (Reference *)to, (const Reference *)from, (size_t)count);
    else
        memmove(to, from, (size_t)count << class->head.element_shift);
    return give(0);
}

uint32_t routine_TRY_ARRAY_COPY(Reference source, int32_t source_index, Reference target,
                                int32_t target_index, int32_t count)
{
    return (uint32_t)copy_array(source, source_index, target, target_index, count).has_worked;
}

/* ---- Threads ---- */

static void do_nothing(void)
{
}

static Attempt do_nothing_unless_watched(void)
{
    return agents_exist ? DECLINED : give(0);
}

static void set_current_thread(Reference, Reference java_thread)
{
    current_thread->head.current_thread = java_thread;
}

static void set_scoped_value_cache(Reference cache)
{
    current_thread->head.scoped_value_cache = cache;
}

static void pin(void)
{
    if (current_thread->sync->continuation)
        current_thread->sync->continuation->pins++;
}

static Attempt unpin(void)
{
    ContinuationEntry *entry = current_thread->sync->continuation;
    if (entry && !entry->pins)
        return DECLINED;
    if (entry)
        entry->pins--;
    return give(0);
}

#define SURE(function) { (CodeAddress)(function), false }
#define ATTEMPTED(function) { (CodeAddress)(function), true }

NativeShortcut native_shortcut_for(const Method *method)
{
    static const NativeShortcut shortcuts[INTRINSIC_COUNT] = {
        [INTRINSIC_HASH_CODE] = SURE(identity_hash),
        [INTRINSIC_IDENTITY_HASH_CODE] = SURE(identity_hash),
        [INTRINSIC_NANO_TIME] = SURE(system_monotonic_nanoseconds),
        [INTRINSIC_RECORDER_TIME] = SURE(system_nanoseconds_since_start),
        [INTRINSIC_SET_CURRENT_THREAD] = SURE(set_current_thread),
        [INTRINSIC_SET_SCOPED_VALUE_CACHE] = SURE(set_scoped_value_cache),
        [INTRINSIC_KEEP_FOR_STACK_WALK] = SURE(do_nothing),
        [INTRINSIC_NOTIFY_START] = ATTEMPTED(do_nothing_unless_watched),
        [INTRINSIC_NOTIFY_END] = ATTEMPTED(do_nothing_unless_watched),
        [INTRINSIC_NOTIFY_MOUNT] = SURE(do_nothing),
        [INTRINSIC_NOTIFY_UNMOUNT] = SURE(do_nothing),
        [INTRINSIC_NOTIFY_SUSPENSION] = SURE(do_nothing),
        [INTRINSIC_PIN] = SURE(pin),
        [INTRINSIC_UNPIN] = ATTEMPTED(unpin),
        [INTRINSIC_GET_CLASS] = SURE(get_class),
        [INTRINSIC_GET_SUPERCLASS] = SURE(get_superclass),
        [INTRINSIC_IS_HIDDEN] = SURE(is_hidden),
        [INTRINSIC_IS_INSTANCE] = SURE(is_instance),
        [INTRINSIC_IS_ASSIGNABLE_FROM] = ATTEMPTED(is_assignable_from),
        [INTRINSIC_GET_LENGTH] = ATTEMPTED(get_length),
        [INTRINSIC_UNSAFE_ALLOCATE_INSTANCE] = ATTEMPTED(allocate_instance),
        [INTRINSIC_NEW_ARRAY] = ATTEMPTED(new_array),
        [INTRINSIC_CLONE] = ATTEMPTED(clone_object),
        [INTRINSIC_ARRAY_COPY] = ATTEMPTED(copy_array),
    };
    return shortcuts[method->intrinsic];
}
