/* intrinsics.c: the library's methods that are an instruction or two. Names are enough, as only the JDK has
 * them. */
#include "classfile/descriptor.h"
#include "compiler/llvm/function.h"

typedef struct {
    const char *method;
    const char *pattern; /* of the instruction, given its type three times and its operand */
} Unary;

static const Unary unaries[] = {
    { "sqrt", "call %1$s @llvm.sqrt.f64(%1$s %2$s)" },
    { "floatToRawIntBits", "bitcast %1$s %2$s to i32" },
    { "intBitsToFloat", "bitcast %1$s %2$s to float" },
    { "doubleToRawLongBits", "bitcast %1$s %2$s to i64" },
    { "longBitsToDouble", "bitcast %1$s %2$s to double" },
    { "numberOfLeadingZeros", "call %1$s @llvm.ctlz.%1$s(%1$s %2$s, i1 false)" },
    { "numberOfTrailingZeros", "call %1$s @llvm.cttz.%1$s(%1$s %2$s, i1 false)" },
    { "bitCount", "call %1$s @llvm.ctpop.%1$s(%1$s %2$s)" },
    { "reverseBytes", "call %1$s @llvm.bswap.%1$s(%1$s %2$s)" },
};

static bool expand_unary(Function *function, const MethodInfo *method)
{
    Kind kind = kind_of_letter(method->descriptor[1] == ')' ? 'V' : method->descriptor[1]);
    for (size_t i = 0; kind == kind_on_stack(kind) && i < COUNT_OF(unaries); i++) {
        if (strcmp(method->name, unaries[i].method) != 0)
            continue;
        Kind result = kind_of_letter(*descriptor_result(method->descriptor));
        const char *value =
            llvm_value(function, unaries[i].pattern, llvm_type(kind), llvm_pop(function, kind).text);
        llvm_push(function, result,
                  kind == KIND_LONG && result == KIND_INT ? llvm_value(function, "trunc i64 %s to i32", value)
                                                          : value);
        return true;
    }
    return false;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void compare_and_set(Function *function, Kind kind, const char *address, Operand expected,
                            Operand value)
{
    const char *type = llvm_type(kind);
    const char *pair = llvm_value(function, "cmpxchg ptr %s, %s %s, %s %s seq_cst seq_cst", address, type,
                                  expected.text, type, value.text);
    llvm_push(function, KIND_INT,
              llvm_value(function, "zext i1 %s to i32",
                         llvm_value(function, "extractvalue { %s, i1 } %s, 1", type, pair)));
}

/* With no object the address may be a mapped file's, and a fault there is the interpreter's to report. */
static bool expand_unsafe(Function *function, const MethodInfo *method)
{
    static const char place[] = "(Ljava/lang/Object;J";
    bool is_load = starts_with(method->name, "get");
    bool is_swap = starts_with(method->name, "compareAndSet");
    if (!(method->access & ACCESS_NATIVE) || !starts_with(method->descriptor, place) ||
        !(is_load || is_swap || starts_with(method->name, "put")))
        return false;
    Kind kind =
        kind_of_letter(is_load ? *descriptor_result(method->descriptor) : method->descriptor[strlen(place)]);
    if (kind == KIND_BOOLEAN)
        return false;
    Operand value = is_load ? (Operand){} : llvm_pop(function, kind);
    Operand expected = is_swap ? llvm_pop(function, kind) : (Operand){};
    const char *offset = llvm_pop(function, KIND_LONG).text;
    const char *reference = llvm_pop(function, KIND_REFERENCE).text;
    llvm_pop(function, KIND_REFERENCE);
    llvm_require_object(function, reference);
    const char *object = llvm_decode(function, reference);
    const char *address = llvm_value(function, "getelementptr i8, ptr %s, i64 %s", object, offset);
    const char *ordering = strstr(method->name, "Volatile") ? "seq_cst" : nullptr;
    if (!is_load && kind == KIND_REFERENCE)
        llvm_write_barrier(function, object, address);
    if (is_load)
        llvm_push_loaded(function, kind, address, ordering, SPACE_ANY);
    else if (is_swap)
        compare_and_set(function, kind, address, expected, value);
    else
        llvm_store_value(function, kind, value, address, ordering, SPACE_ANY);
    return true;
}

static void copy_array(Function *function)
{
    const Operand *arguments = function->at->stack + (function->at->depth -= 5);
    const char *done = llvm_value(function, "call i32 %s(i32 %s, i32 %s, i32 %s, i32 %s, i32 %s)",
                                  llvm_service(function, SERVICE_COPY), arguments[0].text, arguments[1].text,
                                  arguments[2].text, arguments[3].text, arguments[4].text);
    llvm_require(function, llvm_value(function, "icmp ne i32 %s, 0", done));
}

bool llvm_intrinsic(Function *function, const MethodInfo *method)
{
    switch (method->intrinsic) {
    case INTRINSIC_NONE:
        return false;
    case INTRINSIC_GET_CLASS: {
        const char *class =
            llvm_widen(function, llvm_class_of(function, llvm_pop(function, KIND_REFERENCE).text));
        llvm_push(function, KIND_REFERENCE,
                  llvm_load(function, "i32", class, offsetof(ClassHead, mirror), SPACE_FIXED));
        return true;
    }
    case INTRINSIC_CURRENT_THREAD:
    case INTRINSIC_CURRENT_CARRIER_THREAD:
        llvm_push(function, KIND_REFERENCE,
                  llvm_load(function, "i32", "%thread",
                            method->intrinsic == INTRINSIC_CURRENT_THREAD
                                ? offsetof(ThreadHead, current_thread)
                                : offsetof(ThreadHead, carrier_thread),
                            SPACE_THREAD));
        return true;
    case INTRINSIC_ARRAY_COPY:
        copy_array(function);
        return true;
    default:
        return method->access & ACCESS_STATIC ? expand_unary(function, method)
                                              : expand_unsafe(function, method);
    }
}
