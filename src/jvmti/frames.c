/* frames.c: stack traces, local variables, and ending a frame early. */
#include "jvmti/frames.h"
#include "code/code_record.h"
#include "jdk/live_frames.h"
#include "jdk/threads.h"
#include "jvmti/agent_threads.h"

jlocation agent_location(const Method *method, uint32_t bci)
{
    if (!method->code_length)
        return -1;
    return method->body && method->body->original_indexes ? method->body->original_indexes[bci] : bci;
}

int32_t agent_count_frames(StackWalker walker)
{
    int32_t count = 0;
    while (walker_next_method(&walker))
        count++;
    return count;
}

static jvmtiError find_frame(const Subject *subject, jint depth, StackWalker *walker)
{
    REQUIRE(depth >= 0, ILLEGAL_ARGUMENT);
    *walker = subject->walker;
    for (jint i = 0; i <= depth; i++)
        REQUIRE(walker_next_method(walker), NO_MORE_FRAMES);
    return JVMTI_ERROR_NONE;
}

static jint describe_frames(StackWalker walker, jint skipped, jint capacity, jvmtiFrameInfo *frames)
{
    jint count = -skipped;
    for (; count < capacity && walker_next_method(&walker); count++) {
        CodePosition position = walker.position;
        if (count >= 0)
            frames[count] = (jvmtiFrameInfo){ agent_method_id(position.method),
                                              agent_location(position.method, position.bci) };
    }
    return count;
}

