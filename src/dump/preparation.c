/*
 * preparation.c: brings java.base into the state to be archived. This process has one thread, never collects,
 * and has a fixed environment, so that state follows from the profile alone.
 */
#include "dump/snapshot.h"
#include "heap/heap.h"
#include "link/loader.h"
#include "link/method_handles.h"
#include "link/modules.h"
#include "link/resolve.h"
#include "link/spin/spin.h"

static KnownClass handle_class = KNOWN_CLASS("java/lang/invoke/MethodHandle");

static Class *load_if_in_base(Thread *thread, const char *name)
{
    const char *element = name + strspn(name, "[");
    if (element != name && *element == 'L')
        element++;
    const Package *package = package_find(boot_loader, package_name_of(symbol_of(element)));
    bool is_primitive_array = element != name && element[-1] == '[';
    if (!is_primitive_array && (!package || package->module != java_base))
        return nullptr;
    Class *class = loader_try_load(thread, boot_loader, symbol_of(name));
    thread_take_exception(thread);
    return class;
}

static void resolve_strings(Copier *copier, Class *class, Bytes indexes)
{
    for (ByteReader reader = reader_of(indexes); reader_has_more(&reader);) {
        uint16_t index = (uint16_t)reader_number(&reader);
        if (constant_tag(&class->file, index) == TAG_STRING &&
            resolve_object_constant(copier->thread, class, index))
            number_map_put(copier->arena, &copier->wanted_strings, (uintptr_t)&class->resolved[index], true);
    }
}

/* A site that the library would link is left for the run, since that may do anything. */
static bool link_if_archivable(Thread *thread, MethodBody *body, LinkedCall *call)
{
    const uint8_t *instruction = body->code.bytes + call->bci;
    if (*instruction != OP_INVOKEDYNAMIC)
        return resolve_call(thread, body, call->bci).method;
    if (!call->adapter) {
        Handle appendix = {};
        call->adapter = spin_call_site(thread, body->method->holder, read_u2(instruction + 1), &appendix);
        call->appendix =
            appendix.slot ? heap_new_root(thread, boot_loader->group, handle_get(appendix)) : nullptr;
    }
    const Class *made = call->appendix ? object_class(reference_decode(*call->appendix)) : core.object;
    return call->adapter && !class_is_subtype(made, known_class(thread, &handle_class)) &&
           selection_allows(made);
}

static void link_calls(Copier *copier, Class *class, Bytes calls)
{
    for (ByteReader reader = reader_of(calls); reader_has_more(&reader);) {
        uint64_t method = reader_number(&reader);
        uint32_t bci = (uint32_t)reader_number(&reader);
        MethodBody *body =
            method < class->method_count ? method_decode(copier->thread, &class->methods[method]) : nullptr;
        LinkedCall *call = body ? body_linked_call(body, bci) : nullptr;
        if (call && link_if_archivable(copier->thread, body, call))
            number_map_put(copier->arena, &copier->wanted_calls, (uintptr_t)call, true);
        thread_take_exception(copier->thread);
    }
}

static bool is_loaded(const Symbol *name)
{
    const char *element = name->text + strspn(name->text, "[");
    if (element == name->text)
        return loader_find_loaded(boot_loader, name);
    return *element != 'L' ||
           loader_find_loaded(boot_loader,
                              symbol_intern((Utf8){ element + 1, (uint32_t)strlen(element) - 2 }));
}

/* Whatever needs no more classes. */
static void resolve_members(Thread *thread, Class *class)
{
    const ClassFile *file = &class->file;
    for (uint16_t i = 1; i < file->constant_count; i++) {
        ConstantTag tag = constant_tag(file, i);
        bool is_member = tag >= TAG_FIELD && tag <= TAG_INTERFACE_METHOD;
        uint16_t named = is_member ? constant_first(file, i) : i;
        if ((!is_member && tag != TAG_CLASS) ||
            (!class->resolved[named] && !is_loaded(class_constant_name(class, named))))
            continue;
        if (tag == TAG_CLASS)
            resolve_class(thread, class, i);
        else if (tag == TAG_FIELD)
            resolve_field(thread, class, i);
        else
            resolve_method(thread, class, i);
        thread_take_exception(thread);
    }
}

/* The library has these methods for the purpose. */
static void reset_loaders(Thread *thread)
{
    static KnownMethod getters[] = {
        KNOWN_METHOD("jdk/internal/loader/ClassLoaders", "bootLoader",
                     "()Ljdk/internal/loader/BuiltinClassLoader;"),
        KNOWN_METHOD("jdk/internal/loader/ClassLoaders", "platformClassLoader", "()Ljava/lang/ClassLoader;"),
        KNOWN_METHOD("jdk/internal/loader/ClassLoaders", "appClassLoader", "()Ljava/lang/ClassLoader;"),
    };
    for (size_t i = 0; i < COUNT_OF(getters); i++) {
        Handle loader = java_call(thread, known_method(thread, &getters[i]), nullptr).handle;
        for (const Class *class = object_class(handle_get(loader)); class; class = class->super) {
            Method *reset = class_declared_method(class, symbol_of("resetArchivedStates"), nullptr);
            if (reset)
                java_call(thread, reset, VALUES({ .handle = loader }));
        }
    }
    CHECK(!thread_has_exception(thread));
}

ClassVector snapshot_prepare(Copier *copier, const Training *training)
{
    Thread *thread = copier->thread;
    ClassVector roots = {};
    VECTOR_FOR_EACH (trained, &training->classes) {
        HANDLE_SCOPE(thread);
        Class *class = load_if_in_base(thread, trained->name);
        if (!class)
            continue;
        VECTOR_PUSH(copier->arena, &roots, class);
        if (!trained->content || trained->content != fingerprint_of(class->file.bytes, class->file.length))
            continue;
        resolve_strings(copier, class, trained->strings);
        link_calls(copier, class, trained->calls);
    }
    selection_load(copier, &roots);
    selection_initialize(copier);
    reset_loaders(thread);
    for (Class *class = newest_class; class; class = class->next_loaded)
        resolve_members(thread, class);
    selection_find_foreign_objects(copier);
    if (heap_collection_totals(COLLECTION_YOUNG).count)
        dump_fail("preparing its classes needed more heap than there is for it");
    return roots;
}
