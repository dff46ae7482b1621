/* broken.c: ways for native code to break the process. Preloaded, so that it can make malloc fail. */
#include <jni.h>

void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");

static volatile jboolean is_out_of_memory;
static volatile jboolean is_heap_corrupt;
static volatile int *volatile nowhere;

static jboolean can_allocate(void)
{
    if (is_heap_corrupt)
        *nowhere = 0;
    return !is_out_of_memory;
}

void *malloc(size_t size)
{
    return can_allocate() ? real_malloc(size) : NULL;
}

void *calloc(size_t count, size_t size)
{
    return can_allocate() ? real_calloc(count, size) : NULL;
}

static int overflow(const volatile int *depth)
{
    return *depth < 0 ? 0 : 1 + overflow(&(int){ *depth + 1 });
}

JNIEXPORT void Java_Fault_breakDown(JNIEnv *env, jclass class, jchar how)
{
    (void)env;
    (void)class;
    if (how == 's')
        overflow(&(int){ 0 });
    if (how == 'j')
        ((void (*)(void))nowhere)();
    is_out_of_memory = how == 'm';
    is_heap_corrupt = how == 'c';
    *nowhere = 0;
}
