/*
 * stubs_x86_64.S: the crossings between the C stack and the Java stack. See code/stubs.h.
 *
 * Every call here is matched by its own return, on whichever stack, so the processor predicts them all.
 */
#include "interpret/transfer.h"

        .intel_syntax noprefix
        .text

.macro  STUB name
        .globl  \name
        .hidden \name
        .type   \name, @function
\name:
.endm

.macro  LOAD_ARGUMENTS
        .set    .Lslot, 0
        .irp    register, rdi, rsi, rdx, rcx, r8, r9
        mov     \register, [r15 + THREAD_INTEGER_ARGUMENTS + .Lslot * 8]
        .set    .Lslot, .Lslot + 1
        .endr
        .irp    number, 0, 1, 2, 3, 4, 5, 6, 7
        movq    xmm\number, qword ptr [r15 + THREAD_FLOATING_ARGUMENTS + \number * 8]
        .endr
        mov     eax, [r15 + THREAD_CALLEE]
.endm

        .p2align 4
STUB    stub_run_java
        .irp    register, rbp, rbx, r12, r13, r14, r15
        push    \register
        .endr
        mov     r15, rdi
        push    qword ptr [r15 + THREAD_C_STACK_POINTER]
        mov     [r15 + THREAD_C_STACK_POINTER], rsp
        call    interpreter_begin
        jmp     .Ltransfer

STUB    stub_resume
        mov     rsp, [r15 + THREAD_C_STACK_POINTER]
        mov     rdi, r15
        call    interpreter_resume
        jmp     .Ltransfer

STUB    stub_decline
        mov     eax, [r15 + THREAD_CALLEE]
        .p2align 4
STUB    stub_interpret
        mov     [r15 + THREAD_CALLEE], eax
        .set    .Lslot, 0
        .irp    register, rdi, rsi, rdx, rcx, r8, r9
        mov     [r15 + THREAD_INTEGER_ARGUMENTS + .Lslot * 8], \register
        .set    .Lslot, .Lslot + 1
        .endr
        .irp    number, 0, 1, 2, 3, 4, 5, 6, 7
        movq    qword ptr [r15 + THREAD_FLOATING_ARGUMENTS + \number * 8], xmm\number
        .endr
        push    rbp
        mov     rbp, rsp
        mov     rsp, [r15 + THREAD_C_STACK_POINTER]
        mov     rdi, r15
        mov     rsi, rbp
        call    interpreter_enter
        cmp     eax, TRANSFER_CODE_RETURN
        jne     .Ltransfer
.Lreturn:
        mov     rax, [r15 + THREAD_RESULT]
        movq    xmm0, rax
        mov     rsp, [r15 + THREAD_TOP_FRAME]
        pop     rbp
        ret

        .p2align 4
.Lcall:
        LOAD_ARGUMENTS
        mov     rbp, [r15 + THREAD_TOP_FRAME]
        mov     rsp, [r15 + THREAD_TOP_STACK_POINTER]
        call    qword ptr [rax]
STUB    stub_return_to_interpreter
        mov     rsp, [r15 + THREAD_C_STACK_POINTER]
        mov     rdi, r15
        mov     rsi, rbp
        mov     rdx, rax
        call    interpreter_continue
.Ltransfer:
        cmp     eax, TRANSFER_CODE_CALL
        je      .Lcall
        cmp     eax, TRANSFER_CODE_RETURN
        je      .Lreturn
        cmp     eax, TRANSFER_CODE_TAIL_CALL
        je      .Ltail_call
        cmp     eax, TRANSFER_CODE_JUMP
        je      .Ljump
        pop     qword ptr [r15 + THREAD_C_STACK_POINTER]
        .irp    register, r15, r14, r13, r12, rbx, rbp
        pop     \register
        .endr
        ret

.Ltail_call:
        LOAD_ARGUMENTS
        mov     rsp, [r15 + THREAD_TOP_FRAME]
        pop     rbp
        jmp     qword ptr [rax]

.Ljump:
        mov     rbp, [r15 + THREAD_TOP_FRAME]
        mov     rsp, [r15 + THREAD_TOP_STACK_POINTER]
        jmp     qword ptr [r15 + THREAD_TOP_PC]

        .section .note.GNU-stack, "", @progbits
