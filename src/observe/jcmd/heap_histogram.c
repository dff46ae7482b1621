#include "observe/jcmd/heap_histogram.h"
#include "heap/walk.h"

#include <stdlib.h>

typedef struct {
    const Class *class;
    size_t instances;
    size_t bytes;
} Row;

typedef struct {
    HeapVisitor visitor;
    Row *rows; /* a hash table */
    size_t capacity;
} Histogram;

static void count_object(HeapVisitor *visitor, Object *object)
{
    const Histogram *histogram = (Histogram *)visitor;
    size_t index = object->class.bits % histogram->capacity;
    while (histogram->rows[index].class && histogram->rows[index].class != object_class(object))
        index = (index + 1) % histogram->capacity;
    Row *row = &histogram->rows[index];
    *row = (Row){ object_class(object), row->instances + 1, row->bytes + object_size(object) };
}

static void count_class(HeapVisitor *visitor, Object *object)
{
    ((Histogram *)visitor)->capacity += object_class(object)->head.shape == SHAPE_MIRROR ? 2 : 0;
}

static int larger_first(const void *left, const void *right)
{
    const Row *first = left;
    const Row *second = right;
    return (first->bytes < second->bytes) - (first->bytes > second->bytes);
}

void heap_print_histogram(Thread *thread, FILE *output)
{
    SCRATCH_ARENA(arena);
    pause_begin(thread);
    Histogram histogram = { { count_class }, .capacity = 1 };
    heap_walk(&histogram.visitor);
    histogram.rows = ARENA_ARRAY(&arena, Row, histogram.capacity);
    histogram.visitor.visit = count_object;
    heap_walk(&histogram.visitor);
    qsort(histogram.rows, histogram.capacity, sizeof(Row), larger_first);

    fputs(" num     #instances         #bytes  class name (module)\n"
          "-------------------------------------------------------\n",
          output);
    Row total = {};
    for (const Row *row = histogram.rows; row->class; row++) {
        const Symbol *module = row->class->package->module->name;
        fprintf(output, "%4td: %13zu  %13zu  %s%s\n", row - histogram.rows + 1, row->instances, row->bytes,
                class_external_name(&arena, row->class),
                module ? arena_format(&arena, " (%s)", module->text) : "");
        total.instances += row->instances;
        total.bytes += row->bytes;
    }
    fprintf(output, "Total %13zu  %13zu\n", total.instances, total.bytes);
    pause_end(thread);
}
