openapi: 3.0.3
info: {title: Shop, version: '1'}
servers: [{url: 'https://shop.test/v1'}]
security: [{key: []}]
paths:
  /items/{sku}:
    parameters: [{name: sku, in: path, required: true, schema: {type: string}}]
    put:
      parameters:
        - {name: tags, in: query, style: pipeDelimited, schema: {type: array, items: {type: string}}}
        - {name: X-Trace, in: header, schema: {type: string, pattern: '^[0-9a-f]{8}$'}}
        - {name: theme, in: cookie, schema: {type: string, enum: [dark, light]}}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/Item'}}}
      responses:
        200:
          content: {application/json: {schema: {$ref: '#/components/schemas/Item'}}}
    post:
      requestBody:
        content:
          multipart/form-data:
            schema:
              type: object
              required: [caption]
              properties:
                caption: {type: string}
                photo: {type: string, format: binary}
      responses: {204: {description: Done}}
  /stock:
    get:
      parameters: [{name: limit, in: query, required: true, schema: {type: integer, maximum: 9}}]
      responses:
        200:
          content: {application/json: {schema: {additionalProperties: {type: integer}}}}
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Key}
  schemas:
    Item:
      type: object
      required: [id, name]
      properties:
        id: {type: string, format: uuid, readOnly: true}
        name: {type: string, minLength: 2}
        barcode: {type: integer, format: int64}
        unit-price: {type: number}
        parts: {type: array, items: {$ref: '#/components/schemas/Item'}}
