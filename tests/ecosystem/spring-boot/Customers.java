package shop;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Fills baskets and checks them out, and checks every reply. Arguments: the port, for how many seconds, and perhaps how
 * many requests to send in each.
 */
public class Customers {
    static final int CONNECTIONS = 4;
    static final AtomicLong VISITS = new AtomicLong();
    static final AtomicLong REQUESTS = new AtomicLong();
    static String origin;

    static String send(String method, String path, String body) throws IOException {
        var connection = (HttpURLConnection) URI.create(origin + path).toURL().openConnection(Proxy.NO_PROXY);
        connection.setRequestMethod(method);
        if (body != null) {
            connection.setRequestProperty("Content-Type", "application/json");
            connection.setDoOutput(true);
            connection.getOutputStream().write(body.getBytes(StandardCharsets.UTF_8));
        }
        REQUESTS.incrementAndGet();
        int status = connection.getResponseCode();
        try (InputStream reply = status == 200 ? connection.getInputStream() : connection.getErrorStream()) {
            return status == 200 ? new String(reply.readAllBytes(), StandardCharsets.UTF_8) : "status " + status;
        }
    }

    static void expect(String wanted, String found) {
        if (!wanted.equals(found)) {
            throw new AssertionError("expected " + wanted + " but got " + found);
        }
    }

    static String visit() throws IOException {
        String customer = "customer" + VISITS.incrementAndGet();
        String id = null;
        for (String name : new String[] {"tea", "café", "bread"}) {
            String fields = "\"customer\":\"" + customer + "\",\"name\":\"" + name + "\",\"price\":" + name.length() + ".25}";
            id = send("POST", "/items", "{" + fields);
            expect("{\"id\":" + id + "," + fields, send("GET", "/items/" + id, null));
        }
        String basket = send("DELETE", "/baskets/" + customer, null);
        expect("{\"names\":[\"bread\",\"café\",\"tea\"],\"total\":12.75}", basket);
        expect("status 404", send("GET", "/items/" + id, null));
        return basket;
    }

    static long requestsIn(long milliseconds, long rate) throws Exception {
        long before = REQUESTS.get();
        long deadline = System.nanoTime() + milliseconds * 1_000_000;
        Callable<Void> customer = () -> {
            while (System.nanoTime() < deadline) {
                long elapsed = milliseconds - (deadline - System.nanoTime()) / 1_000_000;
                if (REQUESTS.get() - before <= elapsed * rate / 1000) {
                    visit();
                } else {
                    Thread.sleep(10);
                }
            }
            return null;
        };
        try (var pool = Executors.newFixedThreadPool(CONNECTIONS)) {
            for (var result : pool.invokeAll(Collections.nCopies(CONNECTIONS, customer))) {
                result.get();
            }
        }
        return REQUESTS.get() - before;
    }

    public static void main(String[] arguments) throws Exception {
        origin = "http://127.0.0.1:" + arguments[0];
        long half = Math.max(1, Long.parseLong(arguments[1])) * 500;
        long rate = arguments.length > 2 ? Long.parseLong(arguments[2]) : Integer.MAX_VALUE;
        System.out.println(visit());
        requestsIn(half, rate);
        System.out.println("measured " + requestsIn(half, rate) * 1000 / half + " requests a second in the second half");
    }
}
