/* registers.h: a signal's view of the processor, as an array of words. */
#pragma once

#include <stdint.h>
#include <ucontext.h>

/* The last three are the interpreter's `thread`, `ip` and `fp`, where its calling convention puts them. */
#if defined(__x86_64__)
#define ARCHITECTURE_NAME "amd64"
#define MACHINE_REGISTERS(machine) ((greg_t *)(machine)->gregs)
#define REGISTER_NAMES                                                                                       \
    "R8 ", "R9 ", "R10", "R11", "R12", "R13", "R14", "R15", "RDI", "RSI", "RBP", "RBX", "RDX", "RAX", "RCX", \
        "RSP", "RIP", "EFLAGS"
#define REGISTER_NUMBERS                                                                    \
    REG_RIP, REGISTER_STACK = REG_RSP, REGISTER_FRAME = REG_RBP, REGISTER_THREAD = REG_R12, \
             REGISTER_BYTECODE = REG_R13, REGISTER_JAVA_FRAME = REG_R15
#elif defined(__aarch64__)
#define ARCHITECTURE_NAME "aarch64"
#define MACHINE_REGISTERS(machine) ((greg_t *)((uint8_t *)(machine) + offsetof(mcontext_t, regs)))
#define REGISTER_NAMES                                                                                       \
    "X0 ", "X1 ", "X2 ", "X3 ", "X4 ", "X5 ", "X6 ", "X7 ", "X8 ", "X9 ", "X10", "X11", "X12", "X13", "X14", \
        "X15", "X16", "X17", "X18", "X19", "X20", "X21", "X22", "X23", "X24", "X25", "X26", "X27", "X28",    \
        "FP ", "LR ", "SP ", "PC "
#define REGISTER_NUMBERS                                                                        \
    32, REGISTER_STACK = 31, REGISTER_FRAME = 29, REGISTER_THREAD = 20, REGISTER_BYTECODE = 21, \
        REGISTER_JAVA_FRAME = 23
#elif defined(__riscv)
#define ARCHITECTURE_NAME "riscv64"
#define MACHINE_REGISTERS(machine) ((greg_t *)(machine)->__gregs)
#define REGISTER_NAMES                                                                                       \
    "PC ", "RA ", "SP ", "GP ", "TP ", "T0 ", "T1 ", "T2 ", "S0 ", "S1 ", "A0 ", "A1 ", "A2 ", "A3 ", "A4 ", \
        "A5 ", "A6 ", "A7 "
#define REGISTER_NUMBERS                                                                     \
    0, REGISTER_STACK = 2, REGISTER_FRAME = 8, REGISTER_THREAD = 10, REGISTER_BYTECODE = 11, \
       REGISTER_JAVA_FRAME = 13
#else
#error "Add this processor's registers here"
#endif

enum : uint8_t {
    REGISTER_PC = REGISTER_NUMBERS
};
