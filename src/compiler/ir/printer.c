/* printer.c: writes a graph as text. */
#include "compiler/ir/text.h"

#include <inttypes.h>

const Word type_words[] = {
#define X(name, text) { text, TYPE_##name },
    IR_TYPES(X)
#undef X
        {},
};

const Word kind_words[] = {
#define X(name, keyword, letter, size) { keyword, KIND_##name },
    KINDS(X)
#undef X
        {},
};

const Word reason_words[] = {
#define X(name, text) { text, TRAP_##name },
    TRAP_REASONS(X)
#undef X
        {},
};

const Word relation_words[] = {
    { "equal", WHEN_EQUAL },
    { "not_equal", WHEN_NOT_EQUAL },
    { "less", WHEN_LESS },
    { "less_equal", WHEN_LESS_EQUAL },
    { "greater", WHEN_GREATER },
    { "greater_equal", WHEN_GREATER_EQUAL },
    { "below", WHEN_BELOW },
    { "below_equal", WHEN_BELOW_EQUAL },
    { "above", WHEN_ABOVE },
    { "above_equal", WHEN_ABOVE_EQUAL },
    { "subtype", WHEN_SUBTYPE },
    { "not_subtype", WHEN_NOT_SUBTYPE },
    { "ordered", WHEN_ORDERED },
    { "unordered", WHEN_UNORDERED },
    {},
};

const Word flag_words[] = {
    { "immutable", NODE_IMMUTABLE },
    { "pinned", NODE_PINNED },
    { "acquires", NODE_ACQUIRES },
    { "barrier", NODE_BARRIER },
    { "bits", NODE_TESTS_BITS },
    { "mask", NODE_MASK },
    {},
};

static const char *word_for(const Word *words, uint32_t value)
{
    while (words->text && words->value != value)
        words++;
    return words->text ? words->text : "?";
}

static void print_value(const Node *node, FILE *output)
{
    if (!node)
        fputs(" _", output);
    else if (node->op == IR_CONSTANT || node->op == IR_CLASS)
        fprintf(output, " %s:%" PRId64, node->op == IR_CLASS ? "class" : word_for(type_words, node->type),
                node->constant);
    else if (node->op == IR_VIRTUAL)
        fprintf(output, " virtual:%u", node->id);
    else
        fprintf(output, " v%u", node->id);
}

static void print_state(const FrameState *state, FILE *output)
{
    for (const FrameState *frame = state; frame; frame = frame->caller) {
        fprintf(output, " state(%u@%u", frame->method.index, frame->bci);
        for (uint32_t i = 0; i < state_size(frame); i++) {
            fputs(i == frame->local_count ? " |" : "", output);
            print_value(frame->values[i], output);
        }
        fputc(')', output);
    }
    for (const Snapshot *snapshot = state ? state->snapshots : nullptr; snapshot; snapshot = snapshot->next) {
        fprintf(output, " object(%u", snapshot->object->id);
        for (const SnapshotField *field = snapshot->fields; field != snapshot->fields + snapshot->field_count;
             field++) {
            fprintf(output, " %s@%u", word_for(kind_words, field->kind), field->offset);
            print_value(field->value, output);
        }
        fputc(')', output);
    }
}

static void print_attributes(const Node *node, FILE *output)
{
    if (node->constant)
        fprintf(output, " constant=%" PRId64, node->constant);
    if (node->kind != KIND_VOID)
        fprintf(output, " kind=%s", word_for(kind_words, node->kind));
    if (node->shift)
        fprintf(output, " shift=%u", node->shift);
    if (node->vector_bytes)
        fprintf(output, " bytes=%u", node->vector_bytes);
    if (node->widening)
        fprintf(output, " widening=%u", node->widening);
    if (node->alias != ALIAS_NONE)
        fprintf(output, " alias=%u", node->alias);
    if (node->reason)
        fprintf(output, " reason=%s", word_for(reason_words, node->reason));
    for (const Word *flag = flag_words; flag->text; flag++) {
        if (node->flags & flag->value)
            fprintf(output, " %s", flag->text);
    }
}

static void print_remark(Graph *graph, const Node *node, FILE *output)
{
    if (node->op == IR_CALL)
        fprintf(output, " ; %s", oracle_method(graph->oracle, (MethodId){ (uint32_t)node->constant })->name);
    else if (node->op == IR_NEW && node->inputs[0]->op == IR_CLASS &&
             oracle_class(graph->oracle, node_class(node->inputs[0]))->name)
        fprintf(output, " ; %s", oracle_class(graph->oracle, node_class(node->inputs[0]))->name);
}

static void print_node(Graph *graph, const Node *node, FILE *output)
{
    if (node->type == TYPE_VOID)
        fprintf(output, "  %s", operation_table[node->op].text);
    else
        fprintf(output, "  v%u = %s %s", node->id, operation_table[node->op].text,
                word_for(type_words, node->type));
    if (node_is(node, IS_TEST) && (node->relation & WHEN_ORDERED))
        fprintf(output, " %s", word_for(relation_words, node->relation & WHEN_ORDERED));
    if (node->relation & ~WHEN_ORDERED)
        fprintf(output, " %s", word_for(relation_words, node->relation & ~WHEN_ORDERED));
    for (uint32_t i = 0; i < node->input_count; i++)
        print_value(node->inputs[i], output);
    print_attributes(node, output);
    print_state(node->state, output);
    if (node_is(node, IS_TERMINATOR)) {
        fputs(node->block->successors.count ? " ->" : "", output);
        VECTOR_FOR_EACH (successor, &node->block->successors)
            fprintf(output, " b%u", (*successor)->id);
        VECTOR_FOR_EACH (index, &node->block->cases)
            fprintf(output, " case=%u", *index);
    }
    print_remark(graph, node, output);
    fputc('\n', output);
}

void graph_print(Graph *graph, FILE *output)
{
    VECTOR_FOR_EACH (entry, &graph->blocks) {
        const Block *block = *entry;
        fprintf(output, "b%u%s", block->id, block->predecessors.count ? " <-" : "");
        VECTOR_FOR_EACH (predecessor, &block->predecessors)
            fprintf(output, " b%u", (*predecessor)->id);
        if (block->probability != 1)
            fprintf(output, " probability=%g", block->probability);
        print_state(block->entry_state, output);
        fprintf(output, " ; frequency %.3g%s\n", block->frequency,
                block_is_loop_header(block) ? ", loop" : "");
        VECTOR_FOR_EACH (phi, &block->phis)
            print_node(graph, *phi, output);
        VECTOR_FOR_EACH (node, &block->nodes)
            print_node(graph, *node, output);
    }
}
