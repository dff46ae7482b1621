/* member_index.h: finds a member by name in a class that has very many, as generated ones do. */
#pragma once

#include "object/class.h"

/* Members whose names hash alike are chained in the order of declaration. A link is a member's number plus
 * one, so it holds for any version of the class. */
struct MemberIndex {
    uint32_t mask;
    uint16_t *first;
    uint16_t *next;
};

/* Does nothing for a class with few members. */
void class_index_members(Class *class);

static inline uint16_t *member_chain(const MemberIndex *index, const Symbol *name)
{
    return &index->first[(low_address(name) * 0x9E3779B9U >> 16) & index->mask];
}
