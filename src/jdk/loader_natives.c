/* loader_natives.c: defining and finding classes. */
#include "classfile/names.h"
#include "jdk/given_names.h"
#include "jdk/jni_table.h"
#include "jdk/support.h"
#include "link/image.h"
#include "link/modules.h"

/* The flags of ClassLoader.defineClass0. */
enum : int32_t {
    DEFINE_NESTMATE = 1,
    DEFINE_HIDDEN = 2,
    DEFINE_STRONG = 4,
    DEFINE_WITH_ANNOTATIONS = 8,
};

/* A binary name in internal form. Null for null, and for one too long to be a class's. */
static const char *internal_text(Arena *arena, const Object *string)
{
    char *text = string ? string_to_text(arena, string) : nullptr;
    if (!text || strlen(text) > UINT16_MAX)
        return nullptr;
    for (char *dot = text; (dot = strchr(dot, '.'));)
        *dot = '/';
    return text;
}

static const Symbol *internal_name(const Object *string)
{
    SCRATCH_ARENA(scratch);
    const char *text = internal_text(&scratch, string);
    return text ? symbol_of(text) : nullptr;
}

/* The same, but may throw. */
static const Symbol *sought_name(Thread *thread, const Object *string)
{
    SCRATCH_ARENA(scratch);
    const char *text = internal_text(&scratch, string);
    return text ? symbol_of_given(thread, text) : nullptr;
}

/* Copies the array at `slot`, whose offset and length follow it, since defining may move it. */
static bool take_bytes(Thread *thread, Arena *arena, Arguments arguments, int32_t slot,
                       Definition *definition)
{
    const Object *array = argument_object(arguments, slot);
    int32_t offset = argument(arguments, slot + 1).i;
    int32_t length = argument(arguments, slot + 2).i;
    if (!require_object(thread, array))
        return false;
    if (offset < 0 || length < 0 || offset > array_length(array) - length) {
        throw_new(thread, EXCEPTION_ARRAY_INDEX, "Array region %d..%ld out of bounds for length %d", offset,
                  (int64_t)offset + length, array_length(array));
        return false;
    }
    definition->bytes = arena_copy(arena, ARRAY_ELEMENTS(uint8_t, array) + offset, (size_t)length);
    definition->length = (uint32_t)length;
    return true;
}

static Definition ordinary_definition(Thread *thread, Arena *arena, Arguments arguments)
{
    const Object *source = argument_object(arguments, 6);
    return (Definition){ .loader = loader_of(thread, argument_object(arguments, 0)),
                         .name = internal_name(argument_object(arguments, 1)),
                         .protection_domain = argument_handle(arguments, 5),
                         .source = source ? string_to_text(arena, source) : nullptr,
                         .is_from_loader = true };
}

static Slot define_from_array(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(scratch);
    Definition definition = ordinary_definition(thread, &scratch, arguments);
    if (!take_bytes(thread, &scratch, arguments, 2, &definition))
        return RESULT_VOID;
    return result_class(class_define(thread, &definition));
}

/* The platform and application loaders pass the JDK's own classes where they lie in our mapping. */
static Slot define_from_buffer(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(scratch);
    Definition definition = ordinary_definition(thread, &scratch, arguments);
    const uint8_t *start =
        OBJECT_FIELD(uint8_t *, argument_object(arguments, 2), FIELD_OFFSET("java/nio/Buffer", "address"));
    definition.bytes = start + argument(arguments, 3).i;
    definition.length = (uint32_t)argument(arguments, 4).i;
    definition.is_trusted =
        image_contains(definition.bytes) && definition.source && strncmp(definition.source, "jrt:/", 5) == 0;
    if (!definition.is_trusted)
        definition.bytes = arena_copy(&scratch, definition.bytes, definition.length);
    return result_class(class_define(thread, &definition));
}

