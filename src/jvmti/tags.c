/* tags.c: objects' tags, sizes and hashes. */
#include "jvmti/environment.h"

#define ENTER_WITH_OBJECT(given)                 \
    ENTER_FOR_AGENT();                           \
    Object *const object = object_of_jni(given); \
    REQUIRE(object, INVALID_OBJECT)

static jvmtiError get_tag(jvmtiEnv *env, jobject given, jlong *result)
{
    REQUIRE_CAPABILITY(env, can_tag_objects);
    REQUIRE(result, NULL_POINTER);
    ENTER_WITH_OBJECT(given);
    *result = object_table_get(&environment_of(env)->tags, object);
    return JVMTI_ERROR_NONE;
}

static jvmtiError set_tag(jvmtiEnv *env, jobject given, jlong tag)
{
    REQUIRE_CAPABILITY(env, can_tag_objects);
    ENTER_WITH_OBJECT(given);
    object_table_put(thread, &environment_of(env)->tags, object, tag);
    return JVMTI_ERROR_NONE;
}

typedef struct {
    const Object *object;
    jlong tag;
} TaggedObject;

typedef struct {
    EntryVisitor visitor;
    Arena *arena;
    const jlong *wanted;
    jint wanted_count;
    VECTOR(TaggedObject) found;
} TagSearch;

static int64_t note_if_wanted(EntryVisitor *visitor, Object *object, int64_t tag)
{
    TagSearch *search = (TagSearch *)visitor;
    jint i = 0;
    while (i < search->wanted_count && search->wanted[i] != tag)
        i++;
    if (object && i < search->wanted_count)
        VECTOR_PUSH(search->arena, &search->found, (TaggedObject){ object, tag });
    return tag;
}

static jvmtiError get_tagged(jvmtiEnv *env, jint wanted_count, const jlong *wanted, jint *count,
                             jobject **objects, jlong **tags)
{
    REQUIRE_CAPABILITY(env, can_tag_objects);
    REQUIRE(wanted && count, NULL_POINTER);
    ENTER_FOR_AGENT();
    SCRATCH_ARENA(arena);
    TagSearch search = { { note_if_wanted }, &arena, wanted, .wanted_count = wanted_count };
    object_table_visit(&environment_of(env)->tags, &search.visitor);
    *count = (jint)search.found.count;
    REQUIRE(!objects || *count < thread->handle_end - thread->handle_top, OUT_OF_MEMORY);
    if (tags) {
        *tags = AGENT_ARRAY(jlong, *count);
        REQUIRE(*tags, OUT_OF_MEMORY);
        for (jint i = 0; i < *count; i++)
            (*tags)[i] = search.found.items[i].tag;
    }
    Reference *first = thread->handle_top;
    for (jint i = 0; objects && i < *count; i++)
        handle_new(thread, search.found.items[i].object);
    return objects ? agent_give_handles(thread, first, count, objects) : JVMTI_ERROR_NONE;
}

static jvmtiError get_size(jvmtiEnv *, jobject given, jlong *result)
{
    REQUIRE(result, NULL_POINTER);
    ENTER_WITH_OBJECT(given);
    *result = (jlong)object_size(object);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_hash(jvmtiEnv *, jobject given, jint *result)
{
    REQUIRE(result, NULL_POINTER);
    ENTER_WITH_OBJECT(given);
    *result = heap_identity_hash(thread, object);
    return JVMTI_ERROR_NONE;
}

static jvmtiError collect(jvmtiEnv *)
{
    ENTER_FOR_AGENT();
    heap_collect(thread);
    return JVMTI_ERROR_NONE;
}

void tags_fill(jvmtiInterface_1 *table)
{
    table->GetTag = get_tag;
    table->SetTag = set_tag;
    table->GetObjectsWithTags = get_tagged;
    table->GetObjectSize = get_size;
    table->GetObjectHashCode = get_hash;
    table->ForceGarbageCollection = collect;
}
