/*
 * packed_file.h: keeping a class file without the text that the symbol table already has.
 *
 * Names and descriptors are half of a typical file, and most recur in other files. In a packed file the
 * offset of such a constant leads into its symbol. Everything after the constants keeps its offset.
 */
#pragma once

#include "base/bytes.h"
#include "object/class.h"

/* Moves the class's file, which is as parsed, into its metadata. `constants_end` is an offset. */
void class_pack_file(Arena *scratch, Class *class, uint32_t constants_end);

/* The bytes that were parsed. They are rebuilt in the arena if the file is packed. */
Bytes class_file_whole(Arena *arena, const ClassFile *file);
