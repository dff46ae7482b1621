/* jni_checks.c: -Xcheck:jni. A second function table checks each call against its rule, and then makes it. */
#include "archive/archive.h"
#include "classfile/names.h"
#include "jdk/jni_table.h"
#include "jdk/support.h"
#include "jdk/threads.h"

#include <signal.h>
#include <stdlib.h>

constexpr size_t FUNCTION_COUNT = sizeof jni_functions / sizeof(NativeFunction);
constexpr size_t ENTRY_BYTES = 16;

typedef enum : uint8_t {
    RUNS_JAVA = 1, /* so the caller must look for an exception next */
    SEES_EXCEPTION = 2,
    CLEANS_UP = 4, /* allowed with an exception pending */
    ENTERS_CRITICAL = 8,
    LEAVES_CRITICAL = 16,
} __attribute__((flag_enum)) Traits;

typedef struct {
    const char *name;
    const char *arguments;
    Kind kind;
    Traits traits;
} Rule;

static const Rule rules[FUNCTION_COUNT] = {
#define RULE(name, ...) \
    [offsetof(struct JNINativeInterface_, name) / sizeof(NativeFunction)] = { #name, __VA_ARGS__ },
#include "jdk/jni_checks.def"
};

typedef union {
    JNIEnv *env;
    jobject object;
    const Field *field;
    const Method *method;
    const char *text;
} CheckedArgument;

extern const uint8_t jni_checking_entries[];
NativeFunction jni_check(uint32_t index, const CheckedArgument *arguments);

static void warn(const Thread *thread, const char *complaint, const char *subject)
{
    printf("WARNING in native method: %s%s\n", complaint, subject);
    thread_print_stack(thread, stdout);
    (void)fflush(stdout);
}

[[noreturn]] static void fail(const Thread *thread, const Rule *rule, const char *complaint)
{
    printf("FATAL ERROR in native method: %s, in %s\n", complaint, rule->name);
    if (thread)
        thread_print_stack(thread, stdout);
    (void)fflush(stdout);
    (void)signal(SIGABRT, SIG_DFL);
    abort();
}

static jobjectRefType type_of(const Thread *thread, jobject object)
{
    Handle handle = handle_of_jni(object);
    if (global_handle_is(GLOBAL_WEAK, handle))
        return JNIWeakGlobalRefType;
    if (global_handle_is(GLOBAL_STRONG, handle))
        return handle.slot->bits ? JNIGlobalRefType : JNIInvalidRefType;
    const uint8_t *address = (const uint8_t *)handle.slot;
    bool is_local = (handle.slot >= thread->handle_base && handle.slot < thread->handle_top) ||
                    (address >= thread->head.top.stack_pointer && address < thread->stack_base);
    return is_local && handle.slot->bits ? JNILocalRefType : JNIInvalidRefType;
}

static const char *unless(bool is_sound, const char *complaint)
{
    return is_sound ? nullptr : complaint;
}

static const char *check_object(const Rule *rule, char letter, const Object *object)
{
    const Class *class = object_class(object);
    switch (letter) {
    case 'C':
        return unless(class == core.class, "JNI received a class argument that is not a class");
    case 'S':
        return unless(class == core.string, "JNI string operation received a non-string");
    case 'T':
        return unless(class_is_subtype(class, core.throwable), "JNI Throw received a non-throwable");
    case 'E':
        return unless(class == core.class && class_is_subtype(mirror_class(object), core.throwable),
                      "JNI ThrowNew received a class argument that is not a Throwable");
    case 'A':
        return unless(class_is_array(class), "Non-array passed to JNI array operations");
    case 'P':
        return unless(class->head.shape == SHAPE_PRIMITIVE_ARRAY, "Primitive type array expected");
    case 'a':
        return unless(class_is_array(class) && class_kind(class_component(class)) == rule->kind,
                      "Array element type mismatch in JNI");
    default:
        return nullptr;
    }
}

static const char *check_reference(const Thread *thread, const Rule *rule, char letter, jobject object)
{
    jobjectRefType type = type_of(thread, object);
    if (object && type == JNIInvalidRefType)
        return "Bad global or local ref passed to JNI";
    if (object &&
        ((letter == 'l' && type != JNILocalRefType) || (letter == 'g' && type != JNIGlobalRefType) ||
         (letter == 'w' && type != JNIWeakGlobalRefType)))
        return "The wrong kind of JNI reference is deleted";
    if (!object_of_jni(object))
        return unless(strchr("olgw", letter), "Null object passed to JNI");
    return check_object(rule, letter, object_of_jni(object));
}

static bool is_metadata(const void *id)
{
    return (uintptr_t)id >= (snapshot ? SNAPSHOT_LOWEST : METADATA_LOWEST) &&
           (uintptr_t)id < CODE_CACHE_LOWEST;
}

/* The first argument is the class or the instance that the member is used with. */
static const char *check_member(const Rule *rule, char letter, CheckedArgument member, const Object *first)
{
    const Class *class = rule->arguments[0] == 'C' ? mirror_class(first) : object_class(first);
    if (letter == 'm' || letter == 'M') {
        if (!is_metadata(member.method) || method_is_static(member.method) != (letter == 'M'))
            return "Wrong method ID passed to JNI";
        return unless(class_is_subtype(class, member.method->holder),
                      "Wrong object class or methodID passed to JNI call");
    }
    if (!is_metadata(member.field) || ((member.field->access & ACCESS_STATIC) != 0) != (letter == 'F') ||
        !class_is_subtype(class, member.field->holder))
        return "Wrong field ID passed to JNI";
    return unless(member.field->kind == rule->kind, "Field type mismatch in JNI get/set field operations");
}

static const char *check_text(const Thread *thread, char letter, const char *text)
{
    if (!text)
        return nullptr;
    size_t length = strlen(text);
    if (letter == 'n' && text[0] == 'L' && text[length - 1] == ';')
        warn(thread, "JNI FindClass received a descriptor, not a class's name: ", text);
    return unless(name_is_valid_utf8((Utf8){ text, (uint32_t)length }, false),
                  "JNI received a name that is not UTF-8");
}

static void check_arguments(const Thread *thread, const Rule *rule, const CheckedArgument *arguments)
{
    for (size_t i = 0; rule->arguments[i]; i++) {
        char letter = rule->arguments[i];
        const char *complaint = nullptr;
        if (strchr("fFmM", letter))
            complaint = check_member(rule, letter, arguments[i], object_of_jni(arguments[0].object));
        else if (strchr("un", letter))
            complaint = check_text(thread, letter, arguments[i].text);
        else if (letter != '.')
            complaint = check_reference(thread, rule, letter, arguments[i].object);
        if (complaint)
            fail(thread, rule, complaint);
    }
}

static void check_order(const Thread *thread, const Rule *rule)
{
    ThreadLibrary *library = thread->library;
    if (library->critical_depth && !(rule->traits & (ENTERS_CRITICAL | LEAVES_CRITICAL)))
        warn(thread,
             "JNI call made in the scope of Get/ReleasePrimitiveArrayCritical or Get/ReleaseStringCritical: ",
             rule->name);
    if (!library->critical_depth && (rule->traits & LEAVES_CRITICAL))
        fail(thread, rule, "Nothing critical is held");
    library->critical_depth += !!(rule->traits & ENTERS_CRITICAL) - !!(rule->traits & LEAVES_CRITICAL);

    if (!(rule->traits & CLEANS_UP) && thread_has_exception(thread))
        warn(thread, "JNI call made with exception pending: ", rule->name);
    else if (!(rule->traits & CLEANS_UP) && library->unchecked_call)
        warn(thread, "JNI call made without checking exceptions when required to from ",
             library->unchecked_call);
    if (!(rule->traits & CLEANS_UP) || (rule->traits & SEES_EXCEPTION))
        library->unchecked_call = rule->traits & RUNS_JAVA ? rule->name : nullptr;
}

NativeFunction jni_check(uint32_t index, const CheckedArgument *arguments)
{
    const Rule *rule = &rules[index];
    if (!current_thread || arguments[0].env != thread_jni(current_thread))
        fail(nullptr, rule, "Using JNIEnv in the wrong thread");
    ENTER_VM(arguments[0].env);
    check_order(thread, rule);
    check_arguments(thread, rule, arguments + 1);
    return ((const NativeFunction *)&jni_functions)[index];
}

static NativeFunction checking_table[FUNCTION_COUNT];

static void fill_checking_table(void)
{
    for (size_t i = offsetof(struct JNINativeInterface_, GetVersion) / sizeof(NativeFunction);
         i < FUNCTION_COUNT; i++) {
        CHECK(rules[i].name && ((const NativeFunction *)&jni_functions)[i]);
        checking_table[i] = (NativeFunction)(jni_checking_entries + i * ENTRY_BYTES);
    }
}

const struct JNINativeInterface_ *jni_checking_functions(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_checking_table);
    return (const struct JNINativeInterface_ *)checking_table;
}
