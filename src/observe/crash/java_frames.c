#include "observe/crash/java_frames.h"

#include "base/registers.h"
#include "code/code_record.h"

constexpr uint32_t LINE_LIMIT = 1024;
constexpr uint32_t NAME_LIMIT = 256;

/* An access may follow its landmark by a few instructions. */
constexpr size_t LANDMARK_REACH = 32;

/* How far below compiled code's frame a leaf routine's may reach. */
constexpr size_t LEAF_STACK_WORDS = 4096;

/* ---- Finding the newest frame ---- */

/* These guess. They read any word of the Java stack, those between a leaf routine's variables included. */

JavaFrames java_frames_saved(const Thread *thread)
{
    return (JavaFrames){ .walker = walker_start(&thread->head.top), .lines_left = LINE_LIMIT };
}

static bool is_return_address(CodeAddress pc)
{
    const InstalledCode *code = code_find(pc);
    return pc == stub_return_to_interpreter || (code && code_site(code, pc));
}

MAY_READ_A_STALE_FRAME static bool is_frame(const Thread *thread, const FrameLink *frame)
{
    return (uintptr_t)frame % alignof(FrameLink) == 0 &&
           thread_java_stack_contains(thread, (uintptr_t)(frame + 1)) && frame->caller > frame &&
           thread_java_stack_contains(thread, (uintptr_t)frame->caller) &&
           is_return_address(frame->return_address);
}

MAY_READ_A_STALE_FRAME static bool start_below(JavaFrames *frames, const Thread *thread, FrameLink *frame)
{
    if (!is_frame(thread, frame))
        return false;
    FrameAnchor callers = { .frame = frame };
    frame_pop(&callers);
    frames->walker = walker_start(&callers);
    return true;
}

/* The interpreter's handlers get the thread, the instruction and the frame in r12, r13 and r15. */
MAY_READ_A_STALE_FRAME static bool recover_interpreted(JavaFrames *frames, const Thread *thread,
                                                       const greg_t *registers)
{
    FrameLink *frame = (FrameLink *)registers[REGISTER_JAVA_FRAME];
    if (registers[REGISTER_THREAD] != (greg_t)thread || thread->state != THREAD_RUNNING ||
        !is_frame(thread, frame))
        return false;
    const MethodBody *body = frame_body(frame);
    if (!body || (uintptr_t)registers[REGISTER_BYTECODE] - (uintptr_t)body->instructions >= body->code.length)
        return false;
    frames->interpreted = body;
    frames->pc = (CodeAddress)registers[REGISTER_BYTECODE];
    return start_below(frames, thread, frame);
}

/* In a stub or a leaf routine, the newest frame is that of the first return address on the stack. */
MAY_READ_A_STALE_FRAME static bool recover_caller(JavaFrames *frames, const Thread *thread,
                                                  const greg_t *registers)
{
    CodeAddress *word = (CodeAddress *)registers[REGISTER_STACK];
    for (size_t i = 0; i < LEAF_STACK_WORDS && thread_java_stack_contains(thread, (uintptr_t)word);
         i++, word++) {
        const InstalledCode *code = code_find(*word);
        if (code && start_below(frames, thread, (FrameLink *)((uint8_t *)(word + 1) + code->frame_size))) {
            frames->code = code;
            frames->pc = *word;
            frames->is_returned_to = code_site(code, *word);
            return true;
        }
        if (*word != stub_return_to_interpreter)
            continue;
        frames->walker = walker_start(&thread->head.top);
        return true;
    }
    return false;
}

