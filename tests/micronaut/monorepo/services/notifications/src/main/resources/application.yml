micronaut:
  application:
    name: notifications
