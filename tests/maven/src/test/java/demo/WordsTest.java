package demo;

import static org.junit.jupiter.api.Assertions.*;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WordsTest {
    @ParameterizedTest
    @CsvSource({"'', 0", "one, 1", "' one  two ', 2"})
    void counts(String text, long words) {
        assertEquals(words + Long.getLong("error", 0), Words.count(text));
    }

    @Test
    void runsOnReprise() {
        assertTrue(System.getProperty("java.vm.name").startsWith("Reprise"));
    }
}
