package applications;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/** Jackson writes orders, and reads them back as objects and as a tree. */
class Json implements Callable<Long> {
    public record Line(String article, int count, double price) {}

    public static class Order {
        public long id;
        public String customer;
        public List<Line> lines;
        public Map<String, Boolean> options;
    }

    final ObjectMapper mapper = new ObjectMapper();
    final List<Order> orders = orders(2000);

    static List<Order> orders(int count) {
        List<String> words = Steady.words(count + 8);
        return IntStream.range(0, count).mapToObj(i -> {
            Order order = new Order();
            order.id = i * 1_000_003L;
            order.customer = words.get(i) + " \"é\" " + i;
            order.lines = IntStream.range(0, i % 8).mapToObj(n -> new Line(words.get(i + n), n, i / 4.0)).toList();
            order.options = Map.of(words.get(i + 1), i % 3 == 0);
            return order;
        }).toList();
    }

    public Long call() throws Exception {
        byte[] bytes = mapper.writeValueAsBytes(orders);
        return mapper.readValue(bytes, Order[].class)[77].id + mapper.readTree(bytes).toString().hashCode();
    }
}
