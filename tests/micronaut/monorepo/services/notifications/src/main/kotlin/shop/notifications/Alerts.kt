package shop.notifications

import io.micronaut.context.annotation.Context

@Context
class Alerts(@Urgent private val channel: Channel) {
    fun preview(text: String): String = channel.render(text.uppercase())
}
