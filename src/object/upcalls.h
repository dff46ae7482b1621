/*
 * upcalls.h: the few calls that go up the layers.
 *
 * A function that can throw leaves the exception in the thread, and returns null or false if it has a
 * result to say so with.
 */
#pragma once

#include "compiler/ids.h"
#include "layout/thread_layout.h"
#include "object/known.h"

/* ---- Loading (link/) ---- */

/* Loads, links and initializes. Null, with an exception, only if initialization fails. */
Class *known_class(Thread *thread, KnownClass *known);

/* Loads and links, but does not initialize. */
Method *known_method(Thread *thread, KnownMethod *known);

/* In the pause that ends a marking: the first if any class group is dead, before its memory is freed. */
void classes_forget_dead(void);
void classes_note_marking_end(void);

/* ---- Running Java (interpret/) ---- */

/* Calls exactly this method, having initialized its class if it is static. `arguments` has one Value for
 * each parameter, the receiver first. A reference comes back as a new local handle. */
Value java_call(Thread *thread, Method *method, const Value *arguments);

/* The same, but selects by the receiver, and throws if that is null. */
Value java_call_virtual(Thread *thread, Method *method, const Value *arguments);

/* Allocates an instance of the constructor's class and constructs it. `arguments` has no receiver. */
Handle java_construct(Thread *thread, Method *constructor, const Value *arguments);

/* For resuming a continuation: put its frames above a new entry frame, point thread->top at them, and run
 * them until control reaches the entry frame. The caller restores thread->top. */
FrameLink *java_push_entry_frame(const Thread *thread);
void java_resume(Thread *thread);

#define VALUES(...) ((const Value[]){ __VA_ARGS__ })

/* ---- Throwing (link/) ---- */

#define EXCEPTIONS(X)                                                      \
    X(ABSTRACT_METHOD, "java/lang/AbstractMethodError")                    \
    X(ARITHMETIC, "java/lang/ArithmeticException")                         \
    X(ARRAY_INDEX, "java/lang/ArrayIndexOutOfBoundsException")             \
    X(ARRAY_STORE, "java/lang/ArrayStoreException")                        \
    X(CLASS_CAST, "java/lang/ClassCastException")                          \
    X(CLASS_CIRCULARITY, "java/lang/ClassCircularityError")                \
    X(CLASS_FORMAT, "java/lang/ClassFormatError")                          \
    X(CLASS_NOT_FOUND, "java/lang/ClassNotFoundException")                 \
    X(CLONE_NOT_SUPPORTED, "java/lang/CloneNotSupportedException")         \
    X(ILLEGAL_ACCESS, "java/lang/IllegalAccessError")                      \
    X(ILLEGAL_ARGUMENT, "java/lang/IllegalArgumentException")              \
    X(ILLEGAL_MONITOR_STATE, "java/lang/IllegalMonitorStateException")     \
    X(ILLEGAL_STATE, "java/lang/IllegalStateException")                    \
    X(INCOMPATIBLE_CLASS_CHANGE, "java/lang/IncompatibleClassChangeError") \
    X(INDEX, "java/lang/IndexOutOfBoundsException")                        \
    X(INITIALIZER, "java/lang/ExceptionInInitializerError")                \
    X(INSTANTIATION, "java/lang/InstantiationException")                   \
    X(INSTANTIATION_ERROR, "java/lang/InstantiationError")                 \
    X(INTERNAL, "java/lang/InternalError")                                 \
    X(INTERRUPTED, "java/lang/InterruptedException")                       \
    X(LINKAGE, "java/lang/LinkageError")                                   \
    X(NEGATIVE_ARRAY_SIZE, "java/lang/NegativeArraySizeException")         \
    X(NO_CLASS_DEFINITION, "java/lang/NoClassDefFoundError")               \
    X(NO_SUCH_FIELD, "java/lang/NoSuchFieldError")                         \
    X(NO_SUCH_METHOD, "java/lang/NoSuchMethodError")                       \
    X(NULL_POINTER, "java/lang/NullPointerException")                      \
    X(OUT_OF_MEMORY, "java/lang/OutOfMemoryError")                         \
    X(SECURITY, "java/lang/SecurityException")                             \
    X(STACK_OVERFLOW, "java/lang/StackOverflowError")                      \
    X(STRING_INDEX, "java/lang/StringIndexOutOfBoundsException")           \
    X(UNSATISFIED_LINK, "java/lang/UnsatisfiedLinkError")                  \
    X(UNSUPPORTED_CLASS_VERSION, "java/lang/UnsupportedClassVersionError") \
    X(UNSUPPORTED_OPERATION, "java/lang/UnsupportedOperationException")    \
    X(VERIFY, "java/lang/VerifyError")

typedef enum : uint8_t {
#define X(name, class) EXCEPTION_##name,
    EXCEPTIONS(X)
#undef X
} ExceptionKind;

/* Each replaces any pending exception. A null format gives no message. */
PRINTF_LIKE(3) void throw_new(Thread *thread, ExceptionKind kind, const char *format, ...);
void throw_instance_of(Thread *thread, Class *class, const char *message);

/* Throws a new instance of `class`, constructed with the pending exception as its only argument. */
void throw_wrapping(Thread *thread, KnownClass *class);

/* These two run no Java code and work with a full heap or stack. */
void throw_out_of_memory(Thread *thread, const char *message);
void throw_stack_overflow(Thread *thread);

/* What failed bytecodes throw, with HotSpot's messages. */
void throw_index_out_of_bounds(Thread *thread, int32_t index, int32_t length);
void throw_class_cast(Thread *thread, const Class *class, const Class *target);
void throw_array_store(Thread *thread, const Class *class);
void throw_not_implementing(Thread *thread, const Class *class, const Class *interface);

