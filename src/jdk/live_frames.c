#include "jdk/live_frames.h"

#include "classfile/block_locks.h"
#include "code/code_record.h"
#include "jdk/support.h"

#define INFO "java/lang/LiveStackFrameInfo"

typedef enum : int32_t {
    MODE_INTERPRETED = 1,
    MODE_COMPILED = 2,
} FrameMode;

/* The locals, and then the operands. */
typedef struct {
    RootVisitor visitor;
    Thread *thread;
    const FrameLink *frame;
    LiveSlot *slots;
    uint32_t count;
} LiveSlots;

uint32_t frame_block_lock_count(const Method *method, uint32_t bci)
{
    return method->body ? block_locks_at(&method->body->code, bci) : 0;
}

static LiveSlot slot_of_reference(Thread *thread, Reference reference)
{
    return (LiveSlot){ { .handle = handle_new(thread, reference_decode(reference)) }, true };
}

static void note_reference(RootVisitor *visitor, Reference *slot)
{
    const LiveSlots *live = (LiveSlots *)visitor;
    size_t index = (size_t)(frame_local(live->frame, 0) - (Slot *)slot);
    if (index < live->count)
        live->slots[index] = slot_of_reference(live->thread, *slot);
}

static void read_plain_frame(Arena *arena, const StackWalker *walker, LiveSlots *live)
{
    MethodBody *body = walker->position.method->body;
    uint32_t depth = walker->code ? code_site(walker->code, walker->at.pc)->stack_depth
                                  : (frame_state(live->frame)->extent - body->empty_extent) / sizeof(Slot);
    live->count = body->code.max_locals + (depth <= body->code.max_stack + 1U ? depth : 0);
    live->slots = ARENA_ARRAY(arena, LiveSlot, live->count);
    for (uint32_t i = 0; i < live->count; i++)
        live->slots[i].value.j = frame_local(live->frame, i)->j;
    walker_visit_roots(walker, &live->visitor);
}

/* An object that was optimized away shows as null. */
static LiveSlot read_location(Thread *thread, const StackWalker *walker, Location location)
{
    if (location.where == LOCATION_DEAD || location.where == LOCATION_VIRTUAL)
        return (LiveSlot){ .is_reference = location.where == LOCATION_VIRTUAL };
    Slot value = { .j = location.value };
    if (location.where != LOCATION_CONSTANT)
        value = *frame_place(&walker->at, location.where, location.value);
    else if (location.kind == KIND_REFERENCE && location.value)
        value.reference = walker->code->objects.items[location.value];
    return location.kind == KIND_REFERENCE ? slot_of_reference(thread, value.reference)
                                           : (LiveSlot){ .value.j = value.j };
}

static void read_optimized_frame(Arena *arena, const StackWalker *walker, LiveSlots *live)
{
    const InstalledCode *code = walker->code;
    InstalledScope scope = code_scope(code, code_site_details(code, code_site(code, walker->at.pc)).scope);
    while (scope.position.caller != walker->position.caller)
        scope = code_scope(code, scope.position.caller);
    live->count = walker->position.method->body->code.max_locals + scope.stack_depth;
    live->slots = ARENA_ARRAY(arena, LiveSlot, live->count);
    for (uint32_t i = 0; i < live->count; i++)
        live->slots[i] = read_location(live->thread, walker, stream_read_location(&scope.locations));
}

static void store_slots(Thread *thread, Handle info, uint32_t offset, const LiveSlot *slots, uint32_t count)
{
    static KnownMethod wrap =
        KNOWN_METHOD(INFO, "asPrimitive", "(J)Ljava/lang/LiveStackFrame$PrimitiveSlot;");
    if (thread_has_exception(thread))
        return;
    Handle array = new_object_array(thread, core.object, (int32_t)count);
    for (uint32_t i = 0; i < count && !thread_has_exception(thread); i++) {
        Value value = slots[i].is_reference ? slots[i].value
                                            : java_call(thread, known_method(thread, &wrap), &slots[i].value);
        store_element(thread, array, (int32_t)i, handle_get(value.handle));
    }
    store_field(thread, info, offset, handle_get(array));
}

LiveFrame live_frame_read(Thread *thread, Arena *arena, const StackWalker *walker)
{
    LiveSlots live = { { note_reference }, thread, .frame = walker->at.frame };
    if (walker->code && code_is_optimized(walker->code))
        read_optimized_frame(arena, walker, &live);
    else
        read_plain_frame(arena, walker, &live);
    return (LiveFrame){ live.slots, live.count };
}

void live_frame_fill(Thread *thread, const StackWalker *walker, uint32_t lock_count, Handle info)
{
    SCRATCH_ARENA(arena);
    LiveFrame live = live_frame_read(thread, &arena, walker);
    uint32_t own_locks = frame_lock_count(walker->position);
    own_locks = own_locks < lock_count ? own_locks : lock_count;
    LiveSlot *monitors = ARENA_ARRAY(&arena, LiveSlot, own_locks);
    for (uint32_t i = 0; i < own_locks; i++)
        monitors[i] = slot_of_reference(thread, thread->lock_base[lock_count - own_locks + i].object);

    uint32_t locals = walker->position.method->body->code.max_locals;
    store_slots(thread, info, FIELD_OFFSET(INFO, "locals"), live.slots, locals);
    store_slots(thread, info, FIELD_OFFSET(INFO, "operands"), live.slots + locals, live.count - locals);
    store_slots(thread, info, FIELD_OFFSET(INFO, "monitors"), monitors, own_locks);
    OBJECT_FIELD(FrameMode, handle_get(info), FIELD_OFFSET(INFO, "mode")) =
        walker->code ? MODE_COMPILED : MODE_INTERPRETED;
}
