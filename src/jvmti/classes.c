/* classes.c: what agents ask about classes, and the events of loading them. */
#include "jvmti/classes.h"
#include "jvmti/agent_threads.h"

Utf8 agent_attribute_text(const Class *class, uint32_t attributes, const char *name)
{
    uint16_t index = attribute_constant(class, attributes, name);
    return constant_tag(&class->file, index) == TAG_UTF8 ? constant_utf8(&class->file, index) : (Utf8){};
}

static jvmtiError list_classes(const Loader *loader, jint *count, jclass **result, Thread *thread)
{
    Reference *first = thread->handle_top;
    for (const Class *class = newest_class; class; class = class->next_loaded) {
        const Class *element = class;
        while (class_is_array(element))
            element = class_component(element);
        bool is_known = !loader || class_is_primitive(element) || element->loader == loader ||
                        loader_find_loaded(loader, element->name) == element;
        if (is_known && !class_is_primitive(class) && !(loader && element->is_hidden))
            class_to_agent(thread, class);
    }
    return agent_give_handles(thread, first, count, result);
}

static jvmtiError get_loaded(jvmtiEnv *, jint *count, jclass **result)
{
    ENTER_FOR_AGENT();
    return list_classes(nullptr, count, result, thread);
}

static jvmtiError get_loaders_classes(jvmtiEnv *, jobject loader, jint *count, jclass **result)
{
    ENTER_FOR_AGENT();
    return list_classes(loader_of(thread, object_of_jni(loader)), count, result, thread);
}

static char *signature_of(const Class *class)
{
    SCRATCH_ARENA(arena);
    char *text = class_is_primitive(class)
                     ? arena_format(&arena, "%c", kind_letter(class_kind(class)))
                     : arena_format(&arena, class_is_array(class) ? "%s" : "L%s;", class->name->text);
    while (class_is_array(class))
        class = class_component(class);
    if (class->is_hidden)
        *strrchr(text, '+') = '.';
    return strdup(text);
}

static jvmtiError get_signature(jvmtiEnv *, jclass mirror, char **signature, char **generic)
{
    ENTER_WITH_CLASS(mirror);
    if (signature)
        *signature = signature_of(class);
    if (generic)
        *generic = agent_text(agent_attribute_text(class, class->file.attributes, "Signature"));
    return JVMTI_ERROR_NONE;
}

static jint status_of(const Class *class)
{
    if (!class->file.bytes)
        return class_is_array(class) ? JVMTI_CLASS_STATUS_ARRAY : JVMTI_CLASS_STATUS_PRIMITIVE;
    if (class->head.state < CLASS_LINKED)
        return 0;
    return JVMTI_CLASS_STATUS_VERIFIED | JVMTI_CLASS_STATUS_PREPARED |
           (class_is_initialized(class) ? JVMTI_CLASS_STATUS_INITIALIZED : 0) |
           (class->initialization_failure ? JVMTI_CLASS_STATUS_ERROR : 0);
}

