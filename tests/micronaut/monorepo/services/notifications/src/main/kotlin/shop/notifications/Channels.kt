package shop.notifications

import jakarta.inject.Qualifier
import jakarta.inject.Singleton

@Qualifier
@Retention(AnnotationRetention.BINARY)
annotation class Urgent

interface Channel {
    fun render(text: String): String
}

@Urgent
@Singleton
class SmsChannel : Channel {
    override fun render(text: String) = "SMS: ${text.take(160)}"
}

@Singleton
class EmailChannel : Channel {
    override fun render(text: String) = "<p>$text</p>"
}
