version: 1
sources:
  shop:
    openapi: shop.yaml
    base-url: ${SHOP_URL:-http://127.0.0.1:8091}
    env:
      SKEIN_AUTH_API_KEY: ${SHOP_KEY:-example-key}
  people:
    graphql: ${PEOPLE_URL:-http://127.0.0.1:8092}/graphql
    header:
      Authorization: Bearer ${PEOPLE_TOKEN:-example-token}
relations:
  - type: shop_Order
    field: customer
    operation: people.person
    args: {id: customer_id}
  - type: people_Person
    field: orders
    operation: shop.orders.list_orders
    args: {customer_id: id}
