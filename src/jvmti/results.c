#include "jvmti/results.h"

#include "jvmti/environment.h"

void results_give(Results *results, jobject *place, Handle handle)
{
    VECTOR_APPEND(MEMORY_OTHER, &results->given, { place, handle });
}

/* The new references take the slots of the old ones, so all are read before any is made. */
void results_end(Results *results)
{
    SCRATCH_ARENA(arena);
    uint32_t count = results->given.count;
    const Object **objects = count ? ARENA_ARRAY(&arena, const Object *, count) : nullptr;
    for (uint32_t i = 0; i < count; i++)
        objects[i] = handle_get(results->given.items[i].handle);
    results->thread->handle_top = results->first;
    for (uint32_t i = 0; i < count; i++)
        *results->given.items[i].place = object_to_jni(results->thread, objects[i]);
    VECTOR_RELEASE(MEMORY_OTHER, &results->given);
}

jvmtiError agent_give_handles(const Thread *thread, Reference *first, jint *count, jobject **objects)
{
    REQUIRE(count && objects, NULL_POINTER);
    *count = (jint)(thread->handle_top - first);
    *objects = AGENT_ARRAY(jobject, *count);
    REQUIRE(*objects, OUT_OF_MEMORY);
    for (jint i = 0; i < *count; i++)
        (*objects)[i] = handle_to_jni((Handle){ first + i });
    return JVMTI_ERROR_NONE;
}

jvmtiError results_give_handles(Results *results, Reference *first, jint *count, jobject **objects)
{
    TRY(agent_give_handles(results->thread, first, count, objects));
    for (jint i = 0; i < *count; i++)
        results_give(results, *objects + i, (Handle){ first + i });
    return JVMTI_ERROR_NONE;
}
