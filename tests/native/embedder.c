/* A program that has a signal handler of its own, and runs Embedded in a VM that it creates. */
#include <jni.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static sigjmp_buf recovery;

static void recover(int)
{
    siglongjmp(recovery, 1);
}

static void note_exit(jint status)
{
    printf("exit hook %d\n", status);
}

static jsize count_vms(void)
{
    JavaVM *vm = nullptr;
    jsize count = 0;
    JNI_GetCreatedJavaVMs(&vm, 1, &count);
    return count;
}

/* The argument is "early" or "late", for when the handler is installed, or "exit". */
int main(int, char **arguments)
{
    struct sigaction action = { .sa_handler = recover };
    bool is_late = strcmp(arguments[1], "late") == 0;
    if (!is_late)
        sigaction(SIGSEGV, &action, nullptr);
    JavaVMOption options[] = { { "-Djava.class.path=.", nullptr },
                               { "-Xbatch", nullptr },
                               { "exit", (void *)note_exit } };
    JavaVMInitArgs request = { JNI_VERSION_24, 3, options, false };
    JavaVM *vm = nullptr;
    JNIEnv *env = nullptr;
    if (JNI_CreateJavaVM(&vm, (void **)&env, &request) != JNI_OK)
        return 1;
    if (is_late)
        sigaction(SIGSEGV, &action, nullptr);

    jclass class = (*env)->FindClass(env, "Embedded");
    jmethodID run = (*env)->GetStaticMethodID(env, class, "run", "(Z)I");
    printf("%d nulls, ", (*env)->CallStaticIntMethod(env, class, run, strcmp(arguments[1], "exit") == 0));
    if (sigsetjmp(recovery, true) == 0)
        *(volatile int *)sizeof(int) = 0; // NOLINT(clang-analyzer-core.FixedAddressDereference)
    JavaVM *second = nullptr;
    printf("second %d, %d running, ", JNI_CreateJavaVM(&second, (void **)&env, &request), count_vms());
    (*vm)->DestroyJavaVM(vm);
    printf("then %d\n", count_vms());
    return 0;
}
