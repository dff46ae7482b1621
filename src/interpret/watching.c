/*
 * watching.c: the interpreter under a debugger. The handler table is overwritten with one handler that looks
 * at each instruction before it runs. Compiled code goes on at full speed meanwhile.
 */
#include "interpret/watching.h"

#include "interpret/machine.h"
#include "object/agent_events.h"

static HandlerTable plain_table;

/* An instruction that has been resolved is dispatched again. A jump to itself is new each time. */
static bool is_announced(FrameLink *fp, const MethodBody *body, uint32_t bci)
{
    bool is_again =
        frame_state(fp)->announced == (uint16_t)~bci && opcode_table[body->code.bytes[bci]].flow == FLOW_NEXT;
    frame_state(fp)->announced = (uint16_t)~bci;
    return is_again;
}

static HANDLER(watch)
{
    uint8_t opcode = *ip;
    if (body && body->code.bytes && (thread->interprets_only || body->has_breakpoints) &&
        !is_announced(fp, body, machine_bci(body, ip))) {
        SAVE();
        InstructionFate fate = agents_before_instruction(thread);
        if (fate == INSTRUCTION_ABANDONED)
            GO_TO(resume);
        if (fate == INSTRUCTION_RETURNS) {
            sp = machine_stack(fp, frame_state(fp)->extent);
            GO_TO(RETURN_CAREFULLY);
        }
        opcode = *ip == QUICK_THIS_GET_WORD ? (uint8_t)OP_ALOAD_0 : *ip;
    }
    [[clang::musttail]] return plain_table.handlers[opcode](thread, ip, sp, fp, body, table);
}

void interpreter_watch_instructions(bool is_watching)
{
    if (!plain_table.handlers[OP_NOP])
        plain_table = handler_table;
    for (size_t i = 0; i < COUNT_OF(handler_table.handlers); i++)
        handler_table.handlers[i] = is_watching ? handle_watch : plain_table.handlers[i];
}
