/* redefinition.c: taking code away for a debugger or a redefinition. */
#include "code/stack_walker.h"
#include "jit/live_oracle.h"
#include "jit/retirement.h"
#include "object/upcalls.h"

#include <unistd.h>

constexpr useconds_t RETRY_MICROSECONDS = 200;

static _Atomic uint32_t waiting_pauses;

static void wait_a_little(Thread *thread)
{
    thread_become_safe(thread);
    usleep(RETRY_MICROSECONDS);
    thread_become_running(thread);
}

void jit_begin_quiet_pause(Thread *thread)
{
    waiting_pauses++;
    for (pause_begin(thread); live_oracles_exist(); pause_begin(thread)) {
        pause_end(thread);
        wait_a_little(thread);
    }
    waiting_pauses--;
}

void redefinition_let_pass(Thread *thread)
{
    while (UNLIKELY(waiting_pauses))
        wait_a_little(thread);
}

static Method *in_old_version(Method *method, const Class *class, const Class *old)
{
    return method->holder == class ? old->methods + (method - class->methods) : method;
}

/* So that the code's frames deoptimize into the bodies that it was made from. */
static void rename_methods(InstalledCode *code, const Class *class, const Class *old)
{
    VECTOR_FOR_EACH (landmark, &code->landmarks) {
        if (landmark->method)
            landmark->method =
                low_address(in_old_version(FROM_LOW_ADDRESS(Method, landmark->method), class, old));
    }
    for (uint32_t i = 0; code_is_optimized(code) && i < code->sites.count; i++) {
        for (uint32_t at = code_site_details(code, &code->sites.items[i]).scope; at;) {
            CodePosition position = code_scope(code, at).position;
            stream_write_method(code->stream.items + at, in_old_version(position.method, class, old));
            at = position.caller;
        }
    }
}

static bool was_made_from(const InstalledCode *code, const Class *class, const Method *method)
{
    VECTOR_FOR_EACH (source, &code->sources) {
        if (method_widen(*source) == method || method_widen(*source)->holder == class)
            return true;
    }
    return false;
}

void jit_forget_code_of(const Class *class, const Class *old)
{
    VECTOR_FOR_EACH (code, &all_code) {
        if (!was_made_from(*code, class, nullptr))
            continue;
        code_condemn(*code, "redefined");
        rename_methods(*code, class, old);
    }
    code_invalidate_in_pause();
}

void jit_forget_method_code(const Method *method)
{
    VECTOR_FOR_EACH (code, &all_code) {
        if (was_made_from(*code, nullptr, method))
            code_condemn(*code, "breakpoint");
    }
    code_invalidate_in_pause();
}

static bool may_catch(const InstalledCode *code)
{
    VECTOR_FOR_EACH (source, &code->sources) {
        const MethodBody *body = method_widen(*source)->body;
        if (!body || body->code.handler_count)
            return true;
    }
    return false;
}

void jit_forget_catching_code(void)
{
    VECTOR_FOR_EACH (code, &all_code) {
        if (code_is_optimized(*code) && may_catch(*code))
            code_condemn(*code, "debugged");
    }
    code_invalidate_in_pause();
}

void jit_forget_running_code(const FrameAnchor *top)
{
    for (StackWalker walker = walker_start(top); walker_next_frame(&walker);) {
        if (walker.code)
            code_condemn(walker.code, "debugged");
    }
    code_invalidate_in_pause();
}
