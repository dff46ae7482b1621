/* arithmetic.c: numbers, with Java's answers where LLVM's are undefined. */
#include "compiler/llvm/function.h"

static const Kind numeric_kinds[] = { KIND_INT, KIND_LONG, KIND_FLOAT, KIND_DOUBLE };

static const char *as_double(Function *function, Operand value)
{
    return value.kind == KIND_DOUBLE ? value.text
                                     : llvm_value(function, "fpext float %s to double", value.text);
}

/* A remainder is exact, so that of two floats can be found as doubles. */
static const char *real_remainder(Function *function, Operand left, Operand right)
{
    const char *dividend = as_double(function, left);
    const char *divisor = as_double(function, right);
    const char *result = llvm_value(function, "call double %s(double %s, double %s)",
                                    llvm_service(function, SERVICE_REMAINDER), dividend, divisor);
    return left.kind == KIND_DOUBLE ? result : llvm_value(function, "fptrunc double %s to float", result);
}

static void combine(Function *function, Opcode opcode)
{
    static const char *const names[][2] = {
        { "add", "fadd" }, { "sub", "fsub" }, { "mul", "fmul" }, { "sdiv", "fdiv" }, { "srem", nullptr }
    };
    Kind kind = numeric_kinds[(opcode - OP_IADD) % 4];
    const char *type = llvm_type(kind);
    const char *name = names[(opcode - OP_IADD) / 4][kind_is_floating(kind)];
    Operand right = llvm_pop(function, kind);
    Operand left = llvm_pop(function, kind);

    /* Dividing by 0 throws and by -1 may overflow, so the interpreter has both. */
    if (opcode >= OP_IDIV && !kind_is_floating(kind))
        llvm_require(function, llvm_value(function, "icmp ugt %s %s, 1", type,
                                          llvm_value(function, "add %s %s, 1", type, right.text)));
    llvm_push(function, kind,
              name ? llvm_value(function, "%s %s %s, %s", name, type, left.text, right.text)
                   : real_remainder(function, left, right));
}

static void negate(Function *function, Kind kind)
{
    const char *value = llvm_pop(function, kind).text;
    llvm_push(function, kind,
              kind_is_floating(kind) ? llvm_value(function, "fneg %s %s", llvm_type(kind), value)
                                     : llvm_value(function, "sub %s 0, %s", llvm_type(kind), value));
}

static void combine_bits(Function *function, Opcode opcode)
{
    static const char *const names[] = { "shl", "ashr", "lshr", "and", "or", "xor" };
    Kind kind = numeric_kinds[(opcode - OP_ISHL) % 2];
    bool is_shift = opcode < OP_IAND;
    const char *right = llvm_pop(function, is_shift ? KIND_INT : kind).text;
    if (is_shift)
        right = llvm_value(function, "and i32 %s, %u", right, kind_size(kind) * 8 - 1);
    if (is_shift && kind == KIND_LONG)
        right = llvm_value(function, "zext i32 %s to i64", right);
    const char *left = llvm_pop(function, kind).text;
    llvm_push(
        function, kind,
        llvm_value(function, "%s %s %s, %s", names[(opcode - OP_ISHL) / 2], llvm_type(kind), left, right));
}

static void convert(Function *function, Opcode opcode)
{
    uint32_t source = (opcode - OP_I2L) / 3;
    uint32_t target = (opcode - OP_I2L) % 3;
    Kind from = numeric_kinds[source];
    Kind to = numeric_kinds[target + (target >= source)];
    const char *value = llvm_pop(function, from).text;
    const char *name = kind_is_floating(from) ? (to == KIND_DOUBLE ? "fpext" : "fptrunc")
                       : kind_is_floating(to) ? "sitofp"
                       : to == KIND_LONG      ? "sext"
                                              : "trunc";
    if (kind_is_floating(from) && !kind_is_floating(to))
        value = llvm_value(function, "call %s @llvm.fptosi.sat.%s.f%u(%s %s)", llvm_type(to), llvm_type(to),
                           kind_size(from) * 8, llvm_type(from), value);
    else
        value = llvm_value(function, "%s %s %s to %s", name, llvm_type(from), value, llvm_type(to));
    llvm_push(function, to, value);
}

static void shorten(Function *function, Opcode opcode)
{
    const char *type = opcode == OP_I2B ? "i8" : "i16";
    const char *narrow = llvm_value(function, "trunc i32 %s to %s", llvm_pop(function, KIND_INT).text, type);
    llvm_push(function, KIND_INT,
              llvm_value(function, "%s %s %s to i32", opcode == OP_I2C ? "zext" : "sext", type, narrow));
}

static void compare(Function *function, Opcode opcode)
{
    Kind kind = opcode == OP_LCMP ? KIND_LONG : opcode <= OP_FCMPG ? KIND_FLOAT : KIND_DOUBLE;
    bool unordered_is_less = opcode == OP_FCMPL || opcode == OP_DCMPL;
    const char *right = llvm_pop(function, kind).text;
    const char *left = llvm_pop(function, kind).text;
    const char *is_less = kind == KIND_LONG ? "icmp slt" : unordered_is_less ? "fcmp ult" : "fcmp olt";
    const char *is_greater = kind == KIND_LONG ? "icmp sgt" : unordered_is_less ? "fcmp ogt" : "fcmp ugt";
    const char *one =
        llvm_value(function, "zext i1 %s to i32",
                   llvm_value(function, "%s %s %s, %s", is_greater, llvm_type(kind), left, right));
    llvm_push(function, KIND_INT,
              llvm_value(function, "select i1 %s, i32 -1, i32 %s",
                         llvm_value(function, "%s %s %s, %s", is_less, llvm_type(kind), left, right), one));
}

bool llvm_arithmetic(Function *function, Opcode opcode)
{
    if (opcode <= OP_DREM)
        combine(function, opcode);
    else if (opcode <= OP_DNEG)
        negate(function, numeric_kinds[opcode - OP_INEG]);
    else if (opcode <= OP_LXOR)
        combine_bits(function, opcode);
    else if (opcode <= OP_D2F)
        convert(function, opcode);
    else if (opcode <= OP_I2S)
        shorten(function, opcode);
    else
        compare(function, opcode);
    return true;
}
