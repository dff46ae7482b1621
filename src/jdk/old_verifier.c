/*
 * old_verifier.c: classes without stack maps are verified by the JDK's libverify, which infers their
 * types. These are the functions through which it reads a class. The texts it gets are symbols.
 */
#include "classfile/code_flow.h"
#include "jdk/support.h"
#include "link/jdk_library.h"
#include "link/resolve.h"

typedef jboolean (*VerifyFunction)(JNIEnv *env, jclass class, char *message, jint size, jint major_version);

typedef struct {
    jint start;
    jint end;
    jint handler;
    jint class_index;
} ExceptionTableEntry;

/* What it takes for an outcome, besides false for a VerifyError. */
enum : uint8_t {
    OUTCOME_ACCEPTED = 1,
    OUTCOME_OUT_OF_MEMORY = 2,
    OUTCOME_MALFORMED = 3,
};

constexpr jint NOT_DECLARED_HERE = -1;

bool class_verify_by_inference(Thread *thread, Class *class)
{
    static _Atomic VerifyFunction verify;
    if (!verify)
        verify = (VerifyFunction)jdk_library_function("verify", "VerifyClassForMajorVersion");
    HANDLE_SCOPE(thread);
    char message[2 * KILOBYTE] = {};
    jclass mirror = object_to_jni(thread, class_mirror(class));
    thread_become_safe(thread);
    jboolean outcome = verify(thread_jni(thread), mirror, message, sizeof message, class->file.major_version);
    thread_become_running(thread);
    if (thread_has_exception(thread))
        return false;
    if (outcome == OUTCOME_OUT_OF_MEMORY)
        throw_new(thread, EXCEPTION_OUT_OF_MEMORY, "%s", message);
    else if (outcome != OUTCOME_ACCEPTED)
        throw_new(thread, outcome == OUTCOME_MALFORMED ? EXCEPTION_CLASS_FORMAT : EXCEPTION_VERIFY, "%s",
                  message);
    return outcome == OUTCOME_ACCEPTED;
}

static Class *class_at(JNIEnv *env, jclass class)
{
    ENTER_VM(env);
    return class_of_jni(class);
}

static const Method *method_at(JNIEnv *env, jclass class, jint index)
{
    return &class_at(env, class)->methods[index];
}

static Bytecode code_at(Arena *arena, JNIEnv *env, jclass class, jint index)
{
    const Method *method = method_at(env, class, index);
    if (!method->code_length)
        return (Bytecode){};
    return class_file_code(arena, &method->holder->file, method->attributes, &(uint32_t){});
}

static AttributeTable declared_exceptions(JNIEnv *env, jclass class, jint index)
{
    const Method *method = method_at(env, class, index);
    return attribute_table(find_attribute(method->holder, method->attributes, "Exceptions"), 1);
}

JNIEXPORT jclass JVM_FindClassFromClass(JNIEnv *env, const char *name, jboolean initializes, jclass from)
{
    ENTER_VM(env);
    Class *user = class_of_jni(from);
    Class *class = loader_load(thread, user->loader, symbol_of(name));
    if (!class || (initializes && !class_initialize(thread, class)))
        return nullptr;
    return object_to_jni(thread, class_mirror(class));
}

JNIEXPORT jboolean JVM_IsInterface(JNIEnv *env, jclass class)
{
    return class_is_interface(class_at(env, class));
}

JNIEXPORT jboolean JVM_IsSameClassPackage(JNIEnv *env, jclass first, jclass second)
{
    return class_at(env, first)->package == class_at(env, second)->package;
}

JNIEXPORT void JVM_ReleaseUTF(const char *)
{
}

JNIEXPORT const char *JVM_GetClassNameUTF(JNIEnv *env, jclass mirror)
{
    const Class *class = class_at(env, mirror);
    return class->is_hidden ? class_constant_name(class, class->this_index)->text : class->name->text;
}

JNIEXPORT jint JVM_GetClassCPEntriesCount(JNIEnv *env, jclass class)
{
    return class_at(env, class)->file.constant_count;
}

JNIEXPORT void JVM_GetClassCPTypes(JNIEnv *env, jclass class, uint8_t *tags)
{
    const ClassFile *file = &class_at(env, class)->file;
    for (uint32_t i = 0; i < file->constant_count; i++)
        tags[i] = constant_tag(file, i);
}

JNIEXPORT jint JVM_GetClassFieldsCount(JNIEnv *env, jclass class)
{
    return class_at(env, class)->field_count;
}

JNIEXPORT jint JVM_GetClassMethodsCount(JNIEnv *env, jclass class)
{
    return class_at(env, class)->method_count;
}

JNIEXPORT jint JVM_GetFieldIxModifiers(JNIEnv *env, jclass class, jint index)
{
    return class_at(env, class)->fields[index].access;
}

JNIEXPORT jint JVM_GetMethodIxModifiers(JNIEnv *env, jclass class, jint index)
{
    return method_at(env, class, index)->access;
}

JNIEXPORT const char *JVM_GetMethodIxNameUTF(JNIEnv *env, jclass class, jint index)
{
    return method_at(env, class, index)->name->text;
}

