/*
 * ir.h: the optimizer's intermediate representation: SSA values in the blocks of a control-flow graph.
 *
 * A block holds its nodes in a flat array, in the order they run. There are no use lists: a pass replaces
 * a node by setting `replacement`, and graph_resolve later rewrites every use in one sweep.
 *
 * Invariants, which the verifier checks:
 *  - A block with several successors is their only predecessor, so every edge has room for code.
 *  - The graph is reducible. A loop's header has two predecessors: the preheader, and then the latch.
 *  - Every definition dominates its uses, those in frame states included.
 *
 * A GUARDED node is safe only because of tests that come before it. No edge records which, so code motion
 * must prove it safe again at the new place. A node's range and type may rest on such tests as well, through
 * a phi that has since been replaced, so a node moves upwards only by knowledge_move_up.
 */
#pragma once

#include "compiler/compilation.h"
#include "layout/thread_layout.h"

typedef struct Node Node;
typedef struct Block Block;
typedef struct Loop Loop;
typedef struct Fact Fact;
typedef struct Effect Effect;
typedef VECTOR(Node *) NodeVector;
typedef VECTOR(Block *) BlockVector;

typedef enum : uint8_t {
#define OPERATION(name, text, inputs, properties) IR_##name,
#include "compiler/ir/operations.def"
#undef OPERATION
    IR_OPERATION_COUNT
} Operation;

typedef enum : uint16_t {
    IS_FLOATING = 1 << 0,
    IS_REMOVABLE = 1 << 1, /* if its value is unused */
    IS_NUMBERED = 1 << 2,  /* equal inputs give equal values */
    IS_COMMUTATIVE = 1 << 3,
    IS_GUARDED = 1 << 4,
    IS_TEST = 1 << 5,   /* applies `relation` to its first two inputs */
    IS_ACCESS = 1 << 6, /* its first two inputs are a base and an index */
    IS_OPAQUE = 1 << 7, /* any mutable memory may differ afterwards */
    IS_SAFEPOINT = 1 << 8,
    IS_CALL = 1 << 9,
    IS_TERMINATOR = 1 << 10,
} __attribute__((flag_enum)) Properties;

typedef struct {
    const char *text;
    int8_t input_count;
    Properties properties;
} OperationInfo;

extern const OperationInfo operation_table[IR_OPERATION_COUNT];

#define IR_TYPES(X)           \
    X(VOID, "void")           \
    X(INT, "int")             \
    X(LONG, "long")           \
    X(REFERENCE, "reference") \
    X(ADDRESS, "address")     \
    X(FLOAT, "float")         \
    X(DOUBLE, "double")       \
    X(VECTOR, "vector") /* VECTOR_BYTES of the node's `kind` */

typedef enum : uint8_t {
#define X(name, text) TYPE_##name,
    IR_TYPES(X)
#undef X
    TYPE_COUNT
} Type;

constexpr uint32_t VECTOR_BYTES = 32;

/* A relation is the set of outcomes for which it holds, so that implication is a subset test. */
typedef enum : uint8_t {
    WHEN_NEVER = 0,
    WHEN_EQUAL = 1,
    WHEN_LESS_AND_BELOW = 2, /* as signed and as unsigned numbers */
    WHEN_LESS_BUT_ABOVE = 4,
    WHEN_GREATER_BUT_BELOW = 8,
    WHEN_GREATER_AND_ABOVE = 16,
    WHEN_UNORDERED = 32,
    WHEN_SUBTYPE = 64, /* of two classes */
    WHEN_NOT_SUBTYPE = 128,

    WHEN_LESS = WHEN_LESS_AND_BELOW | WHEN_LESS_BUT_ABOVE,
    WHEN_GREATER = WHEN_GREATER_BUT_BELOW | WHEN_GREATER_AND_ABOVE,
    WHEN_BELOW = WHEN_LESS_AND_BELOW | WHEN_GREATER_BUT_BELOW,
    WHEN_ABOVE = WHEN_LESS_BUT_ABOVE | WHEN_GREATER_AND_ABOVE,
    WHEN_NOT_EQUAL = WHEN_LESS | WHEN_GREATER,
    WHEN_LESS_EQUAL = WHEN_LESS | WHEN_EQUAL,
    WHEN_GREATER_EQUAL = WHEN_GREATER | WHEN_EQUAL,
    WHEN_BELOW_EQUAL = WHEN_BELOW | WHEN_EQUAL,
    WHEN_ABOVE_EQUAL = WHEN_ABOVE | WHEN_EQUAL,
    WHEN_ORDERED = WHEN_NOT_EQUAL | WHEN_EQUAL,
} __attribute__((flag_enum)) Relation;

