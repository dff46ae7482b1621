/* jni_references.c: JNI's local, global and weak references. */
#include "jdk/jni_table.h"
#include "jdk/support.h"
#include "jdk/threads.h"

constexpr jint LOCAL_CAPACITY_LIMIT = 1 << 16;

/* For the VM's own use, as in throwing the error. */
constexpr jint SPARE_LOCALS = 1 << 14;

static jobject new_global(JNIEnv *env, jobject object, GlobalStrength strength)
{
    ENTER_VM(env);
    if (!object_of_jni(object))
        return nullptr;
    if (global_handles_are_short(strength)) {
        throw_out_of_memory(thread, "too many global references");
        return nullptr;
    }
    return handle_to_jni(global_handle_new(strength, object_of_jni(object)));
}

static jobject new_strong_global(JNIEnv *env, jobject object)
{
    return new_global(env, object, GLOBAL_STRONG);
}

static jweak new_weak_global(JNIEnv *env, jobject object)
{
    return new_global(env, object, GLOBAL_WEAK);
}

static void delete_global(JNIEnv *env, jobject object)
{
    ENTER_VM(env);
    global_handle_release(handle_of_jni(object));
}

/* Nothing notes it when a vacant slot is filled, or its scope ends. */
static void forget_stale_vacancies(const Thread *thread)
{
    ThreadLibrary *library = thread->library;
    for (; library->vacant_slots.count; library->vacant_slots.count--) {
        const Reference *newest = VECTOR_LAST(&library->vacant_slots).slot;
        if (newest < thread->handle_top && !newest->bits)
            return;
    }
}

/* Null unless the newest scope has one: a reference in any other would outlive its native method, or its
 * PopLocalFrame. */
static Reference *find_vacant_slot(const Thread *thread)
{
    const ThreadLibrary *library = thread->library;
    forget_stale_vacancies(thread);
    if (!library->vacant_slots.count)
        return nullptr;
    VacantSlot newest = VECTOR_LAST(&library->vacant_slots);
    bool is_in_local_frame =
        !library->local_frames.count || newest.slot >= VECTOR_LAST(&library->local_frames);
    return newest.frame == thread->head.top.frame && is_in_local_frame ? newest.slot : nullptr;
}

jobject jni_new_local(Thread *thread, const Object *object)
{
    Reference *slot = object ? find_vacant_slot(thread) : nullptr;
    if (!slot)
        return object_to_jni(thread, object);
    *slot = reference_encode(object);
    return handle_to_jni((Handle){ slot });
}

static jobject new_local(JNIEnv *env, jobject object)
{
    ENTER_VM(env);
    return jni_new_local(thread, object_of_jni(object));
}

/* Only this native method's: an older one's scope ends above its own. */
static void pop_deleted_slots(Thread *thread, const Reference *deleted)
{
    ThreadLibrary *library = thread->library;
    if (library->deleting_frame != thread->head.top.frame || deleted < library->lowest_deleted ||
        !library->lowest_deleted)
        library->lowest_deleted = deleted;
    library->deleting_frame = thread->head.top.frame;
    while (thread->handle_top > library->lowest_deleted && !thread->handle_top[-1].bits)
        thread->handle_top--;
}

static void delete_local(JNIEnv *env, jobject object)
{
    ENTER_VM(env);
    Reference *slot = handle_of_jni(object).slot;
    if (slot < thread->handle_base || slot >= thread->handle_top || !slot->bits)
        return;
    forget_stale_vacancies(thread);
    *slot = (Reference){};
    pop_deleted_slots(thread, slot);
    if (slot < thread->handle_top)
        VECTOR_APPEND(MEMORY_THREADS, &thread->library->vacant_slots,
                      (VacantSlot){ slot, thread->head.top.frame });
}

static jint refuse_local_capacity(JNIEnv *env)
{
    ENTER_VM(env);
    throw_out_of_memory(thread, "too many local references");
    return JNI_ENOMEM;
}

static jint ensure_local_capacity(JNIEnv *env, jint capacity)
{
    const Thread *thread = thread_of_jni(env);
    if (capacity < 0 || capacity > LOCAL_CAPACITY_LIMIT)
        return JNI_ERR;
    return thread->handle_end - thread->handle_top >= capacity + SPARE_LOCALS ? JNI_OK
                                                                              : refuse_local_capacity(env);
}

static jint push_local_frame(JNIEnv *env, jint capacity)
{
    Thread *thread = thread_of_jni(env);
    jint status = ensure_local_capacity(env, capacity);
    if (status == JNI_OK)
        VECTOR_APPEND(MEMORY_THREADS, &thread->library->local_frames, thread->handle_top);
    return status;
}

static jobject pop_local_frame(JNIEnv *env, jobject kept)
{
    ENTER_VM(env);
    const Object *result = object_of_jni(kept);
    if (thread->library->local_frames.count) {
        Reference *top = VECTOR_POP(&thread->library->local_frames);
        if (top < thread->handle_top)
            thread->handle_top = top;
    }
    return jni_new_local(thread, result);
}

static jboolean is_same_object(JNIEnv *env, jobject left, jobject right)
{
    ENTER_VM(env);
    return object_of_jni(left) == object_of_jni(right);
}

static jobjectRefType get_reference_type(JNIEnv *, jobject object)
{
    if (!object)
        return JNIInvalidRefType;
    if (global_handle_is(GLOBAL_WEAK, handle_of_jni(object)))
        return JNIWeakGlobalRefType;
    return global_handle_is(GLOBAL_STRONG, handle_of_jni(object)) ? JNIGlobalRefType : JNILocalRefType;
}

JNI_ENTRIES
{
    jni_functions.NewGlobalRef = new_strong_global;
    jni_functions.NewWeakGlobalRef = new_weak_global;
    jni_functions.DeleteGlobalRef = delete_global;
    jni_functions.DeleteWeakGlobalRef = delete_global;
    jni_functions.NewLocalRef = new_local;
    jni_functions.DeleteLocalRef = delete_local;
    jni_functions.EnsureLocalCapacity = ensure_local_capacity;
    jni_functions.PushLocalFrame = push_local_frame;
    jni_functions.PopLocalFrame = pop_local_frame;
    jni_functions.IsSameObject = is_same_object;
    jni_functions.GetObjectRefType = get_reference_type;
}