static Slot define_for_lookup(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(scratch);
    Class *lookup = argument_class(arguments, 1);
    int32_t options = argument(arguments, 8).i;
    Definition definition = { .loader = loader_of(thread, argument_object(arguments, 0)),
                              .name = internal_name(argument_object(arguments, 2)),
                              .source = class_external_name(&scratch, lookup),
                              .protection_domain = argument_handle(arguments, 6),
                              .class_data = argument_handle(arguments, 9),
                              .nest_host =
                                  options & DEFINE_NESTMATE ? class_nest_host(thread, lookup) : nullptr,
                              .is_hidden = options & DEFINE_HIDDEN,
                              .is_weak = (options & DEFINE_HIDDEN) && !(options & DEFINE_STRONG),
                              .honours_annotations = options & DEFINE_WITH_ANNOTATIONS };
    if (thread_has_exception(thread) || !take_bytes(thread, &scratch, arguments, 3, &definition))
        return RESULT_VOID;
    Class *class = class_define(thread, &definition);
    bool is_ready =
        class && (argument(arguments, 7).i ? class_initialize(thread, class) : class_link(thread, class));
    return result_class(is_ready ? class : nullptr);
}

static Slot define_unsafely(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(scratch);
    Definition definition = { .loader = loader_of(thread, argument_object(arguments, 5)),
                              .name = internal_name(argument_object(arguments, 1)),
                              .protection_domain = argument_handle(arguments, 6) };
    if (!take_bytes(thread, &scratch, arguments, 2, &definition))
        return RESULT_VOID;
    return result_class(class_define(thread, &definition));
}

static Slot find_bootstrap_class(Thread *thread, Arguments arguments)
{
    const Symbol *name = sought_name(thread, argument_object(arguments, 0));
    bool is_valid = name && name_is_class_name((Utf8){ name->text, name->length });
    return result_class(is_valid ? loader_try_load(thread, boot_loader, name) : nullptr);
}

static Slot find_loaded_class(Thread *thread, Arguments arguments)
{
    const Symbol *name = sought_name(thread, argument_object(arguments, 1));
    return result_class(name ? loader_find_loaded(loader_of(thread, argument_object(arguments, 0)), name)
                             : nullptr);
}

BUILTINS(loader_builtins, "java/lang/ClassLoader", { "defineClass0", nullptr, define_for_lookup },
         { "defineClass1", nullptr, define_from_array }, { "defineClass2", nullptr, define_from_buffer },
         { "findBootstrapClass", nullptr, find_bootstrap_class },
         { "findLoadedClass0", nullptr, find_loaded_class });

BUILTINS(unsafe_defining_builtins, "jdk/internal/misc/Unsafe", { "defineClass0", nullptr, define_unsafely });

static Slot for_name(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(scratch);
    if (!require_object(thread, argument_object(arguments, 0)))
        return RESULT_VOID;
    const char *given = string_to_text(&scratch, argument_object(arguments, 0));
    const Symbol *name = strchr(given, '/') ? nullptr : sought_name(thread, argument_object(arguments, 0));
    bool is_valid = name && name_is_class_name((Utf8){ name->text, name->length });
    Class *class =
        is_valid ? loader_try_load(thread, loader_of(thread, argument_object(arguments, 2)), name) : nullptr;
    if (!class && !thread_has_exception(thread))
        throw_new(thread, EXCEPTION_CLASS_NOT_FOUND, "%s", name ? name->text : given);
    if (class && argument(arguments, 1).i)
        class_initialize(thread, class);
    return result_class(class);
}

static Slot primitive_class(Thread *thread, Arguments arguments)
{
    const Symbol *name = internal_name(argument_object(arguments, 0));
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (core.primitive[kind] && core.primitive[kind]->name == name)
            return result_class(core.primitive[kind]);
    }
    throw_new(thread, EXCEPTION_CLASS_NOT_FOUND, "%s", name ? name->text : "null");
    return RESULT_VOID;
}

BUILTINS(class_finding_builtins, "java/lang/Class", { "forName0", nullptr, for_name },
         { "getPrimitiveClass", nullptr, primitive_class });

JNIEXPORT jclass JVM_FindClassFromBootLoader(JNIEnv *env, const char *name)
{
    ENTER_VM(env);
    const Class *class = loader_try_load(thread, boot_loader, symbol_of(name));
    return class ? object_to_jni(thread, class_mirror(class)) : nullptr;
}

/* Shares our mapping with the library's own image reader. */
static Slot image_buffer(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(scratch);
    Resource mapping = image_mapping();
    if (strcmp(string_to_text(&scratch, argument_object(arguments, 0)), image_path()) != 0)
        return RESULT_VOID;
    return result_object(new_direct_buffer(thread, mapping.bytes, (int64_t)mapping.length));
}

BUILTINS(image_builtins, "jdk/internal/jimage/NativeImageBuffer", { "getNativeMap", nullptr, image_buffer });
