#include "link/spin/spin.h"

#include "base/flags.h"
#include "link/method_handles.h"
#include "link/spin/spinner.h"

#define LOOKUP_AND_NAME "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;"
#define TYPE "Ljava/lang/invoke/MethodType;"
#define TO_SITE ")Ljava/lang/invoke/CallSite;"

typedef struct {
    const char *class;
    const char *name;
    const char *descriptor;
    Method *(*spin)(Spinner *spinner);
} Bootstrap;

static const Bootstrap bootstraps[] = {
    { "java/lang/invoke/LambdaMetafactory", "metafactory",
      LOOKUP_AND_NAME TYPE TYPE "Ljava/lang/invoke/MethodHandle;" TYPE TO_SITE, spin_lambda },
    { "java/lang/invoke/LambdaMetafactory", "altMetafactory",
      LOOKUP_AND_NAME TYPE "[Ljava/lang/Object;" TO_SITE, spin_lambda_with_options },
    { "java/lang/invoke/StringConcatFactory", "makeConcatWithConstants",
      LOOKUP_AND_NAME TYPE "Ljava/lang/String;[Ljava/lang/Object;" TO_SITE, spin_concatenation },
    { "java/lang/runtime/ObjectMethods", "bootstrap",
      LOOKUP_AND_NAME "Ljava/lang/invoke/TypeDescriptor;Ljava/lang/Class;Ljava/lang/String;"
                      "[Ljava/lang/invoke/MethodHandle;)Ljava/lang/Object;",
      spin_record_method },
    { "java/lang/runtime/SwitchBootstraps", "typeSwitch", LOOKUP_AND_NAME TYPE "[Ljava/lang/Object;" TO_SITE,
      spin_type_switch },
};

/* Only the boot and platform loaders can define a class in java/, so its name is enough. */
static const Bootstrap *find_bootstrap(const Class *user, uint16_t index)
{
    const uint8_t *handle = constant_operands(&user->file, read_u2(bootstrap_row(user, index)));
    uint16_t method = read_u2(handle + 1);
    if (!flags.SpinCallSites || handle[0] != REFERENCE_INVOKE_STATIC ||
        constant_tag(&user->file, method) != TAG_METHOD)
        return nullptr;
    const Symbol *class = class_constant_name(user, constant_first(&user->file, method));
    NameAndType member = constant_name_and_type(user, method);
    for (const Bootstrap *known = bootstraps; known != bootstraps + COUNT_OF(bootstraps); known++) {
        if (symbol_is(member.name, known->name) && symbol_is(class, known->class) &&
            symbol_is(member.descriptor, known->descriptor))
            return known;
    }
    return nullptr;
}

Method *spin_call_site(Thread *thread, Class *user, uint16_t index, Handle *appendix)
{
    const Bootstrap *bootstrap = find_bootstrap(user, index);
    if (!bootstrap)
        return nullptr;
    SCRATCH_ARENA(scratch);
    const uint8_t *row = bootstrap_row(user, index);
    Spinner spinner = { .thread = thread,
                        .arena = &scratch,
                        .user = user,
                        .site = constant_name_and_type(user, index),
                        .arguments = row + 4,
                        .argument_count = read_u2(row + 2) };
    Method *adapter = bootstrap->spin(&spinner);
    *appendix = spinner.appendix;
    if (spinner.has_failed_initializer) {
        static KnownClass wrapper = KNOWN_CLASS("java/lang/InternalError");
        throw_wrapping(thread, &wrapper);
        return nullptr;
    }
    return thread_take_exception(thread) ? nullptr : adapter;
}