JNIEXPORT const char *JVM_GetMethodIxSignatureUTF(JNIEnv *env, jclass class, jint index)
{
    return method_at(env, class, index)->descriptor->text;
}

JNIEXPORT jint JVM_GetMethodIxArgsSize(JNIEnv *env, jclass class, jint index)
{
    return method_at(env, class, index)->argument_slots;
}

JNIEXPORT jboolean JVM_IsConstructorIx(JNIEnv *env, jclass class, jint index)
{
    return symbol_is(method_at(env, class, index)->name, "<init>");
}

JNIEXPORT jboolean JVM_IsVMGeneratedMethodIx(JNIEnv *env, jclass class, jint index)
{
    return !method_at(env, class, index)->attributes;
}

JNIEXPORT jint JVM_GetMethodIxByteCodeLength(JNIEnv *env, jclass class, jint index)
{
    return method_at(env, class, index)->code_length;
}

JNIEXPORT void JVM_GetMethodIxByteCode(JNIEnv *env, jclass class, jint index, uint8_t *bytes)
{
    SCRATCH_ARENA(scratch);
    Bytecode code = code_at(&scratch, env, class, index);
    if (code.bytes)
        memcpy(bytes, code.bytes, code.length);
}

JNIEXPORT jint JVM_GetMethodIxLocalsCount(JNIEnv *env, jclass class, jint index)
{
    SCRATCH_ARENA(scratch);
    return code_at(&scratch, env, class, index).max_locals;
}

JNIEXPORT jint JVM_GetMethodIxMaxStack(JNIEnv *env, jclass class, jint index)
{
    SCRATCH_ARENA(scratch);
    return code_at(&scratch, env, class, index).max_stack;
}

JNIEXPORT jint JVM_GetMethodIxExceptionTableLength(JNIEnv *env, jclass class, jint index)
{
    SCRATCH_ARENA(scratch);
    return code_at(&scratch, env, class, index).handler_count;
}

JNIEXPORT void JVM_GetMethodIxExceptionTableEntry(JNIEnv *env, jclass class, jint index, jint row,
                                                  ExceptionTableEntry *entry)
{
    SCRATCH_ARENA(scratch);
    Bytecode code = code_at(&scratch, env, class, index);
    CHECK(code.handlers);
    ExceptionHandler handler = code.handlers[row];
    *entry = (ExceptionTableEntry){ handler.start, handler.end, handler.handler, handler.class_index };
}

JNIEXPORT jint JVM_GetMethodIxExceptionsCount(JNIEnv *env, jclass class, jint index)
{
    return (jint)declared_exceptions(env, class, index).count;
}

JNIEXPORT void JVM_GetMethodIxExceptionIndexes(JNIEnv *env, jclass class, jint index, uint16_t *constants)
{
    AttributeTable table = declared_exceptions(env, class, index);
    for (uint32_t row = 0; row < table.count; row++)
        constants[row] = table_cell(table, row, 0);
}

JNIEXPORT const char *JVM_GetCPClassNameUTF(JNIEnv *env, jclass class, jint constant)
{
    return class_constant_name(class_at(env, class), (uint16_t)constant)->text;
}

JNIEXPORT const char *JVM_GetCPFieldClassNameUTF(JNIEnv *env, jclass class, jint constant)
{
    return JVM_GetCPClassNameUTF(env, class, constant_first(&class_at(env, class)->file, (uint32_t)constant));
}

JNIEXPORT const char *JVM_GetCPMethodClassNameUTF(JNIEnv *env, jclass class, jint constant)
{
    return JVM_GetCPFieldClassNameUTF(env, class, constant);
}

static NameAndType member_at(JNIEnv *env, jclass class, jint constant)
{
    return constant_name_and_type(class_at(env, class), (uint16_t)constant);
}

JNIEXPORT const char *JVM_GetCPMethodNameUTF(JNIEnv *env, jclass class, jint constant)
{
    return member_at(env, class, constant).name->text;
}

JNIEXPORT const char *JVM_GetCPMethodSignatureUTF(JNIEnv *env, jclass class, jint constant)
{
    return member_at(env, class, constant).descriptor->text;
}

JNIEXPORT const char *JVM_GetCPFieldSignatureUTF(JNIEnv *env, jclass class, jint constant)
{
    return member_at(env, class, constant).descriptor->text;
}

JNIEXPORT jint JVM_GetCPFieldModifiers(JNIEnv *env, jclass class, jint constant, jclass holder)
{
    NameAndType member = member_at(env, class, constant);
    const Field *field = class_declared_field(class_at(env, holder), member.name, member.descriptor);
    return field ? field->access : NOT_DECLARED_HERE;
}

JNIEXPORT jint JVM_GetCPMethodModifiers(JNIEnv *env, jclass class, jint constant, jclass holder)
{
    NameAndType member = member_at(env, class, constant);
    const Method *method = class_declared_method(class_at(env, holder), member.name, member.descriptor);
    return method ? method->access : NOT_DECLARED_HERE;
}
