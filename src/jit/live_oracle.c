#include "jit/live_oracle.h"

#include "code/code_record.h"

constexpr uint32_t FIRST_BUCKET_COUNT = 32;

/* Under code_lock. */
static LiveOracle *first_live_oracle;

/* ---- Ids ---- */

static uint32_t *find_bucket(const IdTable *table, uint32_t address)
{
    uint32_t index = (uint32_t)((uint64_t)(address * 0x9e3779b1U) * table->bucket_count >> 32);
    while (table->buckets[index] && table->addresses.items[table->buckets[index]] != address)
        index = (index + 1) & (table->bucket_count - 1);
    return &table->buckets[index];
}

static void rebuild_buckets(Arena *arena, IdTable *table, uint32_t bucket_count)
{
    table->bucket_count = bucket_count;
    table->buckets = ARENA_ARRAY(arena, uint32_t, bucket_count);
    for (uint32_t id = 1; id < table->addresses.count; id++)
        *find_bucket(table, table->addresses.items[id]) = id;
}

static void start_table(Arena *arena, IdTable *table)
{
    VECTOR_PUSH(arena, &table->addresses, 0);
    rebuild_buckets(arena, table, FIRST_BUCKET_COUNT);
}

static uint32_t id_of(Arena *arena, IdTable *table, uint32_t address)
{
    if (!address)
        return 0;
    if (table->addresses.count * 2 > table->bucket_count)
        rebuild_buckets(arena, table, table->bucket_count * 4);
    uint32_t *bucket = find_bucket(table, address);
    if (!*bucket) {
        *bucket = table->addresses.count;
        VECTOR_PUSH(arena, &table->addresses, address);
    }
    return *bucket;
}

ClassId live_class_id(LiveOracle *live, const Class *class)
{
    return (ClassId){ id_of(live->oracle.arena, &live->classes, low_address(class)) };
}

MethodId live_method_id(LiveOracle *live, const Method *method)
{
    return (MethodId){ id_of(live->oracle.arena, &live->methods, low_address(method)) };
}

ObjectId live_object_id(LiveOracle *live, const Object *object)
{
    Reference reference = reference_encode(object);
    for (uint32_t id = 0; id < live->objects.count; id++) {
        if (live->objects.items[id].bits == reference.bits)
            return (ObjectId){ id };
    }
    VECTOR_PUSH(live->oracle.arena, &live->objects, reference);
    return (ObjectId){ live->objects.count - 1 };
}

Constant live_constant_at(LiveOracle *live, Kind kind, const void *address)
{
    switch (kind) {
    case KIND_BOOLEAN:
        return (Constant){ *(const uint8_t *)address, KIND_INT };
    case KIND_BYTE:
        return (Constant){ *(const int8_t *)address, KIND_INT };
    case KIND_CHAR:
        return (Constant){ *(const uint16_t *)address, KIND_INT };
    case KIND_SHORT:
        return (Constant){ *(const int16_t *)address, KIND_INT };
    case KIND_INT:
        return (Constant){ *(const int32_t *)address, kind };
    case KIND_FLOAT:
        return (Constant){ *(const uint32_t *)address, kind };
    case KIND_LONG:
    case KIND_DOUBLE:
        return (Constant){ *(const int64_t *)address, kind };
    case KIND_REFERENCE:
        return (Constant){ live_object_id(live, reference_decode(*(const Reference *)address)).index, kind };
    default:
        return (Constant){ .kind = KIND_VOID };
    }
}

/* ---- Questions ---- */

static void answer_question(Oracle *oracle, const Question *question, void *answer)
{
    LiveOracle *live = (LiveOracle *)oracle;
    bool was_safe = live->is_background;
    live->is_background = false;
    if (was_safe)
        thread_become_running(live->thread);
    switch (question->kind) {
#define QUESTION(NAME, name, ...)                         \
    case ASK_##NAME:                                      \
        answer_##name(live, question->arguments, answer); \
        break;
#include "compiler/questions.def"
#undef QUESTION
    case QUESTION_COUNT:
        break;
    }
    if (was_safe)
        thread_become_safe(live->thread);
    live->is_background = was_safe;
}

void live_oracle_start(LiveOracle *live, Thread *thread, Arena *arena, const Method *root, uint8_t level)
{
    *live = (LiveOracle){
        .thread = thread, .root = root, .level = level, .is_optimizing = level == OPTIMIZED_LEVEL
    };
    oracle_start(&live->oracle, arena, answer_question);
    start_table(arena, &live->classes);
    start_table(arena, &live->methods);
    VECTOR_PUSH(arena, &live->objects, {});

    HOLD(&code_lock);
    code_visit_compilations = live_oracles_visit_roots;
    live->next = first_live_oracle;
    first_live_oracle = live;
}

void live_oracle_end(LiveOracle *live)
{
    HOLD(&code_lock);
    LiveOracle **link = &first_live_oracle;
    while (*link != live)
        link = &(*link)->next;
    *link = live->next;
}

bool live_oracles_exist(void)
{
    return first_live_oracle;
}

void live_oracles_visit_roots(RootVisitor *visitor)
{
    for (LiveOracle *live = first_live_oracle; live; live = live->next) {
        VECTOR_FOR_EACH (object, &live->objects)
            visitor->visit(visitor, object);
        for (uint32_t id = 1; id < live->classes.addresses.count; id++)
            visitor->visit(visitor, &(Reference){ live_class(live, id)->keeper.bits });
        for (uint32_t id = 1; id < live->methods.addresses.count; id++)
            visitor->visit(visitor, &(Reference){ live_method(live, id)->holder->keeper.bits });
    }
}
