/* block_locks.h: frames hold nothing about locks, so what a frame has locked is read from its bytecode. */
#pragma once

#include "classfile/class_file.h"

/* How many synchronized blocks the instruction at `bci` lies in. */
uint32_t block_locks_at(const Bytecode *code, uint32_t bci);
