/* members.c: what agents ask about fields and methods. The ids are JNI's. */
#include "jvmti/agent_threads.h"
#include "jvmti/classes.h"
#include "link/versions.h"

#define ENTER_WITH_FIELD(id)                         \
    ENTER_FOR_AGENT();                               \
    const Field *const member = (const Field *)(id); \
    REQUIRE(member, INVALID_FIELDID)

#define ENTER_WITH_METHOD(id)                        \
    ENTER_FOR_AGENT();                               \
    const Method *const member = checked_method(id); \
    REQUIRE(member, INVALID_METHODID)

#define GIVE_NAMES(member)                                                                                \
    if (name)                                                                                             \
        *name = strdup((member)->name->text);                                                             \
    if (descriptor)                                                                                       \
        *descriptor = strdup((member)->descriptor->text);                                                 \
    if (generic)                                                                                          \
        *generic = agent_text(agent_attribute_text((member)->holder, (member)->attributes, "Signature")); \
    return JVMTI_ERROR_NONE

static jvmtiError get_field_name(jvmtiEnv *, jclass, jfieldID id, char **name, char **descriptor,
                                 char **generic)
{
    ENTER_WITH_FIELD(id);
    GIVE_NAMES(member);
}

static jvmtiError get_method_name(jvmtiEnv *, jmethodID id, char **name, char **descriptor, char **generic)
{
    ENTER_WITH_METHOD(id);
    GIVE_NAMES(member);
}

