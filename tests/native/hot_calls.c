/* hot_calls.c: the native half of tests/scripts/hot_jni.sh. The narrow results have garbage above them. */
#include <jni.h>

#define NATIVE(Result, name, ...)                                                                      \
    JNIEXPORT Result Java_HotCalls_##name([[maybe_unused]] JNIEnv *env, [[maybe_unused]] jobject self, \
                                          __VA_ARGS__)
#define ECHO(name)                   \
    NATIVE(jlong, name, jlong value) \
    {                                \
        return value;                \
    }

ECHO(asBoolean)
ECHO(asByte)
ECHO(asChar)
ECHO(asShort)
ECHO(asInt)
ECHO(asLong)

NATIVE(jfloat, half, jfloat value)
{
    return value / 2;
}

NATIVE(jobject, choose, jint which, jobject a, jobject b, jobject c, jobject d, jobject e)
{
    const jobject all[] = { self, a, b, c, d, e, (*env)->NewStringUTF(env, "fresh") };
    if (which < 0)
        (*env)->ThrowNew(env, (*env)->FindClass(env, "java/lang/IllegalStateException"), "negative");
    return which < 0 ? (jobject)1 : all[which];
}

NATIVE(jobject, owner, jobject ignored)
{
    return ignored ? ignored : self;
}

NATIVE(jdouble, many, jbyte a, jdouble b, jshort c, jfloat d, jchar e, jdouble f, jlong g, jdouble h, jint i,
       jdouble j, jboolean k, jdouble l, jintArray m, jdouble n, jfloat o, jdouble p)
{
    jint length = m ? (*env)->GetArrayLength(env, m) : -1;
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * (jdouble)g + 8 * h + 9 * i + 10 * j + 11 * k +
           12 * l + 13 * length + 14 * n + 15 * o + 16 * p;
}
