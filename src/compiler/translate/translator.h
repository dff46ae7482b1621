/*
 * translator.h: turns bytecode into IR, inlining as it goes.
 *
 * Each method's blocks are translated in reverse postorder by running them over a frame of IR values. An
 * inlined callee is translated whole, in the middle of its caller's instruction, so constants and types flow
 * into it and steer what it inlines in turn. Code that the profile never saw run is left out.
 *
 * Whenever `builder.block` is null, no execution gets here, and nothing more may be built.
 */
#pragma once

#include "compiler/answer_log.h"
#include "compiler/ir/builder.h"
#include "compiler/translate/method_flow.h"

/* An open block that goes on at some bytecode, and the frame there. */
typedef struct {
    Block *block;
    Node **values;
    uint32_t top;
} Arrival;

typedef VECTOR(Arrival) ArrivalVector;

/* One way in which an instruction or a callee ends: an open block, and any result. */
typedef struct {
    Block *block;
    Node *value;
} Outcome;

typedef VECTOR(Outcome) OutcomeVector;

/* The edges that lead to one of a method's blocks. */
typedef struct {
    ArrivalVector arrivals;
    ArrivalVector back_edges;
    Arrival header; /* while its loop is being translated */
} Junction;

/* One method, as the root or inlined at one place. */
typedef struct Activation {
    struct Activation *caller;
    FrameState *caller_state;
    MethodId method;
    const MethodInfo *info;
    const Bytecode *code;
    const MethodFlow *flow;
    const MethodProfile *profile;
    Junction *junctions;    /* by block */
    OutcomeVector *returns; /* null for the root */
    Node *lock_owner;       /* of a synchronized method, unless it was entered in a loop */
    float frequency;        /* of its entry */
    uint32_t depth;         /* not counting forced inlining */
    uint32_t nesting;

    Node **values; /* locals, then operands, in slots */
    uint32_t top;
    uint32_t bci;

    /* An instruction pushes only after its last check, so what it has popped is still in `values`. */
    uint32_t top_before;
    FrameState *state_before;
} Activation;

typedef struct {
    Builder builder;
    Graph *graph;
    Oracle *oracle;
    Arena *arena;
    Activation *activation;
    VECTOR(MethodFlow *) flows; /* by MethodId */
    uint32_t inlined_bytes;
    uint32_t live_bytes; /* likewise, but only what the profiles saw run, and without forced inlining */
    bool changes_current_thread;
} Translator;

typedef struct {
    MethodId method;
    Dispatch dispatch;
    uint32_t dispatch_index;
    ClassId named_class;
    Node **arguments; /* one for each, the receiver first */
    uint32_t argument_count;
    Kind result;
    bool checks_named_class;
    bool has_profile; /* the instruction's type profile is about this receiver */
    OutcomeVector *outcomes;
    OutcomeVector slow_paths; /* where an intrinsic leaves the work to the method */
} Call;

/* A profile with fewer samples than this is not speculated on. */
constexpr uint32_t SAMPLE_MINIMUM = 8;

static inline bool translator_is_live(const Translator *translator)
{
    return translator->builder.block && !translator->builder.is_doomed;
}

static inline bool translator_has_trapped(const Translator *translator, TrapReason reason)
{
    return oracle_has_trapped(translator->oracle, translator->activation->method, translator->activation->bci,
                              reason);
}

static inline bool translator_may_speculate(const Translator *translator, TrapReason reason)
{
    return translator->graph->speculates && !translator_has_trapped(translator, reason);
}

static inline ObjectType translator_type_of(Translator *translator, const Node *value)
{
    return knowledge_type(translator->graph, translator->builder.block, value);
}

static inline Test translator_is_null(Translator *translator, Node *value)
{
    return (Test){ WHEN_EQUAL, value, graph_null(translator->graph) };
}

static inline void operand_push(Translator *translator, Node *value)
{
    Activation *activation = translator->activation;
    activation->values[activation->top++] = value;
    if (value->type == TYPE_LONG || value->type == TYPE_DOUBLE)
        activation->values[activation->top++] = nullptr;
}

static inline Node *operand_pop(Translator *translator)
{
    Activation *activation = translator->activation;
    Node *value = activation->values[--activation->top];
    return value ? value : activation->values[--activation->top];
}

/* The constant-pool index that follows the current opcode. */
static inline uint16_t translator_index(const Translator *translator)
{
    return read_u2(translator->activation->code->bytes + translator->activation->bci + 1);
}

/* ---- methods.c ---- */

void translate_bytecode(Graph *graph);

/* How many bytes of the method its profile has seen run. */
uint32_t translate_live_size(Translator *translator, MethodId method);
void translate_inlined(Translator *translator, const Call *call, bool is_forced);

/* Ends the current block with an edge to `bci` in the activation's method, with its frame as it is. */
void translate_jump(Translator *translator, Activation *activation, uint32_t bci);
void translate_return(Translator *translator, Node *value);
void translate_unlock_method(Translator *translator, const Activation *activation);

/* ---- paths.c ---- */

