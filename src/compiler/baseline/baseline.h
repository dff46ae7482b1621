/*
 * baseline.h: what the files of the baseline compiler (levels 1 to 3) share.
 *
 * It goes through the bytecode once, with a model of the frame that says where each local and operand is
 * just now: in a register, in its home (the place that the interpreter has for it), or nowhere yet, being a
 * constant or a copy of another slot. Values go home only when they must:
 *
 *   at a call          so that the frame has the interpreter's layout wherever it can be seen
 *   where paths join   so that registers are only a cache there, and no edge needs code of its own
 *   in a slow path     which leaves the fast path's registers as it found them
 *
 * Small callees are inlined as fast paths. Whatever goes wrong in one, before its first side effect, leads
 * to the real call, so an inlined method never has a frame to show. What has never been resolved is not
 * compiled: the code leaves for the interpreter there.
 *
 * One rule holds in every emitter: whatever can change the model, such as taking a register or asking for
 * a slow path's label, comes before the instruction's first local branch.
 */
#pragma once

#include "compiler/profile_layout.h"
#include "compiler/x86_64/sequences.h"

/* These never hold a slot's value. The model itself uses only the first, and never changes the flags. */
constexpr Register SCRATCH = R10;
constexpr Register SECOND_SCRATCH = R11;
constexpr Register VECTOR_SCRATCH = XMM15;

typedef uint32_t RegisterMask;

static inline RegisterMask register_bit(Register reg)
{
    return (RegisterMask)(UINT64_C(1) << reg); /* NO_REGISTER has none */
}

typedef enum : uint8_t {
    VALUE_PLAIN = 0,
    VALUE_HOME = 1,
    VALUE_CONSTANT = 2, /* the payload is an int, a long that fits, or an ObjectId */
    VALUE_COPY = 4,     /* it is in the home of the slot that the payload names */
    VALUE_NOT_NULL = 8,
    VALUE_BIT = 16, /* an int that is 0 or 1 */
    VALUE_FACTS = VALUE_NOT_NULL | VALUE_BIT,
    VALUE_RECOVERABLE = VALUE_HOME | VALUE_CONSTANT | VALUE_COPY, /* its register can be taken away */
} __attribute__((flag_enum)) ValueFlags;

/* Several slots can share a register. Ints and references are zero-extended there. */
typedef struct {
    int32_t payload;
    Kind kind;
    Register reg;
    ValueFlags flags;
} SlotValue;

/* A dead local, one about which nothing is known, or the second half of a long or double. */
constexpr SlotValue UNKNOWN_VALUE = { 0, KIND_VOID, NO_REGISTER, VALUE_HOME };

typedef struct {
    SlotValue *slots; /* null if there is no state */
    uint32_t count;
} SlotState;

typedef struct {
    SlotState entry; /* what all the edges so far agree on */
    Label label;
    uint16_t bci;
    uint16_t loop_end; /* of a header: the last jump back to it */
    Register carrier;  /* of a join: where the top operand arrives */
    bool is_join;
    bool is_header;
    bool awaits_exception; /* a handler that is worth compiling, and has no entry yet */
    bool is_compiled;
} BaselineBlock;

/* Only the first 64 locals are tracked. The others always count as live. */
constexpr uint32_t TRACKED_LOCALS = 64;

typedef struct {
    BaselineBlock *blocks; /* by bci; a branch that is not taken does not start one */
    uint32_t block_count;
    uint16_t *block_numbers; /* by bci: one more than the index of the block that starts there, or 0 */
    uint8_t *marks;          /* by bci */
    uint64_t *live;          /* by bci: the locals that may still be loaded; null for an inlined method */
    uint32_t *cells;         /* by bci: an offset in the profile; null unless profiling */
    uint64_t stored;         /* the locals that are ever written */
    bool has_loops;
} BaselineFlow;

/* The method being compiled, or one that is being inlined, whose arguments serve as its first locals. */
typedef struct BaselineScope {
    struct BaselineScope *caller;
    MethodId method;
    const MethodInfo *info;
    const Bytecode *code;
    BaselineFlow flow;
    BaselineBlock exit; /* of an inlined method: where its returns meet */
    uint32_t base;      /* the slot of local 0 */
    uint32_t floor;     /* the slots below stay as they are until it returns */
    uint32_t bci;
    uint32_t next_bci;
    uint32_t depth;
    bool has_returned;
} BaselineScope;

typedef enum : uint8_t {
    PASS_NOTHING,
    PASS_REGISTER,
    PASS_INTEGER,
    PASS_CLASS,
} Passing;

typedef struct {
    Passing passing;
    uint32_t value;
} RoutineArgument;

typedef struct {
    Routine routine;
    RoutineArgument arguments[2];
} RoutineCall;

typedef enum : uint8_t {
    SLOW_THROW,
    SLOW_RUNTIME,
    SLOW_QUICK,
    SLOW_LOG_STORE,
    SLOW_SUBTYPE,
    SLOW_CALL,
    SLOW_LOOP_ENTRY,
    SLOW_TABLE,
} SlowPathKind;

