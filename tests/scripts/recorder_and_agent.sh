#!/usr/bin/env bash
# An event class goes on recording when an agent retransforms it, whether or not the agent changed it on loading.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

cat >Rewritten.java <<'JAVA'
import java.lang.instrument.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.security.ProtectionDomain;
import jdk.jfr.*;
import jdk.jfr.consumer.RecordingFile;

public class Rewritten implements ClassFileTransformer {
    static class Step extends Event {
        String word = "word-0";
    }

    static Instrumentation instrumentation;
    static volatile String word;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
        word = options;
        given.addTransformer(new Rewritten(), true);
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (word == null || !"Rewritten$Step".equals(name)) return null;
        return new String(bytes, StandardCharsets.ISO_8859_1).replace("word-0", word).getBytes(StandardCharsets.ISO_8859_1);
    }

    public static void main(String[] arguments) throws Exception {
        new Step().commit();
        instrumentation.retransformClasses(Step.class);
        try (Recording recording = new Recording()) {
            recording.start();
            word = "word-1";
            instrumentation.retransformClasses(Step.class);
            new Step().commit();
            word = null;
            instrumentation.retransformClasses(Step.class);
            new Step().commit();
            recording.dump(Path.of("steps.jfr"));
        }
        System.out.println(RecordingFile.readAllEvents(Path.of("steps.jfr")).stream()
                .filter(event -> event.hasField("word")).map(event -> event.getString("word")).toList());
    }
}
JAVA
"$javac" -d classes Rewritten.java
printf 'Premain-Class: Rewritten\nCan-Retransform-Classes: true\n' >manifest
"$image/bin/jar" --create --file agent.jar --manifest manifest -C classes .
expect 0 "[word-1, word-0]" "$java" -javaagent:agent.jar Rewritten
expect 0 "[word-1, word-0]" "$java" -javaagent:agent.jar=word-9 Rewritten
