micronaut:
  application:
    name: invoices
