#include "jdk/reflection.h"

#include "classfile/descriptor.h"
#include "jdk/support.h"
#include "link/resolve.h"

#define FIELD "java/lang/reflect/Field"
#define METHOD "java/lang/reflect/Method"
#define CONSTRUCTOR "java/lang/reflect/Constructor"
#define PARAMETER "java/lang/reflect/Parameter"
#define COMPONENT "java/lang/reflect/RecordComponent"

/* Method and Constructor each declare these for themselves. */
typedef struct {
    KnownClass class;
    KnownField holder, slot, modifiers, parameter_types, exception_types, signature, annotations,
        parameter_annotations;
} ExecutableLayout;

#define EXECUTABLE_LAYOUT(name)            \
    { KNOWN_CLASS(name),                   \
      KNOWN_FIELD(name, "clazz"),          \
      KNOWN_FIELD(name, "slot"),           \
      KNOWN_FIELD(name, "modifiers"),      \
      KNOWN_FIELD(name, "parameterTypes"), \
      KNOWN_FIELD(name, "exceptionTypes"), \
      KNOWN_FIELD(name, "signature"),      \
      KNOWN_FIELD(name, "annotations"),    \
      KNOWN_FIELD(name, "parameterAnnotations") }

static ExecutableLayout method_layout = EXECUTABLE_LAYOUT(METHOD);
static ExecutableLayout constructor_layout = EXECUTABLE_LAYOUT(CONSTRUCTOR);
static KnownClass field_class = KNOWN_CLASS(FIELD);

/* Like the other helpers that fill a member in, these do nothing once an exception is pending. */
static Object *name_string(Thread *thread, const Symbol *name)
{
    return thread_has_exception(thread) ? nullptr
                                        : string_intern_utf8(thread, (Utf8){ name->text, name->length });
}

static Object *signature_string(Thread *thread, const Class *class, uint32_t attributes)
{
    return constant_string(thread, class, attribute_constant(class, attributes, "Signature"));
}

static Object *type_mirror(Thread *thread, const Class *user, const char *descriptor)
{
    const Class *type =
        thread_has_exception(thread) ? nullptr : loader_load_type(thread, user->loader, descriptor);
    return type ? class_mirror(type) : nullptr;
}

static Object *parameter_types(Thread *thread, const Method *method)
{
    Class *types[ARGUMENT_LIMIT];
    uint32_t count = 0;
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_skip_type(type)) {
        types[count] = loader_load_type(thread, method->holder->loader, type);
        if (!types[count++])
            return nullptr;
    }
    return new_class_array(thread, types, count);
}

static Object *exception_types(Thread *thread, const Method *method)
{
    SCRATCH_ARENA(arena);
    AttributeTable table =
        attribute_table(find_attribute(method->holder, method->attributes, "Exceptions"), 1);
    Class **types = table.count ? ARENA_ARRAY(&arena, Class *, table.count) : nullptr;
    for (uint32_t i = 0; i < table.count && !thread_has_exception(thread); i++)
        types[i] = loader_load(thread, method->holder->loader,
                               class_constant_name(method->holder, table_cell(table, i, 0)));
    return thread_has_exception(thread) ? nullptr : new_class_array(thread, types, table.count);
}

static bool is_constructor(const Method *method)
{
    return symbol_is(method->name, "<init>");
}

static Object *result_unless_thrown(const Thread *thread, Handle result)
{
    return thread_has_exception(thread) ? nullptr : handle_get(result);
}

