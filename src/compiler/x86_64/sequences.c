#include "compiler/x86_64/sequences.h"

const Register integer_argument_registers[INTEGER_ARGUMENT_REGISTERS] = { RDI, RSI, RDX, RCX, R8, R9 };

Operand argument_next(ArgumentCursor *cursor, Kind kind)
{
    bool is_floating = kind_is_floating(kind);
    uint32_t index = is_floating ? cursor->floatings++ : cursor->integers++;
    if (is_floating && index < FLOATING_ARGUMENT_REGISTERS)
        return in_register((Register)(XMM0 + index));
    if (!is_floating && index < INTEGER_ARGUMENT_REGISTERS)
        return in_register(integer_argument_registers[index]);
    Operand place = is_floating ? AT_THREAD(floating_arguments) : AT_THREAD(integer_arguments);
    place.displacement += (int32_t)(index * sizeof(Slot));
    return place;
}

/* ---- Frames ---- */

void sequence_enter_frame(Assembler *assembler, uint32_t frame_size, Label overflow)
{
    emit_push(assembler, RBP);
    emit_copy(assembler, WIDTH_64, RBP, RSP);
    if (frame_size)
        emit_alu_immediate(assembler, ALU_ADD, WIDTH_64, in_register(RSP), -(int32_t)frame_size);
    sequence_poll(assembler, overflow);
}

void sequence_decline_call(Assembler *assembler, MethodId method)
{
    emit_leave(assembler);
    emit_move_relocated(assembler, in_register(RAX), RELOCATION_METHOD, method.index);
    emit_jump_to_routine(assembler, ROUTINE_INTERPRET);
}

void sequence_leave_frame(Assembler *assembler)
{
    emit_leave(assembler);
    emit_return(assembler);
}

void sequence_poll(Assembler *assembler, Label slow)
{
    emit_alu(assembler, ALU_COMPARE, WIDTH_64, RSP, AT_THREAD(stack_limit));
    emit_jump_if(assembler, IF_BELOW, slow);
}

void sequence_check_initialized(Assembler *assembler, ClassId class, Label slow)
{
    Operand state = at_relocated(RELOCATION_CLASS, class.index, offsetof(ClassHead, state));
    emit_alu_immediate(assembler, ALU_COMPARE, WIDTH_8, state, CLASS_INITIALIZED);
    emit_jump_if(assembler, IF_NOT_EQUAL, slow);
}

/* ---- Type checks ---- */

/* Leaves the address of the slot that `target` would have in `slot`, and compares the slot's type. */
static void probe_secondary(Assembler *assembler, Register slot, Register class, ClassId target)
{
    emit_move_relocated(assembler, in_register(slot), RELOCATION_CLASS, target.index);
    emit_binary(assembler, X86_MULTIPLY, WIDTH_32, slot,
                at(class, offsetof(ClassHead, secondary_multiplier)));
    emit_shift_immediate(assembler, SHIFT_RIGHT_UNSIGNED, WIDTH_32, in_register(slot), SECONDARY_HASH_SHIFT);
    emit_alu(assembler, ALU_AND, WIDTH_32, slot, at(class, offsetof(ClassHead, secondary_mask)));
    emit_alu(assembler, ALU_ADD, WIDTH_32, slot, at(class, offsetof(ClassHead, secondary_table)));
    emit_compare_relocated(assembler, at(slot, offsetof(SecondarySlot, type)), RELOCATION_CLASS,
                           target.index);
}

void sequence_test_subtype(Assembler *assembler, Register class, ClassId target, Register temporary)
{
    const ClassInfo *info = oracle_class(assembler->compilation->oracle, target);
    int32_t place = (int32_t)(info->depth * sizeof(NarrowClass));
    if (info->is_exact) {
        emit_compare_relocated(assembler, in_register(class), RELOCATION_CLASS, target.index);
    } else if (info->is_secondary) {
        probe_secondary(assembler, temporary, class, target);
    } else if (info->depth < DISPLAY_SIZE) {
        emit_compare_relocated(assembler, at(class, (int32_t)offsetof(ClassHead, display) + place),
                               RELOCATION_CLASS, target.index);
    } else {
        Label done = label_new(assembler);
        emit_alu_immediate(assembler, ALU_COMPARE, WIDTH_32, at(class, offsetof(ClassHead, depth)),
                           (int32_t)info->depth);
        emit_short_jump_if(assembler, IF_BELOW, done);
        emit_move(assembler, WIDTH_32, temporary, at(class, offsetof(ClassHead, ancestors)));
        emit_compare_relocated(assembler, at(temporary, place), RELOCATION_CLASS, target.index);
        label_bind(assembler, done);
    }
}

