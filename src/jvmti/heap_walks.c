/* heap_walks.c: showing agents the heap's objects and references, in a pause. Only reachable ones
 * are shown. */
#include "archive/format.h"
#include "base/number_map.h"
#include "heap/immovable.h"
#include "heap/references.h"
#include "heap/roots.h"
#include "heap/walk.h"
#include "jvmti/environment.h"

typedef struct {
    HeapVisitor visitor;
    Thread *thread;
    ObjectTable *tags;
    jint filter;
    const Class *class; /* only its instances are reported, if it is given */
    jvmtiHeapCallbacks callbacks;
    jvmtiHeapObjectCallback plain_callback; /* the first version's */
    void *data;
    bool is_over;
    Arena arena;
    NumberMap reached;
    VECTOR(Object *) unscanned;
} Walk;

typedef struct {
    Object *object;
    jlong class_tag;
    jlong tag;
    jlong tag_before;
} Tagged;

static Tagged look_up(const Walk *walk, Object *object)
{
    jlong tag = object_table_get(walk->tags, object);
    return (Tagged){ object, object ? object_table_get(walk->tags, class_mirror(object_class(object))) : 0,
                     tag, tag };
}

static void finish_report(Walk *walk, const Tagged *tagged, jint verdict)
{
    if (tagged->tag != tagged->tag_before)
        object_table_put(walk->thread, walk->tags, tagged->object, tagged->tag);
    walk->is_over |= (verdict & JVMTI_VISIT_ABORT) != 0;
}

static bool passes(const Walk *walk, const Tagged *tagged)
{
    jint traits = (tagged->tag ? JVMTI_HEAP_FILTER_TAGGED : JVMTI_HEAP_FILTER_UNTAGGED) |
                  (tagged->class_tag ? JVMTI_HEAP_FILTER_CLASS_TAGGED : JVMTI_HEAP_FILTER_CLASS_UNTAGGED);
    const Class *class = object_class(tagged->object);
    return !walk->is_over && !(walk->filter & traits) &&
           (!walk->class || class == walk->class ||
            (walk->plain_callback && class_is_subtype(class, walk->class)));
}

static jint length_of(const Object *object)
{
    return class_is_array(object_class(object)) ? array_length(object) : -1;
}

/* ---- Fields, which are numbered after those of all the class's interfaces and superclasses ---- */

static jint inherited_field_count(const Class *class)
{
    return class->super && !class_is_interface(class)
               ? class->super->field_count + inherited_field_count(class->super)
               : 0;
}

static jint field_number(const Class *class, const Field *field)
{
    jint number = inherited_field_count(field->holder) + (jint)(field - field->holder->fields);
    for (uint32_t i = 0; i < class->secondary_count; i++)
        number += class->secondaries[i] == class ? 0 : class->secondaries[i]->field_count;
    return number;
}

static void report_reference(Walk *walk, Object *holder, Object *target, jvmtiHeapReferenceKind kind,
                             const jvmtiHeapReferenceInfo *info)
{
    if (!target || walk->is_over)
        return;
    Tagged tagged = look_up(walk, target);
    jint verdict = JVMTI_VISIT_OBJECTS;
    if (walk->callbacks.heap_reference_callback && passes(walk, &tagged)) {
        Tagged referrer = look_up(walk, holder);
        jlong *referrer_tag = holder == target ? &tagged.tag : holder ? &referrer.tag : nullptr;
        verdict = walk->callbacks.heap_reference_callback(kind, info, tagged.class_tag, referrer.class_tag,
                                                          (jlong)object_size(target), &tagged.tag,
                                                          referrer_tag, length_of(target), walk->data);
        finish_report(walk, &referrer, verdict);
        finish_report(walk, &tagged, verdict);
    }
    if ((verdict & JVMTI_VISIT_OBJECTS) && !number_map_get(&walk->reached, (uintptr_t)target)) {
        number_map_put(&walk->arena, &walk->reached, (uintptr_t)target, true);
        VECTOR_PUSH(&walk->arena, &walk->unscanned, target);
    }
}

static void report_field(Walk *walk, Object *object, const Class *class, const Field *field, bool follows)
{
    jvmtiHeapReferenceKind kind =
        field->access & ACCESS_STATIC ? JVMTI_HEAP_REFERENCE_STATIC_FIELD : JVMTI_HEAP_REFERENCE_FIELD;
    if (field->kind == KIND_REFERENCE ? !follows : !walk->callbacks.primitive_field_callback)
        return;
    jvmtiHeapReferenceInfo info = { .field.index = field_number(class, field) };
    if (field->kind == KIND_REFERENCE) {
        report_reference(walk, object, object_load(object, field->offset), kind, &info);
        return;
    }
    Tagged tagged = look_up(walk, object);
    jvalue value = { .j = 0 };
    memcpy(&value, (const uint8_t *)object + field->offset, kind_size(field->kind));
    if (passes(walk, &tagged))
        finish_report(walk, &tagged,
                      walk->callbacks.primitive_field_callback(
                          kind, &info, tagged.class_tag, &tagged.tag, value,
                          (jvmtiPrimitiveType)kind_letter(field->kind), walk->data));
}

