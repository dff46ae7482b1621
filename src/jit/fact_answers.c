/* fact_answers.c: the oracle's answers about classes, members and constants. */
#include "archive/archive.h"
#include "jit/archived/archived_code.h"
#include "jit/control/control.h"
#include "jit/optimizer_answers.h"
#include "link/loader.h"
#include "link/resolve.h"

static bool class_is_exact(const Class *class)
{
    while (class_is_array(class))
        class = class_component(class);
    return class_is_primitive(class) || (class->access & ACCESS_FINAL);
}

void answer_class_info(LiveOracle *live, const uint32_t *arguments, ClassInfo *answer)
{
    const Class *class = live_class(live, arguments[0]);
    *answer = (ClassInfo){
        .name = class->name->text,
        .instance_size = class->head.instance_size,
        .depth = class->head.depth,
        .access = class->access,
        .shape = class->head.shape,
        .element_kind = class->head.element_kind,
        .is_secondary = class->is_secondary,
        .has_finalizer = class->has_finalizer,
        .is_exact = class_is_exact(class),
    };
    answer->super = live_class_id(live, class->super);
    answer->component = live_class_id(live, class_component(class));
}

void answer_is_initialized(LiveOracle *live, const uint32_t *arguments, Number *answer)
{
    answer->value = class_is_initialized(live_class(live, arguments[0]));
}

void answer_method_info(LiveOracle *live, const uint32_t *arguments, MethodInfo *answer)
{
    const Method *method = live_method(live, arguments[0]);
    *answer = (MethodInfo){
        .name = method->name->text,
        .descriptor = method->descriptor->text,
        .holder = live_class_id(live, method->holder),
        .code_length = method->code_length,
        .access = method->access,
        .annotations = method->annotations,
        .intrinsic = method->intrinsic,
        .command = control_inlining(live->root, live->level, method),
        .has_run = method->body != nullptr,
        .is_leaf_routine = method->is_leaf_routine,
    };
}

void answer_bytecode(LiveOracle *live, const uint32_t *arguments, Bytecode *answer)
{
    const MethodBody *body = live_method(live, arguments[0])->body;
    if (!body)
        return;
    *answer = body->code;
    VECTOR_PUSH(live->oracle.arena, &live->sources, method_narrow(body->method));
}

/* ---- Fields ---- */

/* An instruction that resolves the field also checks it against its own kind, and only the index is known
 * here. So the field counts as resolved if any instruction with that index has found it acceptable, and
 * none has not. */
static const Field *field_at_index(const Method *user, uint16_t index)
{
    const MethodBody *body = user->body;
    const uint8_t *bytes = body->code.bytes;
    const Field *field = nullptr;
    uint32_t opcodes_seen = 0;
    for (uint32_t bci = 0; bci < body->code.length; bci += bytecode_length(bytes, bci)) {
        uint32_t variant = (uint32_t)bytes[bci] - OP_GETSTATIC;
        if (variant > OP_PUTFIELD - OP_GETSTATIC || read_u2(bytes + bci + 1) != index ||
            (opcodes_seen >> variant & 1))
            continue;
        opcodes_seen |= 1U << variant;
        field = resolved_field_access(body, bci);
        if (!field)
            return nullptr;
    }
    return field;
}

/* Compiled code checks for itself that the instruction is static exactly if the field is, so only a final
 * field can be acceptable to one instruction and not to another. */
static const Field *resolved_field(const Method *user, uint16_t index)
{
    const Field *field = RESOLVED(const Field, user->holder, index);
    if (field && !(field->access & ACCESS_FINAL))
        return field;
    return field && user->holder->is_trusted ? field : field_at_index(user, index);
}

static bool is_in_package(const Class *class, const char *prefix)
{
    return class->loader == boot_loader && strncmp(class->name->text, prefix, strlen(prefix)) == 0;
}

static bool final_is_trusted(const Field *field)
{
    const Class *holder = field->holder;
    if (!(field->access & ACCESS_FINAL))
        return false;
    if (field->access & ACCESS_STATIC) /* System's streams are set natively. */
        return field->kind != KIND_REFERENCE || holder->loader != boot_loader ||
               !symbol_is(holder->name, "java/lang/System");
    if (holder == core.class) /* The VM sets these as it makes the mirror. */
        return field->kind != KIND_REFERENCE || symbol_is(field->name, "componentType");
    if (field_is_call_site_target(field))
        return false;
    return field_is_trusted_final(field) || is_in_package(holder, "java/lang/invoke/") ||
           is_in_package(holder, "sun/invoke/") || is_in_package(holder, "jdk/internal/foreign/") ||
           is_in_package(holder, "jdk/internal/reflect/") ||
           is_in_package(holder, "jdk/internal/vm/vector/") ||
           strncmp(holder->name->text, "jdk/incubator/vector/", strlen("jdk/incubator/vector/")) == 0 ||
           is_in_package(holder, "java/util/concurrent/atomic/") ||
           (holder->package == core.object->package && !class_is_subtype(holder, core.thread));
}

