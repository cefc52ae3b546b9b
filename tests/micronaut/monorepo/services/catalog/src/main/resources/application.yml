micronaut:
  application:
    name: catalog
