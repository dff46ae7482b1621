/* sabotage.c: a wrong pass, for trying out `reprise bisect`. It runs only on CompileCommand=Sabotage. */
#include "compiler/passes/passes.h"

void sabotage(Graph *graph)
{
    if (!graph->compilation->request.is_sabotaged)
        return;
    VECTOR_FOR_EACH (block, &graph->blocks) {
        VECTOR_FOR_EACH (node, &(*block)->nodes) {
            if ((*node)->op == IR_XOR)
                (*node)->op = IR_OR;
            else if ((*node)->op == IR_BIT_COUNT && (*node)->inputs[0]->type == TYPE_INT)
                (*node)->op = IR_REVERSE_BYTES; /* a fault that needs one feature of the processor */
        }
    }
}
