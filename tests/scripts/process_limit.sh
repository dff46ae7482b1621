#!/usr/bin/env bash
# Under MaxProcessMemory, each kind of leak gets an error that says where the memory went, within the limit.
# not sanitized: the sanitizer's memory is outside the limit
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

cat >Leak.java <<'JAVA'
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.util.ArrayList;
import java.util.concurrent.locks.LockSupport;

public class Leak extends ClassLoader {
    static byte[] bytes;

    static Object make(String kind) {
        return switch (kind) {
            case "objects" -> new Object[10];
            case "arrays" -> new byte[1 << 20];
            case "buffers" -> ByteBuffer.allocateDirect(50_000);
            case "classes" -> new Leak().defineClass("Leak", bytes, 0, bytes.length);
            default -> Thread.ofPlatform().daemon().start(() -> { while (true) LockSupport.park(); });
        };
    }

    public static void main(String[] arguments) throws Exception {
        bytes = Files.readAllBytes(Path.of("Leak.class"));
        for (int i = 0; i < 10_000; i++) make("buffers");
        var leaked = new ArrayList<Object>();
        try {
            while (true) leaked.add(make(arguments[0]));
        } catch (OutOfMemoryError error) {
            leaked = null;
            System.out.println(error.getMessage());
        }
        for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
            if (line.startsWith("VmHWM:")) System.err.println(line.split("\\s+")[1]);
        }
    }
}
JAVA
"$javac" Leak.java
for kind in objects arrays buffers classes threads; do
    "$java" -XX:MaxProcessMemory=200m Leak $kind >message 2>peak || true
    expect 0 "at its limit of 200 MB (MaxProcessMemory), with " cat message
    peak=$(($(<peak) / 1024))
    echo "$kind reached $peak MB"
    ((peak < 200 && peak > 130))
done
expect 1 "MaxProcessMemory must be 48m or more" "$java" -XX:MaxProcessMemory=1m Leak
