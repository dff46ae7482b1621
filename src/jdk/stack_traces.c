#include "jdk/stack_traces.h"

#include "base/flags.h"
#include "jdk/member_names.h"
#include "jdk/support.h"
#include "jdk/threads.h"

#define ELEMENT_OFFSET(name) FIELD_OFFSET("java/lang/StackTraceElement", name)

constexpr int32_t INTS_PER_ENTRY = sizeof(TraceEntry) / sizeof(int32_t);
constexpr uint32_t USUAL_DEPTH = 256;

static KnownClass element_class = KNOWN_CLASS("java/lang/StackTraceElement");

StackWalker walker_at_caller(const Thread *thread)
{
    StackWalker walker = walker_start(&thread->head.top);
    walker_next_method(&walker);
    return walker;
}

uint32_t trace_depth_limit(void)
{
    return flags.MaxJavaStackTraceDepth > 0 ? (uint32_t)flags.MaxJavaStackTraceDepth : UINT32_MAX;
}

static void record_from_current(Arena *arena, StackWalker *walker, uint32_t depth_limit, Trace *trace)
{
    bool follows_hidden = false;
    const ClassGroup *last_kept = nullptr;
    do {
        const Method *method = walker->position.method;
        bool is_hidden = method_is_hidden(method) && !flags.ShowHiddenFrames;
        if (!is_hidden)
            VECTOR_PUSH(
                arena, trace,
                (TraceEntry){ method_narrow(method), (uint16_t)walker->position.bci, follows_hidden });
        follows_hidden = is_hidden;
        if (method->holder->keeper.bits && !follows_hidden && method->holder->group != last_kept) {
            last_kept = method->holder->group;
            handle_new(current_thread, reference_decode(method->holder->keeper));
        }
    } while (trace->count < depth_limit && walker_next_method(walker));
}

void trace_record(Arena *arena, StackWalker *walker, Trace *trace)
{
    if (walker_next_method(walker))
        record_from_current(arena, walker, UINT32_MAX, trace);
}

static bool is_making(const Method *method, const Class *throwable)
{
    return class_is_subtype(throwable, method->holder) &&
           (method->name->text[0] == '<' ? method->name->text[1] == 'i'
                                         : symbol_is(method->name, "fillInStackTrace"));
}

/* The keepers are the thread's newest handles. */
static Object *new_backtrace(Thread *thread, const Trace *trace, const Reference *keepers)
{
    int32_t keeper_count = (int32_t)(thread->handle_top - keepers);
    Object *entries = heap_new_array(thread, core.array[KIND_INT], (int32_t)trace->count * INTS_PER_ENTRY);
    if (entries)
        memcpy(ARRAY_ELEMENTS(int32_t, entries), trace->items, trace->count * sizeof(TraceEntry));
    if (!entries || !keeper_count)
        return entries;
    handle_new(thread, entries);
    Object *parts = heap_new_array(thread, core.array[KIND_REFERENCE], keeper_count + 1);
    if (parts)
        heap_copy_references(thread, parts, ARRAY_ELEMENTS(Reference, parts), keepers,
                             (size_t)keeper_count + 1);
    return parts;
}

const Object *backtrace_entries(const Object *backtrace)
{
    return object_class(backtrace) == core.array[KIND_INT]
               ? backtrace
               : array_load(backtrace, array_length(backtrace) - 1);
}

void throwable_fill_in_stack_trace(Thread *thread, Handle throwable)
{
    HANDLE_SCOPE(thread);
    SCRATCH_ARENA(scratch);
    TraceEntry usual[USUAL_DEPTH];
    Trace trace = { .items = usual, .capacity = USUAL_DEPTH };
    StackWalker walker = walker_start(&thread->head.top);
    bool has_frame = flags.StackTraceInThrowable && walker_next_method(&walker);
    while (has_frame && is_making(walker.position.method, object_class(handle_get(throwable))))
        has_frame = walker_next_method(&walker);
    if (has_frame)
        record_from_current(&scratch, &walker, trace_depth_limit(), &trace);

    const Object *backtrace = new_backtrace(thread, &trace, handle_scope.top);
    if (!backtrace) {
        thread_take_exception(thread);
        return;
    }

    store_field(thread, throwable, FIELD_OFFSET("java/lang/Throwable", "backtrace"), backtrace);
    OBJECT_FIELD(int32_t, handle_get(throwable), FIELD_OFFSET("java/lang/Throwable", "depth")) =
        (int32_t)trace.count;
}

static void set_text(Thread *thread, Handle element, uint32_t offset, const char *text)
{
    if (text && !thread_has_exception(thread))
        store_field(thread, element, offset,
                    string_intern_utf8(thread, (Utf8){ text, (uint32_t)strlen(text) }));
}

/* Null if the class file does not say. */
static const char *class_source_file(const Class *class)
{
    uint16_t index = attribute_constant(class, class->file.attributes, "SourceFile");
    return index ? class_symbol(class, index)->text : nullptr;
}

