package till;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.mockito.Mockito.*;

import java.time.LocalDate;
import org.junit.jupiter.api.Test;

class TillTest {
    final Till.Item tea = Till.Item.builder().name("tea").cents(100).build();

    @Test
    void mocksAFinalClassThatIsHot() {
        for (int i = 0; i < 100_000; i++) new Till(new Till.Rates()).price(tea);
        Till.Rates rates = mock();
        when(rates.percent("tea")).thenReturn(1);
        assertEquals(111, new Till(rates).price(tea));
        verify(rates).percent("tea");
    }

    @Test
    void mocksStaticMethods() {
        LocalDate past = LocalDate.of(1999, 1, 1);
        try (var rates = mockStatic(Till.Rates.class); var dates = mockStatic(LocalDate.class)) {
            rates.when(Till.Rates::fee).thenReturn(0);
            dates.when(LocalDate::now).thenReturn(past);
            assertEquals(70, new Till(new Till.Rates()).price(tea));
        }
        assertEquals(130, new Till(new Till.Rates()).price(tea));
    }

    @Test
    void mocksConstruction() {
        try (var made = mockConstruction(Till.Rates.class)) {
            assertEquals(110, new Till(new Till.Rates()).price(tea));
            assertEquals(1, made.constructed().size());
        }
    }
}
