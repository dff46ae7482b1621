/* lookup.c: jit/leaf_lookup.h, over the tables that the other files here declare. */
#include "base/flags.h"
#include "jit/leaf/leaf.h"
#include "jit/processor.h"
#include "jit/routine_stubs.h"

/* The linker defines these. */
extern const LeafTable first_leaf_table[] __asm__("__start_leaf_tables");
extern const LeafTable end_of_leaf_tables[] __asm__("__stop_leaf_tables");

static bool is_usable(const LeafTable *table)
{
    return !table->features ||
           (flags.UseCompiler && flags.UseLeafRoutines && !(table->features & ~cpu_features_in_use()));
}

static bool is_for(const LeafTable *table, const Class *class)
{
    return table->class_length == class->name->length && symbol_is(class->name, table->class) &&
           is_usable(table);
}

/* A class's methods come one after the other, and few classes have a table. */
static const LeafTable *first_table_for(const Class *class)
{
    static thread_local const Class *latest_class;
    static thread_local const LeafTable *latest_table;
    if (latest_class != class) {
        latest_class = class;
        latest_table = first_leaf_table;
        while (latest_table != end_of_leaf_tables && !is_for(latest_table, class))
            latest_table++;
    }
    return latest_table;
}

CodeAddress leaf_routine_for(const Method *method)
{
    for (const LeafTable *table = first_table_for(method->holder); table != end_of_leaf_tables; table++) {
        if (!method->holder->is_trusted || !is_for(table, method->holder))
            continue;
        for (const LeafRoutine *routine = table->routines; routine != table->routines + table->count;
             routine++) {
            if (symbol_is(method->name, routine->name) &&
                symbol_is(method->descriptor, routine->descriptor) && (!table->prepare || table->prepare())) {
                *routine->method = method_narrow(method);
                return (CodeAddress)routine->function;
            }
        }
    }
    return nullptr;
}