bool trace_element_fill(Thread *thread, Handle element, const Method *method, uint32_t bci)
{
    SCRATCH_ARENA(scratch);
    const Class *class = method->holder;
    const Module *module = class->package->module;
    const Object *loader = handle_get(loader_handle(class->loader));
    store_field(thread, element, ELEMENT_OFFSET("declaringClassObject"), class_mirror(class));
    if (loader)
        store_field(thread, element, ELEMENT_OFFSET("classLoaderName"),
                    object_load(loader, FIELD_OFFSET("java/lang/ClassLoader", "name")));
    OBJECT_FIELD(int32_t, handle_get(element), ELEMENT_OFFSET("lineNumber")) =
        method_line_number(method, bci);
    set_text(thread, element, ELEMENT_OFFSET("declaringClass"), class_external_name(&scratch, class));
    set_text(thread, element, ELEMENT_OFFSET("methodName"), method->name->text);
    set_text(thread, element, ELEMENT_OFFSET("fileName"), class_source_file(class));
    set_text(thread, element, ELEMENT_OFFSET("moduleName"), module->name ? module->name->text : nullptr);
    set_text(thread, element, ELEMENT_OFFSET("moduleVersion"),
             module->version ? module->version->text : nullptr);
    return !thread_has_exception(thread);
}

Object *trace_to_elements(Thread *thread, const Trace *trace)
{
    Class *class = known_class(thread, &element_class);
    Handle elements = class ? new_object_array(thread, class, (int32_t)trace->count) : (Handle){};
    for (uint32_t i = 0; elements.slot && i < trace->count; i++) {
        HANDLE_SCOPE(thread);
        Handle element = new_known_instance(thread, &element_class);
        if (!element.slot ||
            !trace_element_fill(thread, element, method_widen(trace->items[i].method), trace->items[i].bci))
            return nullptr;
        store_element(thread, elements, (int32_t)i, handle_get(element));
    }
    return handle_get(elements);
}

void trace_print_frame(const Method *method, uint32_t bci, FILE *output)
{
    SCRATCH_ARENA(scratch);
    const char *file = class_source_file(method->holder);
    int32_t line = method_line_number(method, bci);
    fprintf(output, "\tat %s.%s(", class_external_name(&scratch, method->holder), method->name->text);
    if (method->access & ACCESS_NATIVE)
        fputs("Native Method)\n", output);
    else if (file && line >= 0)
        fprintf(output, "%s:%d)\n", file, line);
    else
        fprintf(output, "%s)\n", file ? file : "Unknown Source");
}

void thread_print_stack(const Thread *thread, FILE *output)
{
    for (StackWalker walker = walker_start(&thread->head.top); walker_next_method(&walker);)
        trace_print_frame(walker.position.method, walker.position.bci, output);
}

static Slot fill_in_stack_trace(Thread *thread, Arguments arguments)
{
    throwable_fill_in_stack_trace(thread, argument_handle(arguments, 0));
    return result_object(argument_object(arguments, 0));
}

BUILTINS(throwable_builtins, "java/lang/Throwable", { "fillInStackTrace", nullptr, fill_in_stack_trace });

static Slot fill_elements(Thread *thread, Arguments arguments)
{
    if (!require_object(thread, argument_object(arguments, 0)) ||
        !require_object(thread, argument_object(arguments, 1)))
        return RESULT_VOID;
    if (array_length(argument_object(arguments, 0)) * INTS_PER_ENTRY !=
        array_length(backtrace_entries(argument_object(arguments, 1)))) {
        throw_new(thread, EXCEPTION_INDEX, nullptr);
        return RESULT_VOID;
    }
    for (int32_t i = 0; i < array_length(argument_object(arguments, 0)) && !thread_has_exception(thread);
         i++) {
        HANDLE_SCOPE(thread);
        TraceEntry entry = ((const TraceEntry *)ARRAY_ELEMENTS(
            int32_t, backtrace_entries(argument_object(arguments, 1))))[i];
        trace_element_fill(thread, handle_new(thread, array_load(argument_object(arguments, 0), i)),
                           method_widen(entry.method), entry.bci);
    }
    return RESULT_VOID;
}

BUILTINS(element_builtins, "java/lang/StackTraceElement",
         { "initStackTraceElements", nullptr, fill_elements });

/* The thread is the caller, or stopped. */
static void record_thread(Arena *arena, const Object *java_thread, uint32_t depth_limit, Trace *trace)
{
    const Thread *subject = library_thread_of(java_thread);
    if (!subject)
        return;
    bool is_current = java_thread == reference_decode(subject->head.current_thread);
    StackWalker walker =
        is_current ? walker_start(&subject->head.top) : walker_start_at_carrier(&subject->head.top);
    if (walker_next_method(&walker))
        record_from_current(arena, &walker, depth_limit, trace);
}

static Slot thread_stack_trace(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(scratch);
    Trace trace = {};
    pause_begin(thread);
    record_thread(&scratch, argument_object(arguments, 0), trace_depth_limit(), &trace);
    pause_end(thread);
    return result_object(trace.count ? trace_to_elements(thread, &trace) : nullptr);
}

static Slot dump_threads(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(scratch);
    int32_t count = array_length(argument_object(arguments, 0));
    Trace *traces = ARENA_ARRAY(&scratch, Trace, count);
    pause_begin(thread);
    for (int32_t i = 0; i < count; i++)
        record_thread(&scratch, array_load(argument_object(arguments, 0), i), UINT32_MAX, &traces[i]);
    pause_end(thread);
    Class *class = known_class(thread, &element_class);
    Handle result = class ? new_object_array(thread, class_array_of(thread, class), count) : (Handle){};
    for (int32_t i = 0; i < count && !thread_has_exception(thread); i++)
        store_element(thread, result, i, trace_to_elements(thread, &traces[i]));
    return result_object(handle_get(result));
}

BUILTINS(thread_stack_builtins, "java/lang/Thread", { "getStackTrace0", nullptr, thread_stack_trace },
         { "dumpThreads", nullptr, dump_threads });
