/* notices.h: events that happen where no agent can be called, which a thread of their own then posts. */
#pragma once

void notices_start_if_wanted(void);