Object *reflect_method(Thread *thread, Method *method)
{
    HANDLE_SCOPE(thread);
    const Class *holder = method->holder;
    ExecutableLayout *layout = is_constructor(method) ? &constructor_layout : &method_layout;
    Handle result = new_known_instance(thread, &layout->class);
    if (!result.slot)
        return nullptr;
    OBJECT_FIELD(int32_t, handle_get(result), known_offset(&layout->slot)) =
        (int32_t)(method - holder->methods);
    OBJECT_FIELD(int32_t, handle_get(result), known_offset(&layout->modifiers)) = method->access;
    store_field(thread, result, known_offset(&layout->holder), class_mirror(holder));
    store_field(thread, result, known_offset(&layout->parameter_types), parameter_types(thread, method));
    store_field(thread, result, known_offset(&layout->exception_types), exception_types(thread, method));
    store_field(thread, result, known_offset(&layout->signature),
                signature_string(thread, holder, method->attributes));
    store_field(thread, result, known_offset(&layout->annotations),
                attribute_bytes(thread, holder, method->attributes, "RuntimeVisibleAnnotations"));
    store_field(thread, result, known_offset(&layout->parameter_annotations),
                attribute_bytes(thread, holder, method->attributes, "RuntimeVisibleParameterAnnotations"));
    if (layout == &method_layout) {
        store_field(thread, result, FIELD_OFFSET(METHOD, "name"), name_string(thread, method->name));
        store_field(thread, result, FIELD_OFFSET(METHOD, "returnType"),
                    type_mirror(thread, holder, descriptor_result(method->descriptor->text)));
        store_field(thread, result, FIELD_OFFSET(METHOD, "annotationDefault"),
                    attribute_bytes(thread, holder, method->attributes, "AnnotationDefault"));
    }
    return result_unless_thrown(thread, result);
}

Object *reflect_field(Thread *thread, Field *field)
{
    HANDLE_SCOPE(thread);
    const Class *holder = field->holder;
    Handle result = new_known_instance(thread, &field_class);
    if (!result.slot)
        return nullptr;
    OBJECT_FIELD(int32_t, handle_get(result), FIELD_OFFSET(FIELD, "slot")) =
        (int32_t)(field - holder->fields);
    OBJECT_FIELD(int32_t, handle_get(result), FIELD_OFFSET(FIELD, "modifiers")) = field->access;
    OBJECT_FIELD(bool, handle_get(result), FIELD_OFFSET(FIELD, "trustedFinal")) =
        field_is_trusted_final(field);
    store_field(thread, result, FIELD_OFFSET(FIELD, "clazz"), class_mirror(holder));
    store_field(thread, result, FIELD_OFFSET(FIELD, "name"), name_string(thread, field->name));
    store_field(thread, result, FIELD_OFFSET(FIELD, "type"),
                type_mirror(thread, holder, field->descriptor->text));
    store_field(thread, result, FIELD_OFFSET(FIELD, "signature"),
                signature_string(thread, holder, field->attributes));
    store_field(thread, result, FIELD_OFFSET(FIELD, "annotations"),
                attribute_bytes(thread, holder, field->attributes, "RuntimeVisibleAnnotations"));
    return result_unless_thrown(thread, result);
}

Method *reflected_method(const Object *executable)
{
    bool is_method = object_class(executable) == known_class_if_loaded(&method_layout.class);
    ExecutableLayout *layout = is_method ? &method_layout : &constructor_layout;
    const Class *holder = mirror_class(object_load(executable, known_offset(&layout->holder)));
    return &holder->methods[OBJECT_FIELD(int32_t, executable, known_offset(&layout->slot))];
}

Field *reflected_field(const Object *field)
{
    const Class *holder = mirror_class(object_load(field, FIELD_OFFSET(FIELD, "clazz")));
    return &holder->fields[OBJECT_FIELD(int32_t, field, FIELD_OFFSET(FIELD, "slot"))];
}

Object *reflect_allocate(Thread *thread, Class *class)
{
    if (class->head.shape > SHAPE_WEAK_INSTANCE || (class->access & (ACCESS_ABSTRACT | ACCESS_INTERFACE))) {
        SCRATCH_ARENA(arena);
        throw_new(thread, EXCEPTION_INSTANTIATION, "%s", class_external_name(&arena, class));
        return nullptr;
    }
    return class_initialize(thread, class) ? heap_new_instance(thread, class) : nullptr;
}

/* ---- A class's members ---- */

