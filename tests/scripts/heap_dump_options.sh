#!/usr/bin/env bash
# Heap dumps are compressed and replaced as jmap and jcmd ask, and stay whole under frames of a redefined class.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

cat >Dumped.java <<'JAVA'
import java.lang.instrument.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;

public class Dumped {
    static Instrumentation instrumentation;
    static Object[] kept = {new byte[3_000_000], new long[200_000], new Object[200_000], "word-0"};

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    public static void main(String[] arguments) throws Exception {
        String file = Files.readString(Path.of("Dumped.class"), StandardCharsets.ISO_8859_1);
        byte[] changed = file.replace(kept[3].toString(), "word-1").getBytes(StandardCharsets.ISO_8859_1);
        instrumentation.redefineClasses(new ClassDefinition(Dumped.class, changed));
        Files.createFile(Path.of("ready"));
        Thread.sleep(100_000);
    }
}
JAVA
cat >ReadFrames.java <<'JAVA'
import java.io.FileInputStream;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.zip.GZIPInputStream;

public class ReadFrames {
    public static void main(String[] arguments) throws Exception {
        ByteBuffer in = ByteBuffer.wrap(new GZIPInputStream(new FileInputStream(arguments[0])).readAllBytes());
        Set<Integer> classes = new HashSet<>(), framed = new HashSet<>();
        int tag = 0;
        for (int at = 31; at != in.limit(); at += 9 + in.getInt(at + 5)) {
            tag = in.get(at);
            if (tag == 2) classes.add(in.getInt(at + 9));
            if (tag == 4) framed.add(in.getInt(at + 41));
        }
        System.out.println("ended=" + (tag == 0x2C) + " frames=" + (!framed.isEmpty() && classes.containsAll(framed)));
    }
}
JAVA
"$javac" Dumped.java ReadFrames.java
printf 'Premain-Class: Dumped\nCan-Redefine-Classes: true\n' >manifest
"$image/bin/jar" --create --file agent.jar --manifest manifest Dumped.class
"$java" -javaagent:agent.jar Dumped &
target=$!
trap 'kill $target' EXIT
await test -e ready

expect 0 "Heap dump file created" "$image/bin/jmap" -dump:gz=1,file=first.gz $target
expect 0 "ended=true frames=true" "$java" ReadFrames first.gz

ask() {
    expect "$1" "$2" "$image/bin/jcmd" $target "${@:3}"
}
touch "second-$target.gz"
ask 1 "File exists" GC.heap_dump "second-%p.gz"
ask 0 "Heap dump file created" GC.heap_dump -overwrite -gz=2 -parallel=2 "second-%p.gz"
expect 0 "ended=true frames=true" "$java" ReadFrames "second-$target.gz"
mkfifo pipe
ask 1 "File exists" GC.heap_dump -overwrite pipe
ask 1 "out of range" GC.heap_dump -gz=10 third.gz
ask 0 "[-gz=LEVEL]" help GC.heap_dump
ask 0 "Dumped.main" Thread.print -l -e
