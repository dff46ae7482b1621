/*
 * vector_intrinsics.c: the Vector API, whose operations all go through VectorSupport with their classes and
 * lengths as constants. Each unboxes its operands and boxes its result, and escape analysis removes the
 * boxes.
 *
 * A vector shorter than a register lies in its low lanes, and the others hold anything. A mask is a vector of
 * integers that are all ones or zero. Whatever is declined here runs as the library's Java code.
 */
#include "compiler/backend/backend.h"
#include "compiler/translate/translator.h"

/* VectorSupport's numbers. */
enum : uint32_t {
    API_CAST = 17,
    API_UNSIGNED_CAST,
    API_REINTERPRET,
    API_TRUE_COUNT,
    API_FIRST_TRUE,
    API_LAST_TRUE,
    API_TO_LONG,
};

static const Operation api_operations[] = {
    IR_ABSOLUTE,
    IR_NEGATE,
    IR_SQUARE_ROOT,
    IR_BIT_COUNT,
    IR_ADD,
    IR_SUBTRACT,
    IR_MULTIPLY,
    IR_DIVIDE,
    IR_MINIMUM,
    IR_MAXIMUM,
    IR_AND,
    IR_OR,
    IR_XOR,
    IR_MULTIPLY_ADD,
    IR_SHIFT_LEFT,
    IR_SHIFT_RIGHT,
    IR_SHIFT_RIGHT_UNSIGNED,
};

static const Relation api_relations[] = {
    WHEN_EQUAL,     WHEN_GREATER,    WHEN_NEVER, WHEN_LESS,
    WHEN_NOT_EQUAL, WHEN_LESS_EQUAL, WHEN_NEVER, WHEN_GREATER_EQUAL,
};

constexpr int64_t API_ALL_TRUE = 2;
constexpr uint32_t LEAST_BYTES = 8;
constexpr uint32_t LEAST_MASK_LANES = 4;

typedef struct {
    Translator *translator;
    Call *call;
    ClassId class; /* none if it cannot be compiled */
    Kind lane;
    uint32_t length;
    bool is_mask;
} Species;

static Kind integer_like(Kind lane)
{
    return lane == KIND_FLOAT ? KIND_INT : lane == KIND_DOUBLE ? KIND_LONG : lane;
}

static uint32_t bytes_of(Species species)
{
    return species.length * kind_size(species.lane);
}

static ClassId mirrored(Translator *translator, const Node *mirror)
{
    return node_is_constant(mirror) && mirror->constant
               ? oracle_object(translator->oracle, node_object(mirror))->mirrored
               : (ClassId){};
}

/* The arguments at these positions are the class, and the element type followed by the length. */
static Species species_at(Translator *translator, Call *call, uint32_t class_position, uint32_t lane_position)
{
    ClassId class = mirrored(translator, call->arguments[class_position]);
    ClassId lane = mirrored(translator, call->arguments[lane_position]);
    const Node *length = call->arguments[lane_position + 1];
    if (!class.index || !lane.index || !node_is_constant(length) || !translator->graph->speculates ||
        translator_has_trapped(translator, TRAP_INTRINSIC) ||
        !backend_has_vectors(translator->graph->compilation))
        return (Species){};
    const ClassInfo *info = oracle_class(translator->oracle, class);
    Species species = { translator,
                        call,
                        class,
                        oracle_class(translator->oracle, lane)->element_kind,
                        (uint32_t)length->constant,
                        strstr(info->name, "Mask") };
    if (species.is_mask)
        species.lane = integer_like(species.lane);
    bool fits = bytes_of(species) >= LEAST_BYTES && bytes_of(species) <= VECTOR_BYTES &&
                (!species.is_mask || species.length >= LEAST_MASK_LANES);
    return fits && oracle_is_initialized(translator->oracle, class) && !strstr(info->name, "Shuffle")
               ? species
               : (Species){};
}

static Node *add(Species species, Node *node)
{
    node->kind = species.lane;
    node->vector_bytes = (uint8_t)bytes_of(species);
    species.translator->graph->uses_vector_api = true;
    return builder_add(&species.translator->builder, node);
}

static Node *add_lanewise(Species species, Operation op, Node *left, Node *right)
{
    return add(species, NODE(species.translator->graph, op, TYPE_VECTOR, left, right));
}

static Node *broadcast(Species species, Node *scalar)
{
    return add(species, NODE(species.translator->graph, IR_BROADCAST, TYPE_VECTOR, scalar));
}

