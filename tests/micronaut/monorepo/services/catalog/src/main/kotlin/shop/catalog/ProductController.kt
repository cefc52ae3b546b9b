package shop.catalog

import io.micronaut.http.annotation.Controller
import io.micronaut.http.annotation.Get
import shop.money.Prices

data class Product(val name: String, val price: String)

@Controller("/products")
class ProductController(private val stock: Stock, private val prices: Prices) {
    @Get
    fun list(): List<Product> = stock.names().mapNotNull(::show)

    @Get("/{name}")
    fun show(name: String): Product? = stock.centsOf(name)?.let { Product(name, prices.format(it, "EUR")) }
}
