/*
 * assumptions.c: the hierarchy of the classes that can have instances, and the code that depends on it or on
 * call sites.
 *
 * A class has no instances before it is initialized, so code stays right until jit_class_initializing
 * returns.
 */
#include "jit/assumptions.h"

#include "heap/heap.h"
#include "jit/retirement.h"
#include "object/upcalls.h"

/* Past this many subclasses the answer is "several", which is always safe. */
constexpr uint32_t SEARCH_BUDGET = 400;

typedef struct {
    InstalledCode *code;
    const InstalledAssumption *assumption;
} Dependent;

struct Dependents {
    VECTOR(Dependent) list;
};

static Dependents call_site_dependents;
static KnownField call_site_target = KNOWN_FIELD("java/lang/invoke/CallSite", "target");

/* ---- Searching the hierarchy ---- */

static bool is_concrete(const Class *class)
{
    return !(class->access & (ACCESS_ABSTRACT | ACCESS_INTERFACE));
}

/* The class that all instances of `type` are instances of, or null. */
static const Class *search_root(const Class *type)
{
    if (class_is_array(type) || class_is_primitive(type) || type == core.cloneable ||
        type == core.serializable)
        return nullptr;
    if (class_is_interface(type))
        return type->implementor_count == 1 ? type->sole_implementor : nullptr;
    return type->head.state == CLASS_LOADED ? nullptr : type;
}

/* In preorder. */
static const Class *next_subclass(const Class *class, const Class *root)
{
    if (class->first_subclass)
        return class->first_subclass;
    while (class != root && !class->next_sibling)
        class = class->super;
    return class == root ? nullptr : class->next_sibling;
}

static Method *sole_target(const Class *type, Method *method, uint32_t budget)
{
    const Class *root = search_root(type);
    if (!root || !class_is_subtype(root, method->holder))
        return nullptr;
    Method *found = nullptr;
    for (const Class *class = root; class; class = next_subclass(class, root)) {
        Method *target = is_concrete(class) ? class_select(class, method) : found;
        if (budget-- == 0 || (found && target != found))
            return nullptr;
        found = target;
    }
    return found && !(found->access & ACCESS_ABSTRACT) ? found : nullptr;
}

static const Class *sole_concrete_subtype(const Class *type)
{
    const Class *root = search_root(type);
    const Class *found = nullptr;
    for (const Class *class = root; class; class = next_subclass(class, root)) {
        if (found && is_concrete(class))
            return nullptr;
        if (is_concrete(class))
            found = class;
    }
    return found;
}

void answer_sole_target(LiveOracle *live, const uint32_t *arguments, Number *answer)
{
    HOLD(&code_lock);
    const Method *target =
        sole_target(live_class(live, arguments[0]), live_method(live, arguments[1]), SEARCH_BUDGET);
    answer->value = live_method_id(live, target).index;
}

void answer_sole_concrete_subtype(LiveOracle *live, const uint32_t *arguments, Number *answer)
{
    HOLD(&code_lock);
    answer->value = live_class_id(live, sole_concrete_subtype(live_class(live, arguments[0]))).index;
}

bool assumption_holds(const LiveOracle *live, const Assumption *assumption)
{
    const Class *class = live_class(live, assumption->class.index);
    switch (assumption->kind) {
    case ASSUME_SOLE_TARGET:
        return sole_target(class, live_method(live, assumption->method.index), UINT32_MAX) ==
               live_method(live, assumption->target.index);
    case ASSUME_SOLE_CONCRETE:
        return sole_concrete_subtype(class) == live_class(live, assumption->concrete.index);
    case ASSUME_CALL_SITE_TARGET:
        return object_load(live_object(live, assumption->object.index), known_offset(&call_site_target)) ==
               live_object(live, assumption->value.index);
    }
    return false;
}

/* ---- Watching ---- */

static Dependents *dependents_for(const InstalledAssumption *assumption)
{
    Class *class = assumption->class;
    if (assumption->kind == ASSUME_CALL_SITE_TARGET)
        return &call_site_dependents;
    if (!class->dependents)
        class->dependents = METADATA_NEW(&class->group->metadata, Dependents);
    return class->dependents;
}

void assumptions_watch(InstalledCode *code)
{
    VECTOR_FOR_EACH (assumption, &code->assumptions) {
        Dependents *dependents = dependents_for(assumption);
        VECTOR_APPEND(MEMORY_CODE, &dependents->list, { code, assumption });
    }
}

void assumptions_forget(const InstalledCode *code)
{
    VECTOR_FOR_EACH (assumption, &code->assumptions) {
        Dependents *dependents = dependents_for(assumption);
        Dependent *entry = dependents->list.items;
        while (entry->assumption != assumption)
            entry++;
        *entry = VECTOR_POP(&dependents->list);
    }
}

void assumptions_release(const Class *class)
{
    if (class->dependents)
        VECTOR_RELEASE(MEMORY_CODE, &class->dependents->list);
}

static void check_dependents(const Class *super, const Class *newcomer)
{
    if (!super->dependents)
        return;
    VECTOR_FOR_EACH (dependent, &super->dependents->list) {
        const InstalledAssumption *assumption = dependent->assumption;
        if (assumption->kind == ASSUME_SOLE_CONCRETE ||
            class_select(newcomer, assumption->method) != assumption->target)
            code_condemn(dependent->code, "class hierarchy changed");
    }
}

void hierarchy_add(Class *class)
{
    if (class->is_in_hierarchy || !class->super || class_is_array(class) || class_is_interface(class))
        return;
    hierarchy_add(class->super);
    class->is_in_hierarchy = true;
    class->next_sibling = class->super->first_subclass;
    class->super->first_subclass = class;
    for (uint32_t i = 0; i < class->secondary_count; i++) {
        Class *interface = class->secondaries[i];
        if (!class_is_subtype(class->super, interface)) {
            interface->sole_implementor = class;
            interface->implementor_count++;
        }
        if (is_concrete(class))
            check_dependents(interface, class);
    }
    for (const Class *super = class->super; super && is_concrete(class); super = super->super)
        check_dependents(super, class);
}

void jit_class_initializing(Thread *thread, Class *class)
{
    {
        HOLD(&code_lock);
        hierarchy_add(class);
    }
    code_invalidate_condemned(thread);
}

/* False, with nothing stored, if code must be invalidated first. */
static bool try_to_set_target(Thread *thread, Object *call_site, const Object *target)
{
    HOLD(&code_lock);
    bool is_free = true;
    if (object_load(call_site, known_offset(&call_site_target)) == target)
        return true;
    VECTOR_FOR_EACH (dependent, &call_site_dependents.list) {
        InstalledCode *code = dependent->code;
        if (code->state != CODE_INVALID &&
            reference_decode(code->objects.items[dependent->assumption->object]) == call_site) {
            code_condemn(code, "call site target changed");
            is_free = false;
        }
    }
    if (is_free)
        heap_store(thread, call_site, known_offset(&call_site_target), target);
    return is_free;
}

void jit_set_call_site_target(Thread *thread, Handle call_site, Handle target)
{
    while (!try_to_set_target(thread, handle_get(call_site), handle_get(target)))
        code_invalidate_condemned(thread);
}