static jvmtiError get_count(jvmtiEnv *, jthread given, jint *count)
{
    REQUIRE(count, NULL_POINTER);
    ENTER_WITH_SUBJECT(given, false);
    *count = agent_count_frames(subject.walker);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_location(jvmtiEnv *, jthread given, jint depth, jmethodID *method, jlocation *location)
{
    REQUIRE(method && location, NULL_POINTER);
    REQUIRE(depth >= 0, ILLEGAL_ARGUMENT);
    ENTER_WITH_SUBJECT(given, false);
    jvmtiFrameInfo frame = {};
    REQUIRE(describe_frames(subject.walker, depth, 1, &frame) == 1, NO_MORE_FRAMES);
    *method = frame.method;
    *location = frame.location;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_trace(jvmtiEnv *, jthread given, jint start, jint capacity, jvmtiFrameInfo *frames,
                            jint *count)
{
    REQUIRE(frames && count, NULL_POINTER);
    ENTER_WITH_SUBJECT(given, false);
    jint total = start ? agent_count_frames(subject.walker) : 1;
    REQUIRE(capacity >= 0 && start < total && start >= -total, ILLEGAL_ARGUMENT);
    *count = describe_frames(subject.walker, start < 0 ? total + start : start, capacity, frames);
    return JVMTI_ERROR_NONE;
}

/* The frames follow the array, in the same block. */
static jvmtiError get_listed_traces(jvmtiEnv *, jint count, const jthread *list, jint capacity,
                                    jvmtiStackInfo **result)
{
    REQUIRE(list && result, NULL_POINTER);
    REQUIRE(count >= 0 && capacity >= 0, ILLEGAL_ARGUMENT);
    ENTER_FOR_AGENT();
    for (jint i = 0; i < count; i++)
        REQUIRE(object_is_instance(object_of_jni(list[i]), core.thread), INVALID_THREAD);
    __attribute__((cleanup(subject_close))) Subject subject = {
        thread, results_begin(thread), { .account = MEMORY_OTHER }, .is_in_pause = true
    };
    pause_begin(thread);
    StackWalker *walkers = ARENA_ARRAY(&subject.arena, StackWalker, count);
    size_t frame_count = 0;
    for (jint i = 0; i < count; i++) {
        subject.java_thread = handle_of_jni(list[i]);
        subject_find_stack(&subject);
        walkers[i] = subject.walker;
        frame_count += (size_t)agent_count_frames(walkers[i]);
    }
    *result = malloc((size_t)count * sizeof(jvmtiStackInfo) + (frame_count + 1) * sizeof(jvmtiFrameInfo));
    REQUIRE(*result, OUT_OF_MEMORY);
    jvmtiFrameInfo *next = (jvmtiFrameInfo *)(*result + count);
    for (jint i = 0; i < count; i++) {
        (*result)[i] = (jvmtiStackInfo){ list[i], agent_thread_state(object_of_jni(list[i])), next,
                                         describe_frames(walkers[i], 0, capacity, next) };
        next += (*result)[i].frame_count;
    }
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_all_traces(jvmtiEnv *env, jint capacity, jvmtiStackInfo **result, jint *count)
{
    jthread *list = nullptr;
    TRY((*env)->GetAllThreads(env, count, &list));
    jvmtiError error = get_listed_traces(env, *count, list, capacity, result);
    free((void *)list);
    return error;
}

/* ---- Locals ---- */

static jvmtiError find_local(Subject *subject, jint depth, jint index, Kind kind, StackWalker *walker,
                             LiveSlot *slot)
{
    TRY(find_frame(subject, depth, walker));
    const MethodBody *body = walker->position.method->body;
    REQUIRE(index >= 0 && (uint32_t)index + kind_slots(kind) <= body->code.max_locals, INVALID_SLOT);
    *slot = live_frame_read(subject->observer, &subject->arena, walker).slots[index];
    REQUIRE(kind == KIND_REFERENCE || !slot->is_reference, TYPE_MISMATCH);
    return JVMTI_ERROR_NONE;
}

/* Compiled code does not keep a reference that it will not use again, which then reads as null. */
static jvmtiError get_local(jvmtiEnv *env, jthread given, jint depth, jint index, Kind kind, void *result)
{
    REQUIRE_CAPABILITY(env, can_access_local_variables);
    REQUIRE(result, NULL_POINTER);
    ENTER_WITH_SUBJECT(given, false);
    StackWalker walker;
    LiveSlot slot;
    TRY(find_local(&subject, depth, index, kind, &walker, &slot));
    REQUIRE(kind != KIND_REFERENCE || slot.is_reference || walker.code, INVALID_SLOT);
    if (kind == KIND_REFERENCE)
        results_give(&subject.results, (jobject *)result, slot.is_reference ? slot.value.handle : (Handle){});
    else
        memcpy(result, &slot.value, kind_size(kind));
    return JVMTI_ERROR_NONE;
}

static jvmtiError set_local(jvmtiEnv *env, jthread given, jint depth, jint index, Kind kind, Value value)
{
    REQUIRE_CAPABILITY(env, can_access_local_variables);
    ENTER_WITH_SUBJECT(given, true);
    StackWalker walker;
    LiveSlot slot;
    TRY(find_local(&subject, depth, index, kind, &walker, &slot));
    REQUIRE(subject.runner && walker.position.method->code_length &&
                !(walker.code && code_is_optimized(walker.code)),
            OPAQUE_FRAME);
    REQUIRE(kind != KIND_REFERENCE || slot.is_reference || walker.code, TYPE_MISMATCH);
    if (walker.code)
        jit_forget_method_code(walker.position.method);
    *frame_local(walker.at.frame, (uint32_t)index) = kind == KIND_REFERENCE
                                                         ? result_object(handle_get(value.handle))
                                                     : kind_slots(kind) == 2 ? result_long(value.j)
                                                                             : result_int(value.i);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_instance(jvmtiEnv *env, jthread given, jint depth, jobject *result)
{
    jmethodID method = nullptr;
    TRY(get_location(env, given, depth, &method, &(jlocation){}));
    REQUIRE(!method_is_static((const Method *)method), INVALID_SLOT);
    return get_local(env, given, depth, 0, KIND_REFERENCE, (void *)result);
}

/* ---- Ending frames ---- */

static jvmtiError notify_pop(jvmtiEnv *env, jthread given, jint depth)
{
    REQUIRE_CAPABILITY(env, can_generate_frame_pop_events);
    ENTER_WITH_SUBJECT(given, true);
    StackWalker walker;
    TRY(find_frame(&subject, depth, &walker));
    REQUIRE(walker.position.method->code_length, OPAQUE_FRAME);
    int32_t height = agent_count_frames(subject.walker) - depth;
    AgentThread *state = subject_state(&subject);
    VECTOR_FOR_EACH (known, &state->frame_pops)
        REQUIRE(*known != height, DUPLICATE);
    VECTOR_APPEND(MEMORY_THREADS, &state->frame_pops, height);
    return JVMTI_ERROR_NONE;
}

static jvmtiError clear_pops(jvmtiEnv *, jthread given)
{
    ENTER_WITH_SUBJECT(given, true);
    subject_state(&subject)->frame_pops.count = 0;
    return JVMTI_ERROR_NONE;
}

/* The order is carried out at the frame's next instruction, so that must be interpreted. */
static jvmtiError check_orderable(const Subject *subject, StackWalker *walker)
{
    Object *java_thread = handle_get(subject->java_thread);
    REQUIRE(subject->runner == subject->observer ||
                (agent_thread_state(java_thread) & JVMTI_THREAD_STATE_SUSPENDED),
            THREAD_NOT_SUSPENDED);
    TRY(find_frame(subject, 0, walker));
    REQUIRE(subject->runner && !walker->code && walker->position.method->code_length &&
                !subject_state(subject)->order,
            OPAQUE_FRAME);
    return JVMTI_ERROR_NONE;
}

static jvmtiError pop_frame(jvmtiEnv *env, jthread given)
{
    REQUIRE_CAPABILITY(env, can_pop_frame);
    ENTER_WITH_SUBJECT(given, true);
    StackWalker walker;
    TRY(check_orderable(&subject, &walker));
    REQUIRE(agent_count_frames(subject.walker) > 1, NO_MORE_FRAMES);
    walker_next_frame(&walker);
    REQUIRE(walker.kind == FRAME_INTERPRETED && frame_calls_plainly(walker.at.frame), OPAQUE_FRAME);
    subject_state(&subject)->order = ORDER_POP;
    return JVMTI_ERROR_NONE;
}

static jvmtiError return_early(jvmtiEnv *env, jthread given, Kind kind, Value value)
{
    REQUIRE_CAPABILITY(env, can_force_early_return);
    ENTER_WITH_SUBJECT(given, true);
    StackWalker walker;
    TRY(check_orderable(&subject, &walker));
    REQUIRE(kind_on_stack(walker.position.method->result) == kind, TYPE_MISMATCH);
    AgentThread *state = subject_state(&subject);
    state->order = ORDER_RETURN;
    state->ordered_value = kind_slots(kind) == 2 ? result_long(value.j) : result_int(value.i);
    if (kind == KIND_REFERENCE)
        state->ordered_object = global_handle_new(GLOBAL_STRONG, handle_get(value.handle));
    return JVMTI_ERROR_NONE;
}

static jvmtiError return_nothing(jvmtiEnv *env, jthread given)
{
    return return_early(env, given, KIND_VOID, (Value){});
}

/* X(Name, C type, kind, how `value` is a Value) */
#define VALUE_KINDS(X)                                                 \
    X(Object, jobject, KIND_REFERENCE, .handle = handle_of_jni(value)) \
    X(Int, jint, KIND_INT, .i = value)                                 \
    X(Long, jlong, KIND_LONG, .j = value)                              \
    X(Float, jfloat, KIND_FLOAT, .f = value)                           \
    X(Double, jdouble, KIND_DOUBLE, .d = value)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and designators
#define X(Name, Type, kind, member)                                                                  \
    static jvmtiError get_##Name(jvmtiEnv *env, jthread given, jint depth, jint index, Type *result) \
    {                                                                                                \
        return get_local(env, given, depth, index, kind, (void *)result);                            \
    }                                                                                                \
    static jvmtiError set_##Name(jvmtiEnv *env, jthread given, jint depth, jint index, Type value)   \
    {                                                                                                \
        return set_local(env, given, depth, index, kind, (Value){ member });                         \
    }                                                                                                \
    static jvmtiError return_##Name(jvmtiEnv *env, jthread given, Type value)                        \
    {                                                                                                \
        return return_early(env, given, kind, (Value){ member });                                    \
    }
VALUE_KINDS(X)
#undef X
// NOLINTEND(bugprone-macro-parentheses)

void frames_fill(jvmtiInterface_1 *table)
{
    table->GetFrameCount = get_count;
    table->GetFrameLocation = get_location;
    table->GetStackTrace = get_trace;
    table->GetThreadListStackTraces = get_listed_traces;
    table->GetAllStackTraces = get_all_traces;
    table->GetLocalInstance = get_instance;
    table->NotifyFramePop = notify_pop;
    table->ClearAllFramePops = clear_pops;
    table->PopFrame = pop_frame;
    table->ForceEarlyReturnVoid = return_nothing;
#define X(Name, ...)                    \
    table->GetLocal##Name = get_##Name; \
    table->SetLocal##Name = set_##Name; \
    table->ForceEarlyReturn##Name = return_##Name;
    VALUE_KINDS(X)
#undef X
}
