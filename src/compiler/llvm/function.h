/*
 * function.h: writing one method, and what it inlines, as a function in LLVM's text form.
 *
 * A local lives in a variable for each kind that it is used as, and every store to it also goes to the frame.
 * So leaving for the interpreter has only operands to write, and entering needs no types: it loads every
 * variable, and LLVM drops those that mean nothing there. References are 32-bit integers, as in the heap.
 */
#pragma once

#include "base/bytes.h"
#include "compiler/compilation.h"
#include "layout/interpreter_layout.h"

/* A name or a literal. Of a long's or a double's two slots, the upper is of KIND_VOID. */
typedef struct {
    const char *text;
    Kind kind;
} Operand;

/* What an access can overlap: accesses of the same sort, and those of SPACE_ANY. */
typedef enum : uint8_t {
    SPACE_ANY,
    SPACE_FIXED, /* never changes while the function runs */
    SPACE_FRAME,
    SPACE_THREAD,
    SPACE_HEADER, /* a class or a length, written only in a new object */
    SPACE_STATUS,
    SPACE_ELEMENT,                            /* plus the kind */
    SPACE_FIELD = SPACE_ELEMENT + KIND_COUNT, /* plus the offset, modulo FIELD_SPACES */
} Space;

constexpr uint32_t FIELD_SPACES = 61;

typedef struct {
    Kind *kinds; /* of its operands; null until a path reaches it */
    uint32_t depth;
    bool starts_block;
    bool is_loop;
} Position;

typedef struct Activation {
    struct Activation *caller;
    MethodId method;
    const Bytecode *code;
    Position *positions; /* by bci */
    VECTOR(uint32_t) pending;
    uint8_t *local_kinds; /* for each local and then each operand: a bit for each kind that has a variable */
    Operand *stack;
    uint32_t depth;
    uint32_t bci;
    uint32_t number;
    uint32_t nesting;
    int32_t frame_offset; /* from the root's frame pointer */

    /* The operands as the current instruction found them, and its way out to the interpreter, if it has one.
     */
    Operand *stack_before;
    uint32_t depth_before;
    const char *exit;
    bool has_exits;
    bool returns;
} Activation;

typedef struct {
    Compilation *compilation;
    Arena *arena;
    Oracle *oracle;
    ByteWriter variables;
    ByteWriter code;
    ByteWriter exits;
    ByteWriter *output; /* one of those */
    VECTOR(Relocation) constants;
    VECTOR(uint32_t) resumptions; /* the root's bcis that follow a call */
    Activation *at;
    uint32_t names;
    uint32_t activations;
    uint32_t inlined_bytes;
    bool keeps_order; /* the target processor does */
} Function;

/* ---- text.c ---- */

PRINTF_LIKE(2) void llvm_line(Function *function, const char *format, ...);

/* Writes "%name = ...", and returns the name. */
PRINTF_LIKE(2) const char *llvm_value(Function *function, const char *format, ...);
const char *llvm_label(Function *function);
void llvm_place(Function *function, const char *label);
const char *llvm_number(Function *function, int64_t number);

/* As on the operand stack, and as in memory. */
const char *llvm_type(Kind kind);
const char *llvm_stored_type(Kind kind);

const char *llvm_offset(Function *function, const char *pointer, int64_t bytes);
const char *llvm_load(Function *function, const char *type, const char *pointer, int64_t offset,
                      uint32_t space);
void llvm_store(Function *function, const char *type, const char *value, const char *pointer, int64_t offset,
                uint32_t space);

/* The pointer that a low address, or a reference, stands for. */
const char *llvm_widen(Function *function, const char *address);
const char *llvm_decode(Function *function, const char *reference);
const char *llvm_narrow(Function *function, const char *pointer);

/* The 32 bits that the installer supplies. */
const char *llvm_constant(Function *function, RelocationKind kind, uint32_t subject);
const char *llvm_service(Function *function, Service service);

/* Goes on if the i1 is true, as it nearly always is, and otherwise to the label. */
void llvm_expect(Function *function, const char *condition, const char *otherwise);

/* ---- frames.c ---- */

void llvm_push(Function *function, Kind kind, const char *text);
Operand llvm_pop(Function *function, Kind kind);
const char *llvm_variable(Function *function, Activation *activation, uint32_t slot, Kind kind);
void llvm_set_local(Function *function, uint32_t slot, Operand value);

/* Whole, as the interpreter likes it. */
void llvm_store_slot(Function *function, Operand value, const char *frame, int64_t offset);

/* The label of a block that has the interpreter run the current instruction. */
const char *llvm_exit(Function *function);
void llvm_require(Function *function, const char *condition);

/* For SERVICE_LEARN. */
void llvm_name_compiled_method(Function *function);

/* Each ends the block. The first is for an instruction that is not resolved yet. */
void llvm_exit_to_learn(Function *function);
void llvm_tail_call(Function *function, const char *handler, const char *ip, const char *sp, const char *fp,
                    const char *body);

/* Writes the frames of the activation and its callers, each at its invoke, and links a callee's frame below.
 * Returns that frame's offset. */
int32_t llvm_save_for_call(Function *function, const Activation *activation);
int32_t llvm_callee_frame_offset(const Activation *activation);
void llvm_finish_exits(Function *function);

/* ---- flow.c ---- */

Activation *llvm_activation_new(Function *function, MethodId method);

/* Translates the current activation, from a block that is open. */
void llvm_translate(Function *function);

/* Hands the operands to the instruction at `bci`, and returns its label. */
const char *llvm_edge(Function *function, uint32_t bci);
const char *llvm_block_label(Function *function, const Activation *activation, uint32_t bci);

/* ---- The instructions. Each returns false if it has ended the block. ---- */

bool llvm_arithmetic(Function *function, Opcode opcode);
bool llvm_object_instruction(Function *function, Opcode opcode);
bool llvm_invoke(Function *function);
void llvm_return(Function *function, Kind kind);

/* Goes on to the root's next instruction after a block that has left the function. */
void llvm_expect_resumption(Function *function, Kind result);

/* False if the method is none that it expands. */
bool llvm_intrinsic(Function *function, const MethodInfo *method);

/* ---- objects.c ---- */

void llvm_require_object(Function *function, const char *reference);
const char *llvm_class_of(Function *function, const char *reference);
const char *llvm_is_subtype(Function *function, const char *class, ClassId super);
const char *llvm_secondary_slot(Function *function, const char *class, const char *target);
void llvm_write_barrier(Function *function, const char *object, const char *slot);
void llvm_push_constant(Function *function, Constant constant);

/* `ordering` is LLVM's word, or null for a plain access. */
void llvm_push_loaded(Function *function, Kind kind, const char *address, const char *ordering,
                      uint32_t space);
void llvm_store_value(Function *function, Kind kind, Operand value, const char *address, const char *ordering,
                      uint32_t space);
