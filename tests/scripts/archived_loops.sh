#!/usr/bin/env bash
# A method that has only a loop version in the archive is still compiled whole when it is called often.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

cat >Sums.java <<'JAVA'
public class Sums {
    static long sum(int count) {
        long total = 0;
        for (int i = 0; i < count; i++) {
            total += total >> 3 ^ i;
        }
        return total;
    }

    public static void main(String[] args) {
        int count = Integer.parseInt(args[1]);
        long total = 0;
        for (int calls = Integer.parseInt(args[0]); calls > 0; calls--) {
            total += sum(count);
        }
        System.out.println(total);
    }
}
JAVA
"$javac" Sums.java
"$java" -Xbatch -XX:AOTCacheOutput=sums.aot Sums 4 2000000 >/dev/null
"$java" -Xbatch -XX:AOTCache=sums.aot -XX:+PrintCompilation Sums 20000 100 >log
grep -q 'Sums::sum @ .*from the archive' log
grep -qE ' 4 +Sums::sum \(' log
