/*
 * selection.c: which classes are archived initialized, and the check that the archived objects are safe.
 *
 * Any other class is initialized again in each run. So an archived object must not be an instance of such a
 * class, nor a value that its initializer would make anew.
 */
#include "dump/snapshot.h"
#include "heap/intern_table.h"
#include "heap/java_string.h"
#include "jdk/member_names.h"
#include "jdk/settings.h"
#include "link/loader.h"

/* The length of an initializer that only finds out whether assertions are on. */
constexpr uint16_t ASSERTION_INITIALIZER_LENGTH = 18;

typedef enum : uint8_t {
    ROW_INITIALIZED,
    ROW_EXCLUDED,
    ROW_AT_BOOT,
    ROW_KEPT,
    ROW_RESET,
} RowKind;

typedef struct {
    RowKind kind;
    const char *package;
    const char *names;
} Row;

static const Row rows[] = {
#define INITIALIZED(package, names) { ROW_INITIALIZED, package, names },
#define EXCLUDED(package, names) { ROW_EXCLUDED, package, names },
#define AT_BOOT(package, names) { ROW_AT_BOOT, package, names },
#define KEPT(package, names) { ROW_KEPT, package, names },
#define RESET(package, names) { ROW_RESET, package, names },
#include "dump/selection.def"
};

static bool row_has(const Row *row, const char *name)
{
    for (const char *word = row->names; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        bool is_prefix = word[length - 1] == '*';
        if (strncmp(word, name, length - is_prefix) == 0 && (is_prefix || !name[length]))
            return true;
        word += length;
    }
    return false;
}

/* `field` may be null. */
static bool is_listed(RowKind kind, const Class *class, const Field *field)
{
    SCRATCH_ARENA(scratch);
    const Symbol *package = class->package->name;
    for (const Row *row = rows; row != rows + COUNT_OF(rows); row++) {
        if (row->kind != kind || !symbol_is(package, row->package))
            continue;
        const char *name = class->name->text + package->length + 1;
        if (row_has(row, field ? arena_format(&scratch, "%s.%s", name, field->name->text) : name))
            return true;
    }
    return false;
}

/* Those of the KEPT and AT_BOOT rows. Initializing them fills the kept fields. */
void selection_load(Copier *copier, ClassVector *roots)
{
    for (const Row *row = rows; row != rows + COUNT_OF(rows); row++) {
        char *rest = arena_format(copier->arena, "%s",
                                  row->kind == ROW_AT_BOOT || row->kind == ROW_KEPT ? row->names : "");
        for (const char *word; (word = strtok_r(rest, " ", &rest));) {
            const char *name =
                arena_format(copier->arena, "%s/%.*s", row->package, (int)strcspn(word, "."), word);
            Class *class = known_class(copier->thread, &(KnownClass)KNOWN_CLASS(name));
            CHECK(class);
            VECTOR_PUSH(copier->arena, roots, class);
            if (row->kind == ROW_AT_BOOT)
                VECTOR_PUSH(copier->arena, &copier->initialized_at_boot, class);
        }
    }
}

static bool has_trivial_initializer(const Class *class)
{
    const Method *initializer = class_declared_method(class, symbol_of("<clinit>"), nullptr);
    return !initializer || (initializer->code_length <= ASSERTION_INITIALIZER_LENGTH &&
                            class_declared_field(class, symbol_of("$assertionsDisabled"), nullptr));
}

/* The classes that java.lang.invoke generates hold only what they were defined with. */
static bool is_generated(const Class *class)
{
    return !class->is_trusted || class->is_hidden || strstr(class->name->text, "BoundMethodHandle$Species_");
}

/* javac makes such a class for a switch on an enum. */
static bool maps_archived_enums(const Class *class)
{
    bool has_maps = (class->access & ACCESS_SYNTHETIC) && class->field_count &&
                    strstr(class->fields[0].name->text, "$SwitchMap$");
    for (uint16_t i = 1; has_maps && i < class->file.constant_count; i++) {
        if (constant_tag(&class->file, i) != TAG_FIELD ||
            constant_first(&class->file, i) == class->this_index)
            continue;
        const Class *mapped =
            loader_find_loaded(boot_loader, class_constant_name(class, constant_first(&class->file, i)));
        has_maps = mapped && selection_allows(mapped);
    }
    return has_maps;
}

bool selection_allows(const Class *class)
{
    bool is_chosen =
        (is_listed(ROW_INITIALIZED, class, nullptr) && !is_listed(ROW_EXCLUDED, class, nullptr)) ||
        maps_archived_enums(class);
    if (!is_chosen && !has_trivial_initializer(class) && !is_generated(class))
        return false;
    if (class_is_interface(class) || !class->super)
        return true;
    for (uint32_t i = 0; i < class->secondary_count; i++) {
        if (interface_has_instance_code(class->secondaries[i]) && !selection_allows(class->secondaries[i]))
            return false;
    }
    return selection_allows(class->super);
}

