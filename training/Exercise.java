import java.io.*;
import java.lang.annotation.*;
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.math.*;
import java.net.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.time.*;
import java.time.format.DateTimeFormatter;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.function.*;
import java.util.regex.*;
import java.util.stream.*;

/**
 * A tour of the parts of java.base that most programs use. The default archive holds what it loads, links and
 * compiles. Every process checks that archive's snapshot, so a part belongs here only if it is common.
 */
public class Exercise {
    private static final int ROUNDS = 400;
    private static final String TEXT = "It was a bright cold day in 1984, and the café's 13 clocks were striking.";
    private static long sink;

    @Retention(RetentionPolicy.RUNTIME)
    @interface Label {
        String value();
    }

    sealed interface Shape {}

    @Label("round")
    record Circle(double radius, String name) implements Shape {}

    record Box(int width, long height) implements Shape {}

    enum Colour { RED, GREEN, BLUE }

    public static void main(String[] arguments) throws Exception {
        for (int round = 0; round < ROUNDS; round++) {
            strings(round);
            collections(round);
        }
        language();
        streams();
        formats();
        files();
        channels();
        threads();
        reflection();
        System.out.println(sink != 0 ? "Exercised java.base" : "Nothing came of it");
    }

    private static void use(Object... values) {
        for (Object value : values) {
            sink += String.valueOf(value).length();
        }
    }

    private static void strings(int round) {
        var builder = new StringBuilder();
        for (String word : TEXT.split(" ")) {
            builder.append(word.trim()).append(round).append(',').append(word.substring(1));
            sink += word.hashCode() + word.indexOf('a') + word.lastIndexOf('.') + word.compareTo("day");
            sink += word.startsWith("c") || word.endsWith("g") || word.equalsIgnoreCase("THE") ? 1 : 0;
            for (char letter : word.toCharArray()) {
                sink += Character.isLetterOrDigit(letter) || Character.isWhitespace(letter) ? 1 : 0;
            }
        }
        String text = builder.toString();
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        use(new String(bytes, StandardCharsets.UTF_8).equals(text), text.replace('a', 'b'), text.replace("the", "a"));
        use(text.toUpperCase(Locale.ROOT), text.toLowerCase(), text.contains("cold"), text.strip(), "-".repeat(9));
        use(Integer.parseInt(Integer.toString(round)), Long.parseLong("" + sink), Integer.toHexString(round));
    }

    private static void collections(int round) {
        List<Map<String, Integer>> maps =
                List.of(new HashMap<>(), new LinkedHashMap<>(), new TreeMap<>(), new ConcurrentHashMap<>(),
                        new IdentityHashMap<>(), new WeakHashMap<>());
        List<String> words = new ArrayList<>(Arrays.asList(TEXT.split(" ")));
        for (var map : maps) {
            for (String word : words) {
                map.merge(word, round, Integer::sum);
                map.computeIfAbsent(word, String::length);
                map.put(word, map.getOrDefault(word, 0) + 1);
            }
            map.forEach((key, value) -> sink += value);
            map.entrySet().removeIf(entry -> entry.getKey().isEmpty());
            use(map.remove("day"), map.containsKey("cold"), map.values().size());
        }
        words.sort(Comparator.comparing(String::length).thenComparing(Comparator.reverseOrder()));
        List<Collection<String>> copies =
                List.of(new HashSet<>(words), new LinkedHashSet<>(words), new TreeSet<>(words), new LinkedList<>(words),
                        new ArrayDeque<>(words), new PriorityQueue<>(words), new CopyOnWriteArrayList<>(words),
                        Set.copyOf(words), List.copyOf(words), Collections.unmodifiableList(words));
        for (var copy : copies) {
            use(copy.contains("day"), copy.toArray(new String[0]).length, copy.iterator().next());
        }
        int[] numbers = new Random(round).ints(40).toArray();
        Arrays.sort(numbers);
        use(Arrays.binarySearch(numbers, 0), Objects.hash(round, TEXT), Map.of("a", 1, "b", 2), new BitSet(round));
    }

    private static void language() {
        for (Shape shape : List.of(new Circle(1.5, "small"), new Box(2, 3))) {
            use(shape, shape.hashCode(), shape.equals(new Box(2, 3)));
            use(switch (shape) {
                case Circle(double radius, String name) -> name + radius;
                case Box box -> box.width() + "x" + box.height();
            });
        }
        use(EnumSet.allOf(Colour.class), new EnumMap<>(Map.of(Colour.valueOf("RED"), 1)), Optional.of(1).map(x -> x + 1));
        try {
            throw new IllegalStateException("outer", new IOException("inner"));
        } catch (IllegalStateException exception) {
            exception.printStackTrace(new PrintWriter(new StringWriter()));
        }
        use(StackWalker.getInstance().walk(Stream::findFirst), System.getenv("PATH"), Runtime.version());
    }