static void report_fields(Walk *walk, Object *object, bool follows)
{
    bool is_mirror = object_class(object) == core.class;
    const Class *class = is_mirror ? mirror_class(object) : object_class(object);
    for (const Class *owner = class; owner; owner = is_mirror ? nullptr : owner->super) {
        for (const Field *field = owner->fields; field != owner->fields + owner->field_count; field++) {
            if (((field->access & ACCESS_STATIC) != 0) == is_mirror)
                report_field(walk, object, class, field, follows);
        }
    }
}

static void report_contents(Walk *walk, Object *object)
{
    Tagged tagged = look_up(walk, object);
    const Class *class = object_class(object);
    jlong size = (jlong)object_size(object);
    if (class->head.shape == SHAPE_PRIMITIVE_ARRAY && walk->callbacks.array_primitive_value_callback &&
        passes(walk, &tagged))
        finish_report(walk, &tagged,
                      walk->callbacks.array_primitive_value_callback(
                          tagged.class_tag, size, &tagged.tag, array_length(object),
                          (jvmtiPrimitiveType) class->name->text[1],
                          (const uint8_t *)object + class->head.instance_size, walk->data));
    if (class != core.string || !walk->callbacks.string_primitive_value_callback || !passes(walk, &tagged) ||
        !object_load(object, FIELD_OFFSET("java/lang/String", "value")))
        return;
    SCRATCH_ARENA(arena);
    Characters characters = string_characters(object);
    jchar *copy = ARENA_ARRAY(&arena, jchar, characters.length);
    for (int32_t i = 0; i < characters.length; i++)
        copy[i] = characters_at(characters, i);
    finish_report(walk, &tagged,
                  walk->callbacks.string_primitive_value_callback(tagged.class_tag, size, &tagged.tag, copy,
                                                                  characters.length, walk->data));
}

/* ---- Every object ---- */

/* Blocks of root slots, and the keepers of code. The archive's objects are the program's. */
static bool is_the_vms_own(const Object *object)
{
    return immovable_space_contains(object) && !address_is_archived(object) &&
           object_class(object) != core.class;
}

static void visit_object(HeapVisitor *visitor, Object *object)
{
    Walk *walk = (Walk *)visitor;
    Tagged tagged = look_up(walk, object);
    if (is_the_vms_own(object) || !passes(walk, &tagged))
        return;
    jlong size = (jlong)object_size(object);
    if (walk->plain_callback)
        finish_report(walk, &tagged,
                      walk->plain_callback(tagged.class_tag, size, &tagged.tag, walk->data) ==
                              JVMTI_ITERATION_ABORT
                          ? JVMTI_VISIT_ABORT
                          : 0);
    else if (walk->callbacks.heap_iteration_callback)
        finish_report(walk, &tagged,
                      walk->callbacks.heap_iteration_callback(tagged.class_tag, size, &tagged.tag,
                                                              length_of(object), walk->data));
    report_fields(walk, object, false);
    report_contents(walk, object);
}

/* ---- Following references ---- */

static void scan_mirror(Walk *walk, Object *mirror)
{
    const Class *class = mirror_class(mirror);
    if (class->super && class->super != core.object)
        report_reference(walk, mirror, class_mirror(class->super), JVMTI_HEAP_REFERENCE_SUPERCLASS, nullptr);
    report_reference(walk, mirror, handle_get(loader_handle(class->loader)),
                     JVMTI_HEAP_REFERENCE_CLASS_LOADER, nullptr);
    for (uint32_t i = 0; class->file.bytes && i < class->interface_count; i++)
        report_reference(walk, mirror, class_mirror(class->interfaces[i]), JVMTI_HEAP_REFERENCE_INTERFACE,
                         nullptr);
}

/* What the frames of an unmounted virtual thread hold. No declared field leads there. */
static void scan_parked_frames(Walk *walk, Object *chunk)
{
    const Object *references = object_load(chunk, injected.chunk_references);
    for (jint i = 0; references && i < array_length(references); i++) {
        if (!is_the_vms_own(array_load(references, i)))
            report_reference(walk, chunk, array_load(references, i), JVMTI_HEAP_REFERENCE_OTHER, nullptr);
    }
}