static Node *fill(Species species, int64_t value)
{
    species.lane = integer_like(species.lane);
    return broadcast(species, graph_constant(species.translator->graph, type_of_kind(species.lane), value));
}

static Node *unbox(Species species, uint32_t position)
{
    Translator *translator = species.translator;
    Node *object = species.call->arguments[position];
    translate_guard(translator, test_negate(translator_is_null(translator, object)), TRAP_INTRINSIC);
    translate_guard(translator,
                    (Test){ WHEN_EQUAL, translate_class_of(translator, object),
                            graph_class(translator->graph, species.class) },
                    TRAP_INTRINSIC);
    Node *node = NODE(translator->graph, IR_UNBOX_VECTOR, TYPE_VECTOR, object);
    node->flags = species.is_mask ? NODE_MASK : NODE_PLAIN;
    return add(species, node);
}

static bool return_box(Species species, Node *vector)
{
    Translator *translator = species.translator;
    Node *box = NODE(translator->graph, IR_BOX_VECTOR, TYPE_REFERENCE,
                     graph_class(translator->graph, species.class), vector);
    box->constant = VECTOR_PAYLOAD_OFFSET;
    box->flags = species.is_mask ? NODE_MASK : NODE_PLAIN;
    box->state = translate_state_before(translator);
    return intrinsic_return(translator, species.call, add(species, box));
}

static int64_t constant_argument(const Call *call, uint32_t position)
{
    return node_is_constant(call->arguments[position]) ? call->arguments[position]->constant : INT32_MAX;
}

/* IR_CONSTANT if there is no instruction for it. */
static Operation operation_of(const Call *call, Species species)
{
    uint64_t number = (uint64_t)constant_argument(call, 0);
    Operation op = number < COUNT_OF(api_operations) ? api_operations[number] : IR_CONSTANT;
    Operation needed = op == IR_NEGATE && !kind_is_floating(species.lane) ? IR_SUBTRACT : op;
    return species.class.index && backend_has_vector_operation(needed, species.lane) ? op : IR_CONSTANT;
}

/* Whether the last argument but one is null, or a mask that can be unboxed. */
static bool has_usable_mask(Translator *translator, Call *call)
{
    Node *mask = call->arguments[call->argument_count - 2];
    return node_equals(mask, 0) || (translator_type_of(translator, mask).is_non_null &&
                                    species_at(translator, call, 2, 3).class.index);
}

static Node *apply_mask(Species species, Node *if_set, Node *if_clear)
{
    uint32_t position = species.call->argument_count - 2;
    if (node_equals(species.call->arguments[position], 0))
        return if_set;
    Node *mask = unbox(species_at(species.translator, species.call, 2, 3), position);
    return add(species, NODE(species.translator->graph, IR_BLEND, TYPE_VECTOR, if_clear, if_set, mask));
}

/* (operation, class, mask class, element, length, operands..., mask, fallback) */
bool expand_lanewise(Translator *translator, Call *call, uint32_t operand_count)
{
    Species species = species_at(translator, call, 1, 3);
    Operation op = operation_of(call, species);
    if (op == IR_CONSTANT || !has_usable_mask(translator, call))
        return false;
    Node *operands[3] = {};
    for (uint32_t i = 0; i < operand_count; i++)
        operands[i] =
            call->arguments[5 + i]->type == TYPE_INT ? call->arguments[5 + i] : unbox(species, 5 + i);
    if (operand_count == 2 && operands[1]->type == TYPE_INT)
        operands[1] =
            broadcast(species, species.lane == KIND_LONG
                                   ? build_unary(&translator->builder, IR_CONVERT, TYPE_LONG, operands[1])
                                   : operands[1]);
    Node *result =
        op == IR_NEGATE && !kind_is_floating(species.lane)
            ? add_lanewise(species, IR_SUBTRACT, fill(species, 0), operands[0])
            : add(species, node_create(translator->graph, op, TYPE_VECTOR, operand_count, operands));
    return return_box(species, apply_mask(species, result, operands[0]));
}

/* (class, element, length, bits, mode, ...) */
bool expand_vector_from_bits(Translator *translator, Call *call, uint32_t)
{
    Species species = species_at(translator, call, 0, 1);
    if (!species.class.index || constant_argument(call, 4) != 0)
        return false;
    Node *bits = call->arguments[3];
    if (kind_size(species.lane) < sizeof(int64_t))
        bits = build_unary(&translator->builder, IR_CONVERT, TYPE_INT, bits);
    if (kind_is_floating(species.lane))
        bits = build_unary(&translator->builder, IR_REINTERPRET, type_of_kind(species.lane), bits);
    return return_box(species, broadcast(species, bits));
}

