/* native_call_x86_64.S: calls a C function with the NativeArguments of jni_invoke_x86_64.c. */

        .intel_syntax noprefix
        .text

        .set    .Lfloats, 6 * 8
        .set    .Lstack_count, .Lfloats + 8 * 8

        .p2align 4
        .globl  stub_call_native
        .hidden stub_call_native
        .type   stub_call_native, @function
stub_call_native:
        .cfi_startproc
        push    rbp
        .cfi_def_cfa_offset 16
        .cfi_offset rbp, -16
        mov     rbp, rsp
        .cfi_def_cfa_register rbp
        mov     r11, rdi
        mov     r10, rsi
        mov     rcx, [r10 + .Lstack_count]
        test    rcx, rcx
        jz      .Lregisters
        test    cl, 1
        jz      .Lpush
        push    rcx
.Lpush:
        push    qword ptr [r10 + rcx * 8 + .Lstack_count]
        dec     rcx
        jnz     .Lpush
.Lregisters:
        .set    .Lslot, 0
        .irp    register, rdi, rsi, rdx, rcx, r8, r9
        mov     \register, [r10 + .Lslot * 8]
        .set    .Lslot, .Lslot + 1
        .endr
        .irp    number, 0, 1, 2, 3, 4, 5, 6, 7
        movq    xmm\number, qword ptr [r10 + .Lfloats + \number * 8]
        .endr
        call    r11
        leave
        .cfi_def_cfa rsp, 8
        ret
        .cfi_endproc
        .size   stub_call_native, . - stub_call_native

        .section .note.GNU-stack, "", @progbits
