/* foreign_upcalls_x86_64.c: C calling Java through java.lang.foreign. */
#include "jdk/boxing.h"
#include "jdk/foreign.h"
#include "link/resolve.h"

#include <stdlib.h>

/* The function pointer that C gets is the address of one of these. */
typedef struct Upcall {
    uint8_t code[16];
    NativeFunction entry;
    ForeignSignature *signature;
    Handle target;
    struct Upcall *next_free;
} Upcall;

/* lea r10, [the Upcall]; jmp [r10 + entry] */
static const uint8_t upcall_code[] = {
    0x4c, 0x8d, 0x15, 0xf9, 0xff, 0xff, 0xff, 0x41, 0xff, 0x62, offsetof(Upcall, entry)
};

/* Saves the registers, calls foreign_upcall, and loads the result registers. */
void stub_upcall(void);

static Mutex lock;
static Upcall *first_free;
static pthread_key_t detaching_key;

static void detach_at_exit(void *)
{
    the_java_vm->DetachCurrentThread(&the_java_vm);
}

static void create_detaching_key(void)
{
    CHECK(pthread_key_create(&detaching_key, detach_at_exit) == 0);
}

/* A thread that C started stays attached until it ends, because attaching costs more than most calls. */
static Thread *attach(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    void *env = nullptr;
    if (the_java_vm->AttachCurrentThreadAsDaemon(&the_java_vm, &env, nullptr) != JNI_OK)
        FATAL("a native thread that calls Java through java.lang.foreign could not be attached");
    pthread_once(&once, create_detaching_key);
    pthread_setspecific(detaching_key, env);
    return current_thread;
}

static void place_result(const ForeignSignature *signature, ForeignValues *values, Value result)
{
    if (signature->result_count == 1) {
        foreign_slot(values, signature->results[0])->j = result.j;
        return;
    }
    const Slot *buffer = (const Slot *)values->special[SPECIAL_RESULT_BUFFER].j;
    for (uint32_t i = 0; i < signature->result_count; i++) {
        *foreign_slot(values, signature->results[i]) = *buffer;
        buffer += result_buffer_stride(signature->results[i]);
    }
}

/* C has no way to take an exception. The class library catches all that it can, and exits too. */
[[noreturn]] static void exit_on_exception(Thread *thread)
{
    SCRATCH_ARENA(scratch);
    fprintf(stderr, "Unrecoverable uncaught exception in an up-call: %s\n",
            exception_description(&scratch, thread_take_exception(thread)));
    _Exit(1);
}

void foreign_upcall(const Upcall *upcall, ForeignRegisters *registers, Slot *stack)
{
    Thread *thread = current_thread ? current_thread : attach();
    if (thread->state == THREAD_RUNNING)
        FATAL("a function that was linked as critical called back into Java");
    thread_become_running(thread);
    const ForeignSignature *signature = upcall->signature;
    Slot result_buffer[2 * RESULT_REGISTER_LIMIT];
    ForeignValues values = { *registers, { [SPECIAL_RESULT_BUFFER].j = (intptr_t)result_buffer }, stack };
    Value arguments[ARGUMENT_LIMIT];
    arguments[0].handle = upcall->target;
    for (uint32_t i = 0; i < signature->argument_count; i++)
        arguments[i + 1] =
            value_load(signature->arguments[i].kind, foreign_slot(&values, signature->arguments[i]));
    Value result = java_call(thread, method_handle_target(handle_get(upcall->target)), arguments);
    if (thread_has_exception(thread))
        exit_on_exception(thread);
    place_result(signature, &values, result);
    *registers = values.registers;
    thread_become_safe(thread);
}

static void add_page_of_upcalls(void)
{
    Upcall *page = (Upcall *)pages_reserve(PAGE_BYTES, PAGES_EXECUTABLE);
    if (!page)
        return;
    memory_charge(MEMORY_CODE, PAGE_BYTES);
    for (Upcall *upcall = page; upcall != page + PAGE_BYTES / sizeof(Upcall); upcall++) {
        memcpy(upcall->code, upcall_code, sizeof upcall_code);
        upcall->entry = stub_upcall;
        upcall->next_free = first_free;
        first_free = upcall;
    }
}

static Slot make_upcall(Thread *, Arguments arguments)
{
    const Object *target = argument_object(arguments, 0);
    const Object *places = argument_object(arguments, 2);
    HOLD(&lock);
    if (!first_free)
        add_page_of_upcalls();
    Upcall *upcall = first_free;
    if (!upcall)
        return result_long(0);
    first_free = upcall->next_free;
    upcall->target = global_handle_new(GLOBAL_STRONG, target);
    upcall->signature = foreign_signature_new(
        object_load(target, FIELD_OFFSET("java/lang/invoke/MethodHandle", "type")),
        object_load(places, FIELD_OFFSET("jdk/internal/foreign/abi/UpcallLinker$CallRegs", "argRegs")),
        object_load(places, FIELD_OFFSET("jdk/internal/foreign/abi/UpcallLinker$CallRegs", "retRegs")));
    return result_long((intptr_t)upcall);
}

static Slot free_upcall(Thread *, Arguments arguments)
{
    Upcall *upcall = (Upcall *)argument(arguments, 0).j;
    HOLD(&lock);
    global_handle_release(upcall->target);
    foreign_signature_release(upcall->signature);
    upcall->next_free = first_free;
    first_free = upcall;
    return result_int(true);
}

BUILTINS(upcall_linker_builtins, "jdk/internal/foreign/abi/UpcallLinker",
         { "makeUpcallStub", nullptr, make_upcall });
BUILTINS(upcall_stub_builtins, "jdk/internal/foreign/abi/UpcallStubs",
         { "freeUpcallStub0", nullptr, free_upcall });
