/*
 * deoptimization.c: how the top frame leaves compiled code for the interpreter.
 *
 * A baseline frame already has the interpreter's layout. An optimized one is replaced by a frame for each
 * of its scopes, the outermost keeping its link. All of this runs on the C stack.
 */
#include "jit/deoptimization.h"

#include "classfile/block_locks.h"
#include "code/stack_walker.h"
#include "heap/heap.h"
#include "jit/optimizer_answers.h"
#include "jit/policy.h"
#include "jit/report.h"
#include "jit/routine_stubs.h"
#include "object/upcalls.h"
#include "sync/monitor.h"

typedef struct {
    InstalledScope scope;
    const MethodBody *body; /* a redefinition may take it from the method while objects are allocated */
    Slot *values;
} Activation;

typedef struct {
    Location object;
    LockFlags flags;
} ElidedLock;

typedef VECTOR(ElidedLock) ElidedLocks;

typedef struct {
    Thread *thread;
    const InstalledCode *code;
    Arena *arena;
    VECTOR(Activation) activations; /* innermost first */
    ElidedLocks locks;
    Handle *virtual_objects; /* null where none is needed */
} Rebuilder;

/* ---- Optimized frames ---- */

static uint32_t value_count(const Activation *activation)
{
    return activation->body->code.max_locals + activation->scope.stack_depth;
}

/* Oldest first. They are newer than any lock that the frame really holds. */
static ElidedLocks read_elided_locks(Arena *arena, const InstalledCode *code, const InstalledSite *site)
{
    ElidedLocks locks = {};
    uint32_t list = code_is_optimized(code) ? code_site_details(code, site).lock_list : 0;
    if (!list)
        return locks;
    InstalledVirtual held = code_virtual_object(code, list - 1);
    for (uint32_t i = 0; i < held.field_count; i++) {
        VirtualField lock = stream_read_field(&held.fields);
        VECTOR_PUSH(arena, &locks, { lock.value, (LockFlags)lock.offset });
    }
    return locks;
}

static Slot value_at(const Rebuilder *rebuilder, Location location)
{
    switch (location.where) {
    case LOCATION_DEAD:
        return (Slot){ .bits = 0 };
    case LOCATION_VIRTUAL:
        return (Slot){ .bits = rebuilder->virtual_objects[location.value].slot->bits };
    case LOCATION_CONSTANT:
        if (location.kind == KIND_REFERENCE && location.value)
            return (Slot){ .bits = rebuilder->code->objects.items[location.value].bits };
        return (Slot){ .j = location.value };
    default: {
        const Slot *place = frame_place(&rebuilder->thread->head.top, location.where, location.value);
        return kind_slots(location.kind) == 2 ? *place : (Slot){ .bits = (uint32_t)place->i };
    }
    }
}

static const Object *make_box(const Rebuilder *rebuilder, InstalledVirtual box)
{
    VirtualField field = stream_read_field(&box.fields);
    Slot value = value_at(rebuilder, field.value);
    const Object *cached = cached_box(box.class, field.kind == KIND_LONG ? value.j : value.i);
    return cached ? cached : heap_new_instance(rebuilder->thread, box.class);
}

/* A mask's lanes are all ones or zero, and become booleans. */
static const Object *make_vector(Thread *thread, InstalledVirtual vector)
{
    VirtualField field = stream_read_field(&vector.fields);
    Kind lane = field.kind;
    Location location = field.value;
    Kind element = vector.length & 1 ? KIND_BOOLEAN : lane;
    uint32_t count = (uint32_t)-vector.length / 2 * 2 / kind_size(lane);
    Handle payload = handle_new(thread, heap_new_array(thread, core.array[element], (int32_t)count));
    Object *object = payload.slot ? heap_new_instance(thread, vector.class) : nullptr;
    if (!object)
        return nullptr;
    const uint8_t *lanes = (const uint8_t *)frame_place(&thread->head.top, location.where, location.value);
    uint8_t *elements = (uint8_t *)handle_get(payload) + array_base_offset(element);
    for (size_t i = 0; i < (size_t)count * kind_size(element); i++)
        elements[i] = element == KIND_BOOLEAN ? lanes[i * kind_size(lane)] & 1 : lanes[i];
    heap_store(thread, object, VECTOR_PAYLOAD_OFFSET, handle_get(payload));
    return object;
}

static const Object *make_object(const Rebuilder *rebuilder, InstalledVirtual object)
{
    if (object.length == BOX_LENGTH)
        return make_box(rebuilder, object);
    if (object.length <= VECTOR_BOX_LENGTHS)
        return make_vector(rebuilder->thread, object);
    return class_is_array(object.class) ? heap_new_array(rebuilder->thread, object.class, object.length)
                                        : heap_new_instance(rebuilder->thread, object.class);
}

