import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntUnaryOperator;

/** Loads, links, inspects and runs one mutant, in a loader of its own, and says what came of each step. */
public class Trial extends ClassLoader {
    static final int CALLS = 240;
    static final String ACCEPTED = "accepted";

    /** These specimens run only through another. */
    static final Map<String, String> USERS = Map.of("Specimen$Base", "Specimen$Heir", "Specimen$Shape", "Specimen$Square",
            "Specimen$Square$1Local", "Specimen$Square", "Specimen", "Specimen$Square");

    final Map<String, byte[]> specimens;
    final String name;
    final byte[] bytes;
    Class<?> subject;
    String reason = ""; // the message of the last error

    Trial(Map<String, byte[]> specimens, String name, byte[] bytes) {
        this.specimens = specimens;
        this.name = name;
        this.bytes = bytes;
    }

    @Override
    protected Class<?> loadClass(String wanted, boolean resolves) throws ClassNotFoundException {
        byte[] found = wanted.equals(name) ? bytes : specimens.get(wanted);
        if (found == null || findLoadedClass(wanted) != null) {
            return super.loadClass(wanted, resolves);
        }
        return defineClass(wanted, found, 0, found.length);
    }

    static String attempt(Callable<?> step) {
        try {
            return String.valueOf(step.call());
        } catch (InvocationTargetException e) {
            return e.getCause().getClass().getSimpleName();
        } catch (Throwable e) {
            return e.getClass().getSimpleName();
        }
    }

    /** Asking for its constructors links a class, and asking for its fields links an interface. */
    String verdict() {
        try {
            subject = loadClass(name);
            if (subject.getDeclaredConstructors().length == 0) {
                subject.getDeclaredFields();
            }
            return ACCEPTED;
        } catch (ClassNotFoundException | LinkageError | SecurityException e) {
            reason = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
            return e.getClass().getSimpleName();
        }
    }

    /** Has the VM read the attributes again. */
    List<String> reflection() {
        List<Callable<?>> questions = List.of(subject::getModifiers, this::declaringClass, subject::getEnclosingMethod,
                subject::getSimpleName, subject::getNestHost, subject::getGenericSuperclass,
                () -> Arrays.toString(subject.getRecordComponents()), () -> Arrays.toString(subject.getDeclaredClasses()),
                () -> Arrays.toString(subject.getPermittedSubclasses()), () -> Arrays.toString(subject.getAnnotations()),
                () -> new TreeSet<>(Arrays.stream(subject.getDeclaredFields()).map(Field::toGenericString).toList()),
                () -> describe(subject.getDeclaredMethods()), () -> describe(subject.getDeclaredConstructors()));
        return questions.stream().map(Trial::attempt).toList();
    }

    /** Only HotSpot looks into the class that encloses a local one before it answers null. */
    private Class<?> declaringClass() {
        return subject.isLocalClass() || subject.isAnonymousClass() ? null : subject.getDeclaringClass();
    }

    /** Each may fail, and they come in no particular order. */
    private static TreeSet<String> describe(Executable[] members) {
        return new TreeSet<>(Arrays.stream(members)
                .map(each -> attempt(() -> each.toGenericString() + Arrays.toString(each.getParameters()))).toList());
    }

    String run() {
        CompletableFuture<String> outcome = Fuel.outcome = new CompletableFuture<>();
        Thread.ofPlatform().daemon().start(() -> outcome.complete(attempt(this::call)));
        return outcome.join();
    }

    private String call() throws Exception {
        Fuel.left = Fuel.PER_CALL;
        IntUnaryOperator operator = (IntUnaryOperator) loadClass(USERS.getOrDefault(name, name)).getConstructor().newInstance();
        TreeSet<String> thrown = new TreeSet<>();
        long digest = 0;
        for (int i = 0; i < CALLS; i++) {
            Fuel.left = Fuel.PER_CALL;
            try {
                digest = digest * 31 + operator.applyAsInt(i % 12 - 2);
            } catch (Fuel.Exhausted | VirtualMachineError e) {
                return e.getClass().getSimpleName();
            } catch (Throwable e) {
                // The VM makes some messages on demand. Of two missing things, either may be named.
                reason = String.valueOf(e.getMessage());
                thrown.add(e.getClass().getSimpleName().replaceFirst("^No(SuchMethod|SuchField|ClassDefFound)Error", "missing"));
                digest += i;
            }
        }
        return digest + " " + thrown;
    }
}
