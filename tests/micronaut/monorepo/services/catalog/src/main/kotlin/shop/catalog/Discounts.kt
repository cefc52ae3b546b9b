package shop.catalog

import jakarta.inject.Singleton

@Singleton
object Discounts {
    fun reduced(cents: Long): Long = cents * 9 / 10
}
