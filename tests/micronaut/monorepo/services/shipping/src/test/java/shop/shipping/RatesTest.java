package shop.shipping;

import static org.testng.Assert.assertEquals;

import org.testng.annotations.Test;

public class RatesTest {
    @Test
    public void aKiloIsASmallParcel() {
        assertEquals(new Rates().centsFor(1000), 490);
    }

    @Test
    public void moreIsALargeOne() {
        assertEquals(new Rates().centsFor(1001), 890);
    }
}
