/** Runs one of the habits of lodger.c. */
public class Lodger {
    Lodger next = this;

    Lodger next() {
        return next;
    }

    static native Lodger walk(Lodger start, boolean calls);

    static native boolean framesLetGo();

    static native Lodger makeByDescriptor();

    static native void startWorker();

    public static void main(String[] arguments) {
        System.loadLibrary("lodger");
        if (arguments[0].equals("references")) {
            Lodger start = makeByDescriptor();
            start.next = new Lodger();
            start.next.next = start;
            System.out.println((walk(start, false) == start) + " " + (walk(start, true) == start) + " " + framesLetGo());
            return;
        }
        startWorker();
        if (arguments[0].equals("exit")) {
            System.exit(3);
        }
    }
}
