/* jni_classes.c: JNI's defining and finding of classes, and its type tests. */
#include "code/stack_walker.h"
#include "jdk/jni_table.h"
#include "jdk/support.h"

static jclass class_to_jni(Thread *thread, const Class *class)
{
    return class ? jni_new_local(thread, class_mirror(class)) : nullptr;
}

static jclass define_class(JNIEnv *env, const char *name, jobject loader, const jbyte *bytes, jsize length)
{
    ENTER_VM(env);
    Definition definition = {
        .loader = loader_of(thread, object_of_jni(loader)),
        .bytes = (const uint8_t *)bytes,
        .length = length > 0 ? (uint32_t)length : 0,
        .name = name ? symbol_of(name) : nullptr,
    };
    return class_to_jni(thread, class_define(thread, &definition));
}

/* That of the native method's class; in JNI_OnLoad, the library's; with no Java caller, the system's. */
static Loader *context_loader(Thread *thread)
{
    static KnownMethod loading_class =
        KNOWN_METHOD("jdk/internal/loader/NativeLibraries", "getFromClass", "()Ljava/lang/Class;");
    HANDLE_SCOPE(thread);
    StackWalker walker = walker_start(&thread->head.top);
    if (!walker_next_method(&walker))
        return loader_of(thread, object_load(class_mirror(core.class_loader),
                                             FIELD_OFFSET("java/lang/ClassLoader", "scl")));
    const Class *caller = walker.position.method->holder;
    if (caller->loader != boot_loader || !symbol_is(caller->name, loading_class.holder))
        return caller->loader;
    const Object *mirror =
        handle_get(java_call(thread, known_method(thread, &loading_class), nullptr).handle);
    return mirror ? mirror_class(mirror)->loader : boot_loader;
}

/* Much native code passes a descriptor, which HotSpot has always taken. */
static const Symbol *sought_class_name(const char *name)
{
    uint32_t length = (uint32_t)strlen(name);
    bool is_descriptor = length > 2 && name[0] == 'L' && name[length - 1] == ';';
    return symbol_intern(is_descriptor ? (Utf8){ name + 1, length - 2 } : (Utf8){ name, length });
}

static jclass find_class(JNIEnv *env, const char *name)
{
    ENTER_VM(env);
    if (!name) {
        throw_new(thread, EXCEPTION_NO_CLASS_DEFINITION, "No class name given");
        return nullptr;
    }
    Handle pending = handle_new(thread, thread_take_exception(thread));
    Class *class = loader_load(thread, context_loader(thread), sought_class_name(name));
    if (!class || !class_initialize(thread, class))
        return nullptr;
    thread_throw(thread, handle_get(pending));
    return class_to_jni(thread, class);
}

static jclass get_superclass(JNIEnv *env, jclass mirror)
{
    ENTER_VM(env);
    const Class *class = class_of_jni(mirror);
    return class_to_jni(thread,
                        class_is_interface(class) || class_is_primitive(class) ? nullptr : class->super);
}

static jboolean is_assignable_from(JNIEnv *env, jclass sub_mirror, jclass super_mirror)
{
    ENTER_VM(env);
    const Class *class = class_of_jni(sub_mirror);
    const Class *super = class_of_jni(super_mirror);
    return class_is_primitive(class) || class_is_primitive(super) ? class == super
                                                                  : class_is_subtype(class, super);
}

static jclass get_object_class(JNIEnv *env, jobject object)
{
    ENTER_VM(env);
    return class_to_jni(thread, object_class(object_of_jni(object)));
}

static jboolean is_instance_of(JNIEnv *env, jobject object, jclass class)
{
    ENTER_VM(env);
    return !object_of_jni(object) || object_is_instance(object_of_jni(object), class_of_jni(class));
}

static jobject get_module(JNIEnv *env, jclass class)
{
    ENTER_VM(env);
    const Object *mirror = object_of_jni(class);
    if (!require_object(thread, mirror))
        return nullptr;
    if (object_class(mirror) != core.class) {
        throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "Invalid class");
        return nullptr;
    }
    return jni_new_local(thread, object_load(mirror, FIELD_OFFSET("java/lang/Class", "module")));
}

static jboolean is_virtual_thread(JNIEnv *env, jobject object)
{
    static KnownClass virtual_thread = KNOWN_CLASS("java/lang/BaseVirtualThread");
    ENTER_VM(env);
    const Class *class = known_class_if_loaded(&virtual_thread);
    return class && object_is_instance(object_of_jni(object), class);
}

JNI_ENTRIES
{
    jni_functions.DefineClass = define_class;
    jni_functions.FindClass = find_class;
    jni_functions.GetSuperclass = get_superclass;
    jni_functions.IsAssignableFrom = is_assignable_from;
    jni_functions.GetObjectClass = get_object_class;
    jni_functions.IsInstanceOf = is_instance_of;
    jni_functions.GetModule = get_module;
    jni_functions.IsVirtualThread = is_virtual_thread;
}
