package main

import "testing"

func TestADatabaseServerIsToldFromAFileOrAnAPI(t *testing.T) {
	for text, want := range map[string]bool{
		"postgres://u:p@h/db": true, "postgresql:///db": true, "dbname=shop": true, "sslmode=disable password = p": true,
		"shop.db": false, "postgres.db": false, "data/host=a/shop.db": false, "year=2030/shop.db": false, "https://h/api?user=u": false,
	} {
		if got := isDatabase(text); got != want {
			t.Errorf("%q gave %v", text, got)
		}
	}
}
