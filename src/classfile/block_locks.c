#include "classfile/block_locks.h"

#include "classfile/bytecode.h"
#include "classfile/handler_index.h"

/* Compilers cover a synchronized block with a handler that may store the exception, loads the lock, and
 * unlocks. */
static bool is_unlocking_handler(const Bytecode *code, const ExceptionHandler *row)
{
    if (row->class_index)
        return false;
    uint32_t bci = row->handler;
    for (uint32_t i = 0; i < 2 && bytecode_local_access(code->bytes, bci).action != LOCAL_UNTOUCHED; i++)
        bci += bytecode_length(code->bytes, bci);
    return code->bytes[bci] == OP_MONITOREXIT;
}

uint32_t block_locks_at(const Bytecode *code, uint32_t bci)
{
    uint32_t count = 0;
    for (const ExceptionHandler *row = code->handlers; row != code->handlers + code->handler_count; row++)
        count += handler_covers(row, bci) && is_unlocking_handler(code, row);
    return count;
}
