package shop.notifications

import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

class AlertsTest {
    @Test
    fun anAlertIsInCapitals() {
        assertEquals("SMS: LATE", Alerts(SmsChannel()).preview("Late"))
    }
}
