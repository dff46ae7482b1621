#!/usr/bin/env bash
# What the flags ask for when the heap runs out. The dump is read back, record by record.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

cat >Fill.java <<'JAVA'
public class Fill {
    record Link(Link next, long[] load) {}
    static Link chain;
    public static void main(String[] arguments) {
        while (true) {
            chain = new Link(chain, new long[] {0x5265707269736521L, 1, 2, 3, 4, 5, 6, 7});
        }
    }
}
JAVA
cat >ReadDump.java <<'JAVA'
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.util.*;
public class ReadDump {
    static final int[] SIZES = {0, 0, 8, 0, 1, 2, 4, 8, 1, 2, 4, 8};
    static ByteBuffer in;
    static void skip(int count) { in.position(in.position() + count); }
    public static void main(String[] arguments) throws Exception {
        in = ByteBuffer.wrap(Files.readAllBytes(Path.of(arguments[0]))).position(31);
        Set<Long> objects = new HashSet<>(), named = new HashSet<>();
        int marked = 0;
        while (in.hasRemaining()) {
            int tag = in.get(), length = (int) in.getLong(), end = in.position() + length;
            while (tag == 0x1C && in.position() < end) {
                int item = in.get() & 0xFF;
                (item >= 0x20 && item <= 0x23 ? objects : named).add(in.getLong());
                switch (item) {
                    case 0x01, 0x03, 0x08 -> skip(8);
                    case 0x20 -> {
                        skip(58);
                        for (int i = in.getChar(); i > 0; i--) { skip(8); skip(SIZES[in.get()]); }
                        skip(in.getChar() * 9);
                    }
                    case 0x21 -> { skip(4); named.add(in.getLong()); skip(in.getInt()); }
                    case 0x22 -> { for (int i = (int) in.getLong(); i >= 0; i--) named.add(in.getLong()); }
                    case 0x23 -> {
                        int size = (int) in.getLong() * SIZES[in.get()];
                        marked += size == 64 && in.getLong(in.position()) == 0x5265707269736521L ? 1 : 0;
                        skip(size);
                    }
                    default -> Objects.checkIndex(List.of(0x05, 0xFF).indexOf(item), 2);
                }
            }
            in.position(end);
        }
        named.remove(0L);
        System.out.println("closed=" + objects.containsAll(named) + " full=" + (marked > 20_000));
    }
}
JAVA
"$javac" Fill.java ReadDump.java
ulimit -c 0

expect 3 "Terminating due to java.lang.OutOfMemoryError: Java heap space" "$java" -Xmx8m -XX:+ExitOnOutOfMemoryError Fill
expect 134 "Aborting due to java.lang.OutOfMemoryError" "$java" -Xmx8m -XX:+CrashOnOutOfMemoryError -XX:ErrorFile=report Fill
expect 0 "Fill.main" cat report
expect 137 "Executing" "$java" -Xmx8m "-XX:OnOutOfMemoryError=kill -9 %p" Fill
mkdir dumps
expect 1 "Heap dump file created" "$java" -Xmx8m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=dumps Fill
expect 0 "closed=true full=true" "$java" ReadDump dumps/java_pid*.hprof
mkdir compressed
expect 1 "Heap dump file created" "$java" -Xmx8m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=compressed \
    -XX:HeapDumpGzipLevel=1 Fill
gunzip compressed/java_pid*.hprof.gz
expect 0 "closed=true full=true" "$java" ReadDump compressed/java_pid*.hprof
