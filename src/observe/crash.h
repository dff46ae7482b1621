/* crash.h: faults. Those that compiled code expects become exceptions, and the rest a report. */
#pragma once

void crash_install_handlers(void);
