/*
 * The entries of -Xcheck:jni's function table, 16 bytes each. Each calls jni_check(index, the six integer
 * arguments), and then jumps to the function that this returns, with all arguments as they were.
 */
    .intel_syntax noprefix
    .text
    .globl jni_checking_entries
    .hidden jni_checking_entries
    .balign 16
jni_checking_entries:
    .set index, 0
    .rept 256
    mov r11d, offset index
    jmp check_and_go_on
    .balign 16
    .set index, index + 1
    .endr

check_and_go_on:
    .cfi_startproc
    .irp name, rax, r9, r8, rcx, rdx, rsi, rdi
    push \name
    .cfi_adjust_cfa_offset 8
    .endr
    mov edi, r11d
    mov rsi, rsp
    sub rsp, 64
    .cfi_adjust_cfa_offset 64
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7
    movsd [rsp + 8 * \number], xmm\number
    .endr
    call jni_check
    mov r11, rax
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7
    movsd xmm\number, [rsp + 8 * \number]
    .endr
    add rsp, 64
    .cfi_adjust_cfa_offset -64
    .irp name, rdi, rsi, rdx, rcx, r8, r9, rax
    pop \name
    .cfi_adjust_cfa_offset -8
    .endr
    jmp r11
    .cfi_endproc

    .section .note.GNU-stack, "", @progbits
