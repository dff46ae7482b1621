#!/usr/bin/env bash
# The VM keeps class files packed. An agent that retransforms a class still gets the file's exact bytes.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

cat >Compare.java <<'JAVA'
import java.io.File;
import java.lang.instrument.*;
import java.nio.file.*;
import java.security.ProtectionDomain;
import java.util.*;

public class Compare implements ClassFileTransformer {
    record Mixed(long big, double real, String text) {
        static final Mixed ONE = new Mixed(1L << 40, 0.1, "java/lang/StringBuilder");
        static final Runnable LAMBDA = () -> System.out.println("déjà vu \0 " + ONE + 3.5f + 100_000);
    }

    static Instrumentation instrumentation;
    static final Map<String, byte[]> SEEN = new TreeMap<>();

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (old != null) {
            SEEN.put(name, bytes);
        }
        return null;
    }

    public static void main(String[] args) throws Exception {
        String[] files = new File(".").list((folder, name) -> name.endsWith(".class"));
        var classes = new ArrayList<Class<?>>();
        for (String file : files) {
            classes.add(Class.forName(file.replace(".class", ""), false, Compare.class.getClassLoader()));
        }
        instrumentation.addTransformer(new Compare(), true);
        instrumentation.retransformClasses(classes.toArray(Class[]::new));
        for (var entry : SEEN.entrySet()) {
            if (!Arrays.equals(entry.getValue(), Files.readAllBytes(Path.of(entry.getKey() + ".class")))) {
                throw new AssertionError(entry.getKey() + " differs");
            }
        }
        System.out.println(SEEN.size() == files.length ? "all the same" : "some not seen");
    }
}
JAVA
"$javac" -g -encoding UTF-8 -d . Compare.java "$project"/bench/programs/*.java
printf 'Premain-Class: Compare\nCan-Retransform-Classes: true\n' >manifest
"$image/bin/jar" --create --file agent.jar --manifest manifest Compare.class
expect 0 'all the same' "$java" -javaagent:agent.jar Compare
