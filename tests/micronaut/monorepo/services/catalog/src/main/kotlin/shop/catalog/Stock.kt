package shop.catalog

import io.micronaut.context.annotation.Factory
import jakarta.inject.Singleton

class Stock(private val cents: Map<String, Long>) {
    fun names(): List<String> = cents.keys.sorted()

    fun centsOf(name: String): Long? = cents[name]
}

@Factory
object StockFactory {
    @JvmStatic
    @Singleton
    fun stock(): Stock = Stock(mapOf("kettle" to 2900L, "teapot" to 1850L))
}
