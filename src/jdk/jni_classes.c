/* jni_classes.c: JNI's classes, member lookup, exceptions, monitors and direct buffers. */
#include "base/log.h"
#include "code/stack_walker.h"
#include "jdk/jni_table.h"
#include "jdk/reflection.h"
#include "jdk/support.h"
#include "link/resolve.h"
#include "object/agent_events.h"
#include "sync/monitor.h"

struct JNINativeInterface_ jni_functions;

bool jni_supports_version(jint version)
{
    static const jint versions[] = { JNI_VERSION_1_1, JNI_VERSION_1_2, JNI_VERSION_1_4, JNI_VERSION_1_6,
                                     JNI_VERSION_1_8, JNI_VERSION_9,   JNI_VERSION_10,  JNI_VERSION_19,
                                     JNI_VERSION_20,  JNI_VERSION_21,  JNI_VERSION_24 };
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        if (versions[i] == version)
            return true;
    }
    return false;
}

static jint get_version(JNIEnv *)
{
    return JNI_VERSION_24;
}

static jint get_java_vm(JNIEnv *, JavaVM **vm)
{
    *vm = &the_java_vm;
    return JNI_OK;
}

static jclass class_to_jni(Thread *thread, const Class *class)
{
    return class ? object_to_jni(thread, class_mirror(class)) : nullptr;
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

static jclass find_class(JNIEnv *env, const char *name)
{
    ENTER_VM(env);
    if (!name) {
        throw_new(thread, EXCEPTION_NO_CLASS_DEFINITION, "No class name given");
        return nullptr;
    }
    Handle pending = handle_new(thread, thread_take_exception(thread));
    Class *class = loader_load(thread, context_loader(thread), symbol_of(name));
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
    return object_to_jni(thread, object_load(mirror, FIELD_OFFSET("java/lang/Class", "module")));
}

static jboolean is_virtual_thread(JNIEnv *env, jobject object)
{
    static KnownClass virtual_thread = KNOWN_CLASS("java/lang/BaseVirtualThread");
    ENTER_VM(env);
    const Class *class = known_class_if_loaded(&virtual_thread);
    return class && object_is_instance(object_of_jni(object), class);
}

/* ---- Members ---- */

static jmethodID find_method(JNIEnv *env, jclass mirror, const char *name, const char *descriptor,
                             bool is_static)
{
    ENTER_VM(env);
    Class *class = class_of_jni(mirror);
    if (!class_initialize(thread, class))
        return nullptr;
    Method *method = (*name == '<' ? class_declared_method : class_find_method)(class, symbol_of(name),
                                                                                symbol_of(descriptor));
    if (method && method_is_static(method) == is_static)
        return (jmethodID)method;
    throw_new(thread, EXCEPTION_NO_SUCH_METHOD, "%sL%s;.%s%s", is_static ? "static " : "", class->name->text,
              name, descriptor);
    return nullptr;
}

static jmethodID get_method_id(JNIEnv *env, jclass class, const char *name, const char *descriptor)
{
    return find_method(env, class, name, descriptor, false);
}

static jmethodID get_static_method_id(JNIEnv *env, jclass class, const char *name, const char *descriptor)
{
    return find_method(env, class, name, descriptor, true);
}

static jfieldID find_field(JNIEnv *env, jclass mirror, const char *name, const char *descriptor,
                           bool is_static)
{
    ENTER_VM(env);
    Class *class = class_of_jni(mirror);
    if (!class_initialize(thread, class))
        return nullptr;
    Field *field = class_find_field(class, symbol_of(name), symbol_of(descriptor));
    if (field && ((field->access & ACCESS_STATIC) != 0) == is_static)
        return (jfieldID)field;
    SCRATCH_ARENA(arena);
    throw_new(thread, EXCEPTION_NO_SUCH_FIELD, "%s.%s %s", class_external_name(&arena, class), name,
              descriptor);
    return nullptr;
}

static jfieldID get_field_id(JNIEnv *env, jclass class, const char *name, const char *descriptor)
{
    return find_field(env, class, name, descriptor, false);
}

static jfieldID get_static_field_id(JNIEnv *env, jclass class, const char *name, const char *descriptor)
{
    return find_field(env, class, name, descriptor, true);
}

static jmethodID from_reflected_method(JNIEnv *env, jobject executable)
{
    ENTER_VM(env);
    Method *method = reflected_method(object_of_jni(executable));
    return class_initialize(thread, method->holder) ? (jmethodID)method : nullptr;
}

static jfieldID from_reflected_field(JNIEnv *env, jobject reflected)
{
    ENTER_VM(env);
    Field *field = reflected_field(object_of_jni(reflected));
    return class_initialize(thread, field->holder) ? (jfieldID)field : nullptr;
}

static jobject to_reflected_method(JNIEnv *env, jclass, jmethodID method, jboolean)
{
    ENTER_VM(env);
    return object_to_jni(thread, reflect_method(thread, (Method *)method));
}

static jobject to_reflected_field(JNIEnv *env, jclass, jfieldID field, jboolean)
{
    ENTER_VM(env);
    return object_to_jni(thread, reflect_field(thread, (Field *)field));
}

/* The method itself, or the native one that an agent has made it wrap. */
static Method *find_native(const Class *class, const JNINativeMethod *native)
{
    Method *method = class_find_method(class, symbol_of(native->name), symbol_of(native->signature));
    if (!method || (method->access & ACCESS_NATIVE))
        return method;
    for (uint32_t i = 0; i < method->holder->method_count; i++) {
        Method *other = &method->holder->methods[i];
        if ((other->access & ACCESS_NATIVE) && agents_outermost_wrapper(other) == method)
            return other;
    }
    return method;
}

static jint register_natives(JNIEnv *env, jclass mirror, const JNINativeMethod *natives, jint count)
{
    ENTER_VM(env);
    const Class *class = class_of_jni(mirror);
    for (const JNINativeMethod *native = natives; native < natives + count; native++) {
        Method *method = find_native(class, native);
        if (!method || !(method->access & ACCESS_NATIVE)) {
            SCRATCH_ARENA(arena);
            throw_new(thread, EXCEPTION_NO_SUCH_METHOD, "Method %s.%s%s %s",
                      class_external_name(&arena, class), native->name, native->signature,
                      method ? "is not declared as native" : "name or signature does not match");
            return JNI_ERR;
        }
        LOG(JNI_RESOLVE, DEBUG, "[Registering JNI native method %s.%s]", class->name->text, native->name);
        method->native = (NativeFunction)native->fnPtr;
    }
    return JNI_OK;
}

static jint unregister_natives(JNIEnv *env, jclass mirror)
{
    ENTER_VM(env);
    Class *class = class_of_jni(mirror);
    for (uint32_t i = 0; i < class->method_count; i++) {
        if (class->methods[i].access & ACCESS_NATIVE)
            class->methods[i].native = nullptr;
    }
    return JNI_OK;
}

/* ---- Exceptions ---- */

static jint throw_object(JNIEnv *env, jthrowable exception)
{
    ENTER_VM(env);
    thread_throw(thread, object_of_jni(exception));
    return JNI_OK;
}

static jint throw_with_message(JNIEnv *env, jclass class, const char *message)
{
    ENTER_VM(env);
    throw_instance_of(thread, class_of_jni(class), message);
    return JNI_OK;
}

static jthrowable exception_occurred(JNIEnv *env)
{
    ENTER_VM(env);
    return object_to_jni(thread, reference_decode(thread->head.exception));
}

/* A collection may move the exception meanwhile, but cannot make it null. */
static jboolean exception_check(JNIEnv *env)
{
    return thread_has_exception(thread_of_jni(env));
}

static void exception_clear(JNIEnv *env)
{
    ENTER_VM(env);
    thread_take_exception(thread);
}

static void exception_describe(JNIEnv *env)
{
    static KnownMethod print = KNOWN_METHOD("java/lang/Throwable", "printStackTrace", "()V");
    ENTER_VM(env);
    HANDLE_SCOPE(thread);
    SCRATCH_ARENA(arena);
    Handle exception = handle_new(thread, thread_take_exception(thread));
    if (!exception.slot)
        return;
    const Object *name =
        object_load(reference_decode(thread->head.current_thread), FIELD_OFFSET("java/lang/Thread", "name"));
    fprintf(stderr, "Exception in thread \"%s\" ", string_to_text(&arena, name));
    java_call_virtual(thread, known_method(thread, &print), VALUES({ .handle = exception }));
    thread_take_exception(thread);
}

static void fatal_error(JNIEnv *, const char *message)
{
    FATAL("FATAL ERROR in native method: %s", message);
}

/* ---- Monitors ---- */

static jint enter_monitor(JNIEnv *env, jobject object)
{
    ENTER_VM(env);
    HANDLE_SCOPE(thread);
    if (!require_object(thread, object_of_jni(object)))
        return JNI_ERR;
    monitor_enter(thread, handle_new(thread, object_of_jni(object)), LOCK_PLAIN);
    return JNI_OK;
}

static jint exit_monitor(JNIEnv *env, jobject object)
{
    ENTER_VM(env);
    if (!require_object(thread, object_of_jni(object)))
        return JNI_ERR;
    bool is_held = monitor_is_held(thread, object_of_jni(object));
    monitor_exit(thread, object_of_jni(object));
    return is_held ? JNI_OK : JNI_ERR;
}

/* ---- Direct buffers ---- */

Handle new_direct_buffer(Thread *thread, void *address, int64_t capacity)
{
    static KnownClass class = KNOWN_CLASS("java/nio/DirectByteBuffer");
    static KnownMethod constructor = KNOWN_METHOD("java/nio/DirectByteBuffer", "<init>", "(JJ)V");
    if (!known_class(thread, &class))
        return (Handle){};
    return java_construct(thread, known_method(thread, &constructor),
                          VALUES({ .j = (intptr_t)address }, { .j = capacity }));
}

static jobject new_direct_byte_buffer(JNIEnv *env, void *address, jlong capacity)
{
    ENTER_VM(env);
    return handle_to_jni(new_direct_buffer(thread, address, capacity));
}

static bool is_direct_buffer(const Object *object)
{
    static KnownClass direct = KNOWN_CLASS("sun/nio/ch/DirectBuffer");
    return known_class_if_loaded(&direct) && object_is_instance(object, direct.class);
}

static void *get_direct_buffer_address(JNIEnv *env, jobject object)
{
    ENTER_VM(env);
    const Object *buffer = object_of_jni(object);
    return is_direct_buffer(buffer) ? OBJECT_FIELD(void *, buffer, FIELD_OFFSET("java/nio/Buffer", "address"))
                                    : nullptr;
}

static jlong get_direct_buffer_capacity(JNIEnv *env, jobject object)
{
    ENTER_VM(env);
    const Object *buffer = object_of_jni(object);
    return is_direct_buffer(buffer)
               ? OBJECT_FIELD(int32_t, buffer, FIELD_OFFSET("java/nio/Buffer", "capacity"))
               : -1;
}

JNI_ENTRIES
{
    jni_functions.GetVersion = get_version;
    jni_functions.GetJavaVM = get_java_vm;
    jni_functions.DefineClass = define_class;
    jni_functions.FindClass = find_class;
    jni_functions.GetSuperclass = get_superclass;
    jni_functions.IsAssignableFrom = is_assignable_from;
    jni_functions.GetObjectClass = get_object_class;
    jni_functions.IsInstanceOf = is_instance_of;
    jni_functions.GetModule = get_module;
    jni_functions.IsVirtualThread = is_virtual_thread;
    jni_functions.GetMethodID = get_method_id;
    jni_functions.GetStaticMethodID = get_static_method_id;
    jni_functions.GetFieldID = get_field_id;
    jni_functions.GetStaticFieldID = get_static_field_id;
    jni_functions.FromReflectedMethod = from_reflected_method;
    jni_functions.FromReflectedField = from_reflected_field;
    jni_functions.ToReflectedMethod = to_reflected_method;
    jni_functions.ToReflectedField = to_reflected_field;
    jni_functions.RegisterNatives = register_natives;
    jni_functions.UnregisterNatives = unregister_natives;
    jni_functions.Throw = throw_object;
    jni_functions.ThrowNew = throw_with_message;
    jni_functions.ExceptionOccurred = exception_occurred;
    jni_functions.ExceptionCheck = exception_check;
    jni_functions.ExceptionClear = exception_clear;
    jni_functions.ExceptionDescribe = exception_describe;
    jni_functions.FatalError = fatal_error;
    jni_functions.MonitorEnter = enter_monitor;
    jni_functions.MonitorExit = exit_monitor;
    jni_functions.NewDirectByteBuffer = new_direct_byte_buffer;
    jni_functions.GetDirectBufferAddress = get_direct_buffer_address;
    jni_functions.GetDirectBufferCapacity = get_direct_buffer_capacity;
}
