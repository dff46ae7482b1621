/* arguments.h: arguments on their way between a frame's slots and the thread, where the stubs find them. */
#pragma once

#include "classfile/descriptor.h"
#include "thread/thread.h"

/* In both, `first` is the first argument's slot, and later ones lie below it. */
static inline void arguments_to_thread(Thread *thread, const Method *method, const Slot *first)
{
    Slot *integer = thread->head.integer_arguments;
    Slot *floating = thread->head.floating_arguments;
    thread->head.callee = method_narrow(method);
    if (LIKELY(method->has_only_word_arguments)) {
#pragma clang loop unroll(disable) vectorize(disable)
        for (uint32_t i = 0; i < method->argument_slots; i++)
            integer++->bits = (uint32_t)first--->i;
        return;
    }
    if (!method_is_static(method))
        integer++->bits = (uint32_t)first--->i;
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_skip_type(type)) {
        bool is_wide = *type == 'J' || *type == 'D';
        Slot *next = *type == 'F' || *type == 'D' ? floating++ : integer++;
        next->bits = is_wide ? first->bits : (uint32_t)first->i;
        first -= 1 + is_wide;
    }
}

static inline void arguments_from_thread(const Thread *thread, const Method *method, Slot *first)
{
    const Slot *integer = thread->head.integer_arguments;
    const Slot *floating = thread->head.floating_arguments;
    if (LIKELY(method->has_only_word_arguments)) {
#pragma clang loop unroll(disable) vectorize(disable)
        for (uint32_t i = 0; i < method->argument_slots; i++)
            *first-- = *integer++;
        return;
    }
    if (!method_is_static(method))
        *first-- = *integer++;
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_skip_type(type)) {
        *first = *type == 'F' || *type == 'D' ? *floating++ : *integer++;
        first -= 1 + (*type == 'J' || *type == 'D');
    }
}
