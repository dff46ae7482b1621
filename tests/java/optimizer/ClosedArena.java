import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** A loop notices that another thread has closed its arena, although the check has been moved out of it. */
public class ClosedArena {
    static long sum(MemorySegment segment, long count) {
        long sum = 0;
        for (long i = 0; i < count; i++) sum += segment.get(ValueLayout.JAVA_BYTE, i & 1023);
        return sum;
    }

    public static void main(String[] args) throws InterruptedException {
        Arena arena = Arena.ofShared();
        MemorySegment segment = arena.allocate(1024);
        for (int i = 0; i < 300; i++) sum(segment, 300);
        Thread reader = Thread.ofPlatform().start(() -> {
            try {
                sum(segment, Long.MAX_VALUE);
            } catch (IllegalStateException e) {
                System.out.println("closed"); // expect: closed
            }
        });
        Thread.sleep(100);
        arena.close();
        reader.join();
    }
}