/* (class, element, length, base, offset, is segment, the vector if it is a store, ...) */
bool expand_vector_access(Translator *translator, Call *call, uint32_t argument)
{
    Species species = species_at(translator, call, 0, 1);
    if (!species.class.index || species.is_mask)
        return false;
    Node *value = argument == IR_STORE ? unbox(species, 6) : nullptr;
    Node *access = access_create_raw(translator, call->arguments[3], call->arguments[4], value, species.lane);
    if (!value)
        access->type = TYPE_VECTOR;
    add(species, access);
    return value ? intrinsic_return(translator, call, nullptr) : return_box(species, access);
}

/* (class, mask class, element, length, base, offset, is segment, the vector if it is a store, mask, ...) */
bool expand_masked_access(Translator *translator, Call *call, uint32_t argument)
{
    Species species = species_at(translator, call, 0, 2);
    Species masks = species_at(translator, call, 1, 2);
    if (!species.class.index || !masks.class.index || kind_size(species.lane) < sizeof(int32_t))
        return false;
    bool is_load = argument == IR_LOAD_MASKED;
    Node *inputs[] = { call->arguments[4], call->arguments[5], unbox(is_load ? masks : species, 7),
                       is_load ? nullptr : unbox(masks, 8) };
    Node *access = node_create(translator->graph, (Operation)argument, is_load ? TYPE_VECTOR : TYPE_VOID,
                               is_load ? 3 : 4, inputs);
    access->alias = translate_raw_alias(translator, inputs[0]);
    add(species, access);
    return is_load ? return_box(species, access) : intrinsic_return(translator, call, nullptr);
}

/* (operation, class, mask class, element, length, vector, mask, fallback) -> the result's bits */
bool expand_vector_reduction(Translator *translator, Call *call, uint32_t)
{
    Species species = species_at(translator, call, 1, 3);
    Operation op = operation_of(call, species);
    bool is_masked = !node_equals(call->arguments[6], 0);
    if (op == IR_CONSTANT || kind_size(species.lane) < sizeof(int32_t) ||
        bytes_of(species) < VECTOR_BYTES / 2 ||
        (is_masked && (op != IR_ADD || !has_usable_mask(translator, call))))
        return false;
    Node *vector = unbox(species, 5);
    Node *total = NODE(translator->graph, IR_REDUCE, type_of_kind(species.lane),
                       is_masked ? apply_mask(species, vector, fill(species, 0)) : vector);
    total->constant = op;
    total = add(species, total);
    if (kind_is_floating(species.lane))
        total = build_unary(&translator->builder, IR_REINTERPRET, type_of_kind(integer_like(species.lane)),
                            total);
    return intrinsic_return(
        translator, call,
        total->type == TYPE_LONG ? total : build_unary(&translator->builder, IR_CONVERT, TYPE_LONG, total));
}

/* (condition, class, mask class, element, length, left, right, mask, fallback) */
bool expand_vector_compare(Translator *translator, Call *call, uint32_t)
{
    Species species = species_at(translator, call, 1, 3);
    Species masks = species_at(translator, call, 2, 3);
    uint64_t condition = (uint64_t)constant_argument(call, 0);
    if (!species.class.index || !masks.class.index || condition >= COUNT_OF(api_relations) ||
        !api_relations[condition] || !has_usable_mask(translator, call))
        return false;
    Test test = { api_relations[condition], unbox(species, 5), unbox(species, 6) };
    bool is_negated =
        test.relation == WHEN_NOT_EQUAL ||
        (!kind_is_floating(species.lane) && test.relation != WHEN_EQUAL && (test.relation & WHEN_EQUAL));
    test = is_negated ? test_negate(test) : test;
    test = test.relation & WHEN_LESS ? test_swap(test) : test;
    Node *result = NODE(translator->graph, IR_COMPARE_LANES, TYPE_VECTOR, test.left, test.right);
    result->constant = test.relation;
    result = add(species, result);
    if (is_negated)
        result = add_lanewise(masks, IR_XOR, result, fill(masks, -1));
    if (!node_equals(call->arguments[7], 0))
        result = add_lanewise(masks, IR_AND, result, unbox(masks, 7));
    return return_box(masks, result);
}

