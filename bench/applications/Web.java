package applications;

import java.net.HttpURLConnection;
import java.net.URI;
import java.util.List;
import java.util.concurrent.Callable;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.bind.annotation.*;

/** A client asks its own Spring Boot server for JSON, over the loopback interface. */
class Web implements Callable<Long> {
    @SpringBootApplication
    @RestController
    public static class Server {
        final List<Json.Order> orders = Json.orders(400);

        @GetMapping("/orders/{first}")
        public List<Json.Order> orders(@PathVariable int first, @RequestParam int count) {
            return orders.subList(first, first + count);
        }
    }

    final String port = SpringApplication.run(Server.class, "--server.address=127.0.0.1", "--server.port=0",
            "--logging.level.root=off", "--server.tomcat.max-keep-alive-requests=-1")
            .getEnvironment().getProperty("local.server.port");

    public Long call() throws Exception {
        long sum = 0;
        for (int i = 0; i < 300; i++) {
            var address = URI.create("http://127.0.0.1:" + port + "/orders/" + i + "?count=" + i % 9);
            try (var body = ((HttpURLConnection) address.toURL().openConnection()).getInputStream()) {
                sum += body.readAllBytes().length;
            }
        }
        return sum;
    }
}