/* Allocates the object at a location, if it is virtual, and those that it refers to. */
static void allocate_virtual(Rebuilder *rebuilder, Location location)
{
    Thread *thread = rebuilder->thread;
    if (location.where != LOCATION_VIRTUAL || rebuilder->virtual_objects[location.value].slot ||
        thread_has_exception(thread))
        return;
    InstalledVirtual object = code_virtual_object(rebuilder->code, (uint32_t)location.value);
    rebuilder->virtual_objects[location.value] = handle_new(thread, make_object(rebuilder, object));
    for (uint32_t i = 0; i < object.field_count; i++)
        allocate_virtual(rebuilder, stream_read_field(&object.fields).value);
}

static void fill_virtual(const Rebuilder *rebuilder, uint32_t index)
{
    Object *object = handle_get(rebuilder->virtual_objects[index]);
    InstalledVirtual description = code_virtual_object(rebuilder->code, index);
    if (description.length <= VECTOR_BOX_LENGTHS)
        return;
    for (uint32_t i = 0; i < description.field_count; i++) {
        VirtualField field = stream_read_field(&description.fields);
        Slot value = value_at(rebuilder, field.value);
        if (field.kind == KIND_REFERENCE)
            heap_store(rebuilder->thread, object, field.offset, reference_decode(value.reference));
        else
            memcpy((uint8_t *)object + field.offset, &value, kind_size(field.kind));
    }
}

/* The only part that can collect. False if the heap is full. */
static bool allocate_virtual_objects(Rebuilder *rebuilder)
{
    if (rebuilder->code->virtual_objects.count == 0)
        return true;
    rebuilder->virtual_objects =
        ARENA_ARRAY(rebuilder->arena, Handle, rebuilder->code->virtual_objects.count);
    VECTOR_FOR_EACH (activation, &rebuilder->activations) {
        StreamReader reader = activation->scope.locations;
        for (uint32_t count = value_count(activation); count > 0; count--)
            allocate_virtual(rebuilder, stream_read_location(&reader));
    }
    VECTOR_FOR_EACH (lock, &rebuilder->locks)
        allocate_virtual(rebuilder, lock->object);
    if (thread_has_exception(rebuilder->thread))
        return false;
    VECTOR_FOR_EACH (lock, &rebuilder->locks)
        monitor_enter(rebuilder->thread, rebuilder->virtual_objects[lock->object.value], lock->flags);
    return true;
}

static void read_values(Rebuilder *rebuilder)
{
    for (uint32_t i = 0; i < rebuilder->code->virtual_objects.count; i++) {
        if (rebuilder->virtual_objects[i].slot)
            fill_virtual(rebuilder, i);
    }
    VECTOR_FOR_EACH (activation, &rebuilder->activations) {
        StreamReader reader = activation->scope.locations;
        activation->values = ARENA_ARRAY(rebuilder->arena, Slot, value_count(activation));
        for (uint32_t i = 0; i < value_count(activation); i++)
            activation->values[i] = value_at(rebuilder, stream_read_location(&reader));
    }
}

static void write_frames(const Rebuilder *rebuilder)
{
    FrameAnchor *top = &rebuilder->thread->head.top;
    FrameLink *frame = top->frame;
    for (uint32_t i = rebuilder->activations.count; i-- > 0;) {
        const Activation *activation = &rebuilder->activations.items[i];
        const MethodBody *body = activation->body;
        for (uint32_t slot = 0; slot < value_count(activation); slot++)
            *frame_local(frame, slot) = activation->values[slot];
        Kind awaited = i > 0 ? activation[-1].scope.position.method->result : KIND_VOID;
        frame_set_state(frame, body, activation->scope.position.bci, activation->scope.stack_depth, awaited);
        *top = frame_interpreted_anchor(frame, body);
        if (i > 0) {
            frame = (FrameLink *)top->stack_pointer - 1;
            *frame = (FrameLink){ top->frame, stub_return_to_interpreter };
        }
    }
}

static void release_block_lock(Thread *thread)
{
    const HeldLock *newest = thread->head.lock_top - 1;
    if (newest->object.bits && !(newest->flags & LOCK_METHOD))
        monitor_exit(thread, reference_decode(newest->object));
}

