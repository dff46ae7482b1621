/* linker.h: from LLVM's object file to bytes that run at any multiple of 32. */
#pragma once

#include "compiler/llvm/llvm.h"

/* If it fails, the result is a complaint and the reply's instruction_size is 0. */
const uint8_t *link_object(Arena *arena, const uint8_t *object, HelperReply *reply);