void sequence_test_subtype_quickly(Assembler *assembler, Register class, Register target, Register temporary)
{
    emit_move(assembler, WIDTH_32, temporary, at(target, offsetof(ClassHead, check_offset)));
    emit_alu(assembler, ALU_COMPARE, WIDTH_32, target, at_indexed(class, temporary, 0, 0));
}

void sequence_test_subtype_slowly(Assembler *assembler, Register class, Register target)
{
    emit_store(assembler, KIND_INT, at_runtime_argument(0), class);
    emit_store(assembler, KIND_INT, at_runtime_argument(1), target);
    emit_call_routine(assembler, ROUTINE_IS_SUBTYPE);
    emit_alu_immediate(assembler, ALU_COMPARE, WIDTH_32, AT_THREAD(result), 1);
}

/* ---- Calls ---- */

static void call_entry(Assembler *assembler)
{
    emit_call_indirect(assembler, at(RAX, offsetof(MethodHead, entry)));
}

void sequence_call_method(Assembler *assembler, MethodId method)
{
    emit_move_relocated(assembler, in_register(RAX), RELOCATION_METHOD, method.index);
    call_entry(assembler);
}

void sequence_call_virtual(Assembler *assembler, uint32_t dispatch_index)
{
    emit_move(assembler, WIDTH_32, RAX, at(RAX, virtual_table_offset(dispatch_index)));
    call_entry(assembler);
}

void sequence_call_interface(Assembler *assembler, ClassId interface, uint32_t dispatch_index, Label miss)
{
    probe_secondary(assembler, R10, RAX, interface);
    emit_jump_if(assembler, IF_NOT_EQUAL, miss);
    emit_move(assembler, WIDTH_32, RAX, at(R10, offsetof(SecondarySlot, methods)));
    emit_move(assembler, WIDTH_32, RAX, at(RAX, (int32_t)(dispatch_index * sizeof(NarrowMethod))));
    call_entry(assembler);
}

/* ---- Allocation ---- */

/* Takes what lies below `end` from the buffer. */
static void claim(Assembler *assembler, Register end, Label slow)
{
    emit_alu(assembler, ALU_COMPARE, WIDTH_64, end, AT_THREAD(allocation_end));
    emit_jump_if(assembler, IF_ABOVE, slow);
    emit_store(assembler, KIND_LONG, AT_THREAD(allocation_top), end);
    emit_prefetch(assembler, at(end, (int32_t)ALLOCATION_STEP));
}

static void write_class(Assembler *assembler, Register address, ClassId class)
{
    emit_move_relocated(assembler, at(address, offsetof(Object, class)), RELOCATION_CLASS, class.index);
}

static void claim_fixed(Assembler *assembler, Register address, Register end, ClassId class, size_t size,
                        Label slow)
{
    emit_move(assembler, WIDTH_64, address, AT_THREAD(allocation_top));
    emit_load_address(assembler, WIDTH_64, end, at(address, (int32_t)size));
    claim(assembler, end, slow);
    write_class(assembler, address, class);
}

static void encode_reference(Assembler *assembler, Register address)
{
    emit_shift_immediate(assembler, SHIFT_RIGHT_UNSIGNED, WIDTH_64, in_register(address), REFERENCE_SHIFT);
}

void sequence_new_instance(Assembler *assembler, Register result, ClassId class, uint32_t size,
                           Register temporary, Label slow)
{
    claim_fixed(assembler, result, temporary, class, size, slow);
    encode_reference(assembler, result);
}

