/* records.c: a record's equals, hashCode and toString. */
#include "link/spin/spinner.h"

#define BUILDER "java/lang/StringBuilder"

constexpr uint32_t FIRST_GETTER = 2;
constexpr uint32_t COMPONENT_LIMIT = 255;
constexpr uint32_t MAX_STACK = 4;

typedef VECTOR(const Field *) Components;

static bool find_components(Spinner *spinner, Components *components)
{
    Class *user = spinner->user;
    for (uint32_t i = FIRST_GETTER; i < spinner->argument_count; i++) {
        uint16_t handle = spinner_argument(spinner, i, TAG_METHOD_HANDLE);
        const uint8_t *operands = handle ? constant_operands(&user->file, handle) : nullptr;
        const Field *field = operands && *operands == REFERENCE_GET_FIELD
                                 ? resolve_field(spinner->thread, user, read_u2(operands + 1))
                                 : nullptr;
        if (!field || field->holder != class_current(user) || (field->access & ACCESS_STATIC))
            return false;
        VECTOR_PUSH(spinner->arena, components, field);
    }
    return components->count <= COMPONENT_LIMIT;
}

static const char *erased_type(const Field *field)
{
    return field->kind == KIND_REFERENCE ? "Ljava/lang/Object;" : field->descriptor->text;
}

static const char *helper_class(Spinner *spinner, const Field *field)
{
    return field->kind == KIND_REFERENCE ? "java/util/Objects"
                                         : spinner_box(spinner, field->kind)->name->text;
}

static void load_component(Spinner *spinner, uint32_t slot, const Field *field)
{
    spin_load(spinner, KIND_REFERENCE, slot);
    spin_get_field(spinner, field);
}

static void write_hash_code(Spinner *spinner, const Components *components)
{
    spin_instruction(spinner, OP_ICONST_0);
    VECTOR_FOR_EACH (field, components) {
        spin_with_operand(spinner, OP_SIPUSH, 31);
        spin_instruction(spinner, OP_IMUL);
        load_component(spinner, 0, *field);
        spin_library_call(spinner, helper_class(spinner, *field), "hashCode",
                          arena_format(spinner->arena, "(%s)I", erased_type(*field)));
        spin_instruction(spinner, OP_IADD);
    }
    spin_return(spinner, KIND_INT);
}

static void return_unless(Spinner *spinner, Opcode condition, bool result)
{
    Branch past = spin_branch(spinner, condition);
    spin_instruction(spinner, result ? OP_ICONST_1 : OP_ICONST_0);
    spin_return(spinner, KIND_INT);
    spin_bind(spinner, past);
}

static void compare_component(Spinner *spinner, const Field *field)
{
    const char *type = erased_type(field);
    bool is_object = field->kind == KIND_REFERENCE;
    load_component(spinner, 0, field);
    load_component(spinner, 1, field);
    if (kind_on_stack(field->kind) == KIND_INT) {
        return_unless(spinner, OP_IF_ICMPEQ, false);
        return;
    }
    spin_library_call(spinner, helper_class(spinner, field), is_object ? "equals" : "compare",
                      arena_format(spinner->arena, "(%s%s)%c", type, type, is_object ? 'Z' : 'I'));
    return_unless(spinner, is_object ? OP_IFNE : OP_IFEQ, false);
}

/* The last component first, which is the order in which programs have always seen their equals called. */
static void write_equals(Spinner *spinner, const Components *components)
{
    uint16_t record = spin_class_constant(spinner, spinner->user);
    spin_instruction(spinner, OP_ALOAD_0);
    spin_instruction(spinner, OP_ALOAD_1);
    return_unless(spinner, OP_IF_ACMPNE, true);
    spin_instruction(spinner, OP_ALOAD_1);
    spin_with_operand(spinner, OP_INSTANCEOF, record);
    return_unless(spinner, OP_IFNE, false);
    spin_instruction(spinner, OP_ALOAD_1);
    spin_with_operand(spinner, OP_CHECKCAST, record);
    spin_instruction(spinner, OP_ASTORE_1);
    for (uint32_t i = components->count; i-- > 0;)
        compare_component(spinner, components->items[i]);
    spin_instruction(spinner, OP_ICONST_1);
    spin_return(spinner, KIND_INT);
}

static void append(Spinner *spinner, const char *type)
{
    spin_library_call(spinner, BUILDER, "append", arena_format(spinner->arena, "(%s)L" BUILDER ";", type));
}

static void append_text(Spinner *spinner, const char *text)
{
    spin_text(spinner, text);
    append(spinner, "Ljava/lang/String;");
}

static bool write_to_string(Spinner *spinner, const Components *components, Utf8 names)
{
    static KnownMethod construct = KNOWN_METHOD(BUILDER, "<init>", "(Ljava/lang/String;)V");
    const Method *constructor = known_method(spinner->thread, &construct);
    char *rest = arena_copy_text(spinner->arena, names.text, names.length);
    spin_with_operand(spinner, OP_NEW, spin_class_constant(spinner, constructor->holder));
    spin_instruction(spinner, OP_DUP);
    spin_with_operand(spinner, OP_LDC_W, spin_class_constant(spinner, spinner->user));
    spin_library_call(spinner, "java/lang/Class", "getSimpleName", "()Ljava/lang/String;");
    spin_call(spinner, constructor->holder, constructor);
    VECTOR_FOR_EACH (field, components) {
        const char *name = strsep(&rest, ";");
        if (!name || !*name || names.length > INT16_MAX)
            return false;
        append_text(spinner,
                    arena_format(spinner->arena, "%s%s=", field == components->items ? "[" : ", ", name));
        load_component(spinner, 0, *field);
        append(spinner,
               (*field)->kind == KIND_BYTE || (*field)->kind == KIND_SHORT ? "I" : erased_type(*field));
    }
    append_text(spinner, components->count ? "]" : "[]");
    spin_library_call(spinner, BUILDER, "toString", "()Ljava/lang/String;");
    spin_return(spinner, KIND_REFERENCE);
    return !rest || !names.length;
}

static bool site_is(const Spinner *spinner, const char *name, const char *rest_of_descriptor)
{
    return symbol_is(spinner->site.name, name) &&
           symbol_is(spinner->site.descriptor,
                     arena_format(spinner->arena, "(L%s;%s", spinner->user->name->text, rest_of_descriptor));
}

Method *spin_record_method(Spinner *spinner)
{
    const ClassFile *file = &spinner->user->file;
    uint16_t names = spinner_argument(spinner, 1, TAG_STRING);
    Components components = {};
    if (!names || spinner_argument(spinner, 0, TAG_CLASS) != spinner->user->this_index ||
        !find_components(spinner, &components))
        return nullptr;
    spinner_start_beside_user(spinner, "$$Record");
    if (site_is(spinner, "hashCode", ")I"))
        write_hash_code(spinner, &components);
    else if (site_is(spinner, "equals", "Ljava/lang/Object;)Z"))
        write_equals(spinner, &components);
    else if (!site_is(spinner, "toString", ")Ljava/lang/String;") ||
             !write_to_string(spinner, &components, constant_utf8(file, constant_first(file, names))))
        return nullptr;
    spin_method(spinner, (SpunMethod){ ACCESS_STATIC, spinner->site.name->text,
                                       spinner->site.descriptor->text, 2, MAX_STACK });
    Class *class = spinner_define(spinner, true);
    return class ? class->methods : nullptr;
}
