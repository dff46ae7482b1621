#include "observe/recorder/constants.h"

#include "base/fingerprint.h"
#include "base/number_map.h"
#include "jdk/support.h"
#include "jdk/thread_object.h"
#include "jdk/threads.h"
#include "sync/virtual_thread.h"

#include <unistd.h>

/* Eight bytes in the file. */
constexpr uint64_t ID_MASK = (UINT64_C(1) << 56) - 1;

/* Threads of the VM's own have ids above any java.lang.Thread's. */
constexpr uint64_t FIRST_SERVICE_ID = UINT64_C(1) << 48;

_Atomic uint64_t unloading_count;

static Arena arena = { .account = MEMORY_RECORDER };
static NumberMap written;        /* by id and type */
static NumberMap ids_by_address; /* of what has been written */

void constants_forget(void)
{
    arena_release(&arena);
    written = (NumberMap){};
    ids_by_address = (NumberMap){};
}

void constants_note_unloading(void)
{
    HOLD(&storage_lock);
    unloading_count++;
    ids_by_address = (NumberMap){};
}

static uint64_t id_from(Fingerprint hash)
{
    return (hash & ID_MASK) | 1;
}

static uint64_t id_from_place(uint64_t owner, const void *address, const char *name)
{
    return id_from(fingerprint_text(fingerprint_more(owner, (const void *)&address, sizeof address), name));
}

/* True the first time in an epoch. The caller must then write the constant. */
static bool claim(const RecordedType *type, uint64_t id)
{
    uint64_t key = id << 8 ^ type->id;
    if (!pending || number_map_get(&written, key))
        return false;
    number_map_put(&arena, &written, key, true);
    return true;
}

/* Whatever the constant refers to must have been asked for before this, as that may be in the same pool. */
static Buffer *begin_entry(const RecordedType *type, uint64_t id)
{
    Pool *pool = &pending->pools[type->id];
    pool->count++;
    put_number(&pool->entries, id);
    return &pool->entries;
}

static void add_numbers(NamedType type, uint64_t id, const uint64_t *numbers, size_t count)
{
    Buffer *entry = begin_entry(named_types[type], id);
    for (size_t i = 0; i < count; i++)
        put_number(entry, numbers[i]);
}

#define ADD_NUMBERS(type, id, ...)                         \
    do {                                                   \
        const uint64_t numbers[] = { __VA_ARGS__ };        \
        add_numbers(type, id, numbers, COUNT_OF(numbers)); \
    } while (0)

uint64_t constant_of_name(const RecordedType *type, const char *name)
{
    uint64_t id = name ? id_from(fingerprint_text(0, name)) : 0;
    if (id && claim(type, id))
        put_text(begin_entry(type, id), name);
    return id;
}

void constant_add_string(uint64_t id, const Object *string)
{
    if (claim(named_types[RECORDED_STRING], id))
        put_string(begin_entry(named_types[RECORDED_STRING], id), string);
}

/* ---- Metadata ---- */

static uint64_t constant_of_symbol(const Symbol *symbol)
{
    return constant_of_name(named_types[RECORDED_SYMBOL], symbol ? symbol->text : nullptr);
}

static uint64_t loader_id(const Loader *loader)
{
    const Object *object = loader->object ? reference_decode(*loader->object) : nullptr;
    return id_from_place(0, loader, object ? object_class(object)->name->text : "");
}

uint64_t constant_of_loader(const Loader *loader)
{
    uint64_t id = loader ? loader_id(loader) : 0;
    if (!id || !claim(named_types[RECORDED_LOADER], id))
        return id;
    SCRATCH_ARENA(scratch);
    const Object *object = loader->object ? reference_decode(*loader->object) : nullptr;
    const Object *name =
        object ? object_load(object, FIELD_OFFSET("java/lang/ClassLoader", "name")) : nullptr;
    const char *text = name ? string_to_text(&scratch, name) : loader == boot_loader ? "bootstrap" : nullptr;
    ADD_NUMBERS(RECORDED_LOADER, id, constant_of_class(object ? object_class(object) : nullptr),
                constant_of_name(named_types[RECORDED_SYMBOL], text));
    return id;
}

static uint64_t constant_of_module(const Module *module)
{
    uint64_t id = module ? id_from_place(0, module, module->name ? module->name->text : "") : 0;
    if (id && claim(named_types[RECORDED_MODULE], id))
        ADD_NUMBERS(RECORDED_MODULE, id, constant_of_symbol(module->name),
                    constant_of_symbol(module->version), 0, constant_of_loader(module->loader));
    return id;
}

static uint64_t constant_of_package(const Package *package)
{
    uint64_t id = package && package->name->length ? id_from_place(0, package, package->name->text) : 0;
    if (id && claim(named_types[RECORDED_PACKAGE], id))
        ADD_NUMBERS(RECORDED_PACKAGE, id, constant_of_symbol(package->name),
                    constant_of_module(package->module), package->is_exported || !package->module->name);
    return id;
}

uint64_t constant_of_class(const Class *class)
{
    uint64_t id = class ? number_map_get(&ids_by_address, (uintptr_t)class) : 0;
    if (id || !class || !pending)
        return id;
    id = id_from_place(0, class, class->name->text);
    number_map_put(&arena, &ids_by_address, (uintptr_t)class, id);
    if (claim(named_types[RECORDED_CLASS], id))
        ADD_NUMBERS(RECORDED_CLASS, id, constant_of_loader(class->loader), constant_of_symbol(class->name),
                    constant_of_package(class_is_primitive(class) ? nullptr : class->package), class->access,
                    class->is_hidden);
    return id;
}