void live_describe_field(LiveOracle *live, const Field *field, FieldInfo *answer)
{
    bool is_stable = field->annotations & ANNOTATION_STABLE;
    *answer = (FieldInfo){
        .holder = live_class_id(live, field->holder),
        .offset = field->offset,
        .kind = field->kind,
        .is_resolved = true,
        .is_static = field->access & ACCESS_STATIC,
        .is_volatile = field->access & ACCESS_VOLATILE,
        .is_final = field->access & ACCESS_FINAL,
        .is_constant = is_stable || final_is_trusted(field),
        .is_stable = is_stable,
        .is_weak = field->holder == core.reference && symbol_is(field->name, "referent"),
    };
    if (live->is_optimizing)
        answer->type = live_class_id(live, live_declared_class(field->holder, field->descriptor->text));
}

void answer_field(LiveOracle *live, const uint32_t *arguments, FieldInfo *answer)
{
    const Field *field = resolved_field(live_method(live, arguments[0]), (uint16_t)arguments[1]);
    if (field)
        live_describe_field(live, field, answer);
}

void answer_field_value(LiveOracle *live, const uint32_t *arguments, Constant *answer)
{
    *answer = (Constant){ .kind = KIND_VOID };
    const Field *field = resolved_field(live_method(live, arguments[0]), (uint16_t)arguments[1]);
    if (!field)
        return;
    bool is_static = field->access & ACCESS_STATIC;
    const Object *object = is_static ? class_mirror(field->holder) : live_object(live, arguments[2]);
    if (is_static ? !class_is_initialized(field->holder) : !object_is_instance(object, field->holder))
        return;
    bool is_final = final_is_trusted(field);
    if (!is_final && !(field->annotations & ANNOTATION_STABLE))
        return;

    /* A zero may yet be replaced, in a stable field or by a constructor that is still running. */
    Constant value = live_constant_at(live, field->kind, (const uint8_t *)object + field->offset);
    if (archive_is_training && training_value_may_vary(field, value))
        return;
    if (value.bits != 0 || (is_final && (is_static || object_class(object) == core.string ||
                                         field->holder == core.class || field->kind != KIND_REFERENCE)))
        *answer = value;
}

/* ---- Constants and calls ---- */

void answer_class_reference(LiveOracle *live, const uint32_t *arguments, Number *answer)
{
    Class *user = live_method(live, arguments[0])->holder;
    answer->value = live_class_id(live, RESOLVED(Class, user, arguments[1])).index;
}

void answer_constant(LiveOracle *live, const uint32_t *arguments, Constant *answer)
{
    Slot value = {};
    Kind kind = resolved_constant(live_method(live, arguments[0])->holder, (uint16_t)arguments[1], &value);
    *answer = live_constant_at(live, kind_on_stack(kind), &value);
}

void answer_call(LiveOracle *live, const uint32_t *arguments, CallInfo *answer)
{
    ResolvedCall call = resolved_call(live_method(live, arguments[0])->body, arguments[1]);
    if (call.dispatch == DISPATCH_UNRESOLVED)
        return;
    answer->method = live_method_id(live, call.method);
    answer->named_class = live_class_id(live, call.named_class);
    answer->appendix = live_object_id(live, call.appendix ? reference_decode(*call.appendix) : nullptr);
    answer->dispatch = call.dispatch;
    answer->checks_named_class = call.checks_named_class;
    if (call.dispatch == DISPATCH_VIRTUAL || call.dispatch == DISPATCH_INTERFACE)
        answer->dispatch_index = call.method->dispatch_index;
}

/* ---- Types and objects ---- */

void answer_is_subtype(LiveOracle *live, const uint32_t *arguments, Number *answer)
{
    answer->value = class_is_subtype(live_class(live, arguments[0]), live_class(live, arguments[1]));
}

void answer_array_class(LiveOracle *live, const uint32_t *arguments, Number *answer)
{
    answer->value = live_class_id(live, class_widen(live_class(live, arguments[0])->head.array)).index;
}

void answer_primitive_array_class(LiveOracle *live, const uint32_t *arguments, Number *answer)
{
    answer->value = live_class_id(live, core.array[arguments[0]]).index;
}

void answer_select(LiveOracle *live, const uint32_t *arguments, Number *answer)
{
    const Class *receiver = live_class(live, arguments[0]);
    Method *method = live_method(live, arguments[1]);
    if (receiver->head.state == CLASS_LOADED || class_is_interface(receiver) ||
        !class_is_subtype(receiver, method->holder))
        return;
    const Method *target = class_select(receiver, method);
    if (target && !(target->access & ACCESS_ABSTRACT))
        answer->value = live_method_id(live, target).index;
}

void answer_mirror(LiveOracle *live, const uint32_t *arguments, Number *answer)
{
    answer->value = live_object_id(live, class_mirror(live_class(live, arguments[0]))).index;
}

void answer_object_info(LiveOracle *live, const uint32_t *arguments, ObjectInfo *answer)
{
    const Object *object = live_object(live, arguments[0]);
    const Class *class = object_class(object);
    answer->class = live_class_id(live, class);
    if (class == core.class)
        answer->mirrored = live_class_id(live, mirror_class(object));
    if (class_is_array(class))
        answer->array_length = array_length(object);
}

void answer_mirror_class_offset(LiveOracle *, const uint32_t *, Number *answer)
{
    answer->value = injected.mirror_class;
}