void selection_initialize(Copier *copier)
{
    for (const Class *done = nullptr; done != newest_class;) {
        ClassVector fresh = {};
        for (Class *class = newest_class; class != done; class = class->next_loaded)
            VECTOR_PUSH(copier->arena, &fresh, class);
        done = fresh.items[0];
        while (fresh.count) {
            HANDLE_SCOPE(copier->thread);
            Class *class = VECTOR_POP(&fresh);
            CHECK(class_link(copier->thread, class));
            if (!class->file.bytes || !selection_allows(class))
                continue;
            if (!class_initialize(copier->thread, class))
                FATAL("%s cannot be initialized for the archive", class->name->text);
            number_map_put(copier->arena, &copier->initialized, (uintptr_t)class, true);
        }
    }
}

static const Object *static_value(const Field *field)
{
    bool is_object = (field->access & ACCESS_STATIC) && field->kind == KIND_REFERENCE;
    return is_object ? object_load(class_mirror(field->holder), field->offset) : nullptr;
}

/* Each of these is set by the initializer of the class that it gives access to. */
static bool is_secret_of_initialized_class(const Copier *copier, const Field *field)
{
    const Object *access = static_value(field);
    return access && selection_is_initialized(copier, class_nest_host(copier->thread, object_class(access)));
}

bool selection_keeps_static(const Copier *copier, const Field *field)
{
    if (!(field->access & ACCESS_STATIC) || is_listed(ROW_RESET, field->holder, field))
        return false;
    if (is_listed(ROW_KEPT, field->holder, field))
        return true;
    if (symbol_is(field->holder->name, "jdk/internal/access/SharedSecrets"))
        return is_secret_of_initialized_class(copier, field);
    return selection_is_initialized(copier, field->holder);
}

/* Asking again gives the same one, or one that is as good. */
static bool is_canonical(const Object *object)
{
    const Class *class = object_class(object);
    for (uint32_t i = 0; i < class->interface_count; i++) {
        if (symbol_is(class->interfaces[i]->package->name, "jdk/internal/access"))
            return true;
    }
    return class == core.class || (class == core.string && string_is_interned(object)) ||
           symbol_is(class->package->name, "java/lang/invoke");
}

static void note_value(Copier *copier, const Object *value, const Field *foreign_field, uint32_t depth)
{
    if (!value || is_canonical(value))
        return;
    number_map_put(copier->arena, &copier->foreign_objects, (uintptr_t)value, (uintptr_t)foreign_field);
    const Class *class = object_class(value);
    for (int32_t i = 0; depth && class->head.shape == SHAPE_REFERENCE_ARRAY && i < array_length(value); i++)
        note_value(copier, array_load(value, i), foreign_field, depth - 1);
}

/* What a kept field also holds is shared with it, not made anew, so the kept ones go second. */
void selection_find_foreign_objects(Copier *copier)
{
    for (uint32_t is_kept = 0; is_kept <= 1; is_kept++) {
        for (const Class *class = newest_class; class; class = class->next_loaded) {
            for (const Field *field = class->fields; field != class->fields + class->field_count; field++) {
                bool is_excused = !static_value(field) || is_listed(ROW_RESET, class, field);
                if (!is_excused && selection_keeps_static(copier, field) == is_kept)
                    note_value(copier, static_value(field), is_kept ? nullptr : field, 1);
            }
        }
    }
}

static void reject(Copier *copier, uint32_t index, const char *reason)
{
    const char *path = "";
    for (bool is_root = false; !is_root; index = copier->objects.items[index].holder) {
        const Object *object = copier->objects.items[index].object;
        bool is_mirror = object_class(object) == core.class;
        path = arena_format(copier->arena, "%s\n    from %s %s", path, is_mirror ? "the class" : "a",
                            (is_mirror ? mirror_class(object) : object_class(object))->name->text);
        is_root = is_mirror || copier->objects.items[index].holder == index;
    }
    dump_fail("it would hold %s%s", reason, path);
}

static bool may_have_instances(const Copier *copier, const Class *class)
{
    VECTOR_FOR_EACH (early, &copier->initialized_at_boot) {
        if (*early == class)
            return true;
    }
    return selection_is_initialized(copier, class);
}

/* A handle that was made once the class was initialized does not check that. */
static void check_call_target(Copier *copier, uint32_t index, const Method *method)
{
    if ((method_is_static(method) || method->name->text[0] == '<') &&
        !may_have_instances(copier, method->holder))
        reject(copier, index,
               arena_format(copier->arena, "a handle on a method of %s, which is not initialized",
                            method->holder->name->text));
}

void selection_check_object(Copier *copier, uint32_t index)
{
    const Object *object = copier->objects.items[index].object;
    const Class *class = object_class(object);
    const Field *field =
        (const Field *)(uintptr_t)number_map_get(&copier->foreign_objects, (uintptr_t)object);
    if (field)
        reject(
            copier, index,
            arena_format(copier->arena, "the value of %s.%s", field->holder->name->text, field->name->text));
    if (!may_have_instances(copier, class))
        reject(copier, index,
               arena_format(copier->arena, "an instance of %s, which is not initialized", class->name->text));
    if (symbol_is(class->name, "java/lang/invoke/ResolvedMethodName"))
        check_call_target(copier, index, resolved_method_of(object));
    if (class == core.string && strstr(string_to_text(copier->arena, object), vm_home))
        reject(copier, index, "the JDK's path");
}
