/* jni_table.c: the table itself, and its entries about the VM as a whole. */
#include "jdk/jni_table.h"

struct JNINativeInterface_ jni_functions;

bool jni_supports_version(jint version)
{
    static const jint versions[] = { JNI_VERSION_1_1, JNI_VERSION_1_2, JNI_VERSION_1_4, JNI_VERSION_1_6,
                                     JNI_VERSION_1_8, JNI_VERSION_9,   JNI_VERSION_10,  JNI_VERSION_19,
                                     JNI_VERSION_20,  JNI_VERSION_21,  JNI_VERSION_24 };
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        if (versions[i] == version)
            return true;
    }
    return false;
}

static jint get_version(JNIEnv *)
{
    return JNI_VERSION_24;
}

static jint get_java_vm(JNIEnv *, JavaVM **vm)
{
    *vm = &the_java_vm;
    return JNI_OK;
}

JNI_ENTRIES
{
    jni_functions.GetVersion = get_version;
    jni_functions.GetJavaVM = get_java_vm;
}
