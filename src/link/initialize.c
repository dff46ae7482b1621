/*
 * initialize.c: linking and initialization. A thread claims a class by becoming its `initializer`, and
 * others wait until the claim ends.
 */
#include "base/log.h"
#include "heap/heap.h"
#include "heap/java_string.h"
#include "link/building.h"
#include "link/constraints.h"
#include "link/resolve.h"
#include "link/verification.h"
#include "object/agent_events.h"
#include "object/recorder.h"

typedef struct InitializationFailure {
    Reference *exception;
    const char *thread_name;
} InitializationFailure;

static Mutex lock;
static pthread_cond_t claim_ended = PTHREAD_COND_INITIALIZER;

/* Whether the step that starts at `state` has yet to end. */
static bool is_unfinished(const Class *class, ClassState state)
{
    return class->head.state == state || (state == CLASS_LINKED && class->head.state == CLASS_INITIALIZING);
}

/* Only until the class has got past `state`: whoever linked it may at once go on to initialize it. */
static void wait_for_claim(Thread *thread, const Class *class, ClassState state)
{
    thread_become_safe(thread);
    {
        HOLD(&lock);
        while (class->initializer && is_unfinished(class, state))
            pthread_cond_wait(&claim_ended, &lock);
    }
    thread_become_running(thread);
}

/* False if the class has got past `state`, or this thread is taking it further. */
static bool claim(Thread *thread, Class *class, ClassState state)
{
    for (;; wait_for_claim(thread, class, state)) {
        HOLD(&lock);
        if (class->initializer == thread || !is_unfinished(class, state))
            return false;
        if (!class->initializer) {
            class->initializer = thread;
            return true;
        }
    }
}

static void end_claim(Class *class, ClassState state)
{
    HOLD(&lock);
    class->head.state = state;
    class->initializer = nullptr;
    pthread_cond_broadcast(&claim_ended);
}

/* Linking and initializing recurse into supertypes. The JDK's hierarchies are shallow, and the error needs
 * some of them. */
static bool has_stack_for(Thread *thread, const Class *class)
{
    if (class->is_trusted || !thread_c_stack_is_short(thread))
        return true;
    throw_stack_overflow(thread);
    return false;
}

bool class_link(Thread *thread, Class *class)
{
    if (class->head.state >= CLASS_LINKED)
        return true;
    if (!has_stack_for(thread, class) || (class->super && !class_link(thread, class->super)))
        return false;
    for (uint32_t i = 0; i < class->interface_count; i++) {
        if (!class_link(thread, class->interfaces[i]))
            return false;
    }

    /* Verifying loads classes, so it is done before the claim, perhaps by several threads. */
    if (!class_verify(thread, class))
        return false;
    if (!claim(thread, class, CLASS_LOADED))
        return true;
    interface_tables_fill(class);
    if (!constraints_impose_on_overrides(thread, class)) {
        end_claim(class, CLASS_LOADED);
        return false;
    }
    end_claim(class, CLASS_LINKED);
    if (AGENT_WANTS(CLASS_PREPARE))
        agents_note_class_prepared(thread, class);
    return true;
}

static bool set_constant_value(Thread *thread, Class *class, const Field *field)
{
    Attribute value = class_file_attribute(&class->file, field->attributes, "ConstantValue");
    if (!value.bytes)
        return true;
    uint16_t index = read_u2(value.bytes);
    if (field->kind == KIND_REFERENCE) {
        const Object *string =
            string_intern_utf8(thread, constant_utf8(&class->file, constant_first(&class->file, index)));
        heap_store(thread, class_mirror(class), field->offset, string);
        return string != nullptr;
    }
    uint64_t bits = constant_bits(&class->file, index);
    if (field->kind == KIND_BOOLEAN)
        bits &= 1;
    memcpy(&OBJECT_FIELD(uint8_t, class_mirror(class), field->offset), &bits, kind_size(field->kind));
    return true;
}

static bool set_constant_values(Thread *thread, Class *class)
{
    for (uint32_t i = 0; i < class->field_count; i++) {
        if ((class->fields[i].access & ACCESS_STATIC) &&
            !set_constant_value(thread, class, &class->fields[i]))
            return false;
    }
    return true;
}

bool interface_has_instance_code(const Class *interface)
{
    for (uint32_t i = 0; i < interface->method_count; i++) {
        if (!(interface->methods[i].access & (ACCESS_ABSTRACT | ACCESS_STATIC)))
            return true;
    }
    return false;
}

/* An interface's list of secondary types has the order that the specification asks for. */
static bool initialize_interfaces(Thread *thread, const Class *class)
{
    for (uint32_t i = 0; i < class->interface_count; i++) {
        for (uint32_t j = 0; j < class->interfaces[i]->secondary_count; j++) {
            Class *interface = class->interfaces[i]->secondaries[j];
            if (!class_is_initialized(interface) && interface_has_instance_code(interface) &&
                !class_initialize(thread, interface))
                return false;
        }
    }
    return true;
}

