// flags: --enable-native-access=ALL-UNNAMED
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;

/** Calls C, and is called back, with values in every place that the C convention has. */
public class BothDirections {
    static final Linker LINKER = Linker.nativeLinker();
    static final StructLayout MIXED = MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_LONG);
    static final StructLayout LARGE = MemoryLayout.structLayout(MemoryLayout.sequenceLayout(5, JAVA_LONG));

    static MethodHandle library(String name, FunctionDescriptor type, Linker.Option... options) {
        return LINKER.downcallHandle(LINKER.defaultLookup().findOrThrow(name), type, options);
    }

    static MemorySegment pointerTo(String name, FunctionDescriptor type, Arena arena) throws Exception {
        return LINKER.upcallStub(MethodHandles.lookup().findStatic(BothDirections.class, name, type.toMethodType()), type, arena);
    }

    static MethodHandle roundTrip(String name, FunctionDescriptor type, Arena arena) throws Exception {
        return LINKER.downcallHandle(pointerTo(name, type, arena), type);
    }

    static int compare(MemorySegment left, MemorySegment right) {
        return Integer.compare(left.get(JAVA_INT, 0), right.get(JAVA_INT, 0));
    }

    static byte many(byte a, short b, char c, boolean d, long e, int f, int g, float h, long i, double j) {
        System.out.println(a + " " + b + " " + (int) c + " " + d + " " + e + " " + f + " " + g + " " + h + " " + i + " " + j);
        System.gc();
        return -7;
    }

    static MemorySegment summarize(MemorySegment large) {
        MemorySegment result = Arena.ofAuto().allocate(MIXED);
        result.set(JAVA_DOUBLE, 0, large.get(JAVA_LONG, 0) / 2.0);
        result.set(JAVA_LONG, 8, large.get(JAVA_LONG, 32));
        return result;
    }

    static MemorySegment onOwnThread(MemorySegment argument) {
        System.out.println("daemon " + Thread.currentThread().isDaemon());
        return argument;
    }

    public static void main(String[] args) throws Throwable {
        try (Arena arena = Arena.ofShared()) {
            AddressLayout toInt = ADDRESS.withTargetLayout(JAVA_INT);
            MemorySegment numbers = arena.allocateFrom(JAVA_INT, 5, -1, 9, 3);
            library("qsort", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS))
                .invoke(numbers, 4L, 4L, pointerTo("compare", FunctionDescriptor.of(JAVA_INT, toInt, toInt), arena));
            System.out.println(Arrays.toString(numbers.toArray(JAVA_INT))); // expect: [-1, 3, 5, 9]

            // expect: -1 -2 65535 true 1099511627776 6 7 8.5 -9 10.25
            // expect: -7
            System.out.println(roundTrip("many", FunctionDescriptor.of(JAVA_BYTE, JAVA_BYTE, JAVA_SHORT, JAVA_CHAR, JAVA_BOOLEAN,
                    JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_FLOAT, JAVA_LONG, JAVA_DOUBLE), arena)
                .invoke((byte) -1, (short) -2, '\uffff', true, 1L << 40, 6, 7, 8.5f, -9L, 10.25));

            MemorySegment summary = (MemorySegment) roundTrip("summarize", FunctionDescriptor.of(MIXED, LARGE), arena)
                .invoke(arena, arena.allocateFrom(JAVA_LONG, 3, 0, 0, 0, 44));
            System.out.println(summary.get(JAVA_DOUBLE, 0) + " " + summary.get(JAVA_LONG, 8)); // expect: 1.5 44

            MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
            library("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT), Linker.Option.captureCallState("errno")).invoke(state, -1);
            System.out.println("errno " + state.get(JAVA_INT, 0)); // expect: errno 9

            byte[] text = "a heap string\0".getBytes();
            System.out.println(library("strlen", FunctionDescriptor.of(JAVA_LONG, ADDRESS), Linker.Option.critical(true))
                .invoke(MemorySegment.ofArray(text).asSlice(2))); // expect: 11

            MemorySegment thread = arena.allocate(JAVA_LONG);
            library("pthread_create", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, ADDRESS, ADDRESS)).invoke(thread,
                MemorySegment.NULL, pointerTo("onOwnThread", FunctionDescriptor.of(ADDRESS, ADDRESS), arena), MemorySegment.NULL);
            library("pthread_join", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, ADDRESS))
                .invoke(thread.get(JAVA_LONG, 0), MemorySegment.NULL); // expect: daemon true
        }
    }
}
