openapi: 3.1.0
info: {title: Carrier, version: "1"}
paths:
  /parcels:
    get:
      operationId: list_parcels
      responses:
        "200":
          description: The parcels.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Parcel"}}
  /parcels/{code}:
    get:
      operationId: get_parcel
      parameters:
        - {name: code, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: The parcel.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Parcel"}
components:
  schemas:
    Parcel:
      type: object
      properties:
        code: {type: string}
        status: {type: string}
