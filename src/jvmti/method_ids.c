#include "jvmti/method_ids.h"

#include "archive/format.h"
#include "link/versions.h"
#include "object/known.h"

jmethodID agent_method_id(const Method *method)
{
    return (jmethodID)(method_is_obsolete(method) ? method : method_current(method));
}

/* The VM makes a method for each shape of a call through a handle. No class lists those. */
static bool is_method_handle_class(const Class *class)
{
    static KnownClass method_handle = KNOWN_CLASS("java/lang/invoke/MethodHandle");
    return class && class == known_class_if_loaded(&method_handle);
}

/* `holder` may be any bits. */
static bool lists_method(const Class *holder, const Method *method)
{
    if (!metadata_space_contains(holder, sizeof *holder) || (uintptr_t)holder % alignof(Class))
        return false;
    size_t offset = (uintptr_t)method - (uintptr_t)holder->methods;
    return offset < holder->method_count * sizeof *method && offset % sizeof *method == 0 &&
           holder->head.mirror.bits;
}

/* Freed metadata stays readable, so what lies there can be asked whether it is a method. */
Method *checked_method(jmethodID id)
{
    Method *method = (Method *)id;
    if (address_is_archived(method))
        return method;
    if (!metadata_space_contains(method, sizeof *method))
        return nullptr;
    bool is_made_for_handles =
        is_method_handle_class(method->holder) && !method->attributes && (method->access & ACCESS_NATIVE);
    return is_made_for_handles || lists_method(method->holder, method) ? method : nullptr;
}
