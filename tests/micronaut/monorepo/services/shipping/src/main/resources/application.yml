micronaut:
  application:
    name: shipping
