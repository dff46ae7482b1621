#include "heap/immovable.h"

#include "heap/heap.h"
#include "object/known.h"

constexpr size_t IMMOVABLE_BYTES = 256 * MEGABYTE;

/* A larger object is given a power of two. */
constexpr size_t EXACT_SIZE_LIMIT = 512;
constexpr size_t EXACT_SIZE_COUNT = EXACT_SIZE_LIMIT / OBJECT_ALIGNMENT + 1;

constexpr int32_t FIRST_ROOT_BLOCK_LENGTH = 5;
constexpr int32_t LONGEST_ROOT_BLOCK = 61;

static Mutex lock;
static uint8_t *start;
static uint8_t *top;
static size_t bytes_in_use;
static Reference free_objects[EXACT_SIZE_COUNT + 32]; /* zeroed, and chained like a group's */

bool immovable_initialize(void)
{
    top = start = pages_reserve_between(IMMOVABLE_LOWEST, LOW_ADDRESS_LIMIT, IMMOVABLE_BYTES, PAGES_WRITABLE);
    return start;
}

bool immovable_space_contains(const void *address)
{
    return ((const uint8_t *)address >= start && (const uint8_t *)address < top) ||
           address_is_archived(address);
}

bool heap_immovables_are_short(void)
{
    return bytes_in_use > IMMOVABLE_BYTES / 8 * 7;
}

static size_t rounded_size(size_t size)
{
    return size <= EXACT_SIZE_LIMIT ? size : (size_t)2 << (63 - __builtin_clzll(size - 1));
}

static Reference *free_list(size_t size)
{
    return &free_objects[size <= EXACT_SIZE_LIMIT
                             ? size / OBJECT_ALIGNMENT
                             : EXACT_SIZE_COUNT + (size_t)__builtin_ctzll(rounded_size(size))];
}

static Object *take(const Class *class, size_t size)
{
    ASSERT(size % OBJECT_ALIGNMENT == 0);
    Object *object = reference_decode(*free_list(size));
    if (object) {
        *free_list(size) = immovable_prefix(object)->older;
    } else {
        size_t taken = sizeof(ImmovablePrefix) + rounded_size(size);
        if (top + taken > start + IMMOVABLE_BYTES)
            FATAL("the classes' mirrors and static fields need more than %zu MB", IMMOVABLE_BYTES / MEGABYTE);
        memory_charge(MEMORY_HEAP, (ptrdiff_t)taken);
        object = (Object *)(top + sizeof(ImmovablePrefix));
        pages_note_growth(top, top + taken);
        top += taken;
    }
    bytes_in_use += sizeof(ImmovablePrefix) + rounded_size(size);
    object->class = class_narrow(class);
    atomic_init(&object->status, STATUS_UNLOGGED);
    return object;
}

static Object *take_for_group(ClassGroup *group, const Class *class, size_t size)
{
    Object *object = take(class, size);
    *immovable_prefix(object) = (ImmovablePrefix){ low_address(group), .older = group->newest_object };
    group->newest_object = reference_encode(object);
    return object;
}

Object *heap_new_immovable(ClassGroup *group, const Class *class, size_t size)
{
    HOLD(&lock);
    return take_for_group(group, class, size);
}

static void add_root_block(ClassGroup *group)
{
    const Class *class = core.array[KIND_REFERENCE];
    const Object *full = reference_decode(group->root_block);
    int32_t length = full ? 2 * array_length(full) + 3 : FIRST_ROOT_BLOCK_LENGTH;
    if (length > LONGEST_ROOT_BLOCK)
        length = LONGEST_ROOT_BLOCK;
    Object *block = take_for_group(group, class, array_size(class, length));
    ((Array *)block)->length = length;
    group->root_block = reference_encode(block);
    group->used_roots = 0;
    if (!full && !group->is_permanent)
        group->keeper = group->root_block;
}

Reference *heap_new_root(Thread *thread, ClassGroup *group, const Object *object)
{
    HOLD(&lock);
    if (!group->root_block.bits ||
        (int32_t)group->used_roots == array_length(reference_decode(group->root_block)))
        add_root_block(group);
    Object *block = reference_decode(group->root_block);
    heap_store_element(thread, block, (int32_t)group->used_roots, object);
    return &ARRAY_ELEMENTS(Reference, block)[group->used_roots++];
}

Reference heap_new_code_keeper(const uint8_t *code)
{
    HOLD(&lock);
    Object *keeper = take(core.object, sizeof(Object));
    *immovable_prefix(keeper) = (ImmovablePrefix){ .code = low_address(code) };
    return reference_encode(keeper);
}

static void release(Object *object)
{
    size_t size = object_size(object);
    bytes_in_use -= sizeof(ImmovablePrefix) + rounded_size(size);
    memset(object, 0, size);
    *immovable_prefix(object) = (ImmovablePrefix){ .older = *free_list(size) };
    *free_list(size) = reference_encode(object);
}

void heap_release_code_keeper(Reference keeper)
{
    release(reference_decode(keeper));
}

void immovable_release_group(const ClassGroup *group)
{
    for (Object *object = reference_decode(group->newest_object), *older; object; object = older) {
        older = immovable_older(object);
        release(object);
    }
}

void archived_objects_each(void (*action)(Object *object))
{
    uint8_t *first = snapshot_region_start(ARCHIVE_OBJECTS);
    for (uint8_t *next = first; snapshot && next != first + snapshot->objects_size;
         next += object_size((Object *)next))
        action((Object *)next);
}

void immovable_each(void (*action)(Object *object))
{
    archived_objects_each(action);
    for (const ClassGroup *group = newest_group; group; group = group->next) {
        for (Object *object = reference_decode(group->newest_object); object;
             object = immovable_older(object))
            action(object);
    }
}
