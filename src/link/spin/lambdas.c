/* lambdas.c: the class behind a lambda or a method reference. Reflection sees what the library's
 * would show. */
#include "classfile/descriptor.h"
#include "heap/heap.h"
#include "link/method_handles.h"
#include "link/spin/spinner.h"

constexpr uint32_t REQUIRED_ARGUMENTS = 3;
constexpr uint32_t SPARE_OPERANDS = 16;

enum : uint32_t {
    OPTION_SERIALIZABLE = 1,
    OPTION_MARKERS = 2,
    OPTION_BRIDGES = 4,
};

typedef struct {
    Spinner *spinner;
    Signature captured; /* its result is the interface */
    Signature dynamic;  /* what the interface's method is really called with */
    Signature target;   /* with the receiver, and for a constructor, the class as result */
    const Class *named;
    const Method *method;
    ReferenceKind kind;
    uint16_t *fields; /* their constants */
} Lambda;

static const Symbol *type_argument(const Spinner *spinner, uint32_t position)
{
    uint16_t index = spinner_argument(spinner, position, TAG_METHOD_TYPE);
    return index ? class_symbol(spinner->user, constant_first(&spinner->user->file, index)) : nullptr;
}

/* ---- The target ---- */

static bool is_plain_call(const Lambda *lambda)
{
    const Method *method = lambda->method;
    const Class *user = lambda->spinner->user;
    bool is_constructor = method->name->text[0] == '<';
    if (class_is_array(lambda->named) || !method->attributes || method_needs_adapter(method) ||
        (method->annotations & ANNOTATION_CALLER_SENSITIVE) ||
        ((method->access & ACCESS_PROTECTED) && method->holder->package != user->package))
        return false;
    if (lambda->kind == REFERENCE_INVOKE_SPECIAL)
        return (method->access & ACCESS_PRIVATE) && lambda->named == class_current(user) && !is_constructor &&
               !method_is_static(method);
    return is_constructor == (lambda->kind == REFERENCE_NEW_INVOKE_SPECIAL) &&
           method_is_static(method) == (lambda->kind == REFERENCE_INVOKE_STATIC);
}

static bool find_target(Lambda *lambda)
{
    Spinner *spinner = lambda->spinner;
    Class *user = spinner->user;
    uint16_t handle = spinner_argument(spinner, 1, TAG_METHOD_HANDLE);
    lambda->kind = handle ? (ReferenceKind)*constant_operands(&user->file, handle) : REFERENCE_GET_FIELD;
    if (lambda->kind < REFERENCE_INVOKE_VIRTUAL)
        return false;
    uint16_t index = read_u2(constant_operands(&user->file, handle) + 1);
    lambda->method = resolve_method(spinner->thread, user, index);
    Class *named = RESOLVED(Class, user, constant_first(&user->file, index));
    lambda->named = named;
    Signature *target = &lambda->target;
    if (!lambda->method || !is_plain_call(lambda) ||
        !signature_load(spinner->thread, user, lambda->method->descriptor, target))
        return false;
    if (lambda->kind == REFERENCE_NEW_INVOKE_SPECIAL) {
        target->result = named;
    } else if (lambda->kind != REFERENCE_INVOKE_STATIC) {
        memmove((void *)(target->parameters + 1), (const void *)target->parameters,
                target->count++ * sizeof(Class *));
        target->parameters[0] = named;
    }
    return true;
}

/* ---- Conversions. Each writes the code, or returns false. ---- */

static bool widen(Spinner *spinner, Kind from, Kind to)
{
    static const Opcode conversions[KIND_COUNT][KIND_COUNT] = {
        [KIND_INT] = { [KIND_LONG] = OP_I2L, [KIND_FLOAT] = OP_I2F, [KIND_DOUBLE] = OP_I2D },
        [KIND_LONG] = { [KIND_FLOAT] = OP_L2F, [KIND_DOUBLE] = OP_L2D },
        [KIND_FLOAT] = { [KIND_DOUBLE] = OP_F2D },
    };
    if (from == to || from == KIND_BOOLEAN)
        return from == to;
    Opcode opcode = conversions[kind_on_stack(from)][to];
    if (opcode)
        spin_instruction(spinner, opcode);
    return opcode || (kind_on_stack(from) == KIND_INT && to == KIND_INT);
}

static void box(Spinner *spinner, Kind kind)
{
    const char *name = spinner_box(spinner, kind)->name->text;
    spin_library_call(spinner, name, "valueOf",
                      arena_format(spinner->arena, "(%c)L%s;", kind_letter(kind), name));
}

