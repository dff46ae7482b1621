#!/usr/bin/env bash
# Properties that also mean something to the VM, text that is not UTF-8, and a very long class path.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

cat >Show.java <<'JAVA'
public class Show {
    public static void main(String[] keys) {
        for (String key : keys) {
            System.getProperty(key).chars().forEach(c -> System.out.print(c < 128 ? (char) c : "<" + Integer.toHexString(c) + ">"));
            System.out.print(";");
        }
    }
}
JAVA
"$javac" Show.java

expect 0 "mixed mode, sharing;/elsewhere;" "$java" -Djava.home=/elsewhere Show java.vm.info java.home
expect 0 "/lib:/elsewhere;" "$java" -Dsun.boot.library.path=/elsewhere Show sun.boot.library.path
expect 0 "Ignoring -Djdk.module.addmods.0" "$java" -Djdk.module.addmods.0=absent Show
expect 0 "Ignoring -Djdk.module.limitmods" "$java" -Djdk.module.limitmods=absent Show
expect 0 "kept;" "$java" -Djdk.module.pathos=kept Show jdk.module.pathos
expect 0 "Ignoring option --illegal-access=permit" "$java" --illegal-access=permit Show
expect 0 "Reprise" "$java" -Xinternalversion

expect 0 "<e9><d83d><de00>;" env LC_ALL=C.UTF-8 "$java" -Dtext=é😀 Show text
expect 0 "<fffd>a;" env LC_ALL=C.UTF-8 "$java" -Dtext=$'\xe9a' Show text
expect 0 "<fffd><fffd>;" env LC_ALL=C "$java" -Dtext=é Show text

# One argument of a command holds at most 128 KB.
printf -- '-cp .' >long_path
printf ':absent/%0200d.jar' {1..700} >>long_path
expect 0 "creation is complete" "$java" -XX:AOTCacheOutput=long.aot @long_path Show
