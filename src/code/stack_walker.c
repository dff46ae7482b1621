#include "code/stack_walker.h"

#include "classfile/code_flow.h"
#include "classfile/descriptor.h"

bool agents_read_locals;

bool walker_next_frame(StackWalker *walker)
{
    if (walker->has_started && walker->kind == FRAME_ENTRY)
        walker->at = *frame_saved_anchor(walker->at.frame);
    else if (walker->has_started)
        frame_pop(&walker->at);
    walker->has_started = true;
    if (!walker->at.frame)
        return false;

    if (walker->at.pc == stub_return_to_interpreter) {
        walker->kind = frame_body(walker->at.frame) ? FRAME_INTERPRETED : FRAME_ENTRY;
        walker->code = nullptr;
        return true;
    }
    walker->kind = FRAME_COMPILED;
    walker->code = code_find(walker->at.pc);
    if (!walker->code)
        FATAL("a Java frame continues at %p, which is not code", (const void *)walker->at.pc);
    return true;
}

/* Whether it is that of Continuation.enterSpecial, running a virtual thread. */
MAY_READ_A_STALE_FRAME static bool carries_virtual_thread(const StackWalker *walker)
{
    constexpr uint32_t is_virtual_thread_slot = 2;
    const Method *method = walker->kind == FRAME_INTERPRETED ? frame_body(walker->at.frame)->method : nullptr;
    return method && (method->access & ACCESS_NATIVE) && method->holder->is_trusted &&
           symbol_is(method->name, "enterSpecial") &&
           frame_local(walker->at.frame, is_virtual_thread_slot)->i;
}

StackWalker walker_start_at_carrier(const FrameAnchor *top)
{
    for (StackWalker walker = walker_start(top); walker_next_frame(&walker);) {
        if (carries_virtual_thread(&walker))
            return walker;
    }
    return walker_start(top);
}

MAY_READ_A_STALE_FRAME bool walker_next_method(StackWalker *walker)
{
    if (walker->code && walker->position.method && code_caller_position(walker->code, &walker->position))
        return true;
    while (walker_next_frame(walker) && !carries_virtual_thread(walker)) {
        if (walker->kind == FRAME_COMPILED) {
            walker->position = code_position(walker->code, walker->at.pc);
            CHECK(walker->position.method);
            return true;
        }
        if (walker->kind == FRAME_INTERPRETED) {
            const FrameLink *frame = walker->at.frame;
            walker->position = (CodePosition){ .method = frame_body(frame)->method, .bci = frame_bci(frame) };
            return true;
        }
    }
    return false;
}

/* Added to a bci, it asks for the references that only a debugger would read as well. */
constexpr uint32_t WITH_DEAD_LOCALS = 1U << 16;

/* One for each bci at which a collection has met the method: a bit for each local, then each operand. */
struct ReferenceMaps {
    ReferenceMaps *next;
    uint32_t bci;
    uint32_t word_count;
    uint64_t words[];
};

static void add_arguments(const Method *method, BitSet slots)
{
    uint32_t slot = 0;
    if (!method_is_static(method))
        bit_set_add(slots, slot++);
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_skip_type(type)) {
        if (kind_of_letter(*type) == KIND_REFERENCE)
            bit_set_add(slots, slot);
        slot += kind_slots(kind_of_letter(*type));
    }
}

static bool keeps_receiver(const Bytecode *code)
{
    for (uint32_t bci = 0; bci < code->length; bci += bytecode_length(code->bytes, bci)) {
        LocalAccess local = bytecode_local_access(code->bytes, bci);
        if (local.action == LOCAL_STORE && local.index == 0)
            return false;
    }
    return true;
}

static void compute_map(const MethodBody *body, uint32_t bci, BitSet slots)
{
    const Method *method = body->method;
    if (!body->code.bytes) {
        add_arguments(method, slots);
        return;
    }
    SCRATCH_ARENA(scratch);
    if (bci & WITH_DEAD_LOCALS) {
        bci -= WITH_DEAD_LOCALS;
        add_arguments(method, slots);
        code_flow_stored_references(&scratch, &body->code, bci, slots);
    }
    code_flow_live_references(&scratch, &body->code, bci, slots);

    /* The frame can be seen before it has locked a receiver that its code never loads. */
    bool locks_receiver = (method->access & ACCESS_SYNCHRONIZED) && !method_is_static(method);
    if (locks_receiver && (bci == 0 || keeps_receiver(&body->code)))
        bit_set_add(slots, 0);

    const OperandStack *stack = code_flow_operands(&scratch, &method->holder->file, &body->code).before[bci];
    CHECK(stack);
    for (; stack->depth > 0; stack = stack->below) {
        if (stack->is_reference)
            bit_set_add(slots, body->code.max_locals + stack->depth - 1);
    }
}

static BitSet reference_map(MethodBody *body, uint32_t bci)
{
    ReferenceMaps *map = body->reference_maps;
    while (map && map->bci != bci)
        map = map->next;
    if (!map) {
        uint32_t word_count = (body->code.max_locals + body->code.max_stack + 63U) / 64;
        map = metadata_allocate(&body->group->metadata, sizeof *map + word_count * sizeof(uint64_t));
        map->bci = bci;
        map->word_count = word_count;
        compute_map(body, bci, (BitSet){ map->words, word_count });
        map->next = body->reference_maps;
        body->reference_maps = map; /* Losing a race only loses a cached map. */
    }
    return (BitSet){ map->words, map->word_count };
}

void frame_visit_slots(FrameLink *frame, MethodBody *body, uint32_t bci, uint32_t stack_depth,
                       RootVisitor *visitor)
{
    BitSet map = reference_map(body, bci);
    uint32_t end = body->code.max_locals + stack_depth;
    for (uint32_t slot = bit_set_next(map, 0); slot < end; slot = bit_set_next(map, slot + 1))
        visitor->visit(visitor, &frame_local(frame, slot)->reference);
}

void frame_clear_dead_references(FrameLink *frame, MethodBody *body, uint32_t bci)
{
    BitSet live = reference_map(body, bci);
    BitSet stored = reference_map(body, bci | WITH_DEAD_LOCALS);
    for (uint32_t slot = 0; slot < body->code.max_locals; slot++) {
        if (bit_set_has(stored, slot) && !bit_set_has(live, slot))
            frame_local(frame, slot)->bits = 0;
    }
}

void walker_visit_roots(const StackWalker *walker, RootVisitor *visitor)
{
    FrameLink *frame = walker->at.frame;
    if (walker->kind == FRAME_COMPILED) {
        code_visit_frame(walker->code, &walker->at, visitor);
    } else if (walker->kind == FRAME_INTERPRETED) {
        MethodBody *body = frame_body(frame);
        if (body->group->keeper.bits)
            visitor->visit(visitor, &(Reference){ body->group->keeper.bits });
        uint32_t depth = (frame_state(frame)->extent - body->empty_extent) / sizeof(Slot);
        frame_visit_slots(frame, body, frame_bci(frame) | (agents_read_locals ? WITH_DEAD_LOCALS : 0), depth,
                          visitor);
    }
}

void stack_visit_roots(const FrameAnchor *top, RootVisitor *visitor)
{
    for (StackWalker walker = walker_start(top); walker_next_frame(&walker);)
        walker_visit_roots(&walker, visitor);
}