/* Accesses of different alias classes never overlap. An array's class is its element's Kind. */
typedef uint8_t Alias;
typedef uint64_t AliasSet;
constexpr Alias ALIAS_FIRST_FIELD = KIND_COUNT; /* fields are hashed over the classes from here */
constexpr Alias ALIAS_SESSION = 61; /* whether a foreign arena is open, which any safepoint may change */
constexpr Alias ALIAS_NONE = 62;    /* memory that never changes */
constexpr Alias ALIAS_ANY = 63;

typedef enum : uint16_t {
    NODE_PLAIN = 0,
    NODE_IMMUTABLE = 1 << 0,  /* a load of a field that only its constructor writes */
    NODE_PINNED = 1 << 1,     /* a load that must happen where it stands */
    NODE_ACQUIRES = 1 << 2,   /* a load that later accesses must not pass */
    NODE_BARRIER = 1 << 3,    /* a write that needs the collector's barrier */
    NODE_TESTS_BITS = 1 << 4, /* a test that compares the AND of its inputs with zero */
    NODE_MASK = 1 << 5,       /* a vector that is boxed as booleans */
} __attribute__((flag_enum)) NodeFlags;

typedef enum : uint8_t {
    FENCE_COMPILER,
    FENCE_FULL,
    FENCE_SPIN_WAIT,
} Fence;

typedef enum : uint8_t {
    ROUND_NEAREST,
    ROUND_DOWN,
    ROUND_UP,
} Rounding;

typedef struct {
    int64_t low;
    int64_t high;
} Range;

/* An interface is recorded only where it has been tested: the verifier does not vouch for one. */
typedef struct {
    ClassId class; /* or none */
    bool is_exact;
    bool is_non_null;
} ObjectType;

typedef struct {
    uint32_t offset;
    Kind kind;
    Node *value;
} SnapshotField;

/* What a removed allocation holds at one site. Fields that are left out are zero. */
typedef struct Snapshot {
    struct Snapshot *next;
    Node *object; /* an IR_VIRTUAL, whose `constant` is a VirtualObject's `length` */
    uint32_t field_count;
    SnapshotField fields[];
} Snapshot;

/* What the interpreter needs to go on from a node. Nodes share states, and states share callers. */
typedef struct FrameState {
    struct FrameState *caller;
    Snapshot *snapshots;     /* for the whole chain; only in the state that a node names */
    struct FrameState *copy; /* scratch, for a pass that rewrites states */
    Node **values;           /* locals, then operands; null if dead or the second half of a value */
    MethodId method;
    uint32_t mark;
    uint32_t scope; /* the back end's last description of it, plus one */
    uint16_t bci;
    uint16_t local_count;
    uint16_t stack_depth;
    Resumption resumption;
} FrameState;

struct Node {
    Operation op;
    Type type;
    Relation relation;
    Kind kind; /* of what is in memory, or of a call's result */
    uint8_t shift;
    uint8_t vector_bytes; /* if not 0, how much of a vector counts */
    uint8_t widening;     /* of a vector load: the logarithm of how much wider a lane is than an element */
    Alias alias;
    TrapReason reason;
    Dispatch dispatch;
    NodeFlags flags;
    uint16_t input_count;
    uint32_t id;
    int64_t constant;
    Node **inputs;
    Block *block;
    FrameState *state; /* on an access, it makes the access its base's null check */
    Node *replacement;
    uint32_t mark;
    union {
        uint32_t dispatch_index;
        uint32_t landmark;     /* of an access: one more than its first row in the graph's landmarks, or 0 */
        uint32_t stable_depth; /* of a constant array: so many levels of its elements are set only once */
    };

