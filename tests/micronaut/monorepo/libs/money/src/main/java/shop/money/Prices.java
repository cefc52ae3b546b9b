package shop.money;

import jakarta.inject.Singleton;
import java.math.BigDecimal;
import javax.validation.constraints.NotBlank;
import javax.validation.constraints.PositiveOrZero;

@Singleton
public class Prices {
    public String format(@PositiveOrZero long cents, @NotBlank String currency) {
        return BigDecimal.valueOf(cents, 2) + " " + currency;
    }
}
