/* null_messages.c: the message of a NullPointerException that an instruction threw. */
#include "base/flags.h"
#include "classfile/code_flow.h"
#include "classfile/descriptor.h"
#include "jdk/stack_traces.h"
#include "jdk/support.h"
#include "link/resolve.h"

/* How many steps back the null's source is described. */
constexpr uint32_t DETAIL_LIMIT = 5;

typedef struct {
    Arena *arena;
    const MethodBody *body;
    const Class *class;
    const uint8_t *code;
    OperandFlow flow;
} Analysis;

static NameAndType member_at(const Analysis *analysis, uint32_t bci)
{
    return constant_name_and_type(analysis->class, read_u2(analysis->code + bci + 1));
}

/* Object and String go without their package. In a parameter, so do the longer names that start so. */
static const char *abbreviated(const char *name, bool is_parameter)
{
    constexpr size_t length = sizeof "java.lang.Object" - 1;
    bool is_common =
        strncmp(name, "java.lang.Object", length) == 0 || strncmp(name, "java.lang.String", length) == 0;
    return is_common && (is_parameter || !name[length]) ? name + strlen("java.lang.") : name;
}

static const char *owner_at(const Analysis *analysis, uint32_t bci)
{
    uint16_t index = constant_first(&analysis->class->file, read_u2(analysis->code + bci + 1));
    return abbreviated(symbol_dotted(analysis->arena, class_constant_name(analysis->class, index)), false);
}

static const char *method_at(const Analysis *analysis, uint32_t bci)
{
    NameAndType member = member_at(analysis, bci);
    const char *parameters = "";
    for (const char *type = member.descriptor->text + 1; *type != ')'; type = descriptor_skip_type(type))
        parameters = arena_format(analysis->arena, "%s%s%s", parameters, *parameters ? ", " : "",
                                  abbreviated(type_external_name(analysis->arena, type), true));
    return arena_format(analysis->arena, "%s.%s(%s)", owner_at(analysis, bci), member.name->text, parameters);
}

static const char *declared_local_name(const Analysis *analysis, uint32_t bci, uint32_t slot)
{
    AttributeTable table = attribute_table(
        class_file_attribute(&analysis->class->file, analysis->body->code_attributes, "LocalVariableTable"),
        5);
    for (uint32_t row = 0; row < table.count; row++) {
        uint16_t name = table_cell(table, row, 2);
        if (table_cell(table, row, 4) == slot &&
            bci - table_cell(table, row, 0) <= table_cell(table, row, 1) &&
            constant_tag(&analysis->class->file, name) == TAG_UTF8)
            return class_symbol(analysis->class, name)->text;
    }
    return nullptr;
}

static bool is_assigned_before(const Analysis *analysis, uint32_t end, uint32_t slot)
{
    for (uint32_t bci = 0; bci < end; bci += bytecode_length(analysis->code, bci)) {
        LocalAccess local = bytecode_local_access(analysis->code, bci);
        if (local.action == LOCAL_STORE && local.index == slot)
            return true;
    }
    return false;
}

static const char *local_name(const Analysis *analysis, uint32_t bci, uint32_t slot)
{
    const char *declared = declared_local_name(analysis, bci, slot);
    if (declared)
        return declared;
    const Method *method = analysis->body->method;
    if (slot >= method->argument_slots || is_assigned_before(analysis, bci, slot))
        return arena_format(analysis->arena, "<local%u>", slot);
    uint32_t first_slot = !method_is_static(method);
    if (slot < first_slot)
        return "this";
    uint32_t number = 0;
    for (const char *type = method->descriptor->text + 1; first_slot <= slot;
         type = descriptor_skip_type(type)) {
        first_slot += kind_slots(kind_of_letter(*type));
        number++;
    }
    return arena_format(analysis->arena, "<parameter%u>", number);
}

/* The instruction that pushed the operand `depth` slots below the top, or -1. A cast passes its own on. */
static int32_t producer_of(const Analysis *analysis, uint32_t bci, uint32_t depth)
{
    const OperandStack *stack = analysis->flow.before[bci];
    for (; stack && stack->depth > 0 && depth > 0; depth--)
        stack = stack->below;
    if (!stack || stack->depth == 0 || stack->producer == NO_PRODUCER)
        return -1;
    bool is_cast = analysis->code[stack->producer] == OP_CHECKCAST && stack->producer < bci;
    return is_cast ? producer_of(analysis, stack->producer, 0) : stack->producer;
}

static bool is_named_invoke(Opcode opcode)
{
    return opcode >= OP_INVOKEVIRTUAL && opcode <= OP_INVOKEINTERFACE;
}

