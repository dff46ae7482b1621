/** The VM outlives main until the last user thread ends, ignores daemons, and then runs the hooks. */
public class EndOfTheProgram {
    public static void main(String[] args) throws InterruptedException {
        Thread failing = Thread.ofPlatform()
                .uncaughtExceptionHandler((thread, thrown) -> System.out.println(thrown.getMessage()))
                .start(() -> { throw new IllegalStateException("handled"); });
        failing.join(); // expect: handled
        Thread.ofPlatform().daemon().start(() -> { for (;;) Thread.yield(); });
        Thread main = Thread.currentThread();
        Thread.ofPlatform().start(() -> {
            while (main.isAlive()) Thread.yield();
            System.out.println("after main"); // expect: after main
        });
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook"))); // expect: hook
    }
}
