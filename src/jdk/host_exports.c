/* host_exports.c: what the JDK's native libraries ask of the VM for their own needs. */
#include "base/flags.h"
#include "jdk/jni_table.h"
#include "jdk/support.h"
#include "jdk/thread_registry.h"
#include "jdk/threads.h"

#include <dlfcn.h>
#include <stdarg.h>

JNIEXPORT void *JVM_LoadLibrary(const char *path, jboolean throws)
{
    void *library = dlopen(path, RTLD_LAZY);
    if (library || !throws)
        return library;
    ENTER_VM(thread_jni(current_thread));
    throw_new(thread, EXCEPTION_UNSATISFIED_LINK, "%s: %s", path, dlerror());
    return nullptr;
}

JNIEXPORT void JVM_UnloadLibrary(void *library)
{
    dlclose(library);
}

JNIEXPORT void *JVM_FindLibraryEntry(void *library, const char *name)
{
    return dlsym(library, name);
}

JNIEXPORT void *JVM_LoadZipLibrary(void)
{
    Dl_info self;
    CHECK(dladdr((const void *)JVM_LoadZipLibrary, &self));
    SCRATCH_ARENA(arena);
    int folder_length = (int)(strrchr(self.dli_fname, '/') - self.dli_fname);
    return dlopen(arena_format(&arena, "%.*s/../libzip.so", folder_length, self.dli_fname), RTLD_LAZY);
}

JNIEXPORT jboolean JVM_IsSupportedJNIVersion(jint version)
{
    return jni_supports_version(version);
}

JNIEXPORT jboolean JVM_IsStaticallyLinked(void)
{
    return false;
}

JNIEXPORT jboolean JVM_IsUseContainerSupport(void)
{
    return flags.UseContainerSupport;
}

/* Decides only whether the library reports a container's metrics in place of the host's. */
JNIEXPORT jboolean JVM_IsContainerized(void)
{
    return flags.UseContainerSupport;
}

JNIEXPORT jboolean JVM_PrintWarningAtDynamicAgentLoad(void)
{
    return !flags_was_given("EnableDynamicAgentLoading");
}

JNIEXPORT char *JVM_NativePath(char *path)
{
    return path;
}

JNIEXPORT jint JVM_ActiveProcessorCount(void)
{
    return system_processor_count();
}

JNIEXPORT jlong JVM_NanoTime(JNIEnv *, jclass)
{
    return system_monotonic_nanoseconds();
}

JNIEXPORT jlong JVM_MaxObjectInspectionAge(void)
{
    return (system_nanoseconds_since_start() - heap_last_full_collection_time()) / 1000000;
}

JNIEXPORT jobjectArray JVM_GetAllThreads(JNIEnv *env, jclass)
{
    ENTER_VM(env);
    return object_to_jni(thread, library_all_threads(thread));
}

JNIEXPORT Mutex *JVM_RawMonitorCreate(void)
{
    Mutex *mutex = memory_allocate(MEMORY_OTHER, sizeof *mutex);
    *mutex = (Mutex)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    return mutex;
}

JNIEXPORT void JVM_RawMonitorDestroy(Mutex *mutex)
{
    memory_release(MEMORY_OTHER, mutex, sizeof *mutex);
}

JNIEXPORT jint JVM_RawMonitorEnter(Mutex *mutex)
{
    return pthread_mutex_lock(mutex);
}

JNIEXPORT void JVM_RawMonitorExit(Mutex *mutex)
{
    pthread_mutex_unlock(mutex);
}

/* Unlike C's, these return -1 if the text was cut short. */
JNIEXPORT int jio_vsnprintf(char *text, size_t size, const char *format, va_list values)
{
    if ((intptr_t)size <= 0)
        return -1;
    int length = vsnprintf(text, size, format, values);
    return (size_t)length < size ? length : -1;
}

JNIEXPORT int jio_snprintf(char *text, size_t size, const char *format, ...)
{
    va_list values;
    va_start(values);
    int length = jio_vsnprintf(text, size, format, values);
    va_end(values);
    return length;
}

JNIEXPORT int jio_vfprintf(FILE *output, const char *format, va_list values)
{
    return vfprintf(output, format, values);
}

JNIEXPORT int jio_fprintf(FILE *output, const char *format, ...)
{
    va_list values;
    va_start(values);
    int length = vfprintf(output, format, values);
    va_end(values);
    return length;
}