FrameState *translate_state(Translator *translator, uint32_t top, Resumption resumption);
FrameState *translate_state_before(Translator *translator);

/* To come just before a node that lets these values escape, in an instruction that has had no effect yet. */
void translate_checkpoint(Translator *translator, uint32_t count, Node *const *values);

/* Returns the current block, set aside, or null if it cannot be reached. */
Block *translate_leave(Translator *translator);
bool translate_resume(Translator *translator, Block *block);

/* Enters a new successor of `from`, whose terminator is in place. */
void translate_enter_successor(Translator *translator, Block *from, float probability);

/* Goes on where the test fails, and returns the block where it holds. Either may not exist. */
Block *translate_fork(Translator *translator, Test test, float probability);
void translate_guard(Translator *translator, Test test, TrapReason reason);
void translate_trap(Translator *translator, TrapReason reason);
void translate_add_outcome(Translator *translator, OutcomeVector *outcomes, Node *value);
void translate_add_outcome_at(Translator *translator, OutcomeVector *outcomes, Block *block, Node *value);

/* Goes on after all of them, and returns the merged result. */
Node *translate_join(Translator *translator, const OutcomeVector *outcomes);

/* Ends the current instruction with these results. */
void translate_finish(Translator *translator, const OutcomeVector *outcomes);

/* ---- instructions.c and branches.c ---- */

void translate_instruction(Translator *translator);
void translate_branch(Translator *translator);
void translate_switch(Translator *translator);

/* Of a test whose result, 1 or 0, the current instruction pushes. */
float translate_probability_of_true(Translator *translator);

/* ---- exceptions.c ---- */

/* Adds a call of any sort, with an edge for exceptions if they have been seen here. */
Node *translate_call_node(Translator *translator, Node *call, Resumption resumption);
Node *translate_routine(Translator *translator, Routine routine, Kind result, uint32_t count,
                        Node *const *arguments);

/* Throws with `routine` unless the test holds. Returns whether execution goes on. */
bool translate_check(Translator *translator, Test test, TrapReason reason, Routine routine, uint32_t count,
                     Node *const *arguments);
bool translate_null_check(Translator *translator, Node *object);
void translate_throw(Translator *translator, Node *exception);

/* ---- objects.c and type_checks.c ---- */

bool translate_initialization_check(Translator *translator, ClassId class);
void translate_field(Translator *translator, Opcode opcode);
void translate_array_load(Translator *translator, Kind kind);
void translate_array_store(Translator *translator, Kind kind);
void translate_allocation(Translator *translator, Opcode opcode);
void translate_monitor(Translator *translator, Operation op);
Node *translate_new_instance(Translator *translator, ClassId class);
Node *translate_new_array(Translator *translator, Node *class, Kind element, Node *length);

/* Nodes that are not yet in a block. `value` is null for a load. */
Node *access_create(Translator *translator, Node *base, Node *index, Node *value, Kind kind, Alias alias);
Node *access_create_field(Translator *translator, Node *object, const FieldInfo *field, Node *value);
Node *access_create_element(Translator *translator, Node *array, Node *index, Node *value, Kind kind);
Node *access_create_raw(Translator *translator, Node *base, Node *offset, Node *value, Kind kind);
Alias translate_raw_alias(Translator *translator, const Node *base);
void translate_fence(Translator *translator, Fence fence);

Node *translate_class_of(Translator *translator, Node *object);
Node *translate_class_field(Translator *translator, Node *class, uint32_t offset, Kind kind);
void translate_cast(Translator *translator);
void translate_instance_of(Translator *translator);
void translate_instance_test(Translator *translator, Node *object, Node *class, OutcomeVector *outcomes);
bool translate_interface_check(Translator *translator, Node *receiver, ClassId interface);
bool translate_store_check(Translator *translator, Node *array, Node *value);

/* ---- calls.c and inlining.c ---- */

void translate_invoke(Translator *translator);
ObjectType translate_declared_type(Translator *translator, MethodId method, uint32_t position);

typedef struct {
    const char *reason;
    bool inlines;
    bool is_forced;
} InliningDecision;

InliningDecision inlining_decide(Translator *translator, const Call *call, float frequency);

/* ---- intrinsics.c and its neighbours ---- */

/* Returns false, having built nothing that matters, to have the method called or inlined after all. */
typedef bool Expander(Translator *translator, Call *call, uint32_t argument);

#define EXPANDED(name, class, method, descriptor, expander, argument) Expander expand_##expander;
#include "compiler/optimizer_intrinsics.def"

bool intrinsic_expand(Translator *translator, Call *call, Intrinsic intrinsic);

/* Takes the slow path unless the test holds. Returns whether execution goes on. */
bool intrinsic_require(Translator *translator, Call *call, Test test);

bool intrinsic_require_non_null(Translator *translator, Call *call, Node *object);
Node *translate_leaf_call(Translator *translator, Routine routine, Type type, Alias alias, uint32_t count,
                          Node *const *arguments);

/* The status word of the object's header. */
Node *translate_status(Translator *translator, Node *object);

/* Always true. */
bool intrinsic_return(Translator *translator, Call *call, Node *value);
