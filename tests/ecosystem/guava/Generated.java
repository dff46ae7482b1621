import com.google.common.cache.CacheBuilder;
import com.google.common.collect.*;
import com.google.common.collect.testing.*;
import com.google.common.collect.testing.features.*;
import com.google.common.collect.testing.google.*;
import java.util.*;
import java.util.function.Supplier;
import junit.framework.TestResult;

/** Has guava-testlib generate its suites for Guava's own collections, and runs them. */
public class Generated {
    static void run(FeatureSpecificTestSuiteBuilder<?, ?> builder, String name, Feature<?>... features) {
        var result = new TestResult();
        builder.withFeatures(CollectionSize.ANY).withFeatures(features).named(name).createTestSuite().run(result);
        System.out.println("ran " + result.runCount() + " of " + name);
        Collections.list(result.failures()).forEach(failure -> System.out.println("failed " + failure.failedTest()));
        Collections.list(result.errors()).forEach(failure -> System.out.println("failed " + failure.failedTest()));
    }

    static MapTestSuiteBuilder<String, String> mapsFrom(Supplier<Map<String, String>> empty) {
        return MapTestSuiteBuilder.using(new TestStringMapGenerator() {
            @Override
            protected Map<String, String> create(Map.Entry<String, String>[] entries) {
                Map<String, String> map = empty.get();
                for (var entry : entries) map.put(entry.getKey(), entry.getValue());
                return map;
            }
        });
    }

    public static void main(String[] arguments) {
        Feature<?>[] immutable = {CollectionFeature.KNOWN_ORDER, CollectionFeature.SERIALIZABLE, CollectionFeature.ALLOWS_NULL_QUERIES};
        run(ListTestSuiteBuilder.using(new ListGenerators.ImmutableListOfGenerator()), "ImmutableList", immutable);
        run(SetTestSuiteBuilder.using(new SetGenerators.ImmutableSetCopyOfGenerator()), "ImmutableSet", immutable);
        run(NavigableSetTestSuiteBuilder.using(new SetGenerators.ImmutableSortedSetCopyOfGenerator()), "ImmutableSortedSet", immutable);
        Feature<?>[] immutableMap = {CollectionFeature.KNOWN_ORDER, MapFeature.REJECTS_DUPLICATES_AT_CREATION, MapFeature.ALLOWS_ANY_NULL_QUERIES};
        run(MapTestSuiteBuilder.using(new MapGenerators.ImmutableMapGenerator()), "ImmutableMap", immutableMap);
        run(BiMapTestSuiteBuilder.using(new BiMapGenerators.ImmutableBiMapGenerator()), "ImmutableBiMap", immutableMap);
        run(NavigableMapTestSuiteBuilder.using(new SortedMapGenerators.ImmutableSortedMapGenerator()), "ImmutableSortedMap", immutableMap);
        Feature<?>[] mutableMap = {MapFeature.GENERAL_PURPOSE, CollectionFeature.SUPPORTS_ITERATOR_REMOVE};
        run(mapsFrom(() -> CacheBuilder.newBuilder().softValues().<String, String>build().asMap()), "Cache", mutableMap);
        run(mapsFrom(() -> new MapMaker().weakValues().makeMap()), "MapMaker", mutableMap);
    }
}