uint64_t constant_of_method(const Method *method)
{
    uint64_t id = method ? number_map_get(&ids_by_address, (uintptr_t)method) : 0;
    if (id || !method || !pending)
        return id;
    uint64_t holder = constant_of_class(mirror_class(class_mirror(method->holder)));
    id = id_from(fingerprint_text(fingerprint_text(holder, method->name->text), method->descriptor->text));
    number_map_put(&arena, &ids_by_address, (uintptr_t)method, id);
    if (claim(named_types[RECORDED_METHOD], id))
        ADD_NUMBERS(RECORDED_METHOD, id, holder, constant_of_symbol(method->name),
                    constant_of_symbol(method->descriptor), method->access,
                    (method->annotations & ANNOTATION_HIDDEN) || method->holder->is_hidden);
    return id;
}

/* Stacks are many, and each refers to these, so they have short ids. */
static uint64_t constant_of_frame_type(FrameType type)
{
    static const char *const names[] = { "Interpreted", "JIT compiled", "Inlined", "Native" };
    if (claim(named_types[RECORDED_FRAME_TYPE], type + 1U))
        put_text(begin_entry(named_types[RECORDED_FRAME_TYPE], type + 1U), names[type]);
    return type + 1U;
}

uint64_t stack_identity(const CapturedStack *stack)
{
    return id_from(fingerprint_more(unloading_count * 2 + stack->is_truncated, stack->frames,
                                    stack->count * sizeof *stack->frames));
}

uint64_t constant_of_stack(const CapturedStack *stack)
{
    uint64_t id = stack_identity(stack);
    if (stack->count == 0 || !claim(named_types[RECORDED_STACK_TRACE], id))
        return stack->count ? id : 0;
    Buffer *entry = begin_entry(named_types[RECORDED_STACK_TRACE], id);
    put_number(entry, stack->is_truncated);
    put_number(entry, stack->count);
    for (const CapturedFrame *frame = stack->frames; frame != stack->frames + stack->count; frame++) {
        const Method *method = method_widen(frame->method);
        int32_t line = method_line_number(method, frame->bci);
        put_number(entry, constant_of_method(method));
        put_number(entry, (uint32_t)(line < 0 ? -1 : line));
        put_number(entry, frame->bci);
        put_number(entry, constant_of_frame_type((FrameType)frame->type));
    }
    return id;
}

/* ---- Threads ---- */

static uint64_t constant_of_named_group(uint64_t parent, const char *name)
{
    uint64_t id = id_from(fingerprint_text(parent, name));
    if (claim(named_types[RECORDED_THREAD_GROUP], id)) {
        Buffer *entry = begin_entry(named_types[RECORDED_THREAD_GROUP], id);
        put_number(entry, parent);
        put_text(entry, name);
    }
    return id;
}

static uint64_t constant_of_group(const Object *group, uint32_t depth_left)
{
    if (!group || depth_left == 0)
        return 0;
    SCRATCH_ARENA(scratch);
    const Object *parent = object_load(group, FIELD_OFFSET("java/lang/ThreadGroup", "parent"));
    const Object *name = object_load(group, FIELD_OFFSET("java/lang/ThreadGroup", "name"));
    return constant_of_named_group(constant_of_group(parent, depth_left - 1),
                                   name ? string_to_text(&scratch, name) : "");
}

typedef struct {
    const char *system_name;
    const char *java_name;
    uint64_t system_id;
    uint64_t group;
    bool is_virtual;
} ThreadFacts;

static void add_thread(uint64_t id, ThreadFacts facts)
{
    Buffer *entry = begin_entry(named_types[RECORDED_THREAD], id);
    put_text(entry, facts.system_name);
    put_number(entry, facts.system_id);
    put_text(entry, facts.java_name);
    put_number(entry, id < FIRST_SERVICE_ID ? id : 0);
    put_number(entry, facts.group);
    put_number(entry, facts.is_virtual);
}

static void add_virtual_thread(uint64_t id, const char *name)
{
    add_thread(id, (ThreadFacts){ .java_name = name,
                                  .group = constant_of_named_group(0, "VirtualThreads"),
                                  .is_virtual = true });
}

uint64_t constant_of_java_thread(const Object *java_thread)
{
    constexpr uint32_t deepest_group = 64;
    uint64_t id = java_thread ? (uint64_t)java_thread_id(java_thread) : 0;
    if (!id || !claim(named_types[RECORDED_THREAD], id))
        return id;
    SCRATCH_ARENA(scratch);
    const Object *name = java_thread_name(java_thread);
    const char *text = name ? string_to_text(&scratch, name) : "";
    if (!java_thread_holder(java_thread)) {
        add_virtual_thread(id, text);
        return id;
    }
    const Thread *runner = library_thread_of(java_thread);
    const Object *group = java_thread_group(java_thread);
    add_thread(id, (ThreadFacts){ text, text, runner ? (uint64_t)runner->library->system_id : 0,
                                  constant_of_group(group, deepest_group), false });
    return id;
}

uint64_t constant_of_running_thread(const Thread *thread)
{
    uint64_t id = constant_of_java_thread(thread ? reference_decode(thread->head.current_thread) : nullptr);
    if (id)
        return id;
    id = FIRST_SERVICE_ID + (uint64_t)gettid();
    if (claim(named_types[RECORDED_THREAD], id)) {
        char name[16] = "";
        pthread_getname_np(pthread_self(), name, sizeof name);
        add_thread(id, (ThreadFacts){ .system_name = name, .system_id = (uint64_t)gettid() });
    }
    return id;
}
