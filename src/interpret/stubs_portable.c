/* stubs_portable.c: with no machine code on the Java stack there is nothing to cross to. The stubs are only
 * marks. */
#include "base/variant.h"
#include "code/stubs.h"
#include "interpret/transfer.h"

const bool vm_is_portable = true;

const uint8_t stub_interpret[] = "interpret";
const uint8_t stub_return_to_interpreter[] = "return to the interpreter";
const uint8_t stub_resume[] = "resume";

void stub_run_java(Thread *thread, FrameLink *frame, MethodBody *body)
{
    CHECK(interpreter_begin(thread, frame, body) == TRANSFER_EXIT);
}

void stub_prepare_archived_entry(void)
{
}
