/* verifier.c: one pass over a method, which checks every edge against the frame declared at its target. */
#include "classfile/code_flow.h"
#include "classfile/handler_index.h"
#include "classfile/verify/state.h"

typedef struct {
    Type caught;
    uint32_t checked_version; /* of the locals that it last accepted */
} HandlerState;

void verifier_stop(Verifier *verifier, VerifyVerdict verdict, const char *complaint)
{
    verifier->outcome.verdict = verdict;
    verifier->outcome.complaint = complaint;
    longjmp(verifier->escape, 1);
}

void verifier_reject(Verifier *verifier, const char *complaint)
{
    verifier_stop(verifier, VERIFY_REJECTED, complaint);
}

void verifier_reject_type(Verifier *verifier, const char *complaint, Type found, Type wanted)
{
    verifier->outcome.reason = arena_format(verifier->arena, "Type %s is not assignable to %s",
                                            type_text(verifier, found), type_text(verifier, wanted));
    verifier_reject(verifier, complaint);
}

Verifier *verifier_create(Arena *arena, const ClassFile *file, uint16_t this_index, Utf8 super_name,
                          ClassQuestions *questions)
{
    Verifier *verifier = ARENA_NEW(arena, Verifier);
    verifier->arena = arena;
    verifier->file = file;
    verifier->questions = questions;
    verifier->constant_types = ARENA_ARRAY(arena, Type, file->constant_count);
    verifier->object_type = type_called(verifier, "java/lang/Object");
    verifier->this_type = type_of_class_constant(verifier, this_index);
    if (super_name.length)
        verifier->super_type = type_named(verifier, super_name);
    return verifier;
}

static HandlerState *prepare_handlers(Verifier *verifier)
{
    HandlerState *states = ARENA_ARRAY(verifier->scratch, HandlerState, verifier->code.handler_count);
    for (uint32_t i = 0; i < verifier->code.handler_count; i++) {
        uint16_t index = verifier->code.handlers[i].class_index;
        Type throwable = type_called(verifier, "java/lang/Throwable");
        states[i].caught = index ? type_of_class_constant(verifier, index) : throwable;
        if (!type_is_assignable(verifier, states[i].caught, throwable))
            verifier_reject_type(verifier, "Catch type is not a subclass of Throwable", states[i].caught,
                                 throwable);
    }
    return states;
}

static void check_handlers(Verifier *verifier, const HandlerIndex *index, HandlerState *states,
                           bool must_call_constructor)
{
    uint32_t bci = verifier->outcome.bci;
    HANDLERS_NEAR (number, index, bci) {
        const ExceptionHandler *row = &verifier->code.handlers[*number];
        HandlerState *state = &states[*number];
        if (!handler_covers(row, bci) || state->checked_version == verifier->locals_version)
            continue;
        state->checked_version = verifier->locals_version;
        TypeFrame frame = { verifier->frame.locals, &state->caught, verifier->frame.local_count, 1,
                            must_call_constructor };
        frame_check_target(verifier, &frame, row->handler,
                           "Stack map does not match the one at exception handler");
    }
}

static void check_branch(Verifier *verifier, uint32_t target)
{
    frame_check_target(verifier, &verifier->frame, target, "Inconsistent stackmap frames at branch target");
}

/* Returns whether the next instruction can follow. */
static bool check_successors(Verifier *verifier)
{
    const uint8_t *bytes = verifier->code.bytes;
    uint32_t bci = verifier->outcome.bci;
    Flow flow = opcode_table[bytes[bci]].flow;
    if (flow == FLOW_BRANCH || flow == FLOW_JUMP)
        check_branch(verifier, bytecode_target(bytes, bci));
    if (flow == FLOW_SWITCH) {
        Switch instruction = bytecode_switch(bytes, bci);
        check_branch(verifier, instruction.default_target);
        for (uint32_t i = 0; i < instruction.count; i++)
            check_branch(verifier, switch_target(&instruction, i));
    }
    return flow == FLOW_NEXT || flow == FLOW_BRANCH;
}

static void arrive(Verifier *verifier, bool falls_through)
{
    uint32_t bci = verifier->outcome.bci;
    const TypeFrame *declared = verifier->declared_frames ? verifier->declared_frames[bci] : nullptr;
    if (!declared && !falls_through)
        verifier_reject(verifier, "Expecting a stack map frame");
    if (declared && falls_through)
        frame_check_target(verifier, &verifier->frame, bci, "Instruction type does not match stack map at");
    if (declared)
        frame_adopt(verifier, declared);
}

static void check_method(Verifier *verifier, VerifiedMethod method)
{
    uint32_t code_attributes = 0;
    verifier->code = class_file_code(verifier->scratch, verifier->file, method.attributes, &code_attributes);
    const Bytecode *code = &verifier->code;
    const char *complaint = code_check_structure(verifier->scratch, verifier->file, code);
    if (complaint)
        verifier_reject(verifier, arena_format(verifier->arena, "%s", complaint));
    verifier->is_constructor = utf8_is(method.name, "<init>");
    verifier->locals_version = 1;
    frames_prepare(verifier, method, code_attributes);
    HandlerState *handlers = prepare_handlers(verifier);
    HandlerIndex index = handler_index_create(verifier->scratch, code);
    bool falls_through = true;
    for (uint32_t bci = 0; bci < code->length; bci += bytecode_length(code->bytes, bci)) {
        verifier->outcome.bci = bci;
        arrive(verifier, falls_through);
        bool must_call_constructor = verifier->frame.must_call_constructor;
        check_handlers(verifier, &index, handlers, must_call_constructor);
        instruction_check(verifier);

        /* A constructor that throws may have done any part of its work. */
        if (code->bytes[bci] == OP_INVOKESPECIAL)
            check_handlers(verifier, &index, handlers, must_call_constructor);
        falls_through = check_successors(verifier);
    }
    if (falls_through)
        verifier_reject(verifier, "Control flow falls through code end");
}

VerifyResult verifier_check(Verifier *verifier, VerifiedMethod method)
{
    verifier->scratch = ARENA_NEW(verifier->arena, Arena);
    verifier->scratch->account = verifier->arena->account;
    verifier->outcome = (VerifyResult){};
    if (setjmp(verifier->escape) == 0)
        check_method(verifier, method);
    arena_release(verifier->scratch);
    return verifier->outcome;
}
