#include "observe/crash/post_mortem.h"

#include "code/stubs.h"

PostMortem post_mortem = { .mark = POST_MORTEM_MARK,
                           .self = &post_mortem,
                           .version = REPRISE_VERSION,
                           .layout = POST_MORTEM_LAYOUT,
                           .first_thread = &first_thread,
                           .all_code = &all_code,
                           .tasks_in_flight = &tasks_in_flight,
                           .return_to_interpreter = stub_return_to_interpreter };
