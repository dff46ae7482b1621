package shop;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.Index;
import jakarta.persistence.Table;
import java.math.BigDecimal;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.web.context.WebServerPortFileWriter;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Query;
import org.springframework.http.ResponseEntity;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.*;

@SpringBootApplication
public class Shop {
    public static void main(String[] arguments) {
        var application = new SpringApplication(Shop.class);
        application.addListeners(new WebServerPortFileWriter());
        application.run(arguments);
    }
}

@Entity
@Table(indexes = @Index(columnList = "customer"))
class Item {
    @Id @GeneratedValue public Long id;
    public String customer;
    public String name;
    public BigDecimal price;
}

interface Items extends JpaRepository<Item, Long> {
    List<Item> findByCustomerOrderByName(String customer);

    @Query("select sum(i.price) from Item i where i.customer = :customer")
    BigDecimal total(String customer);
}

@RestController
class Baskets {
    record Basket(List<String> names, BigDecimal total) {}

    private final Items items;

    Baskets(Items items) {
        this.items = items;
    }

    @PostMapping("/items")
    public Long add(@RequestBody Item item) {
        return items.save(item).id;
    }

    @GetMapping("/items/{id}")
    public ResponseEntity<Item> find(@PathVariable long id) {
        return ResponseEntity.of(items.findById(id));
    }

    @Transactional
    @DeleteMapping("/baskets/{customer}")
    public Basket checkOut(@PathVariable String customer) {
        List<Item> chosen = items.findByCustomerOrderByName(customer);
        var basket = new Basket(chosen.stream().map(item -> item.name).toList(), items.total(customer));
        items.deleteAll(chosen);
        return basket;
    }
}
