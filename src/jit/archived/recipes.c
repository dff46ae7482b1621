/* recipes.c: a recipe only proposes. Whatever it finds must still pass the code's checks. */
#include "base/number_map.h"
#include "jit/archived/archived_code.h"

static struct {
    Mutex lock;
    Arena arena;
    NumberMap classes;
    const Class *newest; /* that has been entered */
    int64_t unloaded;    /* class_counts had, when the first was */
} index_of = { .arena.account = MEMORY_OTHER };

Fingerprint recipe_of_class(const Class *class)
{
    return class->is_hidden ? fingerprint_of(class->file.bytes, class->file.length)
                            : fingerprint_of(class->name->text, class->name->length);
}

Fingerprint recipe_of_code(const Method *method, int32_t entry_bci)
{
    uint32_t rest[] = { method->name->hash, method->descriptor->hash, (uint32_t)entry_bci };
    return fingerprint_more(recipe_of_class(method->holder), rest, sizeof rest);
}

static void enter_new_classes(void)
{
    SCRATCH_ARENA(scratch);
    VECTOR(const Class *) fresh = {};
    for (const Class *class = newest_class; class != index_of.newest; class = class->next_loaded)
        VECTOR_PUSH(&scratch, &fresh, class);
    while (fresh.count) {
        const Class *class = index_of.newest = VECTOR_POP(&fresh);
        if (class->is_hidden || !class->loader->is_privileged)
            number_map_put(&index_of.arena, &index_of.classes, recipe_of_class(class), (uintptr_t)class);
    }
}

Class *recipe_find_class(Fingerprint recipe)
{
    HOLD(&index_of.lock);
    if (index_of.unloaded != class_counts.unloaded) {
        arena_release(&index_of.arena);
        index_of.classes = (NumberMap){};
        index_of.newest = nullptr;
        index_of.unloaded = class_counts.unloaded;
    }
    enter_new_classes();
    return (Class *)(uintptr_t)number_map_get(&index_of.classes, recipe);
}
