/* heap_histogram.h: how many objects and bytes each class has, in the columns that jmap prints. */
#pragma once

#include "thread/thread.h"

#include <stdio.h>

/* Pauses the program meanwhile. */
void heap_print_histogram(Thread *thread, FILE *output);
