version: 1
sources:
  db:
    sql: ${SHOP_DB:-shop.db}
  carrier:
    openapi: carrier.yaml
    base-url: ${CARRIER_URL:-http://127.0.0.1:8093}
relations:
  - type: db_orders
    field: parcel
    operation: carrier.parcels.get_parcel
    args: {code: parcel_code}
  - type: carrier_Parcel
    field: orders
    operation: db.list_orders
    args: {where.parcel_code.eq: code}
