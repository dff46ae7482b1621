import java.util.*;

/** A program for archives to be made from. The tests replace the words in capitals. */
public class Subject {
    static final int PROCESSORS = Runtime.getRuntime().availableProcessors();
    static final int FACTOR = Integer.getInteger("factor", 3);

    public static void main(String[] arguments) {
        Base[] shapes = {new Derived(), arguments.length > 0 ? new Other() : new Derived()};
        long sum = 0;
        for (int i = 0; i < 400_000; i++) {
            sum += work(shapes[i & 1], i);
        }
        System.out.println(Words.greeting() + " " + sum + " " + List.of(1, 2).stream().map(x -> x * FACTOR).toList());
    }

    static int work(Base shape, int value) {
        return shape.apply(value & 7) * FACTOR + (PROCESSORS > 40 ? 1 : 0);
    }
}

class Base {
    int apply(int value) { return 0; }
}

class Derived extends Base {
    int apply(int value) { return value + 1 /* STEP */; }
}

class Other extends Base {
    int apply(int value) { return -value; }
}

class Words {
    static String greeting() { return "HELLO"; }
}
