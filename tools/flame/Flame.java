import java.io.IOException;
import java.io.InputStream;
import java.lang.constant.ClassDesc;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordingFile;

/** Merges a recording's stacks into trees, and puts them in page.html. */
final class Flame {
    private static final class Node {
        final Map<String, Node> children = new TreeMap<>();
        long weight;

        Node add(String name, long amount) {
            Node child = children.computeIfAbsent(name, _ -> new Node());
            child.weight += amount;
            return child;
        }
    }

    /** With no weightField, each event weighs 1. */
    private record Graph(String title, String unit, String event, String weightField, Node top) {}

    private record Visit(String name, Node node, int depth) {}

    private final List<Graph> graphs = List.of(
            new Graph("CPU time", "samples", "jdk.ExecutionSample", null, new Node()),
            new Graph("Allocation", "bytes", "jdk.ObjectAllocationSample", "weight", new Node()),
            new Graph("Forced collections", "allocations", "jdk.AllocationRequiringGC", null, new Node()));
    private final Map<String, Integer> names = new LinkedHashMap<>();

    private static String className(String name) {
        if (name.endsWith(";")) {
            int dimensions = name.indexOf('L');
            return name.substring(dimensions + 1, name.length() - 1) + "[]".repeat(dimensions);
        }
        return name.startsWith("[") ? ClassDesc.ofDescriptor(name).displayName() : name;
    }

    private static void add(Graph graph, RecordedEvent event) {
        long weight = graph.weightField() == null ? 1 : event.getLong(graph.weightField());
        RecordedStackTrace stack = event.getStackTrace();
        Node node = graph.top().add("all", weight);
        if (stack == null || stack.isTruncated()) {
            node = node.add(stack == null ? "(no stack)" : "(deeper than stackdepth)", weight);
        }
        for (RecordedFrame frame : stack == null ? List.<RecordedFrame>of() : stack.getFrames().reversed()) {
            node = node.add(frame.getMethod().getType().getName() + "." + frame.getMethod().getName(), weight);
        }
        if (event.hasField("objectClass")) {
            node.add("new " + className(event.getClass("objectClass").getName()), weight);
        }
    }

    private void read(Path path) throws IOException {
        try (RecordingFile file = new RecordingFile(path)) {
            while (file.hasMoreEvents()) {
                RecordedEvent event = file.readEvent();
                for (Graph graph : graphs) {
                    if (graph.event().equals(event.getEventType().getName())) {
                        add(graph, event);
                    }
                }
            }
        }
    }

    /** Only letters and digits stay as they are, so no name can end the element that holds it. */
    private static String quote(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (char letter : text.toCharArray()) {
            boolean isPlain = letter < 128 && (Character.isLetterOrDigit(letter) || " ._$".indexOf(letter) >= 0);
            json.append(isPlain ? String.valueOf(letter) : String.format("\\u%04x", (int) letter));
        }
        return json.append('"').toString();
    }

    /** Three numbers a node, parents first: its depth, its name's index and its weight. */
    private String rows(Node top) {
        StringJoiner rows = new StringJoiner(",", "[", "]");
        Deque<Visit> pending = new ArrayDeque<>();
        top.children.forEach((name, node) -> pending.add(new Visit(name, node, 0)));
        while (!pending.isEmpty()) {
            Visit visit = pending.removeLast();
            names.putIfAbsent(visit.name(), names.size());
            rows.add(visit.depth() + "," + names.get(visit.name()) + "," + visit.node().weight);
            for (var child : List.copyOf(visit.node().children.entrySet()).reversed()) {
                pending.add(new Visit(child.getKey(), child.getValue(), visit.depth() + 1));
            }
        }
        return rows.toString();
    }

    private String json(String title) {
        StringJoiner all = new StringJoiner(",", "[", "]");
        for (Graph graph : graphs) {
            all.add("{\"title\":%s,\"unit\":%s,\"event\":%s,\"rows\":%s}"
                    .formatted(quote(graph.title()), quote(graph.unit()), quote(graph.event()), rows(graph.top())));
        }
        return "{\"title\":%s,\"graphs\":%s,\"names\":%s}"
                .formatted(quote(title), all, names.keySet().stream().map(Flame::quote).toList());
    }

    private void write(Path page, String title) throws IOException {
        Path draft = Path.of(page + "." + ProcessHandle.current().pid() + ".part");
        try (InputStream template = Flame.class.getResourceAsStream("page.html")) {
            Files.writeString(draft, new String(template.readAllBytes(), StandardCharsets.UTF_8).replace("@DATA@", json(title)));
            Files.move(draft, page, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    public static void main(String[] arguments) {
        Path recording = Path.of(arguments[0]);
        Path page = Path.of(arguments.length > 1 ? arguments[1] : arguments[0].replaceFirst("\\.jfr$", "") + ".html");
        String step = "read " + recording;
        try {
            Flame flame = new Flame();
            flame.read(recording);
            step = "write " + page;
            if (Files.exists(page) && Files.isSameFile(page, recording)) {
                throw new IOException("it is the recording");
            }
            flame.write(page, recording.getFileName().toString());
        } catch (IOException | RuntimeException | InternalError failure) {
            // The JDK's parser throws all of these at a damaged file.
            System.err.println("reprise flame: cannot " + step + ": " + failure);
            System.exit(1);
        }
        System.out.println(page);
    }
}
