package shop.shipping;

import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.QueryValue;
import java.util.Map;

@Controller("/rates")
public class RateController {
    private final Rates rates;

    public RateController(Rates rates) {
        this.rates = rates;
    }

    @Get
    public Map<String, Integer> quote(@QueryValue(defaultValue = "500") int grams) {
        return Map.of("cents", rates.centsFor(grams));
    }
}
