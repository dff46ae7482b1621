#!/usr/bin/env bash
# The launcher's ways to name a program, and the options that reach the VM.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

mkdir -p "my sources/demo"
echo 'module demo {}' >"my sources/module-info.java"
cat >"my sources/demo/Main.java" <<'JAVA'
package demo;
public class Main {
    public static void main(String[] arguments) throws Exception {
        boolean asserts = false;
        assert asserts = true;
        boolean isOpen = String.class.getDeclaredField("value").trySetAccessible();
        System.out.println("module=" + Main.class.getModule().getName() + " asserts=" + asserts + " open=" + isOpen
                + " greeting=" + System.getProperty("greeting") + " small=" + (Runtime.getRuntime().maxMemory() <= 32 << 20));
        if (arguments.length > 0) {
            System.exit(Integer.parseInt(arguments[0]));
        }
    }
}
JAVA
"$javac" -d "my classes" "my sources/module-info.java" "my sources/demo/Main.java"
"$image/bin/jar" --create --file demo.jar --main-class demo.Main -C "my classes" .

expect 0 "92 solutions on Reprise" "$java" "$project/examples/Queens.java"
expect 0 "module=null asserts=false open=false greeting=null small=false" "$java" -cp "my classes" demo.Main
expect 0 "module=demo" "$java" -p demo.jar -m demo
expect 7 "module=null" "$java" -jar demo.jar 7
expect 0 "greeting=a=b c small=true" "$java" "-Dgreeting=a=b c" -Xms8m -Xmx32m -Xss512k -jar demo.jar
expect 0 "asserts=true" "$java" -ea -jar demo.jar
expect 0 "asserts=true" "$java" -ea:demo... -jar demo.jar
expect 0 "asserts=false" "$java" -ea -da:demo.Main -jar demo.jar
expect 0 "open=true" "$java" --add-opens java.base/java.lang=demo -p demo.jar -m demo
expect 0 "greeting=from here" env "JAVA_TOOL_OPTIONS=-ea '-Dgreeting=from here'" "$java" -jar demo.jar
expect 0 "module=null" "$java" -Xbootclasspath/a:demo.jar demo.Main
expect 0 "interpreted mode" "$java" -Xint -version
expect 0 "module=null" "$java" -Xcomp -jar demo.jar
expect 0 "module=null" "$java" -XX:-TieredCompilation -Xbatch -jar demo.jar

expect 1 "Unrecognized VM option 'NoSuchFlag'" "$java" -XX:+NoSuchFlag -version
expect 1 "Improperly specified VM option 'TieredStopAtLevel=x'" "$java" -XX:TieredStopAtLevel=x -version
expect 1 "Unrecognized option: -Xnothing" "$java" -Xnothing -version
expect 1 "Invalid maximum heap size: -Xmx12q" "$java" -Xmx12q -version
expect 1 "Invalid maximum heap size: -Xmx0" "$java" -Xmx0 -version
expect 0 "VM option 'MaxHeapSize=64m'" "$java" -XX:+PrintVMOptions -XX:MaxHeapSize=64m -version
expect 0 "Reprise" "$java" -XX:+NoSuchFlag -XX:+IgnoreUnrecognizedVMOptions -version
expect 1 "Could not find or load main class Absent" "$java" Absent
