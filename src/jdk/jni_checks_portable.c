/* jni_checks_portable.c: C cannot pass a call on with its variable arguments, so -Xcheck:jni is refused at
 * launch. */
#include <stdint.h>

const uint8_t jni_checking_entries[] = "absent";
