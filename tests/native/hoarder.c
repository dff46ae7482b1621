/* The native methods of Hoarder.java, which take all that they can get. */
#include <jni.h>
#include <stdlib.h>

typedef struct Block {
    struct Block *older;
} Block;

static Block *newest;

JNIEXPORT void Java_Hoarder_takeAllMemory(JNIEnv *, jclass)
{
    for (size_t size = 1 << 30; size >= sizeof(Block); size /= 4) {
        for (Block *block; (block = malloc(size)); newest = block)
            block->older = newest;
    }
}

JNIEXPORT void Java_Hoarder_freeAllMemory(JNIEnv *, jclass)
{
    for (Block *older; newest; newest = older) {
        older = newest->older;
        free(newest);
    }
}

JNIEXPORT void Java_Hoarder_copyElements(JNIEnv *env, jclass, jbyteArray array)
{
    jbyte *copy = (*env)->GetByteArrayElements(env, array, nullptr);
    if (copy)
        (*env)->ReleaseByteArrayElements(env, array, copy, JNI_ABORT);
}

JNIEXPORT void Java_Hoarder_leakGlobals(JNIEnv *env, jclass class)
{
    while ((*env)->NewWeakGlobalRef(env, class))
        continue;
}

JNIEXPORT void Java_Hoarder_leakLocals(JNIEnv *env, jclass class)
{
    while ((*env)->EnsureLocalCapacity(env, 1) == JNI_OK)
        (*env)->NewLocalRef(env, class);
}
