package main

import (
	"context"
	"crypto/subtle"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/danielgtaylor/huma/v2"
)

// A Product is something for sale.
type Product struct {
	ID    int    `json:"id"`
	Name  string `json:"name"`
	Price int    `json:"price" doc:"In cents"`
	Stock int    `json:"stock"`
}

// An Order is a quantity of one product.
type Order struct {
	ID        int `json:"id" readOnly:"true"`
	ProductID int `json:"product_id"`
	Quantity  int `json:"quantity" minimum:"1"`
}

type body[T any] struct{ Body T }

type shop struct {
	mu       sync.Mutex
	products []Product
	orders   []Order
}

func newShop() *shop {
	return &shop{products: []Product{{1, "Merino", 950, 12}, {2, "Alpaca", 1400, 3}, {3, "Linen", 700, 0}}}
}

func (s *shop) register(api huma.API, token string) {
	describe := func(method, path, tag, id, summary string) huma.Operation {
		return huma.Operation{Method: method, Path: path, Tags: []string{tag}, OperationID: id, Summary: summary}
	}
	huma.Register(api, describe(http.MethodGet, "/products", "catalog", "list-products", "List the products"), s.listProducts)
	huma.Register(api, describe(http.MethodGet, "/products/{product_id}", "catalog", "get-product", "Get a product"), s.getProduct)

	private := huma.NewGroup(api)
	private.UseMiddleware(requireToken(api, token))
	huma.Register(private, describe(http.MethodGet, "/orders", "orders", "list-orders", "List the orders"), s.listOrders)
	huma.Register(private, describe(http.MethodPost, "/orders", "orders", "place-order", "Order a product"), s.placeOrder)
}

// requireToken admits nobody if token is empty.
func requireToken(api huma.API, token string) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		if token == "" || subtle.ConstantTimeCompare([]byte(ctx.Header("Authorization")), []byte("Bearer "+token)) != 1 {
			_ = huma.WriteErr(api, ctx, http.StatusUnauthorized, "orders need the shop's token") // the caller has gone if this fails
			return
		}
		next(ctx)
	}
}

func (s *shop) listProducts(_ context.Context, in *struct {
	InStock bool `query:"in_stock" doc:"Leave out what is sold out"`
}) (*body[[]Product], error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &body[[]Product]{slices.DeleteFunc(slices.Clone(s.products), func(p Product) bool { return in.InStock && p.Stock == 0 })}, nil
}

func (s *shop) getProduct(_ context.Context, in *struct {
	ID int `path:"product_id"`
}) (*body[Product], error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	product, err := s.product(in.ID)
	if err != nil {
		return nil, err
	}
	return &body[Product]{*product}, nil
}

func (s *shop) listOrders(context.Context, *struct{}) (*body[[]Order], error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &body[[]Order]{append([]Order{}, s.orders...)}, nil
}

func (s *shop) placeOrder(_ context.Context, in *body[Order]) (*body[Order], error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	order := in.Body
	product, err := s.product(order.ProductID)
	if err != nil {
		return nil, err
	}
	if product.Stock < order.Quantity {
		return nil, huma.Error409Conflict(fmt.Sprintf("only %d of %s are in stock", product.Stock, product.Name))
	}
	product.Stock -= order.Quantity
	order.ID = len(s.orders) + 1
	s.orders = append(s.orders, order)
	return &body[Order]{order}, nil
}

func (s *shop) product(id int) (*Product, error) {
	i := slices.IndexFunc(s.products, func(p Product) bool { return p.ID == id })
	if i < 0 {
		return nil, huma.Error404NotFound(fmt.Sprintf("there is no product %d", id))
	}
	return &s.products[i], nil
}
