#!/usr/bin/env bash
# A C program creates and destroys the VM, and shares SIGSEGV with it.
# not sanitized: its own launcher lacks the sanitizer
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

cat >Embedded.java <<'JAVA'
public class Embedded {
    static int length(int[] array) {
        return array.length;
    }

    static int run(boolean exits) {
        if (exits) System.exit(7);
        int nulls = 0;
        for (int i = 1; i <= 50_000; i++) {
            try {
                length(i % 10_000 == 0 ? null : new int[1]);
            } catch (NullPointerException e) {
                nulls++;
            }
        }
        return nulls;
    }
}
JAVA
"$javac" Embedded.java
compile_c -o embedder "$project/tests/native/embedder.c" -L"$image/lib/server" -ljvm -Wl,-rpath,"$image/lib/server"
expect 0 "5 nulls, second -5, 1 running, then 0" ./embedder early
expect 0 "5 nulls, second -5, 1 running, then 0" env LD_PRELOAD="$image/lib/server/libjsig.so" ./embedder late
expect 7 "exit hook 7" ./embedder exit
