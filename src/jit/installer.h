/* installer.h: turns what a compilation produced into code that runs. */
#pragma once

#include "code/code_record.h"
#include "jit/live_oracle.h"

typedef enum : uint8_t {
    INSTALL_DONE,
    INSTALL_STALE, /* an assumption no longer holds; another try may succeed */
    INSTALL_TOO_LARGE,
    INSTALL_FRAME_TOO_WIDE, /* entering or leaving it might overrun the stack */
    INSTALL_NO_ROOM,
} InstallVerdict;

/* No safepoint. On success the code has replaced what the method had at that tier. */
InstallVerdict install_code(const Compilation *compilation, const LiveOracle *live, uint32_t compile_id,
                            InstalledCode **installed);
