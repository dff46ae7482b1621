/* emit_vectors.c: operations on 256-bit vectors. */
#include "compiler/backend/emitter.h"

constexpr Encoding PACKED = PREFIX_66 | MAP_0F;
constexpr Encoding PACKED_38 = PREFIX_66 | MAP_0F38;
constexpr Encoding PACKED_3A = PREFIX_66 | MAP_0F3A;

/* By operation, and by the logarithm of a lane's size. */
static const Encoding integer_encodings[IR_OPERATION_COUNT][4] = {
    [IR_ADD] = { PACKED | 0xfc, PACKED | 0xfd, PACKED | 0xfe, PACKED | 0xd4 },
    [IR_SUBTRACT] = { PACKED | 0xf8, PACKED | 0xf9, PACKED | 0xfa, PACKED | 0xfb },
    [IR_MULTIPLY] = { 0, PACKED | 0xd5, PACKED_38 | 0x40, 0 },
    [IR_ABSOLUTE] = { PACKED_38 | 0x1c, PACKED_38 | 0x1d, PACKED_38 | 0x1e, 0 },
    [IR_MINIMUM] = { PACKED_38 | 0x38, PACKED | 0xea, PACKED_38 | 0x39, 0 },
    [IR_MAXIMUM] = { PACKED_38 | 0x3c, PACKED | 0xee, PACKED_38 | 0x3d, 0 },
    [IR_AND] = { PACKED | 0xdb, PACKED | 0xdb, PACKED | 0xdb, PACKED | 0xdb },
    [IR_OR] = { PACKED | 0xeb, PACKED | 0xeb, PACKED | 0xeb, PACKED | 0xeb },
    [IR_XOR] = { PACKED | 0xef, PACKED | 0xef, PACKED | 0xef, PACKED | 0xef },
    [IR_SHIFT_LEFT] = { 0, 0, PACKED_38 | 0x47, PACKED_38 | 0x47 | ENCODE_WIDE },
    [IR_SHIFT_RIGHT] = { 0, 0, PACKED_38 | 0x46, 0 },
    [IR_SHIFT_RIGHT_UNSIGNED] = { 0, 0, PACKED_38 | 0x45, PACKED_38 | 0x45 | ENCODE_WIDE },
};

static uint32_t lane_shift(Kind lane)
{
    return (uint32_t)__builtin_ctz(kind_size(lane));
}

static Encoding lanewise_encoding(Operation op, Kind lane)
{
    return kind_is_floating(lane) ? floating_packed(floating_encoding(op), lane)
                                  : integer_encodings[op][lane_shift(lane)];
}

bool backend_has_vector_operation(Operation op, Kind lane)
{
    return kind_is_floating(lane) ? floating_encoding(op) || op == IR_MULTIPLY_ADD
                                  : integer_encodings[op][lane_shift(lane)];
}

static void emit_widening(Emitter *emitter, const Node *node, Register result, Operand source,
                          bool is_unsigned)
{
    static const Encoding doublings[] = { 0x20, 0x23, 0x25 };
    Encoding zero_extends = is_unsigned ? 0x10 : 0;
    emit_vector(emitter->assembler,
                PACKED_38 | ENCODE_256 | zero_extends |
                    (doublings[lane_shift(node->kind)] + node->widening - 1),
                result, NO_REGISTER, source);
}

void emit_vector_access(Emitter *emitter, const Node *node, Register vector, Operand address)
{
    uint32_t bytes = node->vector_bytes ? node->vector_bytes : VECTOR_BYTES;
    Encoding size = bytes == VECTOR_BYTES ? ENCODE_256
                    : bytes == WIDTH_64   ? PREFIX_F2
                    : bytes == WIDTH_32   ? PREFIX_F3
                                          : 0;
    if (node->widening)
        emit_widening(emitter, node, vector, address, node->kind == KIND_CHAR);
    else
        emit_vector(emitter->assembler, MAP_0F | size | (node->op == IR_LOAD ? 0x10 : 0x11), vector,
                    NO_REGISTER, address);
}

/* Lanes of eight bytes have both halves of their mask set, so one instruction serves both sizes. */
void emit_masked_access(Emitter *emitter, const Node *node, Register result)
{
    bool is_load = node->op == IR_LOAD_MASKED;
    Operand address = emitter_address(emitter, node);
    emit_vex(emitter->assembler,
             PACKED_38 | (node->vector_bytes == VECTOR_BYTES ? ENCODE_256 : 0) | (is_load ? 0x2c : 0x2e),
             is_load ? result : emitter_register(emitter, node->inputs[2]),
             emitter_register(emitter, node->inputs[node->input_count - 1]), address);
}

static void emit_lane_comparison(Emitter *emitter, const Node *node, Register result)
{
    static const Encoding equal[] = { PACKED | 0x74, PACKED | 0x75, PACKED | 0x76, PACKED_38 | 0x29 };
    static const Encoding greater[] = { PACKED | 0x64, PACKED | 0x65, PACKED | 0x66, PACKED_38 | 0x37 };
    bool is_floating = kind_is_floating(node->kind);
    Encoding encoding = is_floating
                            ? floating_packed(MAP_0F | 0xc2, node->kind)
                            : (node->constant == WHEN_EQUAL ? equal : greater)[lane_shift(node->kind)];
    emit_vector(emitter->assembler, ENCODE_256 | encoding, result, emitter_register(emitter, node->inputs[0]),
                emitter_operand(emitter, node->inputs[1]));
    if (is_floating)
        emit_immediate_byte(emitter->assembler, floating_predicate((Relation)node->constant));
}

