/* objects.c: the snapshot's objects. They keep their identity hashes, and to the write barrier they
 * are old. */
#include "dump/snapshot.h"
#include "heap/intern_table.h"
#include "heap/java_string.h"

ARRAY_LAYOUT(root_layout, "RootSlot", Reference);

typedef VECTOR(FieldLayout) FieldLayoutVector;

/* What the VM sets in a java.lang.Class. The rest are the library's caches. */
static const char *const kept_mirror_fields[] = { "module",    "classData",     "modifiers",
                                                  "primitive", "componentType", "mirror_class" };

static uint32_t all_field_count(const Class *class)
{
    return (uint32_t)class->field_count + class->injected_field_count;
}

static void describe_fields(Copier *copier, FieldLayoutVector *fields, const Class *class, AccessFlags sort)
{
    for (const Field *field = class->fields; field != class->fields + all_field_count(class); field++) {
        if ((field->access & ACCESS_STATIC) == sort)
            VECTOR_PUSH(copier->arena, fields,
                        { field->name->text, field->offset, (uint16_t)kind_size(field->kind), false });
    }
}

/* `mirrored` is the class that a mirror stands for, if that has static fields. */
static const Layout *make_layout(Copier *copier, const Class *class, const Class *mirrored)
{
    FieldLayoutVector fields = {};
    VECTOR_PUSH(copier->arena, &fields, MEMBER(Object, status));
    VECTOR_PUSH(copier->arena, &fields, MEMBER(Object, class));
    if (class_is_array(class))
        VECTOR_PUSH(copier->arena, &fields, MEMBER(Array, length));
    for (const Class *super = class; super; super = super->super)
        describe_fields(copier, &fields, super, 0);
    if (mirrored)
        describe_fields(copier, &fields, mirrored, ACCESS_STATIC);
    Layout layout = { class == core.class ? "Mirror" : "Object", fields.items, fields.count, 0, 0 };
    if (class_is_array(class)) {
        layout.elements_start = (uint16_t)class->head.instance_size;
        layout.element_size = (uint16_t)(1U << class->head.element_shift);
    }
    return arena_copy(copier->arena, &layout, sizeof layout);
}

static const Layout *layout_of(Copier *copier, const Object *object)
{
    const Class *class = object_class(object);
    if (class == core.class && mirror_class(object)->mirror_size > class->head.instance_size)
        return make_layout(copier, class, mirror_class(object));
    if (!number_map_get(&copier->object_layouts, (uintptr_t)class))
        number_map_put(copier->arena, &copier->object_layouts, (uintptr_t)class,
                       (uintptr_t)make_layout(copier, class, nullptr));
    return (const Layout *)(uintptr_t)number_map_get(&copier->object_layouts, (uintptr_t)class);
}

Reference archived_object(Copier *copier, const Object *object)
{
    if (!object || COPY_OF(Object, copier, object))
        return reference_encode(object ? COPY_OF(Object, copier, object) : nullptr);
    const Class *named = object_class(object) == core.class ? mirror_class(object) : object_class(object);
    Object *copy = draft_add(copier->draft, ARCHIVE_OBJECTS, layout_of(copier, object),
                             archived_class_name(copier, named), object_size(object));
    note_copy(copier, object, copy);
    uint32_t index = copier->objects.count;
    VECTOR_PUSH(copier->arena, &copier->objects,
                { object, copier->is_in_object ? copier->objects_filled - 1 : index });
    selection_check_object(copier, index);
    return reference_encode(copy);
}

/* An archived object neither moves nor dies, so its slot need be no root. */
Reference *archived_root(Copier *copier, const Reference *slot)
{
    if (!slot)
        return nullptr;
    Reference object = archived_object(copier, reference_decode(*slot));
    return draft_copy(copier->draft, ARCHIVE_CONSTANTS, &root_layout, "", &object, sizeof object);
}

/* The ints that the VM injects hold addresses. */
static uint32_t archived_address(Copier *copier, const Field *field, uint32_t address)
{
    if (symbol_is(field->name, "mirror_class"))
        return low_address(archived_class(copier, FROM_LOW_ADDRESS(Class, address)));
    if (symbol_is(field->name, "loader_data"))
        return low_address(archived_loader(copier, FROM_LOW_ADDRESS(Loader, address)));
    if (symbol_is(field->name, "module_data"))
        return low_address(archived_module(copier, FROM_LOW_ADDRESS(Module, address)));
    if (symbol_is(field->name, "resolved_method"))
        return low_address(archived_method(copier, FROM_LOW_ADDRESS(Method, address)));
    if (symbol_is(field->name, "member_field"))
        return low_address(archived_field(copier, FROM_LOW_ADDRESS(Field, address)));
    FATAL("the injected field %s cannot be archived", field->name->text);
}

