/* objects.c: constants, fields, arrays, allocation, type tests and locks. */
#include "compiler/llvm/function.h"

/* Longer arrays are the interpreter's to make. */
constexpr uint32_t INLINE_LENGTH_LIMIT = 1 << 14;

static const Kind element_kinds[] = { KIND_INT,       KIND_LONG, KIND_FLOAT, KIND_DOUBLE,
                                      KIND_REFERENCE, KIND_BYTE, KIND_CHAR,  KIND_SHORT };

static uint16_t operand_of(const Function *function)
{
    const uint8_t *instruction = function->at->code->bytes + function->at->bci;
    return *instruction == OP_LDC || *instruction == OP_NEWARRAY ? instruction[1] : read_u2(instruction + 1);
}

static bool give_up(Function *function)
{
    llvm_exit_to_learn(function);
    return false;
}

void llvm_require_object(Function *function, const char *reference)
{
    llvm_require(function, llvm_value(function, "icmp ne i32 %s, 0", reference));
}

const char *llvm_class_of(Function *function, const char *reference)
{
    return llvm_load(function, "i32", llvm_decode(function, reference), offsetof(Object, class),
                     SPACE_HEADER);
}

void llvm_push_constant(Function *function, Constant constant)
{
    const char *text = llvm_number(function, constant.bits);
    if (constant.kind == KIND_REFERENCE && constant.bits)
        text = llvm_constant(function, RELOCATION_OBJECT, (uint32_t)constant.bits);
    else if (kind_is_floating(constant.kind))
        text = llvm_value(function, "bitcast i%u %s to %s", kind_size(constant.kind) * 8, text,
                          llvm_type(constant.kind));
    llvm_push(function, constant.kind, text);
}

/* ---- Loads and stores ---- */

void llvm_push_loaded(Function *function, Kind kind, const char *address, const char *ordering,
                      uint32_t space)
{
    const char *type = llvm_stored_type(kind);
    const char *value =
        llvm_value(function, "load %s%s, ptr %s %s, align %u, !tbaa !%u", ordering ? "atomic " : "", type,
                   address, ordering ? ordering : "", ordering ? kind_size(kind) : 1, space + 1);
    if (kind_size(kind) < sizeof(int32_t))
        value = llvm_value(function, "%s %s %s to i32",
                           kind == KIND_CHAR || kind == KIND_BOOLEAN ? "zext" : "sext", type, value);
    llvm_push(function, kind, value);
}

void llvm_store_value(Function *function, Kind kind, Operand value, const char *address, const char *ordering,
                      uint32_t space)
{
    const char *type = llvm_stored_type(kind);
    const char *text = kind == KIND_BOOLEAN ? llvm_value(function, "and i32 %s, 1", value.text) : value.text;
    if (kind_size(kind) < sizeof(int32_t))
        text = llvm_value(function, "trunc i32 %s to %s", text, type);
    if (kind == KIND_REFERENCE && !function->keeps_order)
        llvm_line(function, "fence release");
    llvm_line(function, "store %s%s %s, ptr %s %s, align %u, !tbaa !%u", ordering ? "atomic " : "", type,
              text, address, ordering ? ordering : "", ordering ? kind_size(kind) : 1, space + 1);
}

void llvm_write_barrier(Function *function, const char *object, const char *slot)
{
    const char *log = llvm_label(function);
    const char *done = llvm_label(function);
    const char *bit = llvm_value(function, "and i32 %s, %u",
                                 llvm_load(function, "i32", object, 0, SPACE_STATUS), STATUS_UNLOGGED);
    llvm_expect(function, llvm_value(function, "icmp eq i32 %s, 0", bit), log);
    llvm_line(function, "br label %%%s", done);
    llvm_place(function, log);
    llvm_line(function, "call void %s(ptr %%thread, ptr %s, ptr %s) cold, !tbaa !%u",
              llvm_service(function, SERVICE_LOG_STORE), object, slot, SPACE_STATUS + 1);
    llvm_line(function, "br label %%%s", done);
    llvm_place(function, done);
}

