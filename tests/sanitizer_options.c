/* The sanitizers' options. They are in a library because some of the VM's processes get no environment. */

#ifndef REPORT_PATH
#define REPORT_PATH "stderr"
#endif

#define SUPPLIES(name) __asm__(name) __attribute__((visibility("default")))

const char *address_options(void) SUPPLIES("__asan_default_options");
const char *behaviour_options(void) SUPPLIES("__ubsan_default_options");

/* The heap lies in the gap between the sanitizer's tables. The VM handles its own faults, and measures its C
 * stacks. */
const char *address_options(void)
{
    return "protect_shadow_gap=0 handle_segv=0 handle_sigbus=0 handle_sigfpe=0 use_sigaltstack=0 "
           "detect_stack_use_after_return=0 detect_leaks=0 allocator_may_return_null=1 quarantine_size_mb=32 "
           "malloc_context_size=8 verify_asan_link_order=0 log_path='" REPORT_PATH "'";
}

const char *behaviour_options(void)
{
    return "print_stacktrace=1 log_path='" REPORT_PATH "'";
}
