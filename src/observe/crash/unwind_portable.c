/* unwind_portable.c: every C frame has unwind tables here, so the first walk has shown them all. */
#include <stdint.h>
#include <unwind.h>

void unwind_from_java_entry(const uint8_t *c_stack_pointer, _Unwind_Trace_Fn trace, void *argument);

void unwind_from_java_entry(const uint8_t *, _Unwind_Trace_Fn, void *)
{
}