void deoptimization_drop_frame(Thread *thread, const InstalledCode *code, const InstalledSite *site)
{
    SCRATCH_ARENA(arena);
    ElidedLocks locks = read_elided_locks(&arena, code, site);
    int32_t elided_of_methods = 0;
    VECTOR_FOR_EACH (lock, &locks)
        elided_of_methods += lock->flags == LOCK_METHOD;
    int32_t elided_of_blocks = (int32_t)locks.count - elided_of_methods;

    CodePosition position = code_position(code, thread->head.top.pc);
    /* A monitor instruction has had its effect by then. */
    const uint8_t *bytes = position.method->body->code.bytes;
    if (site->resumption == RESUME_AFTER_ROUTINE &&
        (bytes[position.bci] == OP_MONITORENTER || bytes[position.bci] == OP_MONITOREXIT))
        position.bci++;
    do {
        for (uint32_t count = block_locks_at(&position.method->body->code, position.bci); count > 0;
             count--) {
            if (elided_of_blocks-- <= 0)
                release_block_lock(thread);
        }
        if ((position.method->access & ACCESS_SYNCHRONIZED) && elided_of_methods-- <= 0)
            monitor_exit_method(thread);
    } while (code_caller_position(code, &position));
    frame_pop(&thread->head.top);
}

static bool rebuild_optimized_frame(Thread *thread, const InstalledCode *code, const InstalledSite *site)
{
    SCRATCH_ARENA(arena);
    Rebuilder rebuilder = { .thread = thread, .code = code, .arena = &arena };
    rebuilder.locks = read_elided_locks(&arena, code, site);
    for (uint32_t scope = code_site_details(code, site).scope; scope;
         scope = VECTOR_LAST(&rebuilder.activations).scope.position.caller)
        VECTOR_PUSH(&arena, &rebuilder.activations, { .scope = code_scope(code, scope) });
    VECTOR_FOR_EACH (activation, &rebuilder.activations)
        activation->body = activation->scope.position.method->body;
    if (!allocate_virtual_objects(&rebuilder)) {
        deoptimization_drop_frame(thread, code, site);
        return false;
    }
    read_values(&rebuilder);
    write_frames(&rebuilder);
    return true;
}

/* ---- Any frame ---- */

bool deoptimize_frame(Thread *thread, const InstalledCode *code, const InstalledSite *site)
{
    if (code_is_optimized(code))
        return rebuild_optimized_frame(thread, code, site);
    FrameLink *frame = thread->head.top.frame;
    if (UNLIKELY(agents_read_locals))
        frame_clear_dead_references(frame, code->body, site->bci);
    frame_set_state(frame, code->body, site->bci, site->stack_depth, KIND_VOID);
    thread->head.top = frame_interpreted_anchor(frame, code->body);
    return true;
}

static void finish_instruction(FrameLink *frame, Kind kind, Slot result)
{
    InterpreterState *state = frame_state(frame);
    if (kind != KIND_VOID)
        *(Slot *)((uint8_t *)frame - state->extent - sizeof(Slot)) = result;
    state->extent += kind_slots(kind) * (uint32_t)sizeof(Slot);
    state->instruction += bytecode_length(frame_body(frame)->code.bytes, frame_bci(frame));
}

static Slot result_at_site(const Thread *thread, const InstalledSite *site)
{
    const SavedRegisters *registers = thread->head.top.registers;
    if (site->resumption == RESUME_AFTER_ROUTINE)
        return thread->head.result;
    return kind_is_floating(site->result) ? registers->vector[0].lanes[0] : registers->general[RAX];
}

void routine_INVALIDATED(Thread *thread)
{
    HANDLE_SCOPE(thread);
    thread->head.top.pc -= CALL_INSTRUCTION_BYTES;
    const InstalledCode *code = code_find(thread->head.top.pc);
    const InstalledSite *site = code_site(code, thread->head.top.pc);
    bool is_finished = site->resumption == RESUME_AFTER_CALL || site->resumption == RESUME_AFTER_ROUTINE;
    Slot result = result_at_site(thread, site);
    Handle object = handle_new(
        thread, is_finished && site->result == KIND_REFERENCE ? reference_decode(result.reference) : nullptr);
    report_deoptimization(code, thread->head.top.pc, TRAP_NONE);
    if (!deoptimize_frame(thread, code, site) || !is_finished)
        return;
    if (object.slot)
        result.reference = *object.slot;
    finish_instruction(thread->head.top.frame, site->result, result);
}

void routine_DEOPTIMIZE(Thread *thread)
{
    HANDLE_SCOPE(thread);
    CodeAddress pc = thread->head.top.pc;
    InstalledCode *code = code_find(pc);
    const InstalledSite *site = code_site(code, pc);
    CodePosition position = code_position(code, pc);
    if (code_is_optimized(code))
        jit_note_trap(position.method->body, position.bci, site->reason);
    report_deoptimization(code, pc, site->reason);
    if (deoptimize_frame(thread, code, site))
        policy_note_exit(thread, code);
}

void routine_POLL_IN_SESSION(Thread *thread)
{
    HANDLE_SCOPE(thread);
    uint32_t arenas_closed = thread->arenas_closed;
    routine_POLL(thread);
    if (thread->arenas_closed == arenas_closed || thread_has_exception(thread))
        return;
    const InstalledCode *code = code_find(thread->head.top.pc);
    deoptimize_frame(thread, code, code_site(code, thread->head.top.pc));
}
