"""A shop, written as FastAPI's tutorial would, with no thought for Skein."""

from enum import Enum

from fastapi import FastAPI, HTTPException
from pydantic import BaseModel, Field

app = FastAPI(title="Shop")


class Kind(str, Enum):
    tool = "tool"
    book = "book"


class Product(BaseModel):
    id: int
    name: str
    kind: Kind
    note: str | None = None


class NewOrder(BaseModel):
    product_id: int
    quantity: int = Field(default=1, gt=0)


class Order(BaseModel):
    id: int
    product: Product
    quantity: int


products = {
    1: Product(id=1, name="Trowel", kind=Kind.tool),
    2**53 + 1: Product(id=2**53 + 1, name="Almanac", kind=Kind.book, note="Used"),
}
orders: list[Order] = []


@app.get("/products", tags=["shop:catalog"])
def list_products(kind: Kind | None = None) -> list[Product]:
    """List what is on the shelves."""
    return [p for p in products.values() if kind in (None, p.kind)]


@app.get("/products/{product_id}", tags=["shop:catalog"])
def get_product(product_id: int) -> Product:
    if product_id not in products:
        raise HTTPException(404, "no such product")
    return products[product_id]


@app.post("/orders", tags=["shop:orders"], status_code=201)
def place_order(order: NewOrder) -> Order:
    orders.append(Order(id=len(orders) + 1, product=get_product(order.product_id), quantity=order.quantity))
    return orders[-1]


@app.get("/orders", tags=["shop:orders"])
def list_orders() -> list[Order]:
    return orders


@app.get("/status")
def read_status():
    return {"open": True}