static bool access_field(Function *function, Opcode opcode)
{
    MethodId user = function->at->method;
    const FieldInfo *field = oracle_field(function->oracle, user, operand_of(function));
    bool is_static = opcode <= OP_PUTSTATIC;
    bool is_store = opcode == OP_PUTSTATIC || opcode == OP_PUTFIELD;
    if (!field->is_resolved || field->is_static != is_static ||
        (is_static && !oracle_is_initialized(function->oracle, field->holder)))
        return give_up(function);
    Constant constant = { .kind = KIND_VOID };
    if (opcode == OP_GETSTATIC && field->is_constant)
        constant = oracle_field_value(function->oracle, user, operand_of(function), (ObjectId){});
    if (constant.kind != KIND_VOID) {
        llvm_push_constant(function, constant);
        return true;
    }
    Operand value = is_store ? llvm_pop(function, field->kind) : (Operand){};
    const char *reference = is_static ? nullptr : llvm_pop(function, KIND_REFERENCE).text;
    if (reference)
        llvm_require_object(function, reference);
    const char *object =
        reference ? llvm_decode(function, reference)
                  : llvm_widen(function, llvm_constant(function, RELOCATION_STATICS, field->holder.index));
    const char *address = llvm_offset(function, object, field->offset);
    const char *ordering = field->is_volatile              ? "seq_cst"
                           : field->kind == KIND_REFERENCE ? "unordered"
                                                           : nullptr;
    uint32_t space = SPACE_FIELD + field->offset % FIELD_SPACES;
    if (is_store && field->kind == KIND_REFERENCE)
        llvm_write_barrier(function, object, address);
    if (is_store)
        llvm_store_value(function, field->kind, value, address, ordering, space);
    else
        llvm_push_loaded(function, field->kind, address, ordering, space);
    return true;
}

/* ---- Types ---- */

static const char *class_word(Function *function, const char *class, size_t offset)
{
    return llvm_load(function, "i32", llvm_widen(function, class), (int64_t)offset, SPACE_FIXED);
}

const char *llvm_secondary_slot(Function *function, const char *class, const char *target)
{
    const char *product =
        llvm_value(function, "mul i32 %s, %s",
                   class_word(function, class, offsetof(ClassHead, secondary_multiplier)), target);
    const char *hash = llvm_value(function, "lshr i32 %s, %u", product, SECONDARY_HASH_SHIFT);
    const char *offset = llvm_value(function, "and i32 %s, %s", hash,
                                    class_word(function, class, offsetof(ClassHead, secondary_mask)));
    return llvm_widen(function,
                      llvm_value(function, "add i32 %s, %s", offset,
                                 class_word(function, class, offsetof(ClassHead, secondary_table))));
}

static const char *ask_if_subtype(Function *function, const char *class, const char *target)
{
    const char *answer = llvm_value(function, "call i32 %s(i32 %s, i32 %s) memory(none)",
                                    llvm_service(function, SERVICE_IS_SUBTYPE), class, target);
    return llvm_value(function, "icmp ne i32 %s, 0", answer);
}

const char *llvm_is_subtype(Function *function, const char *class, ClassId super)
{
    const ClassInfo *info = oracle_class(function->oracle, super);
    const char *target = llvm_constant(function, RELOCATION_CLASS, super.index);
    if (!info->is_exact && !info->is_secondary && info->depth >= DISPLAY_SIZE)
        return ask_if_subtype(function, class, target);
    if (info->is_secondary)
        class = llvm_load(function, "i32", llvm_secondary_slot(function, class, target), 0, SPACE_FIXED);
    else if (!info->is_exact)
        class = class_word(function, class, offsetof(ClassHead, display) + info->depth * sizeof(NarrowClass));
    return llvm_value(function, "icmp eq i32 %s, %s", class, target);
}

/* Opens a block that is skipped if the i1 is true, and returns the label to close it with. */
static const char *skip_if(Function *function, const char *condition)
{
    const char *inside = llvm_label(function);
    const char *after = llvm_label(function);
    llvm_line(function, "br i1 %s, label %%%s, label %%%s", condition, after, inside);
    llvm_place(function, inside);
    return after;
}

static void rejoin(Function *function, const char *after)
{
    llvm_line(function, "br label %%%s", after);
    llvm_place(function, after);
}

/* The interpreter leaves the class unresolved for as long as it has seen only null. */
static void test_type(Function *function, Opcode opcode)
{
    ClassId class = oracle_class_reference(function->oracle, function->at->method, operand_of(function));
    const char *reference = llvm_pop(function, KIND_REFERENCE).text;
    llvm_line(function, "store i32 0, ptr %%word");
    const char *after = skip_if(function, llvm_value(function, "icmp eq i32 %s, 0", reference));
    if (!class.index) {
        llvm_exit_to_learn(function);
        llvm_place(function, after);
    } else {
        const char *matches = llvm_is_subtype(function, llvm_class_of(function, reference), class);
        if (opcode == OP_CHECKCAST)
            llvm_require(function, matches);
        llvm_line(function, "store i32 %s, ptr %%word", llvm_value(function, "zext i1 %s to i32", matches));
        rejoin(function, after);
    }
    if (opcode == OP_CHECKCAST)
        llvm_push(function, KIND_REFERENCE, reference);
    else
        llvm_push(function, KIND_INT, llvm_value(function, "load i32, ptr %%word"));
}