bool exception_pending_is(Thread *thread, ExceptionKind kind);

/* These two change the pending exception; the first, only if it is of that kind. */
void exception_set_cause(Thread *thread, ExceptionKind kind, Handle cause);
void exception_copy_stack_trace(Thread *thread, Handle original);

/* "java.lang.Error: message". Runs no Java code. */
const char *exception_description(Arena *arena, const Object *exception);

/* During boot: readies what must be thrown with a full heap or stack. Until then, throwing is fatal. */
bool exceptions_prepare(Thread *thread);

/* ---- The JIT (jit/) ---- */

/* Once the options have been read: checks those about compiling, and makes them agree. False having said why.
 * Does not return under ReplayCompiles. */
bool jit_settle_flags(void);

/* Before the first class is loaded. */
void jit_initialize(void);

/* When the VM has booted far enough to start threads. */
void jit_start(Thread *thread);

/* A method was just parsed, or made for a signature-polymorphic call: may set its intrinsic and entry.
 * Called only for classes of the boot loader. No safepoint. */
void jit_classify_method(Method *method);

/* A body is about to be published: sets its two countdowns. No safepoint. */
void jit_prepare_body(MethodBody *body);

/* An archived method is about to run for the first time: replaces its entry. No safepoint. */
void jit_choose_entry(Method *method);

/* The class may have instances from now on. Invalidates code that assumed otherwise. */
void jit_class_initializing(Thread *thread, Class *class);

/* Stores the target and invalidates the code that assumed the old one. */
void jit_set_call_site_target(Thread *thread, Handle call_site, Handle target);

/* A countdown ran out in the top frame, which is interpreted. Each winds it up again, and neither throws.
 * The first is called before the method locks or runs; if the entry has changed afterwards, the call goes
 * there. The second returns an on-stack replacement entry for the loop header `bci`, or null; the frame
 * is at that bci and has no operands. */
void jit_method_is_hot(Thread *thread, MethodBody *body);
CodeAddress jit_loop_is_hot(Thread *thread, MethodBody *body, uint32_t bci);

/* Code from LLVM that can be entered at the body's loops, or null. No safepoint. */
CodeAddress jit_loop_handler(const MethodBody *body);

/* Such code has left an instruction to the interpreter because it was unresolved. */
void jit_note_unresolved_exit(Thread *thread, MethodBody *body);

/* The interpreter saw a check fail, or (TRAP_EXCEPTION) an exception pass. No safepoint. */
void jit_note_trap(MethodBody *body, uint32_t bci, TrapReason reason);

/*
 * An exception is pending and the top frame is compiled. Either points thread->top at a compiled handler
 * (pc, frame and stack_pointer) and returns true, with the exception still in the thread. Or returns
 * false, having popped the frame (frame_pop) and released its locks, or rewritten it as interpreted.
 */
bool jit_unwind_frame(Thread *thread);

/* In the pause that ends a marking, in this order. The first frees the code that holds a dead object, which
 * includes all that mentions a dead class. The second is called if there is such a class. */
void jit_forget_dead_code(bool (*is_alive)(Reference *slot));
void jit_forget_dead_classes(void);

/* Memory is short: frees the code that has not run since the last call. */
void jit_shed_code(Thread *thread);

/* A pause in which no compilation is under way. */
void jit_begin_quiet_pause(Thread *thread);

/* In such a pause: these invalidate the code that was made from a class's methods, or from one. The first
 * hands that code's frames over to the class's old version. */
void jit_forget_code_of(const Class *class, const Class *old);
void jit_forget_method_code(const Method *method);

/* In such a pause: invalidates the code that may catch its own exceptions without the VM's knowledge. */
void jit_forget_catching_code(void);

/* In any pause: invalidates the code that has a frame on the stack. */
void jit_forget_running_code(const FrameAnchor *top);

/* The time that compilations have taken so far. */
int64_t jit_compiling_nanoseconds(void);

/* Where to go on, in place of thread->top.pc, to finish the RUNTIME routine that a compiled frame is in. */
CodeAddress jit_runtime_call_return(void);

/* ---- Archives (launch/) ---- */

/* The process is about to end, and the other threads are stopped: writes what the flags ask for. */
void archives_note_exit(void);

/* In a pause. Writes now what the options ask for at exit. False if they ask for nothing, or it is written
 * already. */
bool archives_end_training(void);

/* ---- Observers (observe/) ---- */

/* An OutOfMemoryError is about to be thrown: does what the flags ask, the first time. */
void out_of_memory_note(Thread *thread, const char *message);

/* ---- The class library's side (jdk/) ---- */

/* For a class with no stack maps. False with an exception. */
bool class_verify_by_inference(Thread *thread, Class *class);

/* Tells the Reference Handler thread that the collector has added to the pending list. */
void references_notify_pending(void);

/* At the end of each collection, in its pause. */
typedef struct CollectionRecord CollectionRecord;
void management_note_collection(const CollectionRecord *record);

/* Records the thread's stack in a Throwable, running no Java code. Leaves it empty if the heap is full. */
void throwable_fill_in_stack_trace(Thread *thread, Handle throwable);

/* Runs the native method whose frame is on top, with its arguments as that frame's locals. */
Slot native_call(Thread *thread, Method *method, Slot *first_argument);

bool native_is_foreign(const Method *method); /* it has been called, and is no builtin */

/* Whether calling it is no more than calling its JNI function: it is no builtin, and nothing checks it. */
bool native_is_plain_jni(const Method *method);
