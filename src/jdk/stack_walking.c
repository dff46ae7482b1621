/* stack_walking.c: StackWalker, and the other questions that the library asks about its callers. */
#include "jdk/live_frames.h"
#include "jdk/member_names.h"
#include "jdk/stack_traces.h"
#include "jdk/support.h"
#include "link/versions.h"
#include "sync/continuation.h"

#define INFO_OFFSET(name) FIELD_OFFSET("java/lang/StackFrameInfo", name)

enum : int32_t {
    WALK_CLASSES_ONLY = 0x2,
    WALK_SHOWING_HIDDEN = 0x20,
    WALK_LIVE_FRAMES = 0x100,
};

/* It lives in callStackWalk's C frame, and Java holds its address meanwhile. */
typedef struct {
    StackWalker walker;
    bool has_frame;
    int32_t mode;
    uint32_t lock_count; /* the entries of the lock list that belong to this frame and its callers */
} Walk;

static void advance(Walk *walk)
{
    uint32_t left_behind = walk->mode & WALK_LIVE_FRAMES ? frame_lock_count(walk->walker.position) : 0;
    walk->lock_count -= left_behind < walk->lock_count ? left_behind : walk->lock_count;
    walk->has_frame = walker_next_method(&walk->walker);
}

static bool describe_frame(Thread *thread, const Walk *walk, Handle info)
{
    constexpr int32_t MEMBER_FLAGS_MASK = 0xFFFFFF;
    const Method *method = walk->walker.position.method;
    const Object *subject = walk->mode & WALK_CLASSES_ONLY
                                ? class_mirror(method->holder)
                                : resolved_method_new(thread, method_current(method));
    if (!subject)
        return false;
    store_field(thread, info, FIELD_OFFSET("java/lang/ClassFrameInfo", "classOrMemberName"), subject);
    int32_t *member_flags =
        &OBJECT_FIELD(int32_t, handle_get(info), FIELD_OFFSET("java/lang/ClassFrameInfo", "flags"));
    *member_flags = (*member_flags & ~MEMBER_FLAGS_MASK) | member_flags_of(method);
    if (!(walk->mode & WALK_CLASSES_ONLY))
        OBJECT_FIELD(int32_t, handle_get(info), INFO_OFFSET("bci")) = (int32_t)walk->walker.position.bci;
    if (walk->mode & WALK_LIVE_FRAMES)
        live_frame_fill(thread, &walk->walker, walk->lock_count, info);
    return !thread_has_exception(thread);
}

/* The buffer's size, the first index to fill and the buffer are consecutive arguments. */
static int32_t fill_buffer(Thread *thread, Walk *walk, Arguments arguments, int32_t size_slot)
{
    int32_t start = argument(arguments, size_slot + 1).i;
    int32_t index = start;
    for (; walk->has_frame && index < argument(arguments, size_slot).i; advance(walk)) {
        HANDLE_SCOPE(thread);
        if (method_is_hidden(walk->walker.position.method) && !(walk->mode & WALK_SHOWING_HIDDEN))
            continue;
        if (!describe_frame(
                thread, walk,
                handle_new(thread, array_load(argument_object(arguments, size_slot + 2), index++))))
            break;
    }
    return index - start;
}

static bool is_walking(const Method *method, const Class *walker)
{
    return class_is_subtype(method->holder, walker) ||
           symbol_is(method->holder->name, "java/lang/StackWalker");
}

static Slot begin_walk(Thread *thread, Arguments arguments)
{
    static KnownMethod consume = KNOWN_METHOD("java/lang/StackStreamFactory$AbstractStackWalker",
                                              "doStackWalk", "(JIIII)Ljava/lang/Object;");
    Method *consumer = known_method(thread, &consume);
    Walk walk = { .walker = walker_at_caller(thread), .has_frame = true, .mode = argument(arguments, 1).i };
    walk.lock_count = (uint32_t)(thread->head.lock_top - thread->lock_base);
    SCRATCH_ARENA(scratch);
    const Object *continuation = argument_object(arguments, 4);
    if (continuation) {
        walk.mode &= ~WALK_LIVE_FRAMES;
        walk.walker = continuation_inspect(&scratch, continuation).walker;
        walk.has_frame = walker_next_method(&walk.walker);
    }
    while (walk.has_frame && is_walking(walk.walker.position.method, consumer->holder))
        advance(&walk);
    for (int32_t i = 0; walk.has_frame && i < argument(arguments, 2).i; i++)
        advance(&walk);
    int32_t count = fill_buffer(thread, &walk, arguments, 5);
    if (thread_has_exception(thread))
        return RESULT_VOID;
    int32_t start = argument(arguments, 6).i;
    return result_object(
        handle_get(java_call(thread, consumer,
                             VALUES({ .handle = argument_handle(arguments, 0) }, { .j = (intptr_t)&walk },
                                    { .i = argument(arguments, 2).i }, { .i = count }, { .i = start },
                                    { .i = start + count }))
                       .handle));
}