/* ---- Arrays ---- */

static const char *length_of(Function *function, const char *reference)
{
    llvm_require_object(function, reference);
    const char *address = llvm_offset(function, llvm_decode(function, reference), offsetof(Array, length));
    return llvm_value(function, "load i32, ptr %s, !tbaa !%u, !range !{i32 0, i32 %d}", address,
                      SPACE_HEADER + 1, INT32_MAX);
}

/* Object is the one class of depth 0 that is not secondary, and the first in every display. */
static void check_store(Function *function, const char *array, const char *value)
{
    const char *after_null = skip_if(function, llvm_value(function, "icmp eq i32 %s, 0", value));
    const char *component =
        class_word(function, llvm_class_of(function, array), offsetof(ClassHead, component));
    const char *after_any =
        skip_if(function, llvm_value(function, "icmp eq i32 %s, %s", component,
                                     class_word(function, component, offsetof(ClassHead, display))));
    const char *class = llvm_class_of(function, value);
    const char *after_same = skip_if(function, llvm_value(function, "icmp eq i32 %s, %s", class, component));
    llvm_require(function, ask_if_subtype(function, class, component));
    rejoin(function, after_same);
    rejoin(function, after_any);
    rejoin(function, after_null);
}

/* A boolean array takes only the low bit. */
static const char *fit_to_array(Function *function, const char *array, const char *value)
{
    const char *kind = llvm_load(function, "i8", llvm_widen(function, llvm_class_of(function, array)),
                                 offsetof(ClassHead, element_kind), SPACE_FIXED);
    const char *mask = llvm_value(function, "select i1 %s, i32 1, i32 -1",
                                  llvm_value(function, "icmp eq i8 %s, %u", kind, KIND_BOOLEAN));
    return llvm_value(function, "and i32 %s, %s", value, mask);
}

static void access_element(Function *function, Kind kind, bool is_store)
{
    Operand value = is_store ? llvm_pop(function, kind) : (Operand){};
    const char *index = llvm_pop(function, KIND_INT).text;
    const char *array = llvm_pop(function, KIND_REFERENCE).text;
    llvm_require(function, llvm_value(function, "icmp ult i32 %s, %s", index, length_of(function, array)));
    const char *object = llvm_decode(function, array);
    const char *elements = llvm_offset(function, object, array_base_offset(kind));
    const char *address = llvm_value(function, "getelementptr %s, ptr %s, i64 %s", llvm_stored_type(kind),
                                     elements, llvm_value(function, "zext nneg i32 %s to i64", index));
    const char *ordering = kind == KIND_REFERENCE ? "unordered" : nullptr;
    if (!is_store) {
        llvm_push_loaded(function, kind, address, ordering, SPACE_ELEMENT + kind);
        return;
    }
    if (kind == KIND_REFERENCE) {
        check_store(function, array, value.text);
        llvm_write_barrier(function, object, address);
    } else if (kind == KIND_BYTE) {
        value.text = fit_to_array(function, array, value.text);
    }
    llvm_store_value(function, kind, value, address, ordering, SPACE_ELEMENT + kind);
}

/* ---- Allocation ---- */

static const char *allocate(Function *function, ClassId class, const char *size)
{
    const char *refill = llvm_label(function);
    const char *done = llvm_label(function);
    const char *top =
        llvm_load(function, "i64", "%thread", offsetof(ThreadHead, allocation_top), SPACE_THREAD);
    const char *end =
        llvm_load(function, "i64", "%thread", offsetof(ThreadHead, allocation_end), SPACE_THREAD);
    const char *next = llvm_value(function, "add i64 %s, %s", top, size);
    llvm_expect(function, llvm_value(function, "icmp ule i64 %s, %s", next, end), refill);
    llvm_store(function, "i64", next, "%thread", offsetof(ThreadHead, allocation_top), SPACE_THREAD);
    llvm_line(function, "store i64 %s, ptr %%address", top);
    llvm_line(function, "br label %%%s", done);
    llvm_place(function, refill);
    const char *found = llvm_value(function, "call i64 %s(ptr %%thread, i64 %s) cold",
                                   llvm_service(function, SERVICE_ALLOCATE), size);
    llvm_require(function, llvm_value(function, "icmp ne i64 %s, 0", found));
    llvm_line(function, "store i64 %s, ptr %%address", found);
    rejoin(function, done);
    const char *address = llvm_value(function, "load i64, ptr %%address");
    const char *reference =
        llvm_value(function, "trunc nuw i64 %s to i32",
                   llvm_value(function, "lshr exact i64 %s, %u", address, REFERENCE_SHIFT));
    llvm_line(function, "call void @llvm.assume(i1 %s)",
              llvm_value(function, "icmp ne i32 %s, 0", reference));
    llvm_store(function, "i32", llvm_constant(function, RELOCATION_CLASS, class.index),
               llvm_decode(function, reference), offsetof(Object, class), SPACE_HEADER);
    llvm_push(function, KIND_REFERENCE, reference);
    return reference;
}

