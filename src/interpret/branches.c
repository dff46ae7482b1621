/* branches.c: jumps. A backward one counts towards compilation and polls for a pause. */
#include "interpret/machine.h"

/* A loop header that has operands cannot be entered in compiled code. It is looked at this seldom. */
constexpr int32_t UNENTERABLE_LOOP_COUNT = 1024;

/* At the target of a backward branch. */
static HANDLER(loop_slowly)
{
    SAVE();
    thread_poll(thread);
    if (body->loops_until_hot >= 0)
        DISPATCH();
    Handler handler = (Handler)jit_loop_handler(body);
    if (handler) {
        body->loops_until_hot = 0;
        [[clang::musttail]] return handler(thread, ip, sp, fp, body, table);
    }
    if (sp != machine_stack(fp, body->empty_extent) || thread->interprets_only) {
        body->loops_until_hot = UNENTERABLE_LOOP_COUNT;
        DISPATCH();
    }
    CodeAddress entry = jit_loop_is_hot(thread, body, machine_bci(body, ip));
    if (!entry || thread->interprets_only)
        DISPATCH();
    if (fp->return_address == stub_return_to_interpreter)
        frame_state(fp->caller)->awaited_result = body->method->result;
    thread->head.top.pc = entry;
    return TRANSFER_JUMP;
}

static inline bool loop_needs_attention(const Thread *thread, MethodBody *body)
{
    return --body->loops_until_hot < 0 ||
           atomic_load_explicit(&thread->head.stack_limit, memory_order_relaxed) == STOP_REQUESTED;
}

#define JUMP_BY(expression)                                              \
    do {                                                                 \
        ptrdiff_t offset = (expression);                                 \
        ip += offset;                                                    \
        if (offset <= 0 && UNLIKELY(loop_needs_attention(thread, body))) \
            GO_TO(loop_slowly);                                          \
        DISPATCH();                                                      \
    } while (0)

#define BRANCH(name, operands, condition)  \
    HANDLER(name)                          \
    {                                      \
        sp += (operands);                  \
        if (!(condition))                  \
            NEXT(3);                       \
        JUMP_BY((int16_t)read_u2(ip + 1)); \
    }

#define COMPARISONS(suffix, relation)          \
    BRANCH(IF##suffix, 1, sp[-1].i relation 0) \
    BRANCH(IF_ICMP##suffix, 2, sp[-1].i relation sp[-2].i)

COMPARISONS(EQ, ==)
COMPARISONS(NE, !=)
COMPARISONS(LT, <)
COMPARISONS(GE, >=)
COMPARISONS(GT, >)
COMPARISONS(LE, <=)
BRANCH(IF_ACMPEQ, 2, sp[-1].i == sp[-2].i)
BRANCH(IF_ACMPNE, 2, sp[-1].i != sp[-2].i)
BRANCH(IFNULL, 1, sp[-1].i == 0)
BRANCH(IFNONNULL, 1, sp[-1].i != 0)
BRANCH(GOTO, 0, true)

HANDLER(GOTO_W)
{
    JUMP_BY((int32_t)read_u4(ip + 1));
}

static inline int32_t switch_word(const uint8_t *ip, size_t index)
{
    /* The code starts at an aligned address, so its padding aligns addresses too. */
    return (int32_t)read_u4((const uint8_t *)align_up((uintptr_t)ip + 1, 4) + index * 4);
}

HANDLER(TABLESWITCH)
{
    int32_t key = sp++->i;
    bool has_case = key >= switch_word(ip, 1) && key <= switch_word(ip, 2);
    JUMP_BY(switch_word(ip, has_case ? 3 + (size_t)(uint32_t)(key - switch_word(ip, 1)) : 0));
}

HANDLER(LOOKUPSWITCH)
{
    int32_t key = sp++->i;
    size_t low = 0;
    size_t high = (size_t)switch_word(ip, 1);
    while (low < high) {
        size_t middle = (low + high) / 2;
        int32_t found = switch_word(ip, 2 + middle * 2);
        if (found == key)
            JUMP_BY(switch_word(ip, 3 + middle * 2));
        if (found < key)
            low = middle + 1;
        else
            high = middle;
    }
    JUMP_BY(switch_word(ip, 0));
}

#define INLINED_BY_DECODING(name)                \
    HANDLER(name)                                \
    {                                            \
        FATAL("a subroutine survived decoding"); \
    }

INLINED_BY_DECODING(JSR)
INLINED_BY_DECODING(JSR_W)
INLINED_BY_DECODING(RET)