/* Code that is emitted after the method's body. */
typedef struct {
    SlowPathKind kind;
    Resumption resumption;
    Register result;
    uint16_t bci;
    Label entry;
    Label resume;
    RoutineCall call;
    union {
        struct {
            SlotState before;
            SlotState after;
        };
        struct {
            const Label *cases;
            uint32_t case_count;
        };
        Operand slot;  /* SLOW_LOG_STORE */
        Label failure; /* SLOW_SUBTYPE */
    };
} SlowPath;

/* The outermost call that is being inlined. */
typedef struct {
    Label fallback; /* none until something needs the real call */
    uint32_t budget;
    bool has_side_effect;
    jmp_buf rejection;
} InlineAttempt;

typedef struct {
    Compilation *compilation;
    Arena *arena;
    Oracle *oracle;
    Assembler *out;
    BaselineScope *scope;
    BaselineScope *root;
    InlineAttempt *attempt;

    SlotValue *slots;
    uint32_t top; /* one past the top operand */
    uint32_t slot_limit;
    uint32_t slots_needed; /* by the frame */
    uint16_t uses[REGISTER_COUNT + 1];
    RegisterMask occupied;
    RegisterMask pinned;  /* by the current instruction */
    RegisterMask frozen;  /* holding the only copy of a slot below the floor */
    RegisterMask favored; /* by the latest loop header */
    RegisterMask logged;  /* holding objects that need no write barrier until the next safepoint */
    Register last_evicted;

    VECTOR(SlowPath) slow_paths;
    VECTOR(MethodId) rejected;
    Label owed_jump; /* left out if its target comes next */
    bool is_reachable;
    bool is_profiling;
    bool distrusts_joins; /* edges may arrive after their block has been compiled */
    bool must_restart;
} Baseline;

/* ---- flow.c ---- */

void baseline_find_blocks(Baseline *self, BaselineScope *scope);
bool baseline_is_covered(const BaselineScope *scope, uint32_t bci); /* by an exception handler */

static inline BaselineBlock *baseline_block_at(const BaselineScope *scope, uint32_t bci)
{
    uint32_t number = scope->flow.block_numbers[bci];
    return number ? &scope->flow.blocks[number - 1] : nullptr;
}

/* ---- slots.c: the model of the frame ---- */

static inline Operand slot_home(uint32_t index)
{
    return at(RBP, frame_local_offset(index));
}

static inline bool slot_is_number(SlotValue value)
{
    return (value.flags & VALUE_CONSTANT) && value.kind != KIND_REFERENCE;
}

static inline bool slot_is_null(SlotValue value)
{
    return (value.flags & VALUE_CONSTANT) && value.kind == KIND_REFERENCE && value.payload == 0;
}

void slots_set(Baseline *self, uint32_t index, SlotValue value);
void slots_push(Baseline *self, SlotValue value);
void slots_push_register(Baseline *self, Kind kind, Register reg);
void slots_push_not_null(Baseline *self, Register reg);
void slots_push_constant(Baseline *self, Constant constant);

/* The value's register, if it has one, stays pinned for the rest of the instruction. */
SlotValue slots_pop(Baseline *self, Kind kind);
SlotValue slots_peek(Baseline *self, uint32_t index);
void slots_truncate(Baseline *self, uint32_t top);
void slots_load_local(Baseline *self, Kind kind, uint32_t local);
void slots_store_local(Baseline *self, Kind kind, uint32_t local);

/* Each of these pins the register that it returns. */
Register slots_allocate(Baseline *self, Kind kind);
Register slots_in_register(Baseline *self, SlotValue *value);
Register slots_writable(Baseline *self, SlotValue value);            /* holds the value, and no slot has it */
Register slots_result(Baseline *self, Kind kind, Register reusable); /* `reusable`, if no slot has it */

static inline Register slots_pop_register(Baseline *self, Kind kind)
{
    SlotValue value = slots_pop(self, kind);
    return slots_in_register(self, &value);
}

/* Frees and pins a particular register. It comes before the instruction's pops. */
void slots_vacate(Baseline *self, Register reg);
Operand slots_operand(Baseline *self, SlotValue *value); /* a register or a home */
void slots_move_to(Baseline *self, Register target, SlotValue value);
void slots_write(Baseline *self, Kind kind, Operand target, SlotValue value);

/* Sends the slots in [first, end) home. They keep their registers. */
void slots_flush(Baseline *self, uint32_t first, uint32_t end);
void slots_forget_registers(Baseline *self, RegisterMask registers);
void slots_forget_dead(Baseline *self, uint32_t bci);
void slots_note_not_null(Baseline *self, SlotValue value);
RegisterMask slots_irreplaceable_registers(const Baseline *self);
SlotState slots_save(Baseline *self);
void slots_restore(Baseline *self, SlotState state);

