/* flag_reports.c: the flag table as text. */
#include "base/flags.h"
#include "base/vector.h"

void flags_print(FILE *output)
{
    static const char *const type_names[] = { "bool", "intx", "size_t", "double", "ccstr", "ccstrlist" };
    SCRATCH_ARENA(scratch);
    FlagViews views = flags_list(&scratch);
    fputs("[Global flags]\n", output);
    VECTOR_FOR_EACH (view, &views) {
        fprintf(output, "%9s %-40s = %-30s {%s} {%s}\n", type_names[view->type], view->name, view->value,
                view->treatment == FLAG_IS_IGNORED ? "ignored" : "product",
                view->origin != FLAG_BY_DEFAULT ? "command line" : "default");
    }
}

void flags_print_given(FILE *output)
{
    SCRATCH_ARENA(scratch);
    FlagViews views = flags_list(&scratch);
    VECTOR_FOR_EACH (view, &views) {
        if (view->origin != FLAG_BY_DEFAULT && view->type == FLAG_TYPE_BOOLEAN)
            fprintf(output, "-XX:%c%s ", *view->value == 't' ? '+' : '-', view->name);
        else if (view->origin != FLAG_BY_DEFAULT)
            fprintf(output, "-XX:%s=%s ", view->name, view->value);
    }
    fputc('\n', output);
}

static void print_names(FILE *output, FlagViews views, FlagTreatment treatment, const char *introduction)
{
    constexpr int32_t WIDTH = 90;
    fprintf(output, "\n%s\n\n   ", introduction);
    int32_t column = 0;
    VECTOR_FOR_EACH (view, &views) {
        if (view->treatment != treatment)
            continue;
        if (column > WIDTH) {
            fputs("\n   ", output);
            column = 0;
        }
        column += fprintf(output, " %s", view->name);
        if (treatment == FLAG_IS_FIXED)
            column += fprintf(output, "=%s", view->value);
    }
    fputc('\n', output);
}

void flags_print_reference(FILE *output)
{
    SCRATCH_ARENA(scratch);
    FlagViews views = flags_list(&scratch);
    fputs("# Flags\n\n`./dev docs` writes this page from the flag table. Each flag takes `-XX:`. An empty "
          "text is the default.\n\n"
          "| Flag | Default | Effect |\n|---|---|---|\n",
          output);
    VECTOR_FOR_EACH (view, &views) {
        if (view->treatment == FLAG_IS_HONOURED)
            fprintf(output, "| `%s` | %s | %s |\n", view->name, view->value, view->help);
    }
    print_names(output, views, FLAG_IS_FIXED,
                "## Fixed\n\nThese describe Reprise to libraries that ask. Setting one changes nothing.");
    print_names(output, views, FLAG_IS_UNBUILT, "## Not built\n\nThese are refused by name.");
    print_names(output, views, FLAG_IS_IGNORED,
                "## Ignored\n\nThese HotSpot flags are accepted and do nothing. Each reads back as it was "
                "given, or else as false, 0 or empty.");
}
