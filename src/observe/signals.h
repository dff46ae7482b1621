/* signals.h: the signals that other processes send. */
#pragma once

/* After initPhase3: starts the thread that passes them on to Java, or answers SIGQUIT. */
void signals_start_dispatcher(void);