    /* What holds wherever the value exists. */
    union {
        Range range;
        ObjectType object;
    };

    /* The builder's. */
    Fact *facts;
    const Effect *memory;
    Node *next_in_bucket;
};

/* No edge is less likely than this. */
constexpr float RARELY = 1e-4F;

struct Block {
    NodeVector phis;
    NodeVector nodes; /* the terminator is last */
    BlockVector predecessors;
    BlockVector successors;
    VECTOR(uint32_t) cases;  /* of a switch: indexes of successors */
    FrameState *entry_state; /* of a preheader: the state at its end, for guards that leave the loop */
    Block *dominator;
    Block *dominator_jump;      /* a farther dominator, for searching in logarithmic time */
    Loop *loop;                 /* the innermost */
    const Effect *memory;       /* the builder's: at the block's end */
    const Effect *entry_memory; /* of a loop's header: the effect that sums up the loop */
    float probability;          /* of being chosen by its predecessor, if that has a choice */
    float frequency;            /* runs per entry of the method */
    uint32_t id;                /* after graph_analyze, its index in the graph */
    uint32_t depth;             /* in the dominator tree */
    uint32_t mark;
};

/* Its blocks are those from the header to `last`. */
struct Loop {
    Loop *parent;
    Block *header;
    Block *last;
    uint32_t depth;
    bool is_innermost;

    /* Set by graph_summarize_loops. */
    AliasSet stored;
    bool is_opaque;
};

typedef struct {
    Compilation *compilation;
    Arena *arena;
    Oracle *oracle;
    BlockVector blocks;         /* after graph_analyze: reverse postorder, with each loop in one piece */
    VECTOR(Loop *) loops;       /* outer ones first */
    Node **constants;           /* a hash table */
    VECTOR(Landmark) landmarks; /* each access's rows end with the one whose offset is not 0 */
    uint32_t node_count;
    uint32_t last_mark;
    uint32_t osr_local_count;
    bool needs_simplifying;
    bool allocates;
    bool uses_vector_api; /* so vectors may be live anywhere */
    bool reads_session;   /* so a poll must leave the code if an arena is closed meanwhile */
    bool speculates;      /* false once the method has been recompiled too often */
} Graph;

/* ---- Types and relations ---- */

static inline Type type_of_kind(Kind kind)
{
    switch (kind) {
    case KIND_LONG:
        return TYPE_LONG;
    case KIND_FLOAT:
        return TYPE_FLOAT;
    case KIND_DOUBLE:
        return TYPE_DOUBLE;
    case KIND_REFERENCE:
        return TYPE_REFERENCE;
    case KIND_VOID:
        return TYPE_VOID;
    default:
        return TYPE_INT;
    }
}

static inline Kind kind_of_type(Type type)
{
    static const Kind kinds[TYPE_COUNT] = {
        [TYPE_VOID] = KIND_VOID,           [TYPE_INT] = KIND_INT,      [TYPE_LONG] = KIND_LONG,
        [TYPE_REFERENCE] = KIND_REFERENCE, [TYPE_ADDRESS] = KIND_LONG, [TYPE_FLOAT] = KIND_FLOAT,
        [TYPE_DOUBLE] = KIND_DOUBLE,       [TYPE_VECTOR] = KIND_VOID,
    };
    return kinds[type];
}

static inline bool type_is_integer(Type type)
{
    return type == TYPE_INT || type == TYPE_LONG;
}

static inline bool type_is_floating(Type type)
{
    return type == TYPE_FLOAT || type == TYPE_DOUBLE;
}

static inline uint32_t type_bits(Type type)
{
    return type == TYPE_LONG || type == TYPE_DOUBLE || type == TYPE_ADDRESS ? 64 : 32;
}

static inline Range range_of_type(Type type)
{
    return type == TYPE_INT ? (Range){ INT32_MIN, INT32_MAX } : (Range){ INT64_MIN, INT64_MAX };
}

Range range_of_kind(Kind kind);

static inline Range range_meet(Range first, Range second)
{
    return (Range){ first.low > second.low ? first.low : second.low,
                    first.high < second.high ? first.high : second.high };
}