static bool unbox(Spinner *spinner, const Class *from, Kind to)
{
    const Field *value = from->package == core.object->package
                             ? class_declared_field(from, symbol_of("value"), nullptr)
                             : nullptr;
    if (!value || value->kind == KIND_REFERENCE || spinner_box(spinner, value->kind) != from)
        return false;
    spin_library_call(spinner, from->name->text,
                      arena_format(spinner->arena, "%sValue", kind_keyword(value->kind)),
                      arena_format(spinner->arena, "()%c", kind_letter(value->kind)));
    return widen(spinner, value->kind, to);
}

static bool convert(Spinner *spinner, const Class *from, const Class *to)
{
    if (!class_is_primitive(from))
        return class_is_primitive(to) ? unbox(spinner, from, class_kind(to)) : class_is_subtype(from, to);
    if (class_is_primitive(to))
        return widen(spinner, class_kind(from), class_kind(to));
    box(spinner, class_kind(from));
    return class_is_subtype(spinner_box(spinner, class_kind(from)), to);
}

static void cast(Spinner *spinner, const Class *from, const Class *to)
{
    if (!class_is_subtype(from, to))
        spin_with_operand(spinner, OP_CHECKCAST, spin_class_constant(spinner, to));
}

static bool convert_result(const Lambda *lambda, const Class *declared)
{
    const Class *from = lambda->target.result;
    const Class *dynamic = lambda->dynamic.result;
    if (!class_is_subtype(dynamic, declared))
        return false;
    if (class_kind(declared) == KIND_VOID || class_kind(from) == KIND_VOID)
        return class_kind(declared) == KIND_VOID;
    if (class_is_primitive(from) || class_is_primitive(dynamic))
        return convert(lambda->spinner, from, dynamic);
    cast(lambda->spinner, from, declared);
    return true;
}

/* ---- Members ---- */

static void load_captured(const Lambda *lambda, uint32_t position)
{
    spin_instruction(lambda->spinner, OP_ALOAD_0);
    spin_with_operand(lambda->spinner, OP_GETFIELD, lambda->fields[position]);
}

static bool write_forwarder(const Lambda *lambda, const Symbol *descriptor, AccessFlags access)
{
    Spinner *spinner = lambda->spinner;
    Signature declared;
    if (!descriptor || !signature_load(spinner->thread, spinner->user, descriptor, &declared) ||
        declared.count != lambda->dynamic.count)
        return false;
    if (lambda->kind == REFERENCE_NEW_INVOKE_SPECIAL) {
        spin_with_operand(spinner, OP_NEW, spin_class_constant(spinner, lambda->named));
        spin_instruction(spinner, OP_DUP);
    }
    for (uint32_t i = 0; i < lambda->captured.count; i++)
        load_captured(lambda, i);
    for (uint32_t i = 0, slot = 1; i < declared.count;
         slot += kind_slots(class_kind(declared.parameters[i++]))) {
        const Class *dynamic = lambda->dynamic.parameters[i];
        spin_load(spinner, class_kind(declared.parameters[i]), slot);
        cast(spinner, declared.parameters[i], dynamic);
        if (!class_is_subtype(dynamic, declared.parameters[i]) ||
            !convert(spinner, dynamic, lambda->target.parameters[lambda->captured.count + i]))
            return false;
    }
    spin_call(spinner, lambda->named, lambda->method);
    if (!convert_result(lambda, declared.result))
        return false;
    spin_return(spinner, class_kind(declared.result));
    spin_method(spinner, (SpunMethod){ access, spinner->site.name->text, descriptor->text, declared.slots + 1,
                                       lambda->target.slots + SPARE_OPERANDS });
    return true;
}

static const char *constructor_descriptor(const Spinner *spinner)
{
    const char *text = spinner->site.descriptor->text;
    return arena_format(spinner->arena, "%.*sV", (int)(descriptor_result(text) - text), text);
}

static void write_fields_and_constructor(Lambda *lambda)
{
    Spinner *spinner = lambda->spinner;
    const char *type = spinner->site.descriptor->text + 1;
    lambda->fields = ARENA_ARRAY(spinner->arena, uint16_t, lambda->captured.count);
    for (uint32_t i = 0, slot = 1; *type != ')'; i++, type = descriptor_skip_type(type)) {
        const char *name = arena_format(spinner->arena, "arg$%u", i + 1);
        const char *descriptor =
            arena_copy_text(spinner->arena, type, (size_t)(descriptor_skip_type(type) - type));
        spin_field(spinner, ACCESS_PRIVATE | ACCESS_FINAL, name, descriptor);
        lambda->fields[i] = spin_own_member(spinner, TAG_FIELD, name, descriptor);
        spin_instruction(spinner, OP_ALOAD_0);
        spin_load(spinner, kind_of_letter(*type), slot);
        spin_with_operand(spinner, OP_PUTFIELD, lambda->fields[i]);
        slot += kind_slots(kind_of_letter(*type));
    }
    spin_return(spinner, KIND_VOID);
    spin_method(spinner, (SpunMethod){ ACCESS_PRIVATE, "<init>", constructor_descriptor(spinner),
                                       lambda->captured.slots + 1, 3 });
}