/* The bytes are null if it has none. */
static Bytecode code_of(Arena *arena, const Method *method, uint32_t *attributes)
{
    *attributes = 0;
    return method->code_length ? class_file_code(arena, &method->holder->file, method->attributes, attributes)
                               : (Bytecode){};
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define ANSWER(name, enter, Type, answer, ...)                       \
    static jvmtiError name(jvmtiEnv *, __VA_ARGS__ id, Type *result) \
    {                                                                \
        enter(id);                                                   \
        REQUIRE(result, NULL_POINTER);                               \
        *result = answer;                                            \
        return JVMTI_ERROR_NONE;                                     \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define ABOUT_FIELD(name, Type, answer) ANSWER(name, ENTER_WITH_FIELD, Type, answer, jclass, jfieldID)
#define ABOUT_METHOD(name, Type, answer) ANSWER(name, ENTER_WITH_METHOD, Type, answer, jmethodID)
#define IS_SYNTHETIC                        \
    ((member->access & ACCESS_SYNTHETIC) || \
     find_attribute(member->holder, member->attributes, "Synthetic").bytes)

ABOUT_FIELD(get_field_class, jclass, class_to_agent(thread, member->holder))
ABOUT_FIELD(get_field_modifiers, jint, member->access)
ABOUT_FIELD(is_field_synthetic, jboolean, IS_SYNTHETIC)
ABOUT_METHOD(get_method_class, jclass, class_to_agent(thread, member->holder))
ABOUT_METHOD(get_method_modifiers, jint, member->access)
ABOUT_METHOD(is_method_synthetic, jboolean, IS_SYNTHETIC)
ABOUT_METHOD(is_native, jboolean, (member->access & ACCESS_NATIVE) != 0)
ABOUT_METHOD(is_obsolete, jboolean, method_is_obsolete(member))

/* Declares `member`, `code` and `attributes`. */
#define ENTER_WITH_CODE(id)                                    \
    ENTER_WITH_METHOD(id);                                     \
    REQUIRE(!(member->access & ACCESS_NATIVE), NATIVE_METHOD); \
    SCRATCH_ARENA(arena);                                      \
    uint32_t attributes;                                       \
    [[maybe_unused]] Bytecode code = code_of(&arena, member, &attributes)

ANSWER(get_max_locals, ENTER_WITH_CODE, jint, code.max_locals, jmethodID)
ANSWER(get_argument_slots, ENTER_WITH_CODE, jint, member->argument_slots, jmethodID)

static jvmtiError get_extent(jvmtiEnv *, jmethodID id, jlocation *start, jlocation *end)
{
    ENTER_WITH_CODE(id);
    REQUIRE(start && end, NULL_POINTER);
    *start = code.length ? 0 : -1;
    *end = (jlocation)code.length - 1;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_bytecodes(jvmtiEnv *, jmethodID id, jint *count, unsigned char **result)
{
    ENTER_WITH_CODE(id);
    REQUIRE(count && result, NULL_POINTER);
    *count = (jint)code.length;
    *result = AGENT_ARRAY(unsigned char, code.length);
    REQUIRE(*result, OUT_OF_MEMORY);
    if (code.length)
        memcpy(*result, code.bytes, code.length);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_lines(jvmtiEnv *, jmethodID id, jint *count, jvmtiLineNumberEntry **result)
{
    ENTER_WITH_CODE(id);
    REQUIRE(count && result, NULL_POINTER);
    AttributeTable rows = attribute_table(find_attribute(member->holder, attributes, "LineNumberTable"), 2);
    REQUIRE(rows.count, ABSENT_INFORMATION);
    *count = (jint)rows.count;
    *result = AGENT_ARRAY(jvmtiLineNumberEntry, rows.count);
    REQUIRE(*result, OUT_OF_MEMORY);
    for (uint32_t i = 0; i < rows.count; i++)
        (*result)[i] = (jvmtiLineNumberEntry){ table_cell(rows, i, 0), table_cell(rows, i, 1) };
    return JVMTI_ERROR_NONE;
}

enum : uint32_t {
    VARIABLE_START,
    VARIABLE_LENGTH,
    VARIABLE_NAME,
    VARIABLE_TYPE,
    VARIABLE_SLOT,
    VARIABLE_COLUMNS
};

static char *cell_text(const Class *class, AttributeTable rows, uint32_t row, uint32_t column)
{
    uint16_t index = table_cell(rows, row, column);
    return agent_text(constant_tag(&class->file, index) == TAG_UTF8 ? constant_utf8(&class->file, index)
                                                                    : (Utf8){});
}

static char *generic_type(const Class *class, AttributeTable types, const jvmtiLocalVariableEntry *variable)
{
    for (uint32_t i = 0; i < types.count; i++) {
        if (table_cell(types, i, VARIABLE_START) == variable->start_location &&
            table_cell(types, i, VARIABLE_SLOT) == variable->slot)
            return cell_text(class, types, i, VARIABLE_TYPE);
    }
    return nullptr;
}

static jvmtiError get_variables(jvmtiEnv *, jmethodID id, jint *count, jvmtiLocalVariableEntry **result)
{
    ENTER_WITH_CODE(id);
    REQUIRE(count && result, NULL_POINTER);
    const Class *class = member->holder;
    AttributeTable rows =
        attribute_table(find_attribute(class, attributes, "LocalVariableTable"), VARIABLE_COLUMNS);
    AttributeTable types =
        attribute_table(find_attribute(class, attributes, "LocalVariableTypeTable"), VARIABLE_COLUMNS);
    REQUIRE(rows.rows || (code.bytes && !code.max_locals), ABSENT_INFORMATION);
    *count = (jint)rows.count;
    *result = AGENT_ARRAY(jvmtiLocalVariableEntry, rows.count);
    REQUIRE(*result, OUT_OF_MEMORY);
    for (uint32_t i = 0; i < rows.count; i++) {
        (*result)[i] = (jvmtiLocalVariableEntry){ table_cell(rows, i, VARIABLE_START),
                                                  table_cell(rows, i, VARIABLE_LENGTH),
                                                  cell_text(class, rows, i, VARIABLE_NAME),
                                                  cell_text(class, rows, i, VARIABLE_TYPE),
                                                  .slot = table_cell(rows, i, VARIABLE_SLOT) };
        (*result)[i].generic_signature = generic_type(class, types, &(*result)[i]);
    }
    return JVMTI_ERROR_NONE;
}

NativeFunction agents_bind_native(Thread *thread, Method *method, NativeFunction function)
{
    HANDLE_SCOPE(thread);
    jthread self = agent_current_thread(thread);
    void *address = (void *)function;
    POST(thread, NATIVE_METHOD_BIND, NativeMethodBind, self, (jmethodID)method, address, &address);
    return (NativeFunction)address;
}

void members_fill(jvmtiInterface_1 *table)
{
    table->GetFieldName = get_field_name;
    table->GetFieldDeclaringClass = get_field_class;
    table->GetFieldModifiers = get_field_modifiers;
    table->IsFieldSynthetic = is_field_synthetic;
    table->GetMethodName = get_method_name;
    table->GetMethodDeclaringClass = get_method_class;
    table->GetMethodModifiers = get_method_modifiers;
    table->IsMethodSynthetic = is_method_synthetic;
    table->IsMethodNative = is_native;
    table->IsMethodObsolete = is_obsolete;
    table->GetMaxLocals = get_max_locals;
    table->GetArgumentsSize = get_argument_slots;
    table->GetMethodLocation = get_extent;
    table->GetBytecodes = get_bytecodes;
    table->GetLineNumberTable = get_lines;
    table->GetLocalVariableTable = get_variables;
}
