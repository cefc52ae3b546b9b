package shop.shipping;

import jakarta.inject.Singleton;

@Singleton
public class Rates {
    public int centsFor(int grams) {
        return grams <= 1000 ? 490 : 890;
    }
}
