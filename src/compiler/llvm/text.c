/* text.c: the smallest pieces of the function's text. Metadata node N + 1 is the tag of Space N. */
#include "compiler/llvm/function.h"

static void write_line(Function *function, const char *format, va_list arguments)
{
    const char *text = arena_format_list(function->arena, format, arguments);
    writer_append(function->output, text, strlen(text));
    writer_append(function->output, "\n", 1);
}

void llvm_line(Function *function, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(function, format, arguments);
    va_end(arguments);
}

const char *llvm_value(Function *function, const char *format, ...)
{
    const char *name = arena_format(function->arena, "%%v%u", function->names++);
    writer_append(function->output, name, strlen(name));
    writer_append(function->output, " = ", strlen(" = "));
    va_list arguments;
    va_start(arguments, format);
    write_line(function, format, arguments);
    va_end(arguments);
    return name;
}

const char *llvm_label(Function *function)
{
    return arena_format(function->arena, "l%u", function->names++);
}

void llvm_place(Function *function, const char *label)
{
    llvm_line(function, "%s:", label);
}

const char *llvm_number(Function *function, int64_t number)
{
    return arena_format(function->arena, "%ld", number);
}

const char *llvm_stored_type(Kind kind)
{
    static const char *const types[KIND_COUNT] = {
        [KIND_BOOLEAN] = "i8",  [KIND_BYTE] = "i8",       [KIND_CHAR] = "i16",
        [KIND_SHORT] = "i16",   [KIND_INT] = "i32",       [KIND_LONG] = "i64",
        [KIND_FLOAT] = "float", [KIND_DOUBLE] = "double", [KIND_REFERENCE] = "i32",
    };
    return types[kind];
}

const char *llvm_type(Kind kind)
{
    return llvm_stored_type(kind_on_stack(kind));
}

const char *llvm_offset(Function *function, const char *pointer, int64_t bytes)
{
    return bytes ? llvm_value(function, "getelementptr i8, ptr %s, i64 %ld", pointer, bytes) : pointer;
}

const char *llvm_load(Function *function, const char *type, const char *pointer, int64_t offset,
                      uint32_t space)
{
    const char *address = llvm_offset(function, pointer, offset);
    return llvm_value(function, "load %s, ptr %s, !tbaa !%u", type, address, space + 1);
}

void llvm_store(Function *function, const char *type, const char *value, const char *pointer, int64_t offset,
                uint32_t space)
{
    const char *address = llvm_offset(function, pointer, offset);
    llvm_line(function, "store %s %s, ptr %s, !tbaa !%u", type, value, address, space + 1);
}

const char *llvm_widen(Function *function, const char *address)
{
    return llvm_value(function, "inttoptr i32 %s to ptr", address);
}

const char *llvm_decode(Function *function, const char *reference)
{
    const char *wide = llvm_value(function, "zext i32 %s to i64", reference);
    return llvm_value(function, "inttoptr i64 %s to ptr",
                      llvm_value(function, "shl nuw i64 %s, %u", wide, REFERENCE_SHIFT));
}

const char *llvm_narrow(Function *function, const char *pointer)
{
    return llvm_value(function, "ptrtoint ptr %s to i32", pointer);
}

const char *llvm_constant(Function *function, RelocationKind kind, uint32_t subject)
{
    uint32_t index = 0;
    while (index < function->constants.count && (function->constants.items[index].kind != kind ||
                                                 function->constants.items[index].subject != subject))
        index++;
    if (index == function->constants.count)
        VECTOR_PUSH(function->arena, &function->constants,
                    { index * (uint32_t)sizeof(uint32_t), subject, kind });
    return llvm_value(function, "load i32, ptr getelementptr (i32, ptr @table, i64 %u), !invariant.load !0",
                      index);
}

const char *llvm_service(Function *function, Service service)
{
    return llvm_load(function, "ptr", "%table", (int64_t)((OPCODE_HANDLERS + service) * sizeof(CodeAddress)),
                     SPACE_FIXED);
}

void llvm_expect(Function *function, const char *condition, const char *otherwise)
{
    const char *next = llvm_label(function);
    llvm_line(function, "br i1 %s, label %%%s, label %%%s, !prof !{!\"branch_weights\", i32 4000, i32 1}",
              condition, next, otherwise);
    llvm_place(function, next);
}
