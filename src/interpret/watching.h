/* watching.h: switching the interpreter's calls of agents_before_instruction on and off. */
#pragma once

/* In a pause. */
void interpreter_watch_instructions(bool is_watching);
