import java.util.List;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

public class Orders {
    public static void main(String[] arguments) {
        SparkSession spark = SparkSession.builder().config("spark.sql.shuffle.partitions", 8)
                .config("spark.sql.autoBroadcastJoinThreshold", -1).getOrCreate();
        var context = JavaSparkContext.fromSparkContext(spark.sparkContext());
        var numbers = context.parallelize(IntStream.range(0, 200_000).boxed().toList(), 8);

        String driver = System.getProperty("java.vm.name");
        List<String> executors = numbers
                .map(number -> SparkEnv.get().executorId() + " " + System.getProperty("java.vm.name").equals(driver))
                .distinct().collect();
        System.out.println("executors, and whether each has the driver's VM: " + executors.stream().sorted().toList());
        System.out.println(new TreeMap<>(numbers.mapToPair(number -> new Tuple2<>(number % 7, (long) number * number))
                .reduceByKey(Long::sum).collectAsMap()));

        spark.range(2_000_000).selectExpr("id % 50000 as customer", "id * 31 % 997 as amount")
                .createOrReplaceTempView("orders");
        spark.range(50_000).selectExpr("id", "concat('region ', id % 5) as region").write().parquet("customers");
        spark.read().parquet("customers").createOrReplaceTempView("customers");
        spark.sql("select region, count(*), sum(amount) from orders join customers on customer = id group by 1 order by 1")
                .collectAsList().forEach(System.out::println);
        spark.stop();
    }
}