MAY_READ_A_STALE_FRAME bool java_frames_recover(JavaFrames *frames, const Thread *thread,
                                                const greg_t *registers)
{
    if (!thread_java_stack_contains(thread, (uintptr_t)registers[REGISTER_STACK]))
        return recover_interpreted(frames, thread, registers);
    CodeAddress pc = (CodeAddress)registers[REGISTER_PC];
    const InstalledCode *code = code_find(pc);
    if (!code)
        return recover_caller(frames, thread, registers);
    frames->code = code;
    frames->pc = pc;

    /* In the prologue and the epilogue, rbp is still or again the caller's. */
    FrameLink *frame = (FrameLink *)registers[REGISTER_FRAME];
    CodeAddress *stack = (CodeAddress *)registers[REGISTER_STACK];
    bool has_frame = (uint8_t *)stack + code->frame_size == (uint8_t *)frame;
    for (size_t i = 0; !has_frame && i < 2; i++) {
        if (is_return_address(stack[i])) {
            frames->walker =
                walker_start(&(FrameAnchor){ .frame = i ? (FrameLink *)stack[0] : frame, .pc = stack[i] });
            return true;
        }
    }
    start_below(frames, thread, frame);
    return true;
}

/* ---- Printing ---- */

static void print_source(const Method *method, uint32_t bci, FILE *output)
{
    const ClassFile *file = &method->holder->file;
    int32_t line = method_line_number(method, bci);
    Attribute source = line >= 0 ? class_file_attribute(file, file->attributes, "SourceFile") : (Attribute){};
    if (source.bytes) {
        Utf8 name = constant_utf8(file, read_u2(source.bytes));
        fprintf(output, " (%.*s:%d)", (int)name.length, name.text, line);
    } else if (line >= 0) {
        fprintf(output, " (line %d)", line);
    } else if (method->access & ACCESS_NATIVE) {
        fputs(" (Native Method)", output);
    }
}

static void print_method(const Method *method, uint32_t bci, FILE *output)
{
    for (const char *letter = method->holder->name->text; *letter; letter++)
        fputc(*letter == '/' ? '.' : *letter, output);
    fprintf(output, ".%s%s+%u", method->name->text, method->descriptor->text, bci);
    print_source(method, bci, output);
}

static void print_interpreted(const MethodBody *body, uint32_t bci, FILE *output)
{
    fputs("j  ", output);
    print_method(body->method, bci, output);
    fputc('\n', output);
}

/* Exits and slow paths lie after the main line. The jump to one is where its bytecode was. */
static const InstalledSite *site_jumped_to(const InstalledCode *code, CodeAddress pc)
{
    constexpr uint32_t longest_slow_path = 96;
    int32_t distance;
    memcpy(&distance, pc + 2, sizeof distance);
    size_t target = (size_t)(pc + 6 + distance - code->start);
    if (pc[0] != 0x0f || pc[1] >> 4 != 8 || distance < 0 || target >= code->size)
        return nullptr;
    VECTOR_FOR_EACH (site, &code->sites) {
        if (site->offset > target)
            return site->offset - target < longest_slow_path ? site : nullptr;
    }
    return nullptr;
}

static const InstalledSite *site_near(const InstalledCode *code, CodeAddress pc)
{
    constexpr ptrdiff_t jump_reach = 128;
    const InstalledSite *nearest = nullptr;
    ptrdiff_t least = PTRDIFF_MAX;
    VECTOR_FOR_EACH (site, &code->sites) {
        ptrdiff_t distance = __builtin_labs(code->start + site->offset - pc);
        nearest = distance < least ? site : nearest;
        least = distance < least ? distance : least;
    }
    for (ptrdiff_t distance = 0; distance < least && distance < jump_reach; distance++) {
        const InstalledSite *site =
            pc + distance + 6 <= code->start + code->size ? site_jumped_to(code, pc + distance) : nullptr;
        site = site || pc - distance - 6 < code->start ? site : site_jumped_to(code, pc - distance - 6);
        if (site)
            return site;
    }
    return nearest;
}

CodePosition code_position_near(const InstalledCode *code, CodeAddress pc)
{
    const InstalledSite *site = site_near(code, pc);
    return site ? code_position(code, code->start + site->offset)
                : (CodePosition){ .method = code_method(code) };
}

/* Its first row, or null. */
static const Landmark *landmark_at(const InstalledCode *code, CodeAddress pc)
{
    const Landmark *found = nullptr;
    VECTOR_FOR_EACH (row, &code->landmarks) {
        if ((size_t)(pc - code->start) - row->offset < LANDMARK_REACH &&
            (!found || row->offset > found->offset))
            found = row;
    }
    return found;
}

