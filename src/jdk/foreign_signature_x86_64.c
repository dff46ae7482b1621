/* foreign_signature_x86_64.c: the library's choice of registers and stack slots, as a ForeignSignature. */
#include "jdk/foreign.h"

#define STORAGE_FIELD(Type, storage, name) \
    OBJECT_FIELD(Type, storage, FIELD_OFFSET("jdk/internal/foreign/abi/VMStorage", name))

static Place place_of(const Object *storage, Kind kind)
{
    if (!storage)
        return (Place){ PLACE_OFFSET, kind, 0 };
    PlaceSort sort = STORAGE_FIELD(uint8_t, storage, "type");
    uint32_t index = STORAGE_FIELD(uint32_t, storage, "indexOrOffset");
    return (Place){ sort, kind, (uint16_t)(sort == PLACE_STACK ? index / sizeof(Slot) : index) };
}

static size_t signature_size(uint32_t argument_count)
{
    return sizeof(ForeignSignature) + argument_count * sizeof(Place);
}

ForeignSignature *foreign_signature_new(const Object *type, const Object *arguments, const Object *results)
{
    const Object *parameters = object_load(type, FIELD_OFFSET("java/lang/invoke/MethodType", "ptypes"));
    const Object *result = object_load(type, FIELD_OFFSET("java/lang/invoke/MethodType", "rtype"));
    uint16_t count = (uint16_t)array_length(parameters);
    CHECK(array_length(arguments) == count && (uint32_t)array_length(results) <= RESULT_REGISTER_LIMIT);
    ForeignSignature *signature = memory_allocate(MEMORY_OTHER, signature_size(count));
    signature->argument_count = count;
    signature->result = class_kind(mirror_class(result));
    signature->result_count = (uint8_t)array_length(results);
    for (int32_t i = 0; i < signature->result_count; i++)
        signature->results[i] = place_of(array_load(results, i), signature->result);
    for (int32_t i = 0; i < count; i++) {
        Place place = place_of(array_load(arguments, i), class_kind(mirror_class(array_load(parameters, i))));
        signature->arguments[i] = place;
        if (place.sort == PLACE_STACK && place.index >= signature->stack_slots)
            signature->stack_slots = place.index + 1;
    }
    CHECK(signature->stack_slots <= ARGUMENT_LIMIT);
    return signature;
}

void foreign_signature_release(ForeignSignature *signature)
{
    memory_release(MEMORY_OTHER, signature, signature_size(signature->argument_count));
}