static void emit_blend(Emitter *emitter, const Node *node, Register result)
{
    emit_vector(emitter->assembler, PACKED_3A | ENCODE_256 | 0x4c, result,
                emitter_register(emitter, node->inputs[0]), emitter_operand(emitter, node->inputs[1]));
    emit_immediate_byte(emitter->assembler,
                        (uint8_t)((emitter_register(emitter, node->inputs[2]) - XMM0) << 4));
}

/* Shorts have no instruction of their own, so every other bit of their bytes' is taken. */
static void emit_lane_bits(Emitter *emitter, const Node *node, Register result)
{
    static const Encoding encodings[] = { PACKED | 0xd7, PACKED | 0xd7, MAP_0F | 0x50, PACKED | 0x50 };
    emit_vex(emitter->assembler, ENCODE_256 | encodings[lane_shift(node->kind)], result, NO_REGISTER,
             emitter_operand(emitter, node->inputs[0]));
    if (node->kind == KIND_SHORT)
        emit_vex(emitter->assembler, PREFIX_F3 | MAP_0F38 | 0xf5, result, result,
                 emitter_pool(emitter, 0x55555555, false));
}

static void emit_broadcast(Emitter *emitter, const Node *node, Register result)
{
    static const Encoding broadcasts[] = { 0x78, 0x79, 0x58, 0x59 };
    Register input = emitter_register(emitter, node->inputs[0]);
    if (!register_is_vector(input)) {
        emit_copy(emitter->assembler, width_of(node->kind), result, input);
        input = result;
    }
    emit_vector(emitter->assembler, PACKED_38 | ENCODE_256 | broadcasts[lane_shift(node->kind)], result,
                NO_REGISTER, in_register(input));
}

/* Folds the upper half onto the lower until one lane is left. */
static void emit_reduction(Emitter *emitter, const Node *node, Register result)
{
    static const uint8_t shuffles[] = { 0x4e, 0xb1 };
    Assembler *assembler = emitter->assembler;
    Encoding combine = lanewise_encoding((Operation)node->constant, node->kind);
    Register input = emitter_register(emitter, node->inputs[0]);
    if (node->vector_bytes == VECTOR_BYTES / 2) {
        emit_copy(assembler, WIDTH_64, VECTOR_SCRATCH, input);
    } else {
        emit_vector(assembler, PACKED_3A | ENCODE_256 | 0x39, input, NO_REGISTER,
                    in_register(VECTOR_SCRATCH));
        emit_immediate_byte(assembler, 1);
        emit_vector(assembler, combine, VECTOR_SCRATCH, VECTOR_SCRATCH, in_register(input));
    }
    for (uint32_t i = 0; i < (kind_size(node->kind) == WIDTH_64 ? 1 : 2); i++) {
        emit_vector(assembler, PACKED | 0x70, REDUCTION_TEMPORARY, NO_REGISTER, in_register(VECTOR_SCRATCH));
        emit_immediate_byte(assembler, shuffles[i]);
        emit_vector(assembler, combine, VECTOR_SCRATCH, VECTOR_SCRATCH, in_register(REDUCTION_TEMPORARY));
    }
    emit_copy(assembler, width_of(node->kind), result, VECTOR_SCRATCH);
}

static void emit_lanewise(Emitter *emitter, const Node *node, Register result)
{
    Assembler *assembler = emitter->assembler;
    Kind lane = node->kind;
    Register left = emitter_register(emitter, node->inputs[0]);
    Encoding encoding = ENCODE_256 | lanewise_encoding(node->op, lane);
    if (node->op == IR_MULTIPLY_ADD) {
        emitter_load(emitter, result, node->inputs[2]);
        emit_vector(assembler, PACKED_38 | ENCODE_256 | 0xb8 | encoding_of_width(width_of(lane)), result,
                    left, emitter_operand(emitter, node->inputs[1]));
    } else if (node->op == IR_CONVERT) {
        emit_vector(assembler, MAP_0F | ENCODE_256 | (lane == KIND_FLOAT ? 0x5b : PREFIX_F3 | 0xe6), result,
                    NO_REGISTER, in_register(left));
    } else if (node->input_count == 2) {
        emit_vector(assembler, encoding, result, left, emitter_operand(emitter, node->inputs[1]));
    } else if (kind_is_floating(lane) && node->op != IR_SQUARE_ROOT) {
        emit_vector(assembler, encoding, result, left, emitter_sign_mask(emitter, node->op, lane));
    } else {
        emit_vector(assembler, encoding, result, NO_REGISTER, in_register(left));
    }
}

void emit_vector_node(Emitter *emitter, const Node *node, Register result)
{
    if (node->op == IR_BROADCAST)
        emit_broadcast(emitter, node, result);
    else if (node->op == IR_EXTEND_LANES)
        emit_widening(emitter, node, result, emitter_operand(emitter, node->inputs[0]), node->constant);
    else if (node->op == IR_COMPARE_LANES)
        emit_lane_comparison(emitter, node, result);
    else if (node->op == IR_BLEND)
        emit_blend(emitter, node, result);
    else if (node->op == IR_LANE_BITS)
        emit_lane_bits(emitter, node, result);
    else if (node->op == IR_REDUCE)
        emit_reduction(emitter, node, result);
    else
        emit_lanewise(emitter, node, result);
}
