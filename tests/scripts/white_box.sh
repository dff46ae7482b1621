#!/usr/bin/env bash
# WhiteBox steers the compilers and the collector, and only when its flag is given.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

cat >Steer.java <<'JAVA'
import java.lang.ref.SoftReference;
import java.lang.reflect.Method;
import jdk.test.whitebox.WhiteBox;

public class Steer {
    static final WhiteBox BOX = new WhiteBox();

    static int work(int x) {
        return x + 1;
    }

    static boolean isCallerDeoptimized(boolean deoptimizes) {
        if (deoptimizes) {
            BOX.deoptimizeAll();
        }
        return BOX.isFrameDeoptimized(2);
    }

    static boolean caller(boolean deoptimizes) {
        return isCallerDeoptimized(deoptimizes);
    }

    public static void main(String[] arguments) throws Exception {
        Method work = Steer.class.getDeclaredMethod("work", int.class);
        if (arguments.length > 0) {
            System.out.println(BOX.enqueueMethodForCompilation0(work, Integer.parseInt(arguments[0]), -1));
            return;
        }
        assert !BOX.isMethodCompiled0(work, false);
        for (int level : new int[] {3, 4, 1, 2}) {
            assert BOX.enqueueMethodForCompilation0(work, level, -1);
            assert BOX.getMethodCompilationLevel0(work, false) == level && work(level) == level + 1;
        }
        assert BOX.deoptimizeMethod0(work, false) > 0 && !BOX.isMethodCompiled0(work, false);

        BOX.lockCompilation();
        assert BOX.enqueueMethodForCompilation0(work, 4, -1) && BOX.isMethodQueuedForCompilation0(work);
        assert BOX.getCompileQueueSize(4) >= 1 && !BOX.isMethodCompiled0(work, false);
        BOX.unlockCompilation();
        while (BOX.isMethodQueuedForCompilation0(work)) {
            Thread.yield();
        }
        assert BOX.isMethodCompiled0(work, false);

        BOX.deoptimizeAll();
        BOX.makeMethodNotCompilable0(work, 4, false);
        assert !BOX.isMethodCompilable0(work, 4, false) && BOX.isMethodCompilable0(work, 1, false);
        assert !BOX.enqueueMethodForCompilation0(work, 4, -1);
        BOX.clearMethodState0(work);
        assert BOX.isMethodCompilable0(work, 4, false);
        assert BOX.addCompilerDirective("{match: \"Steer::work\", c2: {Exclude: true}}") == 1;
        assert !BOX.isMethodCompilable0(work, 4, false) && BOX.isMethodCompilable0(work, 3, false);
        BOX.removeCompilerDirective(1);
        assert BOX.isMethodCompilable0(work, 4, false);
        assert !BOX.testSetDontInlineMethod0(work, true) && BOX.testSetDontInlineMethod0(work, false);

        caller(true);
        BOX.enqueueMethodForCompilation0(Steer.class.getDeclaredMethod("caller", boolean.class), 1, -1);
        assert !caller(false) && caller(true);

        SoftReference<Object> soft = new SoftReference<>(new Object());
        assert !BOX.isObjectInOldGen0(soft) && BOX.getObjectSize0(new Object()) == 8;
        BOX.youngGC();
        assert soft.get() != null;
        BOX.fullGC();
        assert soft.get() == null && BOX.isObjectInOldGen0(soft);
        assert BOX.getBooleanVMFlag("WhiteBoxAPI") && BOX.getIntxVMFlag("WhiteBoxAPI") == null;
        System.out.println("steered");
    }
}
JAVA
"$javac" -d boot "$project/tests/library/jdk/test/whitebox/WhiteBox.java"
"$javac" -cp boot Steer.java
run=("$java" -ea -Xbatch -Xbootclasspath/a:boot -XX:+UnlockDiagnosticVMOptions -XX:+WhiteBoxAPI)
expect 0 steered "${run[@]}" Steer
expect 0 $'WB error: invalid compilation level 4\nfalse' "${run[@]}" -XX:TieredStopAtLevel=1 Steer 4
expect 0 "WB error: invalid compilation level 3" "${run[@]}" -XX:-TieredCompilation Steer 3
expect 1 UnsatisfiedLinkError "$java" -Xbootclasspath/a:boot Steer
expect 1 "is diagnostic" "$java" -XX:+WhiteBoxAPI -version
