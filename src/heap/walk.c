#include "heap/walk.h"

#include "heap/immovable.h"
#include "heap/mark_bitmap.h"
#include "heap/references.h"
#include "heap/roots.h"

static MarkBitmap visited;
static VECTOR(Reference) unscanned;

static void reach(Reference *slot)
{
    if (generation_of(*slot) == GENERATION_NONE || bitmap_test(visited, slot->bits))
        return;
    bitmap_set(visited, slot->bits);
    VECTOR_APPEND(MEMORY_COLLECTOR, &unscanned, *slot);
}

static void visit(HeapVisitor *visitor, Object *object)
{
    visitor->visit(visitor, object);
    object_each_slot(object, reach);
    if (object_class(object)->head.shape == SHAPE_WEAK_INSTANCE)
        reach(referent_slot(object));
}

void heap_walk(HeapVisitor *visitor)
{
    if (!visited.words)
        visited = bitmap_create();
    roots_each_strong(ROOTS_ALL, reach);
    for (uint8_t *next = immovable.start; next < immovable.top; next += object_size((const Object *)next))
        visit(visitor, (Object *)next);
    while (unscanned.count)
        visit(visitor, reference_decode(VECTOR_POP(&unscanned)));
    VECTOR_RELEASE(MEMORY_COLLECTOR, &unscanned);
    bitmap_clear(visited);
}
