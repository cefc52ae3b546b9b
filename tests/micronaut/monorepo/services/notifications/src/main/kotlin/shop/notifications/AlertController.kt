package shop.notifications

import io.micronaut.http.annotation.Controller
import io.micronaut.http.annotation.Get

@Controller("/alerts")
class AlertController(private val alerts: Alerts) {
    @Get("/preview")
    fun preview(): Map<String, String> = mapOf("text" to alerts.preview("Your parcel is late"))
}
