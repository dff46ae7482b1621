#include "object/member_index.h"

#include "object/known.h"

constexpr uint32_t MOST_UNINDEXED = 256;

/* The JDK's own classes may be archived, where names have other addresses. */
static MemberIndex *create(const Class *class, uint32_t count)
{
    if (count <= MOST_UNINDEXED || class->is_trusted || class->loader == boot_loader)
        return nullptr;
    MetadataArena *metadata = &class->group->metadata;
    MemberIndex *index = METADATA_NEW(metadata, MemberIndex);
    index->mask = UINT32_MAX >> __builtin_clz(count) >> 1;
    index->first = METADATA_ARRAY(metadata, uint16_t, index->mask + 1);
    index->next = METADATA_ARRAY(metadata, uint16_t, count);
    return index;
}

static void prepend(MemberIndex *index, const Symbol *name, uint32_t number)
{
    index->next[number] = *member_chain(index, name);
    *member_chain(index, name) = (uint16_t)(number + 1);
}

void class_index_members(Class *class)
{
    class->method_index = create(class, class->method_count);
    for (uint32_t i = class->method_index ? class->method_count : 0; i-- > 0;)
        prepend(class->method_index, class->methods[i].name, i);
    class->field_index = create(class, class->field_count);
    for (uint32_t i = class->field_index ? class->field_count : 0; i-- > 0;)
        prepend(class->field_index, class->fields[i].name, i);
}
