package shop.invoices;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.micronaut.test.extensions.junit5.annotation.MicronautTest;
import jakarta.inject.Inject;
import org.junit.jupiter.api.Test;

@MicronautTest(startApplication = false)
class InvoiceControllerTest {
    @Inject
    InvoiceController invoices;

    @Test
    void showsTheTotal() {
        assertEquals("42.00 EUR", invoices.show(1).orElseThrow().total());
    }

    @Test
    void knowsNoOtherInvoice() {
        assertTrue(invoices.show(2).isEmpty());
    }
}
