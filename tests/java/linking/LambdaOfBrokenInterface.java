/** When a lambda is the first to initialize its interface, what the initializer threw is not lost. */
public class LambdaOfBrokenInterface {
    interface Broken {
        int NUMBER = Integer.parseInt("none");

        void run();

        default void rest() {}
    }

    static String failure() {
        try {
            Broken broken = () -> {};
            return "linked";
        } catch (InternalError error) {
            Throwable cause = error.getCause();
            return cause.getClass().getSimpleName() + " " + cause.getCause().getClass().getSimpleName();
        }
    }

    public static void main(String[] arguments) {
        System.out.println(failure()); // expect: ExceptionInInitializerError NumberFormatException
        System.out.println(failure()); // expect: NoClassDefFoundError ExceptionInInitializerError
    }
}
