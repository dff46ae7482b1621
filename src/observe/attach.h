/* attach.h: the socket through which jcmd, jstack, jmap, jinfo and the Attach API reach a running VM. */
#pragma once

/* On SIGQUIT. True if a tool has left its mark, so that the signal was no request for a thread dump. */
bool attach_answer_signal(void);

/* For StartAttachListener. */
void attach_start_listening(void);