static void scan(Walk *walk, Object *object)
{
    static KnownClass chunk_class = KNOWN_CLASS("jdk/internal/vm/StackChunk");
    const Class *class = object_class(object);
    if (class->injected_field_count && class == known_class_if_loaded(&chunk_class))
        scan_parked_frames(walk, object);
    if (class == core.class)
        scan_mirror(walk, object);
    else
        report_reference(walk, object, class_mirror(class), JVMTI_HEAP_REFERENCE_CLASS, nullptr);
    for (jint i = 0; class->head.shape == SHAPE_REFERENCE_ARRAY && i < array_length(object); i++)
        report_reference(walk, object, array_load(object, i), JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT,
                         &(jvmtiHeapReferenceInfo){ .array.index = i });
    report_fields(walk, object, true);
    report_contents(walk, object);
}

/* There is one walk at a time, since it is in a pause. */
static Walk *root_walk;

static void report_root(Reference *slot)
{
    if (!is_the_vms_own(reference_decode(*slot)))
        report_reference(root_walk, nullptr, reference_decode(*slot), JVMTI_HEAP_REFERENCE_OTHER, nullptr);
}

static void follow(Walk *walk, Object *initial)
{
    root_walk = walk;
    if (initial) {
        number_map_put(&walk->arena, &walk->reached, (uintptr_t)initial, true);
        scan(walk, initial);
    } else {
        for (const Class *class = newest_class; class; class = class->next_loaded)
            report_reference(walk, nullptr, class_mirror(class), JVMTI_HEAP_REFERENCE_SYSTEM_CLASS, nullptr);
        roots_each_strong(ROOTS_BUT_CODE, report_root);
    }
    while (walk->unscanned.count && !walk->is_over)
        scan(walk, VECTOR_POP(&walk->unscanned));
    root_walk = nullptr;
}

static jvmtiError run(jvmtiEnv *env, Walk walk, jclass class, bool follows, jobject initial)
{
    REQUIRE_CAPABILITY(env, can_tag_objects);
    ENTER_FOR_AGENT();
    REQUIRE(!class || checked_class(class), INVALID_CLASS);
    walk.visitor.visit = visit_object;
    walk.thread = thread;
    walk.tags = &environment_of(env)->tags;
    walk.class = checked_class(class);
    walk.arena.account = MEMORY_OTHER;
    pause_begin(thread);
    if (follows)
        follow(&walk, object_of_jni(initial));
    else
        heap_walk(&walk.visitor);
    pause_end(thread);
    arena_release(&walk.arena);
    return JVMTI_ERROR_NONE;
}

static jvmtiError follow_references(jvmtiEnv *env, jint filter, jclass class, jobject initial,
                                    const jvmtiHeapCallbacks *callbacks, const void *data)
{
    REQUIRE(callbacks, NULL_POINTER);
    return run(env, (Walk){ .filter = filter, .callbacks = *callbacks, .data = (void *)data }, class, true,
               initial);
}

static jvmtiError iterate(jvmtiEnv *env, jint filter, jclass class, const jvmtiHeapCallbacks *callbacks,
                          const void *data)
{
    REQUIRE(callbacks, NULL_POINTER);
    return run(env, (Walk){ .filter = filter, .callbacks = *callbacks, .data = (void *)data }, class, false,
               nullptr);
}

static jvmtiError iterate_instances(jvmtiEnv *env, jclass class, jvmtiHeapObjectFilter wanted,
                                    jvmtiHeapObjectCallback callback, const void *data)
{
    REQUIRE(callback, NULL_POINTER);
    jint filter = (wanted & JVMTI_HEAP_OBJECT_TAGGED ? 0 : JVMTI_HEAP_FILTER_TAGGED) |
                  (wanted & JVMTI_HEAP_OBJECT_UNTAGGED ? 0 : JVMTI_HEAP_FILTER_UNTAGGED);
    return run(env, (Walk){ .filter = filter, .plain_callback = callback, .data = (void *)data }, class,
               false, nullptr);
}

static jvmtiError iterate_plainly(jvmtiEnv *env, jvmtiHeapObjectFilter wanted,
                                  jvmtiHeapObjectCallback callback, const void *data)
{
    return iterate_instances(env, nullptr, wanted, callback, data);
}

static jvmtiError refuse_from_roots(jvmtiEnv *, jvmtiHeapRootCallback, jvmtiStackReferenceCallback,
                                    jvmtiObjectReferenceCallback, const void *)
{
    return JVMTI_ERROR_NOT_AVAILABLE;
}

static jvmtiError refuse_from_object(jvmtiEnv *, jobject, jvmtiObjectReferenceCallback, const void *)
{
    return JVMTI_ERROR_NOT_AVAILABLE;
}

void heap_walks_fill(jvmtiInterface_1 *table)
{
    table->FollowReferences = follow_references;
    table->IterateThroughHeap = iterate;
    table->IterateOverHeap = iterate_plainly;
    table->IterateOverInstancesOfClass = iterate_instances;
    table->IterateOverReachableObjects = refuse_from_roots;
    table->IterateOverObjectsReachableFromObject = refuse_from_object;
}
