/*
 * unwind_x86_64.S: unwind_from_java_entry(c_stack_pointer, trace, argument) calls _Unwind_Backtrace, and
 * tells the unwinder that its own frame is the one that stub_run_java built at that address. Generated code
 * has no unwind tables, and this leads past it.
 */
        .intel_syntax noprefix
        .text

        .globl  unwind_from_java_entry
        .hidden unwind_from_java_entry
        .type   unwind_from_java_entry, @function
unwind_from_java_entry:
        .cfi_startproc
        push    rbx
        mov     rbx, rdi
        mov     rdi, rsi
        mov     rsi, rdx
        .cfi_def_cfa rbx, 64
        .set    .Loffset, -16
        .irp    register, rbp, rbx, r12, r13, r14, r15
        .cfi_offset \register, .Loffset
        .set    .Loffset, .Loffset - 8
        .endr
        call    _Unwind_Backtrace@PLT
        pop     rbx
        ret
        .cfi_endproc
        .size   unwind_from_java_entry, . - unwind_from_java_entry

        .section .note.GNU-stack, "", @progbits
