#include "jit/recording.h"

#include "classfile/bytecode.h"
#include "code/code_cache.h"
#include "object/recorder.h"

static thread_local CompilationEvents *gathered;

/* The names that tools know. */
static Datum compiler_at(uint8_t level)
{
    return of_text(level == OPTIMIZED_LEVEL ? "c2" : "c1");
}

static void note_pass(Compilation *compilation)
{
    VECTOR_APPEND(MEMORY_RECORDER, &gathered->passes,
                  { compilation->pass, system_nanoseconds_since_start() });
}

static void note_remark(InliningRemark remark)
{
    VECTOR_APPEND(MEMORY_RECORDER, &gathered->remarks, remark);
}

void recording_start_compilation(CompilationEvents *events, Compilation *compilation)
{
    *events = (CompilationEvents){};
    if (!RECORDS(Compilation) && !RECORDS(CompilerPhase) && !RECORDS(CompilerInlining) &&
        !RECORDS(CompilationFailure))
        return;
    gathered = events;
    events->start = system_nanoseconds_since_start();
    compilation->pass_ended = RECORDS(CompilerPhase) ? note_pass : nullptr;
    compilation->inlining_decided = RECORDS(CompilerInlining) ? note_remark : nullptr;
}

static void record_phases(const CompilationEvents *events, const CompileTask *task, int64_t end)
{
    int64_t last = events->start;
    VECTOR_FOR_EACH (pass, &events->passes) {
        RECORD_BETWEEN(CompilerPhase, last, pass->end, of_text(pass->name), of_number(task->id),
                       of_number(2));
        last = pass->end;
    }
    RECORD_BETWEEN(CompilerPhase, events->start, last,
                   of_text(task->level == OPTIMIZED_LEVEL ? "optimizer" : "baseline"), of_number(task->id),
                   of_number(1));
    if (task->code)
        RECORD_BETWEEN(CompilerPhase, last, end, of_text("install"), of_number(task->id), of_number(1));
}

static void record_remark(const InliningRemark *remark, const CompileTask *task, const LiveOracle *live)
{
    const Method *callee = live_method(live, remark->callee.index);
    RECORD(CompilerInlining, of_number(task->id), of_method(live_method(live, remark->caller.index)),
           of_text(callee->holder->name->text), of_text(callee->name->text),
           of_text(callee->descriptor->text), of_number(remark->is_inlined), of_text(remark->reason),
           of_number(remark->bci));
}

void recording_end_compilation(CompilationEvents *events, const CompileTask *task, const LiveOracle *live)
{
    if (!events->start)
        return;
    const Compilation *compilation = task->compilation;
    int64_t end = system_nanoseconds_since_start();
    if (events->passes.count)
        record_phases(events, task, end);
    VECTOR_FOR_EACH (remark, &events->remarks)
        record_remark(remark, task, live);
    if (!task->code)
        RECORD(CompilationFailure, of_text(compilation->failure), of_number(task->id));
    RECORD_BETWEEN(Compilation, events->start, end, of_number(task->id), compiler_at(task->level),
                   of_method(task->body->method), of_number(task->level), of_number(task->code != nullptr),
                   of_number(task->entry_bci != NORMAL_ENTRY), of_number(task->code ? task->code->size : 0),
                   of_number(compilation->inlined_bytes), of_number(compilation->arena->size));
    VECTOR_RELEASE(MEMORY_RECORDER, &events->passes);
    VECTOR_RELEASE(MEMORY_RECORDER, &events->remarks);
}

/* Baseline code leaves for the interpreter as a matter of course, to resolve a constant; that is no news. */
void recording_note_deoptimization(const InstalledCode *code, CodeAddress pc, const char *reason)
{
    if (!RECORDS(Deoptimization) || !code_is_optimized(code))
        return;
    CodePosition position = code_position(code, pc);
    RECORD(Deoptimization, of_number(code->compile_id), compiler_at(code->level), of_method(position.method),
           of_number(method_line_number(position.method, position.bci)), of_number(position.bci),
           of_text(opcode_table[position.method->body->code.bytes[position.bci]].mnemonic), of_text(reason),
           of_text("reinterpret"));
}

void recording_note_full_cache(void)
{
    CodeCacheUsage usage = code_cache_usage();
    RECORD(CodeCacheFull, of_text("CodeCache"), of_number(usage.start),
           of_number(usage.start + usage.most_used), of_number(usage.start + usage.size),
           of_number(all_code.count), of_number(all_code.count), of_number(0),
           of_number(usage.size - usage.used), of_number(usage.times_full), of_number(usage.size));
}
