/** What Debugger.java debugs. It finds the lines by their comments. */
public class Target {
    static volatile boolean isWarm;
    static int counter;

    static int work(int input, String label) {
        String unused = label + "!";
        int doubled = input * 2;
        return doubled + label.length(); // in work
    }

    static String greeting() {
        return "old greeting";
    }

    static int inner(int value) {
        return value + 1; // in inner
    }

    static void warm() {
        isWarm = true; // warm
    }

    static void outer() {
        int first = inner(1); // first call
        int second = inner(first); // second call
        counter = second; // store
        System.out.println("second " + second);
    }

    public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < 50_000; i++) work(i, "warm");
        warm();
        System.out.println("work " + work(20, "main"));
        Thread.ofVirtual().name("light").start(() -> {
            Thread.yield();
            System.out.println("virtual " + work(3, "light"));
        }).join();
        outer();
        try {
            Integer.parseInt("none");
        } catch (NumberFormatException e) { // handler
            System.out.println(greeting());
        }
        System.out.println("early " + inner(5)); // last
        System.out.println("done"); // done
    }
}
