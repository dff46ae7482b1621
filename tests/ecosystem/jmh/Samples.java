package samples;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.infra.Blackhole;

@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class Samples {
    final Map<Integer, String> names = new HashMap<>();
    long count;

    @Setup
    public void fill() {
        for (int i = 0; i < 1000; i++) {
            names.put(i, "name " + i);
        }
    }

    @Benchmark
    public void lookUp(Blackhole blackhole) {
        blackhole.consume(names.get((int) (count++ % 1000)) + count);
    }

    @Benchmark
    @Threads(2)
    public synchronized long contend() {
        return count++;
    }
}