/* (class, mask class, element, length, if clear, if set, mask, fallback) */
bool expand_vector_blend(Translator *translator, Call *call, uint32_t)
{
    Species species = species_at(translator, call, 0, 2);
    Species masks = species_at(translator, call, 1, 2);
    if (!species.class.index || !masks.class.index)
        return false;
    Node *inputs[] = { unbox(species, 4), unbox(species, 5), unbox(masks, 6) };
    return return_box(species, add(species, node_create(translator->graph, IR_BLEND, TYPE_VECTOR,
                                                        COUNT_OF(inputs), inputs)));
}

static Node *bits_of_mask(Species species, uint32_t position)
{
    Node *bits =
        add(species, NODE(species.translator->graph, IR_LANE_BITS, TYPE_INT, unbox(species, position)));
    return build_with_constant(&species.translator->builder, IR_AND, bits,
                               (INT64_C(1) << species.length) - 1);
}

/* (condition, mask class, element, length, mask, ...): whether any lane is set, or all are. */
bool expand_mask_test(Translator *translator, Call *call, uint32_t)
{
    Species species = species_at(translator, call, 1, 2);
    if (!species.class.index || !node_is_constant(call->arguments[0]))
        return false;
    bool wants_all = constant_argument(call, 0) == API_ALL_TRUE;
    Test test = { wants_all ? WHEN_EQUAL : WHEN_NOT_EQUAL, bits_of_mask(species, 4),
                  graph_int(translator->graph,
                            wants_all ? (int32_t)((INT64_C(1) << species.length) - 1) : 0) };
    return intrinsic_return(translator, call, build_test(&translator->builder, test));
}

/* (operation, mask class, element, length, mask, fallback) */
bool expand_mask_reduction(Translator *translator, Call *call, uint32_t)
{
    Builder *builder = &translator->builder;
    Species species = species_at(translator, call, 1, 2);
    int64_t operation = constant_argument(call, 0);
    if (!species.class.index || operation < API_TRUE_COUNT || operation > API_TO_LONG)
        return false;
    Node *result = bits_of_mask(species, 4);
    if (operation == API_TO_LONG)
        return intrinsic_return(translator, call, build_unary(builder, IR_ZERO_EXTEND, TYPE_LONG, result));
    if (operation == API_TRUE_COUNT)
        result = build_unary(builder, IR_BIT_COUNT, TYPE_INT, result);
    else if (operation == API_FIRST_TRUE)
        result = build_with_constant(
            builder, IR_MINIMUM, build_unary(builder, IR_TRAILING_ZEROS, TYPE_INT, result), species.length);
    else
        result = build_binary(builder, IR_SUBTRACT, graph_int(translator->graph, 31),
                              build_unary(builder, IR_LEADING_ZEROS, TYPE_INT, result));
    return intrinsic_return(translator, call, build_unary(builder, IR_CONVERT, TYPE_LONG, result));
}

static Node *extend(Species from, Node *vector, Kind lane, bool is_unsigned)
{
    Node *node = NODE(from.translator->graph, IR_EXTEND_LANES, TYPE_VECTOR, vector);
    node->widening = (uint8_t)__builtin_ctz(kind_size(lane) / kind_size(from.lane));
    node->constant = is_unsigned;
    return node->widening ? add(from, node) : vector;
}

/* (operation, class, element, length, the same three for the result, vector, ...) */
bool expand_vector_conversion(Translator *translator, Call *call, uint32_t)
{
    Species from = species_at(translator, call, 1, 2);
    Species to = species_at(translator, call, 4, 5);
    int64_t operation = constant_argument(call, 0);
    if (!from.class.index || !to.class.index || from.is_mask != to.is_mask)
        return false;
    if (operation == API_REINTERPRET)
        return !from.is_mask && bytes_of(to) <= bytes_of(from) && return_box(to, unbox(from, 7));
    if ((operation != API_CAST && operation != API_UNSIGNED_CAST) || kind_is_floating(from.lane) ||
        to.lane == KIND_DOUBLE || kind_size(to.lane) < kind_size(from.lane) || to.length > from.length)
        return false;
    Node *result = extend(from, unbox(from, 7), to.lane, operation == API_UNSIGNED_CAST && !from.is_mask);
    if (to.lane == KIND_FLOAT)
        result = add(to, NODE(translator->graph, IR_CONVERT, TYPE_VECTOR, result));
    return return_box(to, result);
}

bool expand_identity(Translator *translator, Call *call, uint32_t)
{
    return intrinsic_return(translator, call, call->arguments[0]);
}
