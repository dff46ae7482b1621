package till;

import java.time.LocalDate;
import lombok.Builder;
import lombok.RequiredArgsConstructor;
import lombok.Value;

@RequiredArgsConstructor
public final class Till {
    @Value
    @Builder
    public static class Item {
        String name;
        int cents;
    }

    public static final class Rates {
        public int percent(String name) {
            return name.equals("bread") ? 5 : 20;
        }

        public static int fee() {
            return 10;
        }
    }

    private final Rates rates;

    public int price(Item item) {
        if (item.getCents() < 0) throw new IllegalArgumentException(item.toString());
        int discount = LocalDate.now().getYear() == 1999 ? 50 : 0;
        return item.getCents() * (100 + rates.percent(item.getName())) / 100 + Rates.fee() - discount;
    }
}