/* A negative length, being zero-extended, asks for 2 GB or more, which no buffer has. */
static void claim_array(Assembler *assembler, Register address, Register end, Kind element, Register length,
                        Label slow)
{
    uint32_t shift = (uint32_t)__builtin_ctz(kind_size(element));
    emit_move(assembler, WIDTH_64, address, AT_THREAD(allocation_top));
    emit_load_address(
        assembler, WIDTH_64, end,
        at_indexed(address, length, shift, (int32_t)(array_base_offset(element) + OBJECT_ALIGNMENT - 1)));
    emit_alu_immediate(assembler, ALU_AND, WIDTH_64, in_register(end), -(int32_t)OBJECT_ALIGNMENT);
    claim(assembler, end, slow);
    emit_store(assembler, KIND_INT, at(address, offsetof(Array, length)), length);
}

void sequence_new_array(Assembler *assembler, Register result, ClassId class, Kind element, Register length,
                        Register temporary, Label slow)
{
    claim_array(assembler, result, temporary, element, length, slow);
    write_class(assembler, result, class);
    encode_reference(assembler, result);
}

void sequence_new_array_of_any_class(Assembler *assembler, Register result, Register class, Kind element,
                                     Register length, Register temporary, Label slow)
{
    claim_array(assembler, result, temporary, element, length, slow);
    emit_store(assembler, KIND_INT, at(result, offsetof(Object, class)), class);
    encode_reference(assembler, result);
}

void sequence_new_fixed_array(Assembler *assembler, Register result, ClassId class, Kind element,
                              int32_t length, Register temporary, Label slow)
{
    size_t size =
        align_up(array_base_offset(element) + (size_t)length * kind_size(element), OBJECT_ALIGNMENT);
    claim_fixed(assembler, result, temporary, class, size, slow);
    emit_store_immediate(assembler, WIDTH_32, at(result, offsetof(Array, length)), length);
    encode_reference(assembler, result);
}

/* ---- The write barrier ---- */

void sequence_write_barrier(Assembler *assembler, Operand status, Label slow)
{
    emit_test_immediate(assembler, WIDTH_8, status, STATUS_UNLOGGED);
    emit_jump_if(assembler, IF_NOT_EQUAL, slow);
}

void sequence_log_store(Assembler *assembler, Register object, ClassId holder, Operand slot)
{
    if (object == NO_REGISTER) {
        emit_move_relocated(assembler, at_runtime_argument(0), RELOCATION_STATICS, holder.index);
        emit_shift_immediate(assembler, SHIFT_RIGHT_UNSIGNED, WIDTH_32, at_runtime_argument(0),
                             REFERENCE_SHIFT);
    } else {
        emit_store(assembler, KIND_REFERENCE, at_runtime_argument(0), object);
    }
    emit_store(assembler, KIND_LONG, at_runtime_argument(1), RAX);
    emit_load_address(assembler, WIDTH_64, RAX, slot);
    emit_push(assembler, RAX);
    emit_move(assembler, WIDTH_64, RAX, at_runtime_argument(1));
    emit_instruction(assembler, 0x8f, 0, at_runtime_argument(1)); /* pop */
    emit_call_routine(assembler, ROUTINE_LOG_STORE);
}

/* ---- Monitors ---- */

constexpr int32_t NEWEST_OBJECT = (int32_t)offsetof(HeldLock, object) - (int32_t)sizeof(HeldLock);
constexpr int32_t NEWEST_FLAGS = (int32_t)offsetof(HeldLock, flags) - (int32_t)sizeof(HeldLock);

