package shop.invoices;

import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import shop.money.Prices;

@Controller("/invoices")
public class InvoiceController {
    private final Prices prices;

    public InvoiceController(Prices prices) {
        this.prices = prices;
    }

    @Get
    public List<Invoice> list() {
        return List.of(new Invoice(1, prices.format(4200, "EUR"), Instant.parse("2023-11-14T22:13:20Z")));
    }

    @Get("/{id}")
    public Optional<Invoice> show(long id) {
        return list().stream().filter(invoice -> invoice.id() == id).findFirst();
    }
}
