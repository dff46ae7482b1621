#!/usr/bin/env bash
# A debugger pauses a loop that makes no calls, in the code of each level, and steps on from there.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

cat >Stepper.java <<'JAVA'
import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;

public class Stepper {
    static class Spinner {
        static volatile long turns;

        public static void main(String[] arguments) {
            for (long turn = 1; ; turn++) {
                if (turn == 5_000_000) {
                    turns = turn;
                }
            }
        }
    }

    static boolean isHot(VirtualMachine target) {
        return target.classesByName("Stepper$Spinner").stream().anyMatch(
                spinner -> ((LongValue) spinner.getValue(spinner.fieldByName("turns"))).value() > 0);
    }

    public static void main(String[] arguments) throws Exception {
        var connector = Bootstrap.virtualMachineManager().defaultConnector();
        var settings = connector.defaultArguments();
        settings.get("main").setValue("Stepper$Spinner");
        settings.get("options").setValue("-XX:TieredStopAtLevel=" + arguments[0]);
        VirtualMachine target = connector.launch(settings);
        try {
            ThreadReference main = ((VMStartEvent) target.eventQueue().remove().eventIterator().next()).thread();
            target.resume();
            while (!isHot(target)) {
                Thread.sleep(10);
            }
            main.suspend();
            target.eventRequestManager().createStepRequest(main, StepRequest.STEP_MIN, StepRequest.STEP_INTO).enable();
            main.resume();
            EventSet events = target.eventQueue().remove(20_000);
            System.out.println(events == null ? "ran away" : "stepped");
        } finally {
            target.process().destroyForcibly();
        }
    }
}
JAVA
"$javac" -g Stepper.java
for level in 1 2 3 4; do
    expect 0 stepped "$java" Stepper $level
done
