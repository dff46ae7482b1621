/* unwinding.c: where an exception goes that arrives at a compiled frame: to a handler in its code, to one in
 * the interpreter, or past it. */
#include "classfile/handler_index.h"
#include "code/stack_walker.h"
#include "jit/deoptimization.h"
#include "jit/policy.h"
#include "jit/report.h"
#include "link/resolve.h"
#include "object/agent_events.h"
#include "thread/handles.h"

static bool has_handler_at(const Bytecode *code, uint32_t bci)
{
    for (uint32_t i = 0; i < code->handler_count; i++) {
        if (handler_covers(&code->handlers[i], bci))
            return true;
    }
    return false;
}

constexpr int32_t NOT_CAUGHT = -1;
constexpr int32_t UNDECIDED = -2; /* a catch type did not resolve, which the interpreter will find too */

/* The handler's bci, or one of the above. Keeps the exception pending. A safepoint. */
static int32_t find_handler(Thread *thread, CodePosition position)
{
    MethodBody *body = position.method->body;
    jit_note_trap(body, position.bci, TRAP_EXCEPTION);
    if (!has_handler_at(&body->code, position.bci))
        return NOT_CAUGHT;
    HANDLE_SCOPE(thread);
    Handle exception = handle_new(thread, thread_take_exception(thread));
    int32_t row = resolve_handler(thread, body, position.bci, object_class(handle_get(exception)));
    bool has_failed = thread_has_exception(thread);
    thread_throw(thread, handle_get(exception));
    return has_failed ? UNDECIDED : row < 0 ? NOT_CAUGHT : body->code.handlers[row].handler;
}

static bool go_to(Thread *thread, const InstalledCode *code, uint32_t offset)
{
    FrameLink *frame = thread->head.top.frame;
    thread->head.top =
        (FrameAnchor){ frame, code->start + offset, (uint8_t *)frame - code->frame_size, nullptr };
    return true;
}

static bool let_interpreter_catch(Thread *thread, InstalledCode *code, const InstalledSite *site)
{
    HANDLE_SCOPE(thread);
    Handle exception = handle_new(thread, thread_take_exception(thread));
    report_deoptimization(code, thread->head.top.pc, TRAP_EXCEPTION);
    if (deoptimize_frame(thread, code, site)) {
        policy_note_exit(thread, code);
        thread_throw(thread, handle_get(exception));
    }
    return false;
}

bool jit_unwind_frame(Thread *thread)
{
    InstalledCode *code = code_find(thread->head.top.pc);
    const InstalledSite *site = code_site(code, thread->head.top.pc);
    CodePosition position = { .method = code_method(code), .bci = site->bci };
    if (code_is_optimized(code)) {
        SiteDetails details = code_site_details(code, site);
        if (details.landing_pad && code->state != CODE_INVALID)
            return go_to(thread, code, details.landing_pad);
        position = code_scope(code, details.scope).position;
    }

    int32_t handler;
    bool holds_locks = false;
    do {
        holds_locks |= position.method->access & ACCESS_SYNCHRONIZED;
        handler = find_handler(thread, position);
    } while (handler == NOT_CAUGHT && code_caller_position(code, &position));
    if (handler == NOT_CAUGHT) {
        if (holds_locks)
            deoptimization_drop_frame(thread, code, site);
        else
            frame_pop(&thread->head.top);
        return false;
    }
    VECTOR_FOR_EACH (entry, &code->entries) {
        if (!entry->is_handler || entry->bci != handler)
            continue;
        if (UNLIKELY(agents_exist) && code->state != CODE_INVALID)
            agents_note_catch(thread, position.method, entry->bci, (Handle){ &thread->head.exception });
        if (code->state != CODE_INVALID)
            return go_to(thread, code, entry->offset);
    }
    return let_interpreter_catch(thread, code, site);
}
