package upstream

import (
	"strings"
	"testing"
)

func TestMayBeSecret(t *testing.T) {
	for want, lines := range map[bool][]string{
		true: {
			"Authorization: Bearer abc", "authorization: abc", "X-Api-Key: abc", "Cookie: a=b", "X-Shop-Pass: word", "X-Pin: 4711",
			"X-Custom: made-up-4711", "X-Custom: hunter2", "X-RateLimit-Bypass-Token: abc", "X-Tenant: Bearer abc",
			"X-Org-Access: sk_live_4eC39HqLyjWDarjtT1zdp7dc", "Referer: https://u:p@example.com", "host: u:p@example.com",
			"Cookie: a=[redacted]; b=c", "Authorization: Bearer abc[redacted]",
		},
		false: {
			"X-Api-Version: 2030-01-31", "Accept: application/vnd.api.v3+json", "User-Agent: my-app/1.0.0-beta", "X-Feature: dark-mode",
			"X-Tenant-Id: 0b6f7c1e-5d0a-4c55-9f0e-3a1d2b4c5e6f", "X-Debug: true", "X-Page-Size: 100", "port: 8443", "region: us-east-1",
			"basePath: /v2", "Origin: https://example.com", "Authorization: Bearer [redacted]", "Cookie: a=[redacted]; b=[redacted]",
		},
	} {
		for _, line := range lines {
			if name, value, _ := strings.Cut(line, ":"); MayBeSecret(name, value) != want {
				t.Errorf("%s: want %t", line, want)
			}
		}
	}
}

func TestAddressMayHoldSecret(t *testing.T) {
	for want, addresses := range map[bool][]string{
		true: {
			"https://u:p@example.com", "HTTPS://token@example.com", "https://token:@example.com", "https://u:a/b#c@example.com",
			"https://example.com/a?api_key=abc", "https://example.com?x=1&%74oken=abc", "https://example.com/?k=made-up-4711",
			"https://example.com/?made-up-4711", "https://example.com/#access_token=abc", "https://example.com/a;jsessionid=abc",
			"https://example.com/hooks/4eC39HqLyjWDarjtT1zdp7dc/graphql", "https://example.com/?token=[redacted]&key=abc",
			"postgres://u:p@db/app", "postgresql://u:/p@db/app", "postgres://db/app?pass%77ord=p", "postgres://db/app?sslpassword=p", "host=db PASSWORD = 'a b'",
			"host=db password=' a'", "u:p@tcp(db)/app", ":p@db:6379", "valkey://:p@db", "file:a.db?_pragma=key(p)", "a.db?_auth_pass=p",
		},
		false: {
			"https://example.com:8443/v3/api-docs?group=public&api-version=2030-01-31&format=json", "https://example.com/@scope/openapi.json",
			"https://example.com/o/r/4d602e7a4d602e7a4d602e7a4d602e7a4d602e7a/openapi.yaml", "http://[::1]:80/a", "https://",
			"postgres://app@db:5432/app?sslmode=verify-full&sslkey=/k.pem&passfile=/p&target_session_attrs=any", "host=db user=app",
			"valkey://db:6379/0", "file:a.db?_pragma=foreign_keys(1)", "/home/a@b/app.db",
			"postgres://u:[redacted]@db/app", "host=db password=[redacted]", "https://u:[redacted]@example.com?key=[redacted]", "[redacted]",
		},
	} {
		for _, address := range addresses {
			if AddressMayHoldSecret(address) != want {
				t.Errorf("%s: want %t", address, want)
			}
		}
	}
}