static CodePosition position_of(const Landmark *row)
{
    return (CodePosition){ .method = FROM_LOW_ADDRESS(Method, row->method), .bci = row->bci };
}

static bool move_to_caller(const InstalledCode *code, const Landmark **row, CodePosition *position)
{
    if (!*row)
        return code_caller_position(code, position);
    ++*row;
    if (*row == code->landmarks.items + code->landmarks.count || (*row)->offset != (*row)[-1].offset)
        return false;
    *position = position_of(*row);
    return true;
}

void java_frames_print_code(const InstalledCode *code, CodeAddress pc, bool is_returned_to,
                            const char *prefix, FILE *output)
{
    const Landmark *row = is_returned_to ? nullptr : landmark_at(code, pc);
    CodePosition position = row ? position_of(row) : code_position_near(code, pc);
    for (uint32_t depth = 0; depth < LINE_LIMIT; depth++) {
        fprintf(output, "%sJ %u%s %s ", prefix, code->compile_id, code->entry_bci == NORMAL_ENTRY ? "" : "%",
                code_is_optimized(code) ? "c2" : "c1");
        print_method(position.method, position.bci, output);
        fputs(row || is_returned_to ? "" : " or nearby,", output);
        if (!move_to_caller(code, &row, &position))
            break;
        fputs(" inlined\n", output);
    }
    fprintf(output, " level %u @ %p [%p+0x%tx]\n", code->level, (const void *)pc, (const void *)code->start,
            pc - code->start);
}

bool java_frames_print_run(JavaFrames *frames, FILE *output)
{
    if (frames->code)
        java_frames_print_code(frames->code, frames->pc, frames->is_returned_to, "", output);
    if (frames->interpreted)
        print_interpreted(frames->interpreted, (uint32_t)(frames->pc - frames->interpreted->instructions),
                          output);
    frames->code = nullptr;
    frames->interpreted = nullptr;
    StackWalker *walker = &frames->walker;
    while (frames->lines_left > 0 && walker_next_frame(walker)) {
        if (--frames->lines_left == 0)
            fputs("...<more frames>...\n", output);
        else if (walker->kind == FRAME_ENTRY)
            return true;
        else if (walker->kind == FRAME_COMPILED)
            java_frames_print_code(walker->code, walker->at.pc, true, "", output);
        else
            print_interpreted(frame_body(walker->at.frame), frame_bci(walker->at.frame), output);
    }
    frames->lines_left = 0;
    return false;
}

/* ---- Names ---- */

/* Of the topmost class that declares it, so that a subclass's field of that name does not count. */
static const uint8_t *find_field(const Object *object, const char *name)
{
    const uint8_t *place = nullptr;
    for (const Class *class = object_class(object); class; class = class->super) {
        for (const Field *field = class->fields; field != class->fields + class->field_count; field++) {
            if (strcmp(field->name->text, name) == 0)
                place = (const uint8_t *)object + field->offset;
        }
    }
    return place;
}

static const Object *load_field(const Object *object, const char *name)
{
    return object ? reference_decode(*(const Reference *)find_field(object, name)) : nullptr;
}

void thread_print_name(const Thread *thread, FILE *output)
{
    const Object *name = load_field(reference_decode(thread->head.carrier_thread), "name");
    const Object *bytes = load_field(name, "value");
    fprintf(output, "\"%s", bytes ? "" : "VM service");
    uint8_t is_wide = bytes ? *find_field(name, "coder") : false;
    for (uint32_t i = 0; bytes && i < (uint32_t)array_length(bytes) >> is_wide && i < NAME_LIMIT; i++) {
        uint16_t letter = is_wide ? ARRAY_ELEMENTS(uint16_t, bytes)[i] : ARRAY_ELEMENTS(uint8_t, bytes)[i];
        fprintf(output, letter >= ' ' && letter <= '~' ? "%c" : "\\u%04x", letter);
    }
    fputc('"', output);
}
