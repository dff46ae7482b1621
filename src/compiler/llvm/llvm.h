/* llvm.h: compiling whole methods through LLVM, in a helper process. layout/interpreter_layout.h describes
 * the code. */
#pragma once

#include "base/bytes.h"
#include "compiler/compilation.h"

void llvm_compile(Compilation *compilation);

/* The program that llvm_compile starts. Set it before the first compilation. */
extern const char *llvm_helper_path;
extern uint32_t llvm_helper_seconds; /* that it may take over one method */

/* A compilation's failure starts so if the helper was at fault. */
#define LLVM_HELPER_FAILURE "the LLVM helper "

/* ---- The exchange with it, over a socket: a request and then its IR; a reply and then its bytes ---- */

typedef struct {
    uint32_t length;
    char triple[44];
    char features[208];
} HelperRequest;

typedef struct {
    uint32_t length;           /* of the code and its data, or of a complaint */
    uint32_t instruction_size; /* 0 if it is a complaint */
    uint32_t table_offset;     /* of the constants that the installer fills in */
} HelperReply;

#define LLVM_TABLE_SECTION ".data.table"

/* Returns a complaint, or null. Threads take turns. */
const char *llvm_helper_ask(Arena *arena, const HelperRequest *request, const uint8_t *text,
                            HelperReply *reply, uint8_t **bytes);
