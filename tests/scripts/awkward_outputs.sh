#!/usr/bin/env bash
# Files that the VM and the tools write: into pipes, past a killed run's leftovers, and beside other writers.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

cat >Output.java <<'JAVA'
import java.io.FileOutputStream;
import java.nio.file.*;

public class Output {
    public static void main(String[] arguments) throws Exception {
        if (arguments[0].equals("crash")) {
            jdk.internal.misc.Unsafe.getUnsafe().putInt(1L << 62, 0);
        } else if (arguments[0].equals("truncate")) {
            System.gc();
            new FileOutputStream("gc.log").close();
            System.gc();
        } else {
            // In a container, each run has the same thread ids.
            Path task = Path.of("/proc/thread-self").toRealPath().getFileName();
            Files.createFile(Path.of("heap.hprof." + task + ".part"));
            System.out.println(new long[1 << 28].length);
        }
    }
}
JAVA
exports=--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
"$javac" "$exports" Output.java
ulimit -c 0

# Nobody reads the VM's output, or the pipe that ErrorFile names.
mkfifo full unread
exec 3<>full
dd if=/dev/zero of=full bs=4096 oflag=nonblock 2>/dev/null || true
status=0
timeout -s KILL 20 "$java" "$exports" -XX:ErrorFile=unread -XX:-CreateCoredumpOnCrash Output crash >&3 2>&3 || status=$?
[[ $status == 1 ]]
grep -q '^END\.' hs_err_pid*.log

expect 1 "Heap dump file created" "$java" -Xmx16m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=heap.hprof Output dump

mkfifo pipe
exec 4<>pipe
expect 0 "" "$java" -XX:+UnlockDiagnosticVMOptions -XX:CICrashAt=1 -XX:ReplayDataFile=pipe -Xcomp -XX:CompileOnly=java.lang.Object::* -version
[[ -p pipe ]]
read -r -t 5 -u 4 line
[[ $line == "reprise replay "* ]]

# As logrotate's copytruncate does.
"$java" -Xlog:gc:gc.log Output truncate
[[ $(head -c 1 gc.log | tr '\0' 0) == '[' ]]
echo earlier >all.log
"$java" -Xlog:gc:/dev/stdout Output truncate >>all.log
[[ $(head -n 1 all.log) == earlier ]]

expect 0 "Pause Full" "$java" '-Xlog:gc:#1' Output truncate
"$java" -Xlog:gc=off:second.log '-Xlog:gc:#2' Output truncate
grep -q "Pause Full" second.log
expect 1 "Invalid output index '#2'" "$java" '-Xlog:gc:#2' -version

mkdir chunks
touch chunks/empty.jfr
echo precious >old.jfr
expect 1 "no flushed data" "$reprise" salvage chunks old.jfr
[[ $(<old.jfr) == precious ]]

# A script's unset variable leaves a flag empty.
expect 0 "" "$java" -XX:CompileCommandFile= -XX:CompilerDirectivesFile= -XX:CompilationMode= -version
expect 0 "" "$java" -XX:MaxHeapSize=0X10000000 '-XX:CompileCommand=MemLimit,*.*,8g' -version