static inline bool relation_is_subtype_test(Relation relation)
{
    return relation & (WHEN_SUBTYPE | WHEN_NOT_SUBTYPE);
}

/* Which those for equality count as. */
static inline bool relation_is_signed(Relation relation)
{
    Relation order = relation & WHEN_NOT_EQUAL;
    return order != WHEN_BELOW && order != WHEN_ABOVE;
}

/* `type` is that of the operands. */
Relation relation_negate(Relation relation, Type type);

/* The same test with its operands exchanged. */
Relation relation_swap(Relation relation);

static inline Alias alias_of_array(Kind element)
{
    return element == KIND_BOOLEAN ? KIND_BYTE : element;
}

static inline Alias alias_of_field(ClassId holder, uint32_t offset)
{
    return (Alias)(ALIAS_FIRST_FIELD +
                   (holder.index * 11 + offset / 4) % (ALIAS_SESSION - ALIAS_FIRST_FIELD));
}

static inline bool alias_is_field(Alias alias)
{
    return alias >= ALIAS_FIRST_FIELD && alias < ALIAS_NONE;
}

static inline AliasSet alias_set(Alias alias)
{
    if (alias == ALIAS_NONE)
        return 0;
    return alias == ALIAS_ANY ? ~(AliasSet)0 : (AliasSet)1 << alias;
}

/* ---- Nodes ---- */

static inline bool node_is(const Node *node, Properties properties)
{
    return operation_table[node->op].properties & properties;
}

static inline bool node_is_constant(const Node *node)
{
    return node->op == IR_CONSTANT;
}

static inline bool node_equals(const Node *node, int64_t bits)
{
    return node->op == IR_CONSTANT && node->constant == bits;
}

static inline bool node_is_allocation(const Node *node)
{
    return node->op == IR_NEW || node->op == IR_NEW_ARRAY;
}

/* An object that is made whole from its second input, and never changes. */
static inline bool node_is_box(const Node *node)
{
    return node->op == IR_BOX || node->op == IR_BOX_VECTOR;
}

static inline bool node_is_opaque(const Node *node)
{
    return node_is(node, IS_OPAQUE) || (node->flags & NODE_ACQUIRES);
}

static inline AliasSet node_stores(const Node *node)
{
    if (node->op >= IR_NEW && node->op <= IR_BOX)
        return alias_set(ALIAS_SESSION);
    return node->op == IR_STORE || node->op == IR_STORE_MASKED || node->op == IR_CALL_LEAF
               ? alias_set(node->alias)
               : 0;
}

/* Of a shift by a constant, which has not been reduced if it took the place of a loop's phi. */
static inline uint32_t node_shift_count(const Node *shift)
{
    return (uint32_t)shift->inputs[1]->constant & (type_bits(shift->type) - 1);
}

/* Of an IR_CLASS. */
static inline ClassId node_class(const Node *node)
{
    return (ClassId){ (uint32_t)node->constant };
}

/* Of a reference constant. */
static inline ObjectId node_object(const Node *node)
{
    return (ObjectId){ (uint32_t)node->constant };
}

static inline Node *node_resolve(Node *node)
{
    while (node->replacement)
        node = node->replacement;
    return node;
}

static inline void node_resolve_inputs(Node *node)
{
    for (uint32_t i = 0; i < node->input_count; i++)
        node->inputs[i] = node_resolve(node->inputs[i]);
}

/* A node in no block, of which nothing is known. Null `inputs` leaves them for the caller to fill. */
Node *node_create(Graph *graph, Operation op, Type type, uint32_t input_count, Node *const *inputs);
Node *node_copy(Graph *graph, const Node *node);

typedef Node *NodeMap(void *context, Node *node);

/* Copies whose inputs, and the values in whose states, have gone through `map`. */
Node *node_map(Graph *graph, const Node *node, NodeMap *map, void *context);
FrameState *state_map(Graph *graph, FrameState *state, NodeMap *map, void *context);

#define NODE_LIST(...) COUNT_OF(((Node *[]){ __VA_ARGS__ })), ((Node *[]){ __VA_ARGS__ })
#define NODE(graph, op, type, ...) node_create(graph, op, type, NODE_LIST(__VA_ARGS__))