static void write_factory(const Lambda *lambda)
{
    Spinner *spinner = lambda->spinner;
    const Signature *captured = &lambda->captured;
    spin_with_operand(spinner, OP_NEW, spinner->this_index);
    spin_instruction(spinner, OP_DUP);
    for (uint32_t i = 0, slot = 0; i < captured->count;
         slot += kind_slots(class_kind(captured->parameters[i++])))
        spin_load(spinner, class_kind(captured->parameters[i]), slot);
    spin_with_operand(spinner, OP_INVOKESPECIAL,
                      spin_own_member(spinner, TAG_METHOD, "<init>", constructor_descriptor(spinner)));
    spin_return(spinner, KIND_REFERENCE);
    spin_method(spinner, (SpunMethod){ ACCESS_PRIVATE | ACCESS_STATIC, "new", spinner->site.descriptor->text,
                                       captured->slots, captured->slots + 2 });
}

static void write_captured_array(const Lambda *lambda)
{
    Spinner *spinner = lambda->spinner;
    spin_with_operand(spinner, OP_SIPUSH, (uint16_t)lambda->captured.count);
    spin_with_operand(spinner, OP_ANEWARRAY, spin_class_constant(spinner, core.object));
    for (uint32_t i = 0; i < lambda->captured.count; i++) {
        spin_instruction(spinner, OP_DUP);
        spin_with_operand(spinner, OP_SIPUSH, (uint16_t)i);
        load_captured(lambda, i);
        if (class_is_primitive(lambda->captured.parameters[i]))
            box(spinner, class_kind(lambda->captured.parameters[i]));
        spin_instruction(spinner, OP_AASTORE);
    }
}

#define TEXT "Ljava/lang/String;"

/* Only for a target that is declared where it is named, and not dispatched: then the handle is as written. */
static bool write_replacement(const Lambda *lambda)
{
    static KnownMethod construct =
        KNOWN_METHOD("java/lang/invoke/SerializedLambda", "<init>",
                     "(Ljava/lang/Class;" TEXT TEXT TEXT "I" TEXT TEXT TEXT TEXT "[Ljava/lang/Object;)V");
    Spinner *spinner = lambda->spinner;
    const Method *constructor = known_method(spinner->thread, &construct);
    if (lambda->named != lambda->method->holder ||
        (lambda->kind != REFERENCE_INVOKE_STATIC && lambda->kind != REFERENCE_NEW_INVOKE_SPECIAL))
        return false;
    spin_with_operand(spinner, OP_NEW, spin_class_constant(spinner, constructor->holder));
    spin_instruction(spinner, OP_DUP);
    spin_with_operand(spinner, OP_LDC_W, spin_class_constant(spinner, spinner->user));
    spin_text(spinner, lambda->captured.result->name->text);
    spin_text(spinner, spinner->site.name->text);
    spin_text(spinner, type_argument(spinner, 0)->text);
    spin_with_operand(spinner, OP_SIPUSH, lambda->kind);
    spin_text(spinner, lambda->named->name->text);
    spin_text(spinner, lambda->method->name->text);
    spin_text(spinner, lambda->method->descriptor->text);
    spin_text(spinner, type_argument(spinner, 2)->text);
    write_captured_array(lambda);
    spin_call(spinner, constructor->holder, constructor);
    spin_return(spinner, KIND_REFERENCE);
    spin_method(spinner, (SpunMethod){ ACCESS_PRIVATE | ACCESS_FINAL, "writeReplace", "()Ljava/lang/Object;",
                                       1, SPARE_OPERANDS + 2 });
    return true;
}

/* ---- The class ---- */

static bool captures_fit(const Lambda *lambda)
{
    bool has_receiver =
        lambda->kind != REFERENCE_INVOKE_STATIC && lambda->kind != REFERENCE_NEW_INVOKE_SPECIAL;
    if (lambda->captured.count + lambda->dynamic.count != lambda->target.count)
        return false;
    for (uint32_t i = 0; i < lambda->captured.count; i++) {
        const Class *captured = lambda->captured.parameters[i];
        if (captured != lambda->target.parameters[i] &&
            !(i == 0 && has_receiver && class_is_subtype(captured, lambda->named)))
            return false;
    }
    return !has_receiver || lambda->captured.count || !class_is_primitive(lambda->dynamic.parameters[0]);
}

