/* agent.h: the JDK's agent, through which other processes reach the management beans. */
#pragma once

#include "thread/thread.h"

/* For ManagementServer, once the VM has started. False with an exception. */
bool management_start_agent(Thread *thread);