static bool initialize_supertypes(Thread *thread, const Class *class)
{
    if (class_is_interface(class) || !class->super)
        return true;
    return class_initialize(thread, class->super) && initialize_interfaces(thread, class);
}

static bool run_initializer(Thread *thread, Class *class)
{
    if (class_is_event(class))
        recorder_register_event_class(thread, class);
    Method *initializer = class_declared_method(class, symbol_of("<clinit>"), symbol_of("()V"));
    if (initializer && method_is_static(initializer) && !thread_has_exception(thread))
        java_call(thread, initializer, nullptr);
    return !thread_has_exception(thread);
}

static const char *keep_thread_name(const Thread *thread, MetadataArena *metadata)
{
    static KnownField name_field = KNOWN_FIELD("java/lang/Thread", "name");
    SCRATCH_ARENA(scratch);
    const Object *java_thread = reference_decode(thread->head.current_thread);
    const Object *name = java_thread ? object_load(java_thread, known_offset(&name_field)) : nullptr;
    const char *text = name ? string_to_text(&scratch, name) : "";
    return metadata_copy(metadata, text, strlen(text) + 1);
}

static void fail(Thread *thread, Class *class)
{
    static KnownClass wrapper = KNOWN_CLASS("java/lang/ExceptionInInitializerError");
    const Object *exception = reference_decode(thread->head.exception);
    InitializationFailure *failure = METADATA_NEW(&class->group->metadata, InitializationFailure);
    failure->exception = heap_new_root(thread, class->group, exception);
    failure->thread_name = keep_thread_name(thread, &class->group->metadata);
    class->initialization_failure = failure;
    end_claim(class, CLASS_FAILED);
    if (!object_is_instance(exception, core.error))
        throw_wrapping(thread, &wrapper);
}

/* The cause tells a later user why the first attempt failed. */
static void refuse_failed_class(Thread *thread, const Class *class)
{
    HANDLE_SCOPE(thread);
    SCRATCH_ARENA(scratch);
    const InitializationFailure *failure = class->initialization_failure;
    throw_new(thread, EXCEPTION_INITIALIZER, "Exception %s [in thread \"%s\"]",
              exception_description(&scratch, reference_decode(*failure->exception)), failure->thread_name);
    exception_copy_stack_trace(thread, (Handle){ failure->exception });
    Handle cause = handle_new(thread, thread_take_exception(thread));
    throw_new(thread, EXCEPTION_NO_CLASS_DEFINITION, "Could not initialize class %s",
              class_external_name(&scratch, class));
    exception_set_cause(thread, EXCEPTION_NO_CLASS_DEFINITION, cause);
}

/* Whether initializing it runs no code, and waits for nobody. */
static bool initializes_unseen(const Class *class)
{
    if (class_is_initialized(class))
        return true;
    if (class->head.state > CLASS_LINKED || class_is_event(class) ||
        class_declared_method(class, symbol_of("<clinit>"), nullptr))
        return false;
    for (uint32_t i = 0; !class_is_interface(class) && i < class->secondary_count; i++) {
        if (interface_has_instance_code(class->secondaries[i]) && !initializes_unseen(class->secondaries[i]))
            return false;
    }
    return initializes_unseen(class->super);
}

bool class_initialize_slowly(Thread *thread, Class *class)
{
    if (class->initializer == thread)
        return true;
    if (thread->is_speculating && !initializes_unseen(class))
        return false;
    if (!has_stack_for(thread, class) || !class_link(thread, class))
        return false;
    if (!claim(thread, class, CLASS_LINKED)) {
        if (class->head.state != CLASS_FAILED)
            return true;
        refuse_failed_class(thread, class);
        return false;
    }
    class->head.state = CLASS_INITIALIZING;
    jit_class_initializing(thread, class);
    LOG(CLASS_INIT, INFO, "Initializing '%s'", class->name->text);
    if (!set_constant_values(thread, class) || !initialize_supertypes(thread, class) ||
        !run_initializer(thread, class)) {
        fail(thread, class);
        return false;
    }
    end_claim(class, CLASS_INITIALIZED);
    return true;
}

static Class *load_known(Thread *thread, const char *name)
{
    Class *class = loader_try_load(thread, boot_loader, symbol_of(name));
    if (!class || !class_link(thread, class))
        FATAL("the VM needs the class %s, which the JDK lacks", name);
    return class;
}

Class *known_class(Thread *thread, KnownClass *known)
{
    if (!known->class)
        known->class = load_known(thread, known->name);
    return class_initialize(thread, known->class) ? known->class : nullptr;
}

Method *known_method(Thread *thread, KnownMethod *known)
{
    if (!known->method)
        known->method = class_find_method(load_known(thread, known->holder), symbol_of(known->name),
                                          symbol_of(known->descriptor));
    if (!known->method)
        FATAL("the VM needs the method %s.%s%s, which the JDK lacks", known->holder, known->name,
              known->descriptor);
    return known->method;
}