typedef struct {
    SlotValue source;
    Register target;
} SlotMove;

/* All at once. It does not change the model. */
void slots_move_all(Baseline *self, SlotMove *moves, uint32_t count);

/* ---- edges.c ---- */

/* Brings the model into the form that the block expects, and returns its label. Keeps the flags. */
Label baseline_edge(Baseline *self, BaselineBlock *target);
void baseline_jump(Baseline *self, BaselineBlock *target);
void baseline_settle_jump(Baseline *self, Label next);
void baseline_enter_block(Baseline *self, BaselineBlock *block);

/* ---- slow_paths.c ---- */

static inline RoutineArgument pass_register(Register reg)
{
    return (RoutineArgument){ PASS_REGISTER, reg };
}

static inline RoutineArgument pass_integer(int32_t value)
{
    return (RoutineArgument){ PASS_INTEGER, (uint32_t)value };
}

static inline RoutineArgument pass_class(ClassId class)
{
    return (RoutineArgument){ PASS_CLASS, class.index };
}

/* Where to jump to throw. In an inlined method that is the real call. */
Label slow_throw(Baseline *self, RoutineCall call);

/* A RUNTIME routine that sees the frame as it is now. Bind `resume` with slow_resume. */
SlowPath slow_runtime(Baseline *self, RoutineCall call, Resumption resumption, Register result);
SlowPath *slow_add(Baseline *self, SlowPathKind kind);

static inline void slow_resume(Baseline *self, SlowPath path)
{
    if (path.resume.index)
        label_bind(self->out, path.resume);
}

/* The next instruction reads through the value, at a small offset. */
void slow_guard_access(Baseline *self, SlotValue object);
void slow_check_null(Baseline *self, SlotValue *object);
void slow_check_initialized(Baseline *self, ClassId class);

/* Ends the path: the interpreter, or the real call of an inlined method, runs the current instruction. */
void slow_leave(Baseline *self);
void slow_call_now(Baseline *self, RoutineCall call, Kind result);
void slow_add_site(Baseline *self, Resumption resumption, Kind result);
void slow_emit_all(Baseline *self);

/* ---- The instructions ---- */

void baseline_compile_blocks(Baseline *self);
void baseline_instruction(Baseline *self);
void baseline_return(Baseline *self, Kind kind);

void baseline_arithmetic(Baseline *self, Opcode opcode);
void baseline_conversion(Baseline *self, Opcode opcode);
void baseline_increment(Baseline *self, uint32_t local, int32_t amount);
void baseline_narrow(Baseline *self, Kind kind); /* the top operand, as a field or result of that kind */

void baseline_branch(Baseline *self, Opcode opcode);
void baseline_compare(Baseline *self, Opcode opcode);
void baseline_switch(Baseline *self);

/* Pushes whether the flags meet the condition, or takes the next instruction too, if that branches on it. */
void baseline_condition(Baseline *self, Condition condition);
void baseline_count(Baseline *self, uint32_t profile_offset);

void baseline_field(Baseline *self, Opcode opcode, uint16_t index);
void baseline_array_load(Baseline *self, Kind element);
void baseline_array_store(Baseline *self, Kind element);
void baseline_array_length(Baseline *self);
void baseline_write_barrier(Baseline *self, SlotValue object, Operand slot, bool is_array);

void baseline_new(Baseline *self, uint16_t index);
void baseline_new_array(Baseline *self, ClassId array, Kind element);
void baseline_new_multi_array(Baseline *self, uint16_t index, uint32_t dimensions);
void baseline_check_interface(Baseline *self, uint32_t receiver_slot, ClassId interface);
void baseline_check_cast(Baseline *self, uint16_t index);
void baseline_instance_of(Baseline *self, uint16_t index);
void baseline_profile_type(Baseline *self, SlotValue value);
void baseline_monitor_enter(Baseline *self, LockFlags lock_flags);
void baseline_monitor_exit(Baseline *self);

void baseline_check_receiver(Baseline *self, uint32_t slot);
void baseline_invoke(Baseline *self);
void baseline_call(Baseline *self, const CallInfo *call); /* a real one */
void baseline_call_leaf(Baseline *self, Routine routine, const char *descriptor);

/* ---- inlining.c and intrinsics.c ---- */

/* The arguments start at slot `base`. */
bool baseline_try_inlining(Baseline *self, const CallInfo *call, uint32_t base);
[[noreturn]] void baseline_reject_inlining(Baseline *self);
Label baseline_fallback(Baseline *self);

/* For an instruction that needs a frame. True if it has been dealt with, since there is none. */
bool baseline_avoid_in_inlined(Baseline *self);

static inline void baseline_note_side_effect(Baseline *self)
{
    if (self->attempt)
        self->attempt->has_side_effect = true;
}

bool baseline_has_intrinsic(const Baseline *self, const MethodInfo *method);

/* Runs as the body of an inlined method: it loads its locals and pushes its result. */
void baseline_intrinsic(Baseline *self, const MethodInfo *method);
