package sql

import (
	"strings"
	"testing"
)

func TestADatabaseIsKnownWithoutItsPassword(t *testing.T) {
	backendOf := func(dsn string, opts Options) string { return (&source{dsn, opts}).Backend() }
	first := backendOf("postgres://ann:first-password@db.example/shop", Options{})
	if strings.Contains(first, "first-password") || first != backendOf("host=db.example user=ann dbname=shop password=second sslmode=require", Options{}) {
		t.Errorf("the backend is %s", first)
	}
	for dsn, opts := range map[string]Options{
		"postgres://ann@db.example/payroll": {}, "postgres://bob@db.example/shop": {}, "postgres://ann@db.example:6432/shop": {},
		"postgres://ann@db.example/shop?search_path=other": {}, "postgres://ann@db.example/shop": {Role: "clerk"},
	} {
		if backendOf(dsn, opts) == first {
			t.Errorf("%s with %+v is the same backend", dsn, opts)
		}
	}
}
