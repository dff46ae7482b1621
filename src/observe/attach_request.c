#include "observe/attach_request.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

bool attach_read_request(int client, char *text, const char *strings[REQUEST_STRINGS])
{
    uint32_t count = 0;
    strings[0] = text;
    for (size_t size = 0; size < REQUEST_LIMIT;) {
        ssize_t received = recv(client, text + size, REQUEST_LIMIT - size, 0);
        if (received <= 0 && (received == 0 || errno != EINTR))
            return false;
        for (; received > 0; received--) {
            if (text[size++] != '\0')
                continue;
            if (++count == REQUEST_STRINGS || strcmp(text, "1") != 0)
                return true;
            strings[count] = text + size;
        }
    }
    return false;
}
