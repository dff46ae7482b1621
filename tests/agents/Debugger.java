import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;

/** Debugs Target through JDI, and prints what it sees. The argument is Target's source. */
public class Debugger {
    static VirtualMachine vm;
    static EventRequestManager requests;
    static ReferenceType target;
    static List<String> source;
    static ThreadReference thread;

    /** Runs to the request's first event. */
    static <E extends Event> E await(EventRequest request, Class<E> kind) throws Exception {
        request.enable();
        vm.resume();
        while (true) {
            EventSet events = vm.eventQueue().remove();
            for (Event event : events) {
                if (event.request() == request) {
                    requests.deleteEventRequest(request);
                    if (event instanceof LocatableEvent located) thread = located.thread();
                    return kind.cast(event);
                }
            }
            events.resume();
        }
    }

    static String where(Location location) {
        return location.method().name() + ", " + source.get(location.lineNumber() - 1).replaceFirst(".*// ", "");
    }

    static void runTo(String comment) throws Exception {
        int line = 1;
        while (!source.get(line - 1).endsWith("// " + comment)) line++;
        await(requests.createBreakpointRequest(target.locationsOfLine(line).getFirst()), BreakpointEvent.class);
    }

    static void step(int depth) throws Exception {
        var event = await(requests.createStepRequest(thread, StepRequest.STEP_LINE, depth), StepEvent.class);
        System.out.println("stepped to " + where(event.location()));
    }

    static void printLocals() throws Exception {
        StackFrame frame = thread.frame(0);
        var values = new TreeMap<String, Value>();
        frame.visibleVariables().forEach(variable -> values.put(variable.name(), frame.getValue(variable)));
        System.out.println(thread.name() + (thread.isVirtual() ? " (virtual) " : " ") + values);
    }

    static void set(String name, Value value) throws Exception {
        thread.frame(0).setValue(thread.frame(0).visibleVariableByName(name), value);
    }

    static Value call(String name, Value... arguments) throws Exception {
        return ((ClassType) target).invokeMethod(thread, target.methodsByName(name).getFirst(), List.of(arguments), 0);
    }

    static void inspectLocals() throws Exception {
        runTo("warm");
        runTo("in work");
        call("greeting");
        printLocals();
        set("doubled", vm.mirrorOf(1000));
        set("label", vm.mirrorOf("ab"));
        System.out.println("evaluated " + call("inner", vm.mirrorOf(41)));
        runTo("in work");
        printLocals();
        set("doubled", vm.mirrorOf(70));
    }

    static void stepAround() throws Exception {
        runTo("first call");
        step(StepRequest.STEP_INTO);
        thread.popFrames(thread.frame(0));
        System.out.println("popped to " + where(thread.frame(0).location()));
        step(StepRequest.STEP_INTO);
        step(StepRequest.STEP_OUT);
        step(StepRequest.STEP_OVER);
        var store = await(requests.createModificationWatchpointRequest(target.fieldByName("counter")), ModificationWatchpointEvent.class);
        System.out.println("watched " + store.valueCurrent() + " become " + store.valueToBe() + " in " + where(store.location()));
    }

    static void catchAndSwap() throws Exception {
        var type = vm.classesByName("java.lang.RuntimeException").getFirst();
        var thrown = await(requests.createExceptionRequest(type, true, true), ExceptionEvent.class);
        System.out.println(thrown.exception().type().name() + " goes to " + where(thrown.catchLocation()));
        System.out.println(thrown.exception().referenceType().instances(0).size() + " instance");
        String bytes = Files.readString(Path.of("Target.class"), StandardCharsets.ISO_8859_1);
        vm.redefineClasses(Map.of(target, bytes.replace("old greeting", "new greeting").getBytes(StandardCharsets.ISO_8859_1)));
        runTo("last");
        step(StepRequest.STEP_INTO);
        thread.forceEarlyReturn(vm.mirrorOf(99));
        runTo("done");
    }

    public static void main(String[] arguments) throws Exception {
        source = Files.readAllLines(Path.of(arguments[0]));
        var connector = Bootstrap.virtualMachineManager().listeningConnectors().stream()
                .filter(candidate -> candidate.transport().name().equals("dt_socket")).findFirst().orElseThrow();
        var settings = connector.defaultArguments();
        settings.get("localAddress").setValue("127.0.0.1");
        String port = connector.startListening(settings).replaceFirst(".*:", "");
        var command = new ArrayList<>(List.of(arguments).subList(1, arguments.length));
        command.addAll(List.of("-agentlib:jdwp=transport=dt_socket,address=127.0.0.1:" + port, "Target"));
        Process process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        try {
            vm = connector.accept(settings);
            requests = vm.eventRequestManager();
            vm.eventQueue().remove();
            var prepared = requests.createClassPrepareRequest();
            prepared.addClassFilter("Target");
            target = await(prepared, ClassPrepareEvent.class).referenceType();
            inspectLocals();
            stepAround();
            catchAndSwap();
            vm.dispose();
            process.getInputStream().transferTo(System.out);
            System.out.println("exit " + process.waitFor());
        } finally {
            process.destroyForcibly();
        }
    }
}
