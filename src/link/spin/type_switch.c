/* type_switch.c: for a switch on patterns, the first label from a given one on that the value matches. */
#include "classfile/descriptor.h"
#include "link/spin/spinner.h"

constexpr uint32_t LABEL_LIMIT = 1000;

/* Leaves whether it matches on the stack. */
static bool write_test(Spinner *spinner, uint32_t label)
{
    const ClassFile *file = &spinner->user->file;
    uint16_t text = spinner_argument(spinner, label, TAG_STRING);
    if (text) {
        spin_with_operand(spinner, OP_LDC_W,
                          spin_string_constant(spinner, constant_utf8(file, constant_first(file, text))));
        spin_instruction(spinner, OP_ALOAD_0);
        spin_library_call(spinner, "java/lang/String", "equals", "(Ljava/lang/Object;)Z");
        return true;
    }
    uint16_t index = spinner_argument(spinner, label, TAG_CLASS);
    const Class *class = index ? resolve_class(spinner->thread, spinner->user, index) : nullptr;
    if (!class)
        return false;
    spin_instruction(spinner, OP_ALOAD_0);
    spin_with_operand(spinner, OP_INSTANCEOF, spin_class_constant(spinner, class));
    return true;
}

static void return_number(Spinner *spinner, int32_t number)
{
    spin_with_operand(spinner, OP_SIPUSH, (uint16_t)number);
    spin_return(spinner, KIND_INT);
}

static void write_start(Spinner *spinner)
{
    spin_instruction(spinner, OP_ILOAD_1);
    spin_with_operand(spinner, OP_SIPUSH, spinner->argument_count + 1);
    spin_library_call(spinner, "java/util/Objects", "checkIndex", "(II)I");
    spin_instruction(spinner, OP_POP);
    spin_instruction(spinner, OP_ALOAD_0);
    Branch is_present = spin_branch(spinner, OP_IFNONNULL);
    return_number(spinner, -1);
    spin_bind(spinner, is_present);
}

Method *spin_type_switch(Spinner *spinner)
{
    const char *selector = spinner->site.descriptor->text + 1;
    if (kind_of_letter(*selector == ')' ? 'V' : *selector) != KIND_REFERENCE ||
        strcmp(descriptor_skip_type(selector), "I)I") != 0 || spinner->argument_count > LABEL_LIMIT)
        return nullptr;
    spinner_start_beside_user(spinner, "$$TypeSwitch");
    write_start(spinner);
    for (uint16_t label = 0; label < spinner->argument_count; label++) {
        spin_instruction(spinner, OP_ILOAD_1);
        spin_with_operand(spinner, OP_SIPUSH, label);
        Branch is_passed = spin_branch(spinner, OP_IF_ICMPGT);
        if (!write_test(spinner, label))
            return nullptr;
        Branch differs = spin_branch(spinner, OP_IFEQ);
        return_number(spinner, label);
        spin_bind(spinner, is_passed);
        spin_bind(spinner, differs);
    }
    return_number(spinner, spinner->argument_count);
    spin_method(spinner, (SpunMethod){ ACCESS_STATIC, "typeSwitch", "(Ljava/lang/Object;I)I", 2, 2 });
    Class *class = spinner_define(spinner, true);
    return class ? class->methods : nullptr;
}