void sequence_monitor_enter(Assembler *assembler, Register object, LockFlags lock_flags,
                            Register first_temporary, Register second_temporary, Label slow)
{
    Register top = first_temporary;
    Register scratch = second_temporary;
    Label push = label_new(assembler);
    emit_move(assembler, WIDTH_64, top, AT_THREAD(lock_top));
    emit_alu(assembler, ALU_COMPARE, WIDTH_64, top, AT_THREAD(lock_end));
    emit_jump_if(assembler, IF_EQUAL, slow);
    emit_move_immediate(assembler, scratch, lock_flags | LOCK_RECURSIVE);
    emit_alu(assembler, ALU_COMPARE, WIDTH_32, object, at(top, NEWEST_OBJECT));
    emit_short_jump_if(assembler, IF_EQUAL, push);

    emit_move(assembler, WIDTH_32, RAX, at_object(object, offsetof(Object, status)));
    emit_alu_immediate(assembler, ALU_AND, WIDTH_32, in_register(RAX), (int32_t)~STATUS_LOCKED);
    emit_load_address(assembler, WIDTH_32, scratch, at(RAX, STATUS_LOCKED));
    emit_binary(assembler, X86_COMPARE_EXCHANGE, WIDTH_32, scratch,
                at_object(object, offsetof(Object, status)));
    emit_jump_if(assembler, IF_NOT_EQUAL, slow);
    emit_move_immediate(assembler, scratch, lock_flags);

    label_bind(assembler, push);
    emit_store(assembler, KIND_REFERENCE, at(top, offsetof(HeldLock, object)), object);
    emit_store(assembler, KIND_INT, at(top, offsetof(HeldLock, flags)), scratch);
    emit_alu_immediate(assembler, ALU_ADD, WIDTH_64, in_register(top), sizeof(HeldLock));
    emit_store(assembler, KIND_LONG, AT_THREAD(lock_top), top);
}

void sequence_monitor_exit(Assembler *assembler, Register object, Register first_temporary,
                           Register second_temporary, Label slow)
{
    Label pop = label_new(assembler);
    emit_move(assembler, WIDTH_64, RAX, AT_THREAD(lock_top));
    if (object == NO_REGISTER) {
        object = first_temporary;
        emit_test_immediate(assembler, WIDTH_8, at(RAX, NEWEST_FLAGS), LOCK_METHOD);
        emit_jump_if(assembler, IF_EQUAL, slow);
        emit_move(assembler, WIDTH_32, object, at(RAX, NEWEST_OBJECT));
    } else {
        emit_test(assembler, WIDTH_32, in_register(object), object);
        emit_jump_if(assembler, IF_EQUAL, slow);
        emit_alu(assembler, ALU_COMPARE, WIDTH_32, object, at(RAX, NEWEST_OBJECT));
        emit_jump_if(assembler, IF_NOT_EQUAL, slow);
    }
    emit_test_immediate(assembler, WIDTH_8, at(RAX, NEWEST_FLAGS), LOCK_RECURSIVE);
    emit_short_jump_if(assembler, IF_NOT_EQUAL, pop);

    emit_move(assembler, WIDTH_32, RAX, at_object(object, offsetof(Object, status)));
    emit_alu_immediate(assembler, ALU_AND, WIDTH_32, in_register(RAX), (int32_t)~STATUS_CONTENDED);
    emit_load_address(assembler, WIDTH_32, second_temporary, at(RAX, -(int32_t)STATUS_LOCKED));
    emit_binary(assembler, X86_COMPARE_EXCHANGE, WIDTH_32, second_temporary,
                at_object(object, offsetof(Object, status)));
    emit_jump_if(assembler, IF_NOT_EQUAL, slow);

    label_bind(assembler, pop);
    emit_alu_immediate(assembler, ALU_SUBTRACT, WIDTH_64, AT_THREAD(lock_top), sizeof(HeldLock));
}

/* ---- Arithmetic ---- */

void sequence_truncate(Assembler *assembler, Kind to, Register result, Kind from, Register value)
{
    /* The processor answers with the least integer, the only one that overflows when compared with 1. */
    Width width = width_of(to);
    Label done = label_new(assembler);
    emit_vector(assembler, floating_scalar(FLOATING_TRUNCATE, from) | encoding_of_width(width), result,
                NO_REGISTER, in_register(value));
    emit_alu_immediate(assembler, ALU_COMPARE, width, in_register(result), 1);
    emit_short_jump_if(assembler, IF_NO_OVERFLOW, done);
    emit_move_immediate(assembler, result, 0);
    emit_floating_compare(assembler, from, value, in_register(value));
    emit_short_jump_if(assembler, IF_PARITY, done);

    emit_copy(assembler, width_of(from), result, value);
    emit_test(assembler, width_of(from), in_register(result), result);
    emit_move_immediate(assembler, result, to == KIND_LONG ? INT64_MAX : INT32_MAX);
    emit_short_jump_if(assembler, IF_NOT_NEGATIVE, done);
    emit_unary(assembler, UNARY_NOT, width, in_register(result));
    label_bind(assembler, done);
}
