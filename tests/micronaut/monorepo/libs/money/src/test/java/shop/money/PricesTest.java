package shop.money;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.micronaut.test.extensions.junit5.annotation.MicronautTest;
import jakarta.inject.Inject;
import javax.validation.ConstraintViolationException;
import org.junit.jupiter.api.Test;

@MicronautTest(startApplication = false)
class PricesTest {
    @Inject
    Prices prices;

    @Test
    void formatsCents() {
        assertEquals("12.50 EUR", prices.format(1250, "EUR"));
    }

    @Test
    void refusesANegativePrice() {
        assertThrows(ConstraintViolationException.class, () -> prices.format(-1, "EUR"));
    }
}
