#include "heap/walk.h"

#include "code/code_record.h"
#include "heap/immovable.h"
#include "heap/mark_bitmap.h"
#include "heap/references.h"
#include "heap/roots.h"

static HeapVisitor *current_visitor;
static MarkBitmap visited;
static VECTOR(Reference) unscanned;

static void reach(Reference *slot)
{
    if (generation_of(*slot) == GENERATION_NONE || bitmap_test(visited, slot->bits))
        return;
    bitmap_set(visited, slot->bits);
    VECTOR_APPEND(MEMORY_COLLECTOR, &unscanned, *slot);
}

static void visit(Object *object)
{
    current_visitor->visit(current_visitor, object);
    object_each_slot(object, reach);
    if (object_class(object)->head.shape == SHAPE_WEAK_INSTANCE)
        reach(referent_slot(object));
}

void heap_walk(HeapVisitor *visitor)
{
    if (!visited.words)
        visited = bitmap_create();
    roots_each_strong(ROOTS_ALL, reach);
    current_visitor = visitor;
    immovable_each(visit);
    VECTOR_FOR_EACH (code, &all_code)
        visit(reference_decode((*code)->keeper));
    while (unscanned.count)
        visit(reference_decode(VECTOR_POP(&unscanned)));
    VECTOR_RELEASE(MEMORY_COLLECTOR, &unscanned);
    bitmap_clear(visited);
}