static Slot continue_walk(Thread *thread, Arguments arguments)
{
    return result_int(fill_buffer(thread, (Walk *)argument(arguments, 2).j, arguments, 5));
}

BUILTINS(walker_builtins, "java/lang/StackStreamFactory$AbstractStackWalker",
         { "callStackWalk", nullptr, begin_walk }, { "setContinuation", nullptr, builtin_zero },
         { "fetchStackFrames", nullptr, continue_walk });

static const Method *frame_info_method(const Object *info)
{
    return resolved_method_of(
        object_load(info, FIELD_OFFSET("java/lang/ClassFrameInfo", "classOrMemberName")));
}

static Slot expand_frame_info(Thread *thread, Arguments arguments)
{
    Handle info = argument_handle(arguments, 0);
    const Method *method = frame_info_method(handle_get(info));
    store_field(thread, info, INFO_OFFSET("name"),
                string_intern_utf8(thread, (Utf8){ method->name->text, method->name->length }));
    if (!thread_has_exception(thread) && !object_load(handle_get(info), INFO_OFFSET("type")))
        store_field(thread, info, INFO_OFFSET("type"), string_from_text(thread, method->descriptor->text));
    return RESULT_VOID;
}

static Slot element_from_frame_info(Thread *thread, Arguments arguments)
{
    const Object *info = argument_object(arguments, 1);
    trace_element_fill(thread, argument_handle(arguments, 0), frame_info_method(info),
                       OBJECT_FIELD(uint32_t, info, INFO_OFFSET("bci")));
    return RESULT_VOID;
}

BUILTINS(frame_info_builtins, "java/lang/StackFrameInfo",
         { "expandStackFrameInfo", nullptr, expand_frame_info });
BUILTINS(frame_element_builtins, "java/lang/StackTraceElement",
         { "initStackTraceElement", nullptr, element_from_frame_info });

/* Reflection and method handles call on their own caller's behalf. */
static bool is_intermediary(const Method *method)
{
    static KnownClass accessor = KNOWN_CLASS("jdk/internal/reflect/MethodAccessorImpl");
    const Class *holder = method->holder;
    if (holder->loader != boot_loader)
        return false;
    if ((method->annotations & ANNOTATION_LAMBDA_FORM) || !method->attributes)
        return true;
    const Class *accessor_class = known_class_if_loaded(&accessor);
    return accessor_class &&
           (class_is_subtype(holder, accessor_class) ||
            (symbol_is(holder->name, "java/lang/reflect/Method") && symbol_is(method->name, "invoke")));
}

static Slot caller_class(Thread *thread, Arguments)
{
    StackWalker walker = walker_at_caller(thread);
    if (!walker_next_method(&walker) ||
        !(walker.position.method->annotations & ANNOTATION_CALLER_SENSITIVE)) {
        throw_new(thread, EXCEPTION_INTERNAL, "CallerSensitive annotation expected at frame 1");
        return RESULT_VOID;
    }
    while (walker_next_method(&walker)) {
        if (!is_intermediary(walker.position.method))
            return result_class(walker.position.method->holder);
    }
    return RESULT_VOID;
}

BUILTINS(caller_builtins, "jdk/internal/reflect/Reflection", { "getCallerClass", nullptr, caller_class });

static Slot latest_user_loader(Thread *thread, Arguments)
{
    for (StackWalker walker = walker_at_caller(thread); walker_next_method(&walker);) {
        const Loader *loader = walker.position.method->holder->loader;
        if (!loader->is_privileged)
            return result_object(handle_get(loader_handle(loader)));
    }
    return RESULT_VOID;
}

BUILTINS(loader_search_builtins, "jdk/internal/misc/VM",
         { "latestUserDefinedLoader0", nullptr, latest_user_loader });
