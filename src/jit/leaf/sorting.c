/* sorting.c: the two steps of Arrays.sort for which the JDK has vector code of its own, in libsimdsort. */
#include "heap/heap.h"
#include "jit/leaf/leaf.h"
#include "jit/processor.h"
#include "link/jdk_library.h"

typedef void Sort(uint8_t *elements, int32_t type, int32_t from, int32_t end);
typedef void Partition(uint8_t *elements, int32_t type, int32_t from, int32_t end, int32_t *bounds,
                       int32_t first_pivot, int32_t second_pivot);

/* As newarray numbers them. */
static const uint8_t type_numbers[KIND_COUNT] = {
    [KIND_FLOAT] = 6, [KIND_DOUBLE] = 7, [KIND_INT] = 10, [KIND_LONG] = 11
};

static Sort *sort;
static Partition *partition;
static uint32_t widest_element;

/* Its AVX2 code has only four-byte elements. AMD's first processors with AVX-512 compress vectors
 * too slowly. */
static bool load_library(void)
{
    __builtin_cpu_init();
    bool is_widest = (cpu_features_in_use() & FEATURE(AVX512)) && __builtin_cpu_is("intel");
    sort = (Sort *)jdk_library_function_if_any("simdsort", is_widest ? "avx512_sort" : "avx2_sort");
    partition = (Partition *)jdk_library_function_if_any("simdsort",
                                                         is_widest ? "avx512_partition" : "avx2_partition");
    widest_element = is_widest ? 8 : 4;
    return sort && partition;
}

/* Zero if the library cannot take it. */
static int32_t type_of(Reference array, int32_t from, int32_t end)
{
    const ClassHead *class = array.bits ? &object_class(reference_decode(array))->head : nullptr;
    if (!class || class->shape != SHAPE_PRIMITIVE_ARRAY || kind_size(class->element_kind) > widest_element ||
        !has_range(array, from, (int64_t)end - from))
        return 0;
    return type_numbers[class->element_kind];
}

static uint8_t *elements_of(Reference array)
{
    return (uint8_t *)reference_decode(array) + object_class(reference_decode(array))->head.instance_size;
}

LEAF(, void, sort_short_run, Reference type, Reference array, int64_t offset, int32_t from, int32_t end,
     Reference fallback)
{
    if (!type_of(array, from, end))
        DECLINE(sort_short_run, type, array, offset, from, end, fallback);
    sort(elements_of(array), type_of(array, from, end), from, end);
}

LEAF(, LeafResult, partition_run, Reference type, Reference array, int64_t offset, int32_t from, int32_t end,
     int32_t first_pivot)
{
    int32_t second_pivot = current_thread->head.integer_arguments[INTEGER_ARGUMENT_REGISTERS].i;
    constexpr int32_t BOUND_COUNT = 2;
    const Class *class = core.array[KIND_INT];
    Object *bounds = type_of(array, from, end)
                         ? heap_try_allocate(current_thread, class, array_size(class, BOUND_COUNT))
                         : nullptr;
    if (!bounds)
        DECLINE(partition_run, type, array, offset, from, end, first_pivot);
    ((Array *)bounds)->length = BOUND_COUNT;
    partition(elements_of(array), type_of(array, from, end), from, end, ARRAY_ELEMENTS(int32_t, bounds),
              first_pivot, second_pivot);
    return reference_encode(bounds).bits;
}

#define OPERATION "Ljava/util/DualPivotQuicksort$"

PREPARED_LEAF_ROUTINES(sorting_routines, "java/util/DualPivotQuicksort", WIDE_FEATURES, load_library,
                       ROW("sort", "(Ljava/lang/Class;Ljava/lang/Object;JII" OPERATION "SortOperation;)V",
                           sort_short_run),
                       ROW("partition",
                           "(Ljava/lang/Class;Ljava/lang/Object;JIIII" OPERATION "PartitionOperation;)[I",
                           partition_run));