static void copy_field(Copier *copier, Object *copy, const Object *object, const Field *field)
{
    if (field->kind == KIND_REFERENCE)
        *object_slot(copy, field->offset) = archived_object(copier, object_load(object, field->offset));
    else if (!field->attributes)
        OBJECT_FIELD(uint32_t, copy, field->offset) =
            archived_address(copier, field, OBJECT_FIELD(uint32_t, object, field->offset));
    else
        memcpy(&OBJECT_FIELD(uint8_t, copy, field->offset), &OBJECT_FIELD(uint8_t, object, field->offset),
               kind_size(field->kind));
}

static bool is_kept_in_instance(const Field *field)
{
    bool is_kept = field->holder != core.class;
    for (size_t i = 0; !is_kept && i < COUNT_OF(kept_mirror_fields); i++)
        is_kept = symbol_is(field->name, kept_mirror_fields[i]);
    return is_kept && !(field->access & ACCESS_STATIC);
}

static void copy_instance(Copier *copier, Object *copy, const Object *object)
{
    for (const Class *class = object_class(object); class; class = class->super) {
        for (const Field *field = class->fields; field != class->fields + all_field_count(class); field++) {
            if (is_kept_in_instance(field))
                copy_field(copier, copy, object, field);
        }
    }
    const Class *mirrored = object_class(object) == core.class ? mirror_class(object) : nullptr;
    for (uint32_t i = 0; mirrored && i < mirrored->field_count; i++) {
        if (selection_keeps_static(copier, &mirrored->fields[i]))
            copy_field(copier, copy, object, &mirrored->fields[i]);
    }
}

static void copy_array(Copier *copier, Object *copy, const Object *array)
{
    const ClassHead *head = &object_class(array)->head;
    ((Array *)copy)->length = array_length(array);
    if (head->shape == SHAPE_PRIMITIVE_ARRAY)
        memcpy(object_slot(copy, head->instance_size), object_slot(array, head->instance_size),
               (size_t)array_length(array) << head->element_shift);
    for (int32_t i = 0; head->shape == SHAPE_REFERENCE_ARRAY && i < array_length(array); i++)
        ARRAY_ELEMENTS(Reference, copy)[i] = archived_object(copier, array_load(array, i));
}

/* With its hash filled in, a string is never written to, whether or not this process happened to ask. */
static void finish_string(Copier *copier, Object *copy, const Object *string)
{
    static KnownField hash_field = KNOWN_FIELD("java/lang/String", "hash");
    static KnownField zero_field = KNOWN_FIELD("java/lang/String", "hashIsZero");
    Characters characters = string_characters(string);
    uint32_t hash = 0;
    for (int32_t i = 0; i < characters.length; i++)
        hash = hash * 31 + characters_at(characters, i);
    OBJECT_FIELD(uint32_t, copy, known_offset(&hash_field)) = hash;
    OBJECT_FIELD(bool, copy, known_offset(&zero_field)) = hash == 0;
    if (string_is_interned(string))
        VECTOR_PUSH(copier->arena, &copier->strings,
                    { intern_table_hash(characters), reference_encode(copy) });
}

bool object_copy_fill_next(Copier *copier)
{
    if (copier->objects_filled == copier->objects.count)
        return false;
    const Object *object = copier->objects.items[copier->objects_filled++].object;
    const Class *class = object_class(object);
    Object *copy = COPY_OF(Object, copier, object);
    copy->class = class_narrow(archived_class(copier, class));
    atomic_init(&copy->status, object->status >> STATUS_HASH_SHIFT << STATUS_HASH_SHIFT | STATUS_UNLOGGED);
    copier->is_in_object = true;
    if (class_is_array(class))
        copy_array(copier, copy, object);
    else
        copy_instance(copier, copy, object);
    copier->is_in_object = false;
    if (class == core.string)
        finish_string(copier, copy, object);
    return true;
}