static const char *describe_operand(const Analysis *analysis, uint32_t user, uint32_t depth, uint32_t detail)
{
    int32_t producer = detail ? producer_of(analysis, user, depth) : -1;
    if (producer < 0)
        return nullptr;
    uint32_t bci = (uint32_t)producer;
    const uint8_t *instruction = analysis->code + bci;
    LocalAccess local = bytecode_local_access(analysis->code, bci);
    if (local.action == LOCAL_LOAD)
        return local_name(analysis, bci, local.index);
    if (*instruction >= OP_ICONST_M1 && *instruction <= OP_ICONST_5)
        return arena_format(analysis->arena, "%d", *instruction - OP_ICONST_0);
    if (is_named_invoke(*instruction))
        return method_at(analysis, bci);
    switch (*instruction) {
    case OP_ACONST_NULL:
        return "null";
    case OP_BIPUSH:
        return arena_format(analysis->arena, "%d", (int8_t)instruction[1]);
    case OP_SIPUSH:
        return arena_format(analysis->arena, "%d", (int16_t)read_u2(instruction + 1));
    case OP_GETSTATIC:
        return arena_format(analysis->arena, "%s.%s", owner_at(analysis, bci),
                            member_at(analysis, bci).name->text);
    case OP_GETFIELD: {
        const char *object = describe_operand(analysis, bci, 0, detail - 1);
        return arena_format(analysis->arena, "%s%s%s", object ? object : "", object ? "." : "",
                            member_at(analysis, bci).name->text);
    }
    case OP_IALOAD:
    case OP_AALOAD: {
        const char *array = describe_operand(analysis, bci, 1, detail - 1);
        const char *index = describe_operand(analysis, bci, 0, detail);
        return arena_format(analysis->arena, "%s[%s]", array ? array : "...", index ? index : "...");
    }
    default:
        return nullptr;
    }
}

/* What the instruction could not do, and how deep its null operand lay. Null if it needs no object. */
static const char *describe_action(const Analysis *analysis, uint32_t bci, uint32_t *depth)
{
    static const char *const elements[] = { "int",    "long",         "float", "double",
                                            "object", "byte/boolean", "char",  "short" };
    Opcode opcode = analysis->code[bci];
    if (opcode >= OP_IALOAD && opcode <= OP_SALOAD) {
        *depth = 1;
        return arena_format(analysis->arena, "load from %s array", elements[opcode - OP_IALOAD]);
    }
    if (opcode >= OP_IASTORE && opcode <= OP_SASTORE) {
        *depth = opcode == OP_LASTORE || opcode == OP_DASTORE ? 3 : 2;
        return arena_format(analysis->arena, "store to %s array", elements[opcode - OP_IASTORE]);
    }
    if (is_named_invoke(opcode) && opcode != OP_INVOKESTATIC &&
        member_at(analysis, bci).name->text[0] != '<') {
        *depth = descriptor_parameter_slots(member_at(analysis, bci).descriptor->text);
        return arena_format(analysis->arena, "invoke \"%s\"", method_at(analysis, bci));
    }
    switch (opcode) {
    case OP_ARRAYLENGTH:
        return "read the array length";
    case OP_ATHROW:
        return "throw exception";
    case OP_MONITORENTER:
        return "enter synchronized block";
    case OP_MONITOREXIT:
        return "exit synchronized block";
    case OP_GETFIELD:
        return arena_format(analysis->arena, "read field \"%s\"", member_at(analysis, bci).name->text);
    case OP_PUTFIELD:
        *depth = kind_slots(kind_of_letter(member_at(analysis, bci).descriptor->text[0]));
        return arena_format(analysis->arena, "assign field \"%s\"", member_at(analysis, bci).name->text);
    default:
        return nullptr;
    }
}

static const char *null_message(Arena *arena, const MethodBody *body, uint32_t bci)
{
    Analysis analysis = { arena, body, body->method->holder, body->code.bytes, {} };
    uint32_t depth = 0;
    const char *action = describe_action(&analysis, bci, &depth);
    if (!action)
        return nullptr;
    analysis.flow = code_flow_operands(arena, &analysis.class->file, &body->code);
    const char *source = describe_operand(&analysis, bci, depth, DETAIL_LIMIT);
    if (!source)
        return arena_format(arena, "Cannot %s", action);
    bool is_result = is_named_invoke(analysis.code[producer_of(&analysis, bci, depth)]);
    return arena_format(arena, "Cannot %s because %s\"%s\" is null", action,
                        is_result ? "the return value of " : "", source);
}

static Slot extended_message(Thread *thread, Arguments arguments)
{
    const Object *backtrace =
        object_load(argument_object(arguments, 0), FIELD_OFFSET("java/lang/Throwable", "backtrace"));
    if (!flags.ShowCodeDetailsInExceptionMessages || !backtrace || array_length(backtrace) == 0)
        return RESULT_VOID;
    TraceEntry top = *(const TraceEntry *)ARRAY_ELEMENTS(int32_t, backtrace_entries(backtrace));
    const MethodBody *body = method_widen(top.method)->body;
    if (top.follows_hidden || !body || !body->code.bytes)
        return RESULT_VOID;
    SCRATCH_ARENA(scratch);
    const char *message = null_message(&scratch, body, top.bci);
    return result_object(message ? string_from_text(thread, message) : nullptr);
}

BUILTINS(null_message_builtins, "java/lang/NullPointerException",
         { "getExtendedNPEMessage", nullptr, extended_message });