/* Constants are shared, so they are equal only if they are the same node. */
Node *graph_constant(Graph *graph, Type type, int64_t bits);
Node *graph_class(Graph *graph, ClassId class);

static inline Node *graph_int(Graph *graph, int32_t value)
{
    return graph_constant(graph, TYPE_INT, value);
}

static inline Node *graph_null(Graph *graph)
{
    return graph_constant(graph, TYPE_REFERENCE, 0);
}

/* ---- Frame states ---- */

static inline uint32_t state_size(const FrameState *state)
{
    return (uint32_t)state->local_count + state->stack_depth;
}

/* Of the one frame, without its snapshots. */
FrameState *state_copy(Graph *graph, const FrameState *state);

typedef void (*UseVisitor)(void *context, Node **use);

/* Visits each value in the chain. Unless `mark` is 0, skips the states that have it, and gives it to the
 * others. */
static inline void state_visit(FrameState *state, uint32_t mark, UseVisitor visit, void *context)
{
    for (; state && (!mark || state->mark != mark); state = state->caller) {
        state->mark = mark;
        for (uint32_t i = 0; i < state_size(state); i++) {
            if (state->values[i])
                visit(context, &state->values[i]);
        }
        for (Snapshot *snapshot = state->snapshots; snapshot; snapshot = snapshot->next) {
            for (uint32_t i = 0; i < snapshot->field_count; i++)
                visit(context, &snapshot->fields[i].value);
        }
    }
}

/* ---- Blocks ---- */

Block *block_create(Graph *graph);
Node *block_append(Graph *graph, Block *block, Node *node);
Node *block_insert_before_end(Graph *graph, Block *block, Node *node);

/* With room for `input_count` inputs, which the caller fills. */
Node *block_add_phi(Graph *graph, Block *block, Type type, uint32_t input_count);
void block_link(Graph *graph, Block *from, Block *to);
void block_jump(Graph *graph, Block *from, Block *to);
uint32_t block_predecessor_index(const Block *block, const Block *predecessor);

/* With the inputs of the phis. */
void block_remove_predecessor(Block *block, uint32_t index);

/* Drops the nodes that a pass has set to null. */
void node_vector_compact(NodeVector *nodes);

void block_set_dominator(Block *block, Block *dominator);
Block *block_common_dominator(Block *first, Block *second);

static inline Node *block_terminator(const Block *block)
{
    return VECTOR_LAST(&block->nodes);
}

static inline bool block_dominates(const Block *dominator, const Block *block)
{
    while (block->depth > dominator->depth)
        block = block->dominator_jump->depth >= dominator->depth ? block->dominator_jump : block->dominator;
    return block == dominator;
}

static inline bool block_is_loop_header(const Block *block)
{
    return block->loop && block->loop->header == block;
}

static inline bool loop_contains(const Loop *loop, const Block *block)
{
    return block && block->id >= loop->header->id && block->id <= loop->last->id;
}

static inline Block *loop_preheader(const Loop *loop)
{
    return loop->header->predecessors.items[0];
}

static inline Block *loop_latch(const Loop *loop)
{
    return loop->header->predecessors.items[1];
}

/* ---- Graphs ---- */

Graph *graph_create(Compilation *compilation);

/* A value that no node's, state's or block's `mark` has yet. */
static inline uint32_t graph_new_mark(Graph *graph)
{
    return ++graph->last_mark;
}

/* Applies every `replacement`. */
void graph_resolve(Graph *graph);

/* By node id. A frame state counts once, however many nodes share it. */
uint32_t *graph_count_uses(Graph *graph);

/* Drops unreachable blocks, joins straight runs, and finds the order, dominators, loops and frequencies. */
void graph_analyze(Graph *graph);
void graph_summarize_loops(Graph *graph);

void graph_print(Graph *graph, FILE *output);

/* Reads what graph_print writes into an empty graph. Returns a complaint, or null. */
const char *graph_read(Graph *graph, const char *text);

/* The graph is analyzed and resolved. Returns a complaint, or null. */
const char *graph_verify(Graph *graph);