static bool start_lambda(Lambda *lambda)
{
    Spinner *spinner = lambda->spinner;
    const Symbol *dynamic = type_argument(spinner, 2);
    if (!dynamic || spinner->site.name->text[0] == '<' || !find_target(lambda) ||
        !signature_load(spinner->thread, spinner->user, spinner->site.descriptor, &lambda->captured) ||
        !signature_load(spinner->thread, spinner->user, dynamic, &lambda->dynamic) ||
        !class_is_interface(lambda->captured.result) || !captures_fit(lambda))
        return false;
    spinner_start_beside_user(spinner, "$$Lambda");
    VECTOR_PUSH(spinner->arena, &spinner->interfaces, lambda->captured.result);
    write_fields_and_constructor(lambda);
    return write_forwarder(lambda, type_argument(spinner, 0), ACCESS_PUBLIC);
}

static bool is_serializable(const Spinner *spinner)
{
    VECTOR_FOR_EACH (interface, &spinner->interfaces) {
        if (class_is_subtype(*interface, core.serializable))
            return true;
    }
    return false;
}

/* With nothing captured, the one instance is the appendix, and the adapter only returns it. Otherwise the
 * factory is the last method, and is left out of the count so that reflection does not see it. */
static Method *finish_lambda(const Lambda *lambda)
{
    static KnownMethod identity =
        KNOWN_METHOD("java/util/Objects", "requireNonNull", "(Ljava/lang/Object;)Ljava/lang/Object;");
    Spinner *spinner = lambda->spinner;
    if (lambda->captured.count)
        write_factory(lambda);
    Class *class = spinner_define(spinner, true);
    if (!class)
        return nullptr;
    if (lambda->captured.count)
        return &class->methods[--class->method_count];
    spinner->appendix = handle_new(spinner->thread, heap_new_instance(spinner->thread, class));
    return known_method(spinner->thread, &identity);
}

Method *spin_lambda(Spinner *spinner)
{
    Lambda lambda = { .spinner = spinner };
    bool is_plain =
        spinner->argument_count == REQUIRED_ARGUMENTS && start_lambda(&lambda) && !is_serializable(spinner);
    return is_plain ? finish_lambda(&lambda) : nullptr;
}

/* Negative if it is absent. */
static int32_t take_number(const Spinner *spinner, uint32_t *position)
{
    uint16_t index = spinner_argument(spinner, (*position)++, TAG_INTEGER);
    return index ? (int32_t)constant_bits(&spinner->user->file, index) : -1;
}

static bool add_marker(Spinner *spinner, uint32_t position)
{
    uint16_t index = spinner_argument(spinner, position, TAG_CLASS);
    Class *marker = index ? resolve_class(spinner->thread, spinner->user, index) : nullptr;
    VECTOR_FOR_EACH (interface, &spinner->interfaces) {
        if (*interface == marker)
            return true;
    }
    VECTOR_PUSH(spinner->arena, &spinner->interfaces, marker);
    return marker && class_is_interface(marker);
}

static bool add_bridge(const Lambda *lambda, uint32_t first, uint32_t position)
{
    const Symbol *descriptor = type_argument(lambda->spinner, position);
    for (uint32_t earlier = first; earlier < position; earlier++) {
        if (descriptor == type_argument(lambda->spinner, earlier))
            return false;
    }
    return descriptor != type_argument(lambda->spinner, 0) &&
           write_forwarder(lambda, descriptor, ACCESS_PUBLIC | ACCESS_BRIDGE);
}

Method *spin_lambda_with_options(Spinner *spinner)
{
    Lambda lambda = { .spinner = spinner };
    uint32_t position = REQUIRED_ARGUMENTS;
    int32_t options = take_number(spinner, &position);
    bool is_plain = options >= 0 && start_lambda(&lambda);
    int32_t count = options & OPTION_MARKERS ? take_number(spinner, &position) : 0;
    for (; is_plain && count != 0; count--)
        is_plain = add_marker(spinner, position++);
    count = options & OPTION_BRIDGES ? take_number(spinner, &position) : 0;
    for (uint32_t first = position; is_plain && count != 0; count--)
        is_plain = add_bridge(&lambda, first, position++);
    if (!is_plain || position != spinner->argument_count)
        return nullptr;
    if (!(options & OPTION_SERIALIZABLE))
        return is_serializable(spinner) ? nullptr : finish_lambda(&lambda);
    if (!is_serializable(spinner))
        VECTOR_PUSH(spinner->arena, &spinner->interfaces, core.serializable);
    return write_replacement(&lambda) ? finish_lambda(&lambda) : nullptr;
}
