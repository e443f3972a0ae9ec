openapi: 3.1.0
info: {title: Shop, version: "1"}
security: [{api_key: []}]
paths:
  /orders:
    get:
      operationId: list_orders
      parameters:
        - {name: customer_id, in: query, schema: {type: integer}}
      responses:
        "200":
          description: The orders.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Order"}}
components:
  securitySchemes:
    api_key: {type: apiKey, in: header, name: X-Api-Key}
  schemas:
    Order:
      type: object
      properties:
        item: {type: string}
        customer_id: {type: integer}