static bool is_listed(AccessFlags access, Arguments arguments)
{
    bool only_public = argument(arguments, 1).i;
    return !only_public || (access & ACCESS_PUBLIC);
}

static bool link_if_declared(Thread *thread, Class *class)
{
    return class->head.shape >= SHAPE_PRIMITIVE || class_link(thread, class);
}

static Slot declared_fields(Thread *thread, Arguments arguments)
{
    Class *class = argument_class(arguments, 0);
    if (!link_if_declared(thread, class))
        return RESULT_VOID;
    int32_t count = 0;
    for (uint32_t i = 0; i < class->field_count; i++)
        count += is_listed(class->fields[i].access, arguments);
    Handle array = new_object_array(thread, known_class(thread, &field_class), count);
    count = 0;
    for (uint32_t i = 0; i < class->field_count && !thread_has_exception(thread); i++) {
        if (is_listed(class->fields[i].access, arguments))
            store_element(thread, array, count++, reflect_field(thread, &class->fields[i]));
    }
    return result_object(handle_get(array));
}

static bool is_listed_executable(const Method *method, const ExecutableLayout *layout, Arguments arguments)
{
    bool is_of_sort = layout == &constructor_layout ? is_constructor(method) : method->name->text[0] != '<';
    return is_of_sort && is_listed(method->access, arguments);
}

static Slot declared_executables(Thread *thread, Arguments arguments, ExecutableLayout *layout)
{
    Class *class = argument_class(arguments, 0);
    if (!link_if_declared(thread, class))
        return RESULT_VOID;
    int32_t count = 0;
    for (uint32_t i = 0; i < class->method_count; i++)
        count += is_listed_executable(&class->methods[i], layout, arguments);
    Handle array = new_object_array(thread, known_class(thread, &layout->class), count);
    count = 0;
    for (uint32_t i = 0; i < class->method_count && !thread_has_exception(thread); i++) {
        if (is_listed_executable(&class->methods[i], layout, arguments))
            store_element(thread, array, count++, reflect_method(thread, &class->methods[i]));
    }
    return result_object(handle_get(array));
}

static Slot declared_methods(Thread *thread, Arguments arguments)
{
    return declared_executables(thread, arguments, &method_layout);
}

static Slot declared_constructors(Thread *thread, Arguments arguments)
{
    return declared_executables(thread, arguments, &constructor_layout);
}

/* ---- Record components ---- */

static KnownClass component_class = KNOWN_CLASS(COMPONENT);

/* `entry` holds a name, a descriptor and attributes. */
static Object *reflect_component(Thread *thread, Class *class, const uint8_t *entry)
{
    HANDLE_SCOPE(thread);
    SCRATCH_ARENA(arena);
    const Symbol *name = class_symbol(class, read_u2(entry));
    const Symbol *descriptor = class_symbol(class, read_u2(entry + 2));
    uint32_t attributes = (uint32_t)(entry + 4 - class->file.bytes);
    Method *accessor =
        class_declared_method(class, name, symbol_of(arena_format(&arena, "()%s", descriptor->text)));
    Handle result = new_known_instance(thread, &component_class);
    if (!result.slot)
        return nullptr;
    if (accessor)
        store_field(thread, result, FIELD_OFFSET(COMPONENT, "accessor"), reflect_method(thread, accessor));
    store_field(thread, result, FIELD_OFFSET(COMPONENT, "clazz"), class_mirror(class));
    store_field(thread, result, FIELD_OFFSET(COMPONENT, "name"), name_string(thread, name));
    store_field(thread, result, FIELD_OFFSET(COMPONENT, "type"),
                type_mirror(thread, class, descriptor->text));
    store_field(thread, result, FIELD_OFFSET(COMPONENT, "signature"),
                signature_string(thread, class, attributes));
    store_field(thread, result, FIELD_OFFSET(COMPONENT, "annotations"),
                attribute_bytes(thread, class, attributes, "RuntimeVisibleAnnotations"));
    store_field(thread, result, FIELD_OFFSET(COMPONENT, "typeAnnotations"),
                attribute_bytes(thread, class, attributes, "RuntimeVisibleTypeAnnotations"));
    return result_unless_thrown(thread, result);
}