static bool leave_to_interpreter(Function *function)
{
    llvm_line(function, "br label %%%s", llvm_exit(function));
    return false;
}

/* What follows is still translated, so that its loops can be entered. */
static bool leave_allocation(Function *function, uint32_t operand_count)
{
    leave_to_interpreter(function);
    function->at->depth -= operand_count;
    if (!function->at->caller)
        llvm_expect_resumption(function, KIND_REFERENCE);
    return false;
}

static bool new_instance(Function *function)
{
    ClassId class = oracle_class_reference(function->oracle, function->at->method, operand_of(function));
    if (!class.index || !oracle_is_initialized(function->oracle, class))
        return give_up(function);
    const ClassInfo *info = oracle_class(function->oracle, class);
    if (info->has_finalizer || (info->access & (ACCESS_ABSTRACT | ACCESS_INTERFACE)))
        return leave_allocation(function, 0);
    allocate(function, class, llvm_number(function, info->instance_size));
    return true;
}

static bool new_array(Function *function, Opcode opcode)
{
    Oracle *oracle = function->oracle;
    ClassId class =
        opcode == OP_NEWARRAY
            ? oracle_primitive_array_class(oracle, kind_of_newarray_operand((uint8_t)operand_of(function)))
            : oracle_class_reference(oracle, function->at->method, operand_of(function));
    if (class.index && opcode == OP_ANEWARRAY)
        class = oracle_array_class(oracle, class);
    if (!class.index)
        return give_up(function);
    Kind kind = oracle_class(oracle, class)->element_kind;
    const char *length = llvm_pop(function, KIND_INT).text;
    llvm_require(function, llvm_value(function, "icmp ult i32 %s, %u", length, INLINE_LENGTH_LIMIT));
    const char *bytes = llvm_value(function, "mul i64 %s, %u",
                                   llvm_value(function, "zext i32 %s to i64", length), kind_size(kind));
    const char *padded =
        llvm_value(function, "add i64 %s, %u", bytes, array_base_offset(kind) + OBJECT_ALIGNMENT - 1);
    const char *array =
        allocate(function, class, llvm_value(function, "and i64 %s, -%u", padded, OBJECT_ALIGNMENT));
    llvm_store(function, "i32", length, llvm_decode(function, array), offsetof(Array, length), SPACE_HEADER);
    return true;
}

static void use_lock(Function *function, Service service)
{
    const char *reference = llvm_pop(function, KIND_REFERENCE).text;
    llvm_require_object(function, reference);
    const char *done =
        llvm_value(function, "call i32 %s(ptr %%thread, i32 %s)", llvm_service(function, service), reference);
    llvm_require(function, llvm_value(function, "icmp ne i32 %s, 0", done));
}

bool llvm_object_instruction(Function *function, Opcode opcode)
{
    Constant constant = {};
    switch (opcode) {
    case OP_LDC ... OP_LDC2_W:
        constant = oracle_constant(function->oracle, function->at->method, operand_of(function));
        if (constant.kind == KIND_VOID)
            return give_up(function);
        llvm_push_constant(function, constant);
        return true;
    case OP_IALOAD ... OP_SALOAD:
        access_element(function, element_kinds[opcode - OP_IALOAD], false);
        return true;
    case OP_IASTORE ... OP_SASTORE:
        access_element(function, element_kinds[opcode - OP_IASTORE], true);
        return true;
    case OP_GETSTATIC ... OP_PUTFIELD:
        return access_field(function, opcode);
    case OP_NEW:
        return new_instance(function);
    case OP_NEWARRAY ... OP_ANEWARRAY:
        return new_array(function, opcode);
    case OP_MULTIANEWARRAY:
        return leave_allocation(function, function->at->code->bytes[function->at->bci + 3]);
    case OP_ARRAYLENGTH:
        llvm_push(function, KIND_INT, length_of(function, llvm_pop(function, KIND_REFERENCE).text));
        return true;
    case OP_CHECKCAST ... OP_INSTANCEOF:
        test_type(function, opcode);
        return true;
    case OP_MONITORENTER ... OP_MONITOREXIT:
        use_lock(function, opcode == OP_MONITORENTER ? SERVICE_LOCK : SERVICE_UNLOCK);
        return true;
    default:
        return leave_to_interpreter(function);
    }
}
