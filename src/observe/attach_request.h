/* attach_request.h: reading what a tool sends to the attach socket. Needs no VM. */
#pragma once

#include "base/check.h"

constexpr size_t REQUEST_LIMIT = 16 * KILOBYTE;
constexpr uint32_t REQUEST_STRINGS = 5;

/* Reads into `text`, which has REQUEST_LIMIT bytes. Stops after the first string unless that is "1". False if
 * the request is cut short, too long or too slow. */
bool attach_read_request(int client, char *text, const char *strings[REQUEST_STRINGS]);
