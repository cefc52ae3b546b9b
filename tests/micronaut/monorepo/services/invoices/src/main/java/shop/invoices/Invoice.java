package shop.invoices;

import io.micronaut.serde.annotation.Serdeable;
import java.time.Instant;

@Serdeable
public record Invoice(long id, String total, Instant issuedAt) {}
