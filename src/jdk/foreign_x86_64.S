/* foreign_x86_64.S: moves between the C convention and the ForeignRegisters of foreign.h. */

        .intel_syntax noprefix
        .text

        .set    .Lrax, 0 * 8
        .set    .Lrcx, 1 * 8
        .set    .Lrdx, 2 * 8
        .set    .Lrsi, 6 * 8
        .set    .Lrdi, 7 * 8
        .set    .Lr8, 8 * 8
        .set    .Lr9, 9 * 8
        .set    .Lfloating, 10 * 8
        .set    .Lsize, .Lfloating + 8 * 8

        .macro  BEGIN name
        .p2align 4
        .globl  \name
        .hidden \name
        .type   \name, @function
\name:
        .cfi_startproc
        push    rbp
        .cfi_def_cfa_offset 16
        .cfi_offset rbp, -16
        mov     rbp, rsp
        .cfi_def_cfa_register rbp
        .endm

        .macro  END name
        leave
        .cfi_def_cfa rsp, 8
        ret
        .cfi_endproc
        .size   \name, . - \name
        .endm

        BEGIN   stub_downcall
        push    rsi
        mov     r11, rdi
        mov     r10, rsi
        test    cl, 1
        jnz     .Lpush
        push    rsi
        jrcxz   .Lregisters
.Lpush:
        push    qword ptr [rdx + rcx * 8 - 8]
        dec     rcx
        jnz     .Lpush
.Lregisters:
        .irp    register, rax, rdi, rsi, rdx, rcx, r8, r9
        mov     \register, [r10 + .L\register]
        .endr
        .irp    number, 0, 1, 2, 3, 4, 5, 6, 7
        movq    xmm\number, qword ptr [r10 + .Lfloating + \number * 8]
        .endr
        call    r11
        mov     r10, [rbp - 8]
        mov     [r10 + .Lrax], rax
        mov     [r10 + .Lrdx], rdx
        movq    qword ptr [r10 + .Lfloating], xmm0
        movq    qword ptr [r10 + .Lfloating + 8], xmm1
        END     stub_downcall

/* r10 is the Upcall. */
        BEGIN   stub_upcall
        sub     rsp, .Lsize
        .irp    register, rdi, rsi, rdx, rcx, r8, r9
        mov     [rsp + .L\register], \register
        .endr
        .irp    number, 0, 1, 2, 3, 4, 5, 6, 7
        movq    qword ptr [rsp + .Lfloating + \number * 8], xmm\number
        .endr
        mov     rdi, r10
        mov     rsi, rsp
        lea     rdx, [rbp + 16]
        call    foreign_upcall
        mov     rax, [rsp + .Lrax]
        mov     rdx, [rsp + .Lrdx]
        movq    xmm0, qword ptr [rsp + .Lfloating]
        movq    xmm1, qword ptr [rsp + .Lfloating + 8]
        END     stub_upcall

        .section .note.GNU-stack, "", @progbits