    private static void streams() {
        List<String> words = List.of(TEXT.split("\\W+"));
        use(words.stream().filter(Predicate.not(String::isEmpty)).map(String::toLowerCase).sorted().distinct().toList());
        use(words.stream().collect(Collectors.groupingBy(String::length, Collectors.counting())));
        use(words.stream().collect(Collectors.toMap(Function.identity(), String::length, Integer::max)));
        use(words.stream().flatMap(String::lines).skip(1).limit(5).collect(Collectors.joining(", ")));
        use(words.stream().collect(Collectors.toSet()), words.stream().collect(Collectors.toList()));
        use(words.stream().anyMatch(String::isBlank), words.stream().findFirst(), words.stream().count());
        use(words.stream().mapToInt(String::length).sum(), words.stream().mapToLong(String::length).max());
        use(IntStream.range(0, 9).boxed().mapToDouble(x -> x).average(), Stream.of(1, 2).reduce(0, Integer::sum));
        Arrays.stream(Colour.values()).forEach(Exercise::use);
    }

    private static void formats() {
        use(String.format("%5d %-8s %.3f %x %c %b%n", 1, "two", 3.0, 4L, '5', true), Double.parseDouble("6.5e3"), 0.1f);
        Matcher matcher = Pattern.compile("^(?:[A-Z]\\w*|\\d{1,4})\\s+(.+?)[.,]?$", Pattern.MULTILINE).matcher(TEXT);
        use(matcher.find() ? matcher.group(1) : "", TEXT.replaceAll("[aeiou]+", "$0"), TEXT.matches("(?i)it.*"));
        use(new BigDecimal("12.50").multiply(BigDecimal.TEN).setScale(1, RoundingMode.HALF_UP), BigInteger.TWO.pow(99));
        var time = LocalDateTime.ofInstant(Instant.now().plus(Duration.ofSeconds(9)), ZoneOffset.UTC);
        use(time, time.format(DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss")), LocalDateTime.parse(time.toString()));
        use(Base64.getEncoder().encodeToString(TEXT.getBytes()), new UUID(1, 2), URI.create("https://example.org/a?b"));
    }

    private static void files() throws IOException {
        Path folder = Files.createDirectories(Path.of("exercise").toAbsolutePath().normalize());
        Path file = Files.writeString(folder.resolve("settings.properties"), "name = value\n");
        var settings = new Properties();
        try (var reader = new BufferedReader(new FileReader(file.toFile()));
             var input = Files.newInputStream(file);
             var output = new PrintStream(new FileOutputStream(file.toFile(), true));
             var tree = Files.walk(folder)) {
            settings.load(input);
            output.println(reader.readLine());
            use(tree.filter(Files::isRegularFile).toList(), Files.readAllLines(file), Files.readString(file), settings);
        }
        Files.delete(file);
        Files.delete(folder);
        try (var own = Exercise.class.getResourceAsStream("Exercise.class");
             var system = java.sql.Time.class.getResourceAsStream("Time.class")) {
            use(new DataInputStream(new ByteArrayInputStream(own.readAllBytes())).readInt(), system.read());
        }
        use(ServiceLoader.load(Runnable.class).findFirst(), new Scanner("7 words").nextInt());
    }

    private static void channels() throws IOException {
        Pipe pipe = Pipe.open();
        try (var selector = Selector.open(); var source = pipe.source(); var target = pipe.sink();
             var socket = SocketChannel.open(); var server = new ServerSocket()) {
            source.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            target.write(ByteBuffer.allocate(8).putLong(1).flip());
            use(selector.select(), source.read(ByteBuffer.allocateDirect(8)), socket.isConnected(), server.isBound());
            use(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        }
    }

    private static void threads() throws Exception {
        var count = new AtomicLong();
        var done = new CountDownLatch(2);
        var lock = new ReentrantReadWriteLock().writeLock();
        Runnable task = () -> {
            lock.lock();
            count.addAndGet(ThreadLocalRandom.current().nextInt(9) + ThreadLocal.withInitial(() -> 1).get());
            lock.unlock();
            done.countDown();
        };
        try (var pool = Executors.newFixedThreadPool(2); var timer = Executors.newSingleThreadScheduledExecutor()) {
            timer.schedule(task, 1, TimeUnit.MILLISECONDS);
            use(CompletableFuture.runAsync(task, pool).thenApply(unused -> count).join());
            done.await();
        }
        Thread.ofVirtual().start(task).join();
        use(new AtomicReference<>().compareAndSet(null, task), new AtomicBoolean().getAndSet(true));
        use(new ConcurrentLinkedQueue<>(List.of(1)).poll());
        Runtime.getRuntime().addShutdownHook(new Thread(task));
    }

    private static void reflection() throws Exception {
        Constructor<?> constructor = Class.forName("Exercise$Circle").getDeclaredConstructors()[0];
        Object circle = constructor.newInstance(2.0, "large");
        Field field = Circle.class.getDeclaredField("name");
        field.setAccessible(true);
        use(Circle.class.getMethod("radius").invoke(circle), field.get(circle), Circle.class.getAnnotation(Label.class).value());
        use(ArrayList.class.getGenericSuperclass(), Circle.class.getSimpleName(), Circle.class.getPackage());
        InvocationHandler handler = (proxy, method, values) -> method.getName();
        use(((Supplier<?>) java.lang.reflect.Proxy.newProxyInstance(null, new Class<?>[] {Supplier.class}, handler)).get());
        use(MethodHandles.lookup().findVirtual(String.class, "length", MethodType.methodType(int.class)));
    }
}
