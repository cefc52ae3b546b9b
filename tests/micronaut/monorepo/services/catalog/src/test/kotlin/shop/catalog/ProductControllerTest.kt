package shop.catalog

import io.micronaut.context.ApplicationContext
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

class ProductControllerTest {
    @Test
    fun listsProductsWithTheirPrices() {
        ApplicationContext.run().use { context ->
            val products = context.getBean(ProductController::class.java).list()
            assertEquals(listOf(Product("kettle", "29.00 EUR"), Product("teapot", "18.50 EUR")), products)
        }
    }
}
