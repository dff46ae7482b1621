/* redefinition.c: offering class files to agents, and replacing the code of loaded classes. */
#include "jvmti/agent_threads.h"
#include "jvmti/classes.h"
#include "link/modules.h"
#include "link/versions.h"

typedef struct {
    Class *class;
    ClassSource source;
    Class *draft; /* null if nothing changes */
} Change;

/* Offers the bytes to the agents that can retransform, or else to those that cannot. */
static bool offer(Thread *thread, Arena *arena, ClassSource *source, const Class *redefined,
                  bool can_retransform)
{
    HANDLE_SCOPE(thread);
    jclass mirror = redefined ? class_to_agent(thread, redefined) : nullptr;
    jobject loader = object_to_jni(thread, handle_get(loader_handle(source->loader)));
    jobject domain = object_to_jni(thread, handle_get(source->protection_domain));
    bool has_changed = false;
    for (Posting posting = posting_begin(thread, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK); posting_next(&posting);) {
        Environment *environment = posting.environment;
        jint length = 0;
        unsigned char *bytes = nullptr;
        if (environment->capabilities.can_retransform_classes == can_retransform)
            environment->callbacks.ClassFileLoadHook(&environment->functions, thread_jni(thread), mirror,
                                                     loader, source->name ? source->name->text : nullptr,
                                                     domain, (jint)source->bytes.length, source->bytes.data,
                                                     &length, &bytes);
        if (bytes && length >= 0)
            source->bytes = (Bytes){ arena_copy(arena, bytes, (size_t)length), (size_t)length };
        has_changed |= bytes != nullptr;
        free(bytes);
    }
    return has_changed;
}

/* Instrumented code calls its agent's classes, which are in unnamed modules. */
static void let_module_read_agents(Thread *thread, const ClassSource *source)
{
    static KnownMethod method =
        KNOWN_METHOD("jdk/internal/module/Modules", "transformedByAgent", "(Ljava/lang/Module;)V");
    const Package *package =
        source->name ? package_find(source->loader, package_name_of(source->name)) : nullptr;
    Module *module = package ? package->module : nullptr;
    if (!module || !module->name || !module->object || module->is_transformed ||
        agent_phase != JVMTI_PHASE_LIVE)
        return;
    HANDLE_SCOPE(thread);
    module->is_transformed = true;
    agent_call(thread, &method, VALUES({ .handle = { module->object } }), nullptr);
}

static bool transform(Thread *thread, Arena *arena, ClassSource *source, const Class *redefined,
                      bool is_retransformation)
{
    bool has_changed = !is_retransformation && offer(thread, arena, source, redefined, false);
    source->original = source->bytes;
    has_changed |= offer(thread, arena, source, redefined, true);
    if (has_changed)
        let_module_read_agents(thread, source);
    return has_changed;
}

bool agents_transform(Thread *thread, Arena *arena, ClassSource *source)
{
    return transform(thread, arena, source, nullptr, false);
}

/* `bytes` is absent for a retransformation. */
static jvmtiError prepare(Thread *thread, Arena *arena, jclass mirror, Bytes bytes, Change *change)
{
    Class *class = change->class = checked_class(mirror);
    REQUIRE(class, INVALID_CLASS);
    REQUIRE(agent_may_modify(class), UNMODIFIABLE_CLASS);
    HANDLE_SCOPE(thread);
    REQUIRE(class_link(thread, class), FAILS_VERIFICATION);
    Handle domain = handle_new(
        thread, object_load(class_mirror(class), FIELD_OFFSET("java/lang/Class", "protectionDomain")));
    change->source = (ClassSource){ class->loader, class->name, domain,
                                    .bytes = bytes.data ? bytes : class_original(arena, class) };
    if (!bytes.data)
        change->source.bytes.data = arena_copy(arena, change->source.bytes.data, change->source.bytes.length);
    transform(thread, arena, &change->source, class, !bytes.data);
    if (class_is_event(class->super))
        change->source.bytes = recorder_adapt_event_version(thread, arena, class, change->source.bytes);
    TRY(class_check_version(thread, arena, class, change->source.bytes, &change->draft));
    if (change->draft)
        let_module_read_agents(thread, &change->source);
    return JVMTI_ERROR_NONE;
}

/* All or none. */
static jvmtiError change_classes(jint count, const jvmtiClassDefinition *definitions, const jclass *classes)
{
    REQUIRE(count >= 0, ILLEGAL_ARGUMENT);
    REQUIRE(definitions || classes, NULL_POINTER);
    ENTER_FOR_AGENT();
    SCRATCH_ARENA(arena);
    Change *changes = ARENA_ARRAY(&arena, Change, count);
    for (jint i = 0; i < count; i++) {
        REQUIRE(classes || (definitions[i].class_bytes && definitions[i].class_byte_count >= 0),
                NULL_POINTER);
        Bytes bytes = classes
                          ? (Bytes){}
                          : (Bytes){ definitions[i].class_bytes, (size_t)definitions[i].class_byte_count };
        jvmtiError error =
            prepare(thread, &arena, classes ? classes[i] : definitions[i].klass, bytes, &changes[i]);
        thread_take_exception(thread);
        TRY(error);
    }
    jit_begin_quiet_pause(thread);
    for (const Change *change = changes; change != changes + count; change++) {
        breakpoints_forget(nullptr, change->class);
        if (change->draft)
            class_adopt_version(thread, change->class, change->draft);
        class_keep_original(change->class, change->source.original);
    }
    agent_threads_refresh_and_go_on(thread);
    return JVMTI_ERROR_NONE;
}

static jvmtiError redefine(jvmtiEnv *env, jint count, const jvmtiClassDefinition *definitions)
{
    REQUIRE_CAPABILITY(env, can_redefine_classes);
    return change_classes(count, definitions, nullptr);
}

static jvmtiError retransform(jvmtiEnv *env, jint count, const jclass *classes)
{
    REQUIRE_CAPABILITY(env, can_retransform_classes);
    return change_classes(count, nullptr, classes);
}

void redefinition_fill(jvmtiInterface_1 *table)
{
    table->RedefineClasses = redefine;
    table->RetransformClasses = retransform;
}