bool agent_may_modify(const Class *class)
{
    return class->file.bytes && !class->is_hidden &&
           !(class->is_trusted && symbol_is(class->name, "jdk/internal/vm/Continuation"));
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define ANSWER(name, Type, answer)                                  \
    static jvmtiError name(jvmtiEnv *, jclass mirror, Type *result) \
    {                                                               \
        ENTER_WITH_CLASS(mirror);                                   \
        REQUIRE(result, NULL_POINTER);                              \
        *result = answer;                                           \
        return JVMTI_ERROR_NONE;                                    \
    }
// NOLINTEND(bugprone-macro-parentheses)

ANSWER(get_status, jint, status_of(class))
ANSWER(get_modifiers, jint, class_modifiers(class) | (class->access & ACCESS_SUPER))
ANSWER(is_interface, jboolean, class_is_interface(class))
ANSWER(is_array, jboolean, class_is_array(class))
ANSWER(is_modifiable, jboolean, agent_may_modify(class))
ANSWER(get_loader, jobject, object_to_jni(thread, handle_get(loader_handle(class->loader))))

static jvmtiError give_text(Utf8 text, char **result)
{
    REQUIRE(result, NULL_POINTER);
    *result = agent_text(text);
    return *result ? JVMTI_ERROR_NONE : JVMTI_ERROR_ABSENT_INFORMATION;
}

static jvmtiError get_source_name(jvmtiEnv *, jclass mirror, char **result)
{
    ENTER_WITH_CLASS(mirror);
    return give_text(agent_attribute_text(class, class->file.attributes, "SourceFile"), result);
}

static jvmtiError get_debug_extension(jvmtiEnv *, jclass mirror, char **result)
{
    ENTER_WITH_CLASS(mirror);
    Attribute extension = find_attribute(class, class->file.attributes, "SourceDebugExtension");
    return give_text((Utf8){ (const char *)extension.bytes, extension.length }, result);
}

static jvmtiError get_methods(jvmtiEnv *, jclass mirror, jint *count, jmethodID **result)
{
    ENTER_WITH_CLASS(mirror);
    REQUIRE(count && result, NULL_POINTER);
    REQUIRE(status_of(class), CLASS_NOT_PREPARED);
    *count = class->method_count;
    *result = AGENT_ARRAY(jmethodID, *count);
    REQUIRE(*result, OUT_OF_MEMORY);
    for (jint i = 0; i < *count; i++)
        (*result)[i] = (jmethodID) & class->methods[i];
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_fields(jvmtiEnv *, jclass mirror, jint *count, jfieldID **result)
{
    ENTER_WITH_CLASS(mirror);
    REQUIRE(count && result, NULL_POINTER);
    REQUIRE(status_of(class), CLASS_NOT_PREPARED);
    *count = class->field_count;
    *result = AGENT_ARRAY(jfieldID, *count);
    REQUIRE(*result, OUT_OF_MEMORY);
    for (jint i = 0; i < *count; i++)
        (*result)[i] = (jfieldID) & class->fields[i];
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_interfaces(jvmtiEnv *, jclass mirror, jint *count, jclass **result)
{
    ENTER_WITH_CLASS(mirror);
    REQUIRE(status_of(class), CLASS_NOT_PREPARED);
    Reference *first = thread->handle_top;
    for (uint32_t i = 0; class->file.bytes && i < class->interface_count; i++)
        class_to_agent(thread, class->interfaces[i]);
    return agent_give_handles(thread, first, count, result);
}

static jvmtiError get_version(jvmtiEnv *, jclass mirror, jint *minor, jint *major)
{
    ENTER_WITH_CLASS(mirror);
    REQUIRE(minor && major, NULL_POINTER);
    REQUIRE(class->file.bytes, ABSENT_INFORMATION);
    *minor = class->file.minor_version;
    *major = class->file.major_version;
    return JVMTI_ERROR_NONE;
}

static const uint8_t *end_of_constants(const ClassFile *file)
{
    uint32_t last = file->constant_count - 1U;
    last -= constant_tag(file, last) == TAG_UNUSABLE;
    ConstantTag tag = constant_tag(file, last);
    if (tag == TAG_UTF8)
        return constant_operands(file, last) + 2 + constant_first(file, last);
    static const uint8_t sizes[] = {
        [TAG_LONG] = 8,          [TAG_DOUBLE] = 8,      [TAG_CLASS] = 2,         [TAG_STRING] = 2,
        [TAG_METHOD_HANDLE] = 3, [TAG_METHOD_TYPE] = 2, [TAG_INVOKE_DYNAMIC] = 4
    };
    return constant_operands(file, last) + (sizes[tag] ? sizes[tag] : 4);
}

static jvmtiError get_constants(jvmtiEnv *, jclass mirror, jint *count, jint *length, unsigned char **result)
{
    ENTER_WITH_CLASS(mirror);
    REQUIRE(count && length && result, NULL_POINTER);
    REQUIRE(class->file.bytes, ABSENT_INFORMATION);
    const uint8_t *start = constant_operands(&class->file, 1) - 1;
    *count = class->file.constant_count;
    *length = (jint)(end_of_constants(&class->file) - start);
    *result = AGENT_ARRAY(unsigned char, *length);
    REQUIRE(*result, OUT_OF_MEMORY);
    memcpy(*result, start, (size_t)*length);
    return JVMTI_ERROR_NONE;
}

void agents_note_class_loaded(Thread *thread, const Class *class)
{
    HANDLE_SCOPE(thread);
    jthread self = agent_current_thread(thread);
    jclass mirror = class_to_agent(thread, class);
    POST(thread, CLASS_LOAD, ClassLoad, self, mirror);
}

void agents_note_class_prepared(Thread *thread, const Class *class)
{
    HANDLE_SCOPE(thread);
    jthread self = agent_current_thread(thread);
    jclass mirror = class_to_agent(thread, class);
    POST(thread, CLASS_PREPARE, ClassPrepare, self, mirror);
}

void classes_fill(jvmtiInterface_1 *table)
{
    table->GetLoadedClasses = get_loaded;
    table->GetClassLoaderClasses = get_loaders_classes;
    table->GetClassSignature = get_signature;
    table->GetClassStatus = get_status;
    table->GetClassModifiers = get_modifiers;
    table->IsInterface = is_interface;
    table->IsArrayClass = is_array;
    table->IsModifiableClass = is_modifiable;
    table->GetClassLoader = get_loader;
    table->GetSourceFileName = get_source_name;
    table->GetSourceDebugExtension = get_debug_extension;
    table->GetClassMethods = get_methods;
    table->GetClassFields = get_fields;
    table->GetImplementedInterfaces = get_interfaces;
    table->GetClassVersionNumbers = get_version;
    table->GetConstantPool = get_constants;
}
