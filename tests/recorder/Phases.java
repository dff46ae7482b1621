import java.lang.reflect.Method;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

/** Compiles one method at the given level, and prints its phases, each of which must lie within it. */
public class Phases {
    static int subject(int number) {
        return number * 3;
    }

    public static void main(String[] arguments) throws Exception {
        Method subject = Phases.class.getDeclaredMethod("subject", int.class);
        Levels.BOX.addCompilerDirective("[{ match: \"Phases.subject\", BackgroundCompilation: false }]");
        try (Recording recording = new Recording()) {
            recording.enable("jdk.CompilerPhase").withThreshold(Duration.ZERO);
            recording.enable("jdk.Compilation").withThreshold(Duration.ZERO);
            recording.start();
            Levels.compile(subject, Integer.parseInt(arguments[0]));
            recording.dump(Path.of("phases.jfr"));
        }
        List<RecordedEvent> events = RecordingFile.readAllEvents(Path.of("phases.jfr"));
        RecordedEvent whole = events.stream().filter(event -> event.hasField("method")).findFirst().orElseThrow();
        System.out.print(whole.getString("method.name") + " at level " + whole.getInt("compileLevel") + ":");
        for (RecordedEvent phase : events.stream().filter(event -> event != whole).toList()) {
            if (phase.getInt("compileId") != whole.getInt("compileId") || phase.getStartTime().isBefore(whole.getStartTime())
                    || phase.getEndTime().isAfter(whole.getEndTime())) {
                throw new AssertionError(phase);
            }
            System.out.print(" " + phase.getString("phase") + "/" + phase.getInt("phaseLevel"));
        }
    }
}