static const uint8_t *next_component(const uint8_t *entry)
{
    const uint8_t *attribute = entry + 6;
    for (uint32_t count = read_u2(entry + 4); count > 0; count--)
        attribute += 6 + read_u4(attribute + 2);
    return attribute;
}

static Slot record_components(Thread *thread, Arguments arguments)
{
    Class *class = argument_class(arguments, 0);
    if (!class->is_record)
        return RESULT_VOID;
    const uint8_t *record = find_attribute(class, class->file.attributes, "Record").bytes;
    int32_t count = read_u2(record);
    Handle array = new_object_array(thread, known_class(thread, &component_class), count);
    const uint8_t *entry = record + 2;
    for (int32_t i = 0; i < count && !thread_has_exception(thread); i++, entry = next_component(entry))
        store_element(thread, array, i, reflect_component(thread, class, entry));
    return result_object(handle_get(array));
}

/* ---- What members fetch later ---- */

static Slot parameters(Thread *thread, Arguments arguments)
{
    static KnownClass parameter_class = KNOWN_CLASS(PARAMETER);
    const Method *method = reflected_method(argument_object(arguments, 0));
    Attribute attribute = find_attribute(method->holder, method->attributes, "MethodParameters");
    if (!attribute.length)
        return RESULT_VOID;
    AttributeTable table = { attribute.bytes + 1, (attribute.length - 1) / 4, 2 };
    Handle array = new_object_array(thread, known_class(thread, &parameter_class), (int32_t)table.count);
    for (uint32_t i = 0; i < table.count && !thread_has_exception(thread); i++) {
        uint16_t name = table_cell(table, i, 0);
        if (name && constant_tag(&method->holder->file, name) != TAG_UTF8) {
            throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "Wrong type at constant pool index");
            break;
        }
        Handle parameter = new_known_instance(thread, &parameter_class);
        if (!parameter.slot)
            break;
        OBJECT_FIELD(int32_t, handle_get(parameter), FIELD_OFFSET(PARAMETER, "modifiers")) =
            table_cell(table, i, 1);
        OBJECT_FIELD(uint32_t, handle_get(parameter), FIELD_OFFSET(PARAMETER, "index")) = i;
        store_field(thread, parameter, FIELD_OFFSET(PARAMETER, "executable"), argument_object(arguments, 0));
        store_field(thread, parameter, FIELD_OFFSET(PARAMETER, "name"),
                    constant_string(thread, method->holder, name));
        store_element(thread, array, (int32_t)i, handle_get(parameter));
    }
    return result_object(handle_get(array));
}

static Slot method_type_annotations(Thread *thread, Arguments arguments)
{
    const Method *method = reflected_method(argument_object(arguments, 0));
    return result_object(
        attribute_bytes(thread, method->holder, method->attributes, "RuntimeVisibleTypeAnnotations"));
}

static Slot field_type_annotations(Thread *thread, Arguments arguments)
{
    const Field *field = reflected_field(argument_object(arguments, 0));
    return result_object(
        attribute_bytes(thread, field->holder, field->attributes, "RuntimeVisibleTypeAnnotations"));
}

// clang-format off
BUILTINS(member_builtins, "java/lang/Class",
    { "getDeclaredFields0", nullptr, declared_fields },
    { "getDeclaredMethods0", nullptr, declared_methods },
    { "getDeclaredConstructors0", nullptr, declared_constructors },
    { "getRecordComponents0", nullptr, record_components });

BUILTINS(executable_builtins, "java/lang/reflect/Executable",
    { "getParameters0", nullptr, parameters },
    { "getTypeAnnotationBytes0", nullptr, method_type_annotations });

BUILTINS(field_builtins, FIELD, { "getTypeAnnotationBytes0", nullptr, field_type_annotations });
// clang-format on
