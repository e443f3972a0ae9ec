package demo

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
)

// call sends a request given as "METHOD /path body".
func call(t *testing.T, api http.RoundTripper, request string) (int, string) {
	t.Helper()
	method, rest, _ := strings.Cut(request, " ")
	path, body, _ := strings.Cut(rest, " ")
	req, err := http.NewRequestWithContext(t.Context(), method, "https://blog.invalid"+path, strings.NewReader(body))
	if err != nil {
		t.Error(err)
		return 0, ""
	}
	resp, err := api.RoundTrip(req)
	if err != nil {
		t.Error(err)
		return 0, ""
	}
	reply, err := io.ReadAll(resp.Body)
	if err := errors.Join(err, resp.Body.Close()); err != nil {
		t.Error(err)
	}
	return resp.StatusCode, string(reply)
}

func TestLifeOfAPost(t *testing.T) {
	api := Transport()
	for _, step := range []struct {
		request string
		status  int
		want    string
	}{
		{`POST /users {"name":"potter","id":77}`, 201, `{"id":4,"name":"potter","bio":""}`},
		{`POST /posts {"user_id":4,"title":"Glaze","body":"Dip it."}`, 201, `{"id":7,"user_id":4,"title":"Glaze","body":"Dip it.","status":"draft"`},
		{`PATCH /posts/7 {"status":"published","id":1,"user_id":1}`, 200, `{"id":7,"user_id":4,"title":"Glaze","body":"Dip it.","status":"published"`},
		{`PATCH /posts/7 {"body":"Lost.","title":""}`, 422, `title must not be empty`},
		{`GET /users/4/posts`, 200, `[{"id":7,"user_id":4,"title":"Glaze","body":"Dip it."`},
		{`POST /posts/7/comments {"user_id":1,"body":"Nice."}`, 201, `{"id":7,"post_id":7,"user_id":1,"body":"Nice."`},
		{`GET /posts/7/comments`, 200, `[{"id":7,`},
		{`DELETE /posts/7`, 204, ``},
		{`GET /posts/7`, 404, `no post has the id 7`},
		{`GET /comments/7`, 404, `no comment has the id 7`},
		{`POST /posts {"user_id":4,"title":"Kiln"}`, 201, `{"id":8,`},
		{`DELETE /comments/1`, 204, ``},
		{`DELETE /comments/1`, 404, `no comment`},
	} {
		if status, body := call(t, api, step.request); status != step.status || !strings.Contains(body, step.want) {
			t.Fatalf("%s gave %d %s, want %d %s", step.request, status, body, step.status, step.want)
		}
	}
	if status, _ := call(t, Transport(), "GET /users/4"); status != http.StatusNotFound {
		t.Errorf("another transport sees the new user: %d", status)
	}
}

func TestLists(t *testing.T) {
	for request, want := range map[string]string{
		"GET /users":                            `[{"ID":1},{"ID":2},{"ID":3}]`,
		"GET /posts?limit=2&offset=3":           `[{"ID":4},{"ID":5}]`,
		"GET /posts?offset=99":                  `[]`,
		"GET /posts?status=draft":               `[{"ID":4}]`,
		"GET /posts?search=POT":                 `[{"ID":1},{"ID":2}]`,
		"GET /posts?search=pot&status=archived": `[]`,
		"GET /users/2/posts":                    `[{"ID":2},{"ID":5}]`,
		"GET /posts/4/comments":                 `[]`,
	} {
		_, body := call(t, Transport(), request)
		var rows []struct{ ID int }
		if err := json.Unmarshal([]byte(body), &rows); err != nil {
			t.Fatalf("%s gave %s", request, body)
		}
		if got, err := json.Marshal(rows); err != nil || string(got) != want {
			t.Errorf("%s gave %s, want %s", request, got, want)
		}
	}
}

func TestBrokenRules(t *testing.T) {
	for request, want := range map[string]string{
		`GET /posts?limit=0&offset=x`:          "limit must be a whole number of at least 1; offset must be a whole number of at least 0",
		`GET /users?limit=101`:                 "limit must be at most 100",
		`GET /posts?status=lost`:               "status must be draft, published or archived",
		`POST /users {"name":"Baker"}`:         "name baker is taken",
		`POST /users [`:                        "the body must be a JSON object",
		`POST /posts {"user_id":9}`:            "user_id must be the id of a user; title must not be empty",
		`POST /posts {"title":1}`:              "title has the wrong type",
		`POST /posts/1/comments {"user_id":1}`: "body must not be empty",

		`PATCH /posts/1 {"title":"` + strings.Repeat("é", 201) + `"}`:    "title must have at most 200 characters",
		`PATCH /posts/1 {"body":"` + strings.Repeat("x", maxBody) + `"}`: "at most 131072 bytes",
	} {
		if status, body := call(t, Transport(), request); status != http.StatusUnprocessableEntity || !strings.Contains(body, want) {
			t.Errorf("%.60s gave %d %s, want 422 %s", request, status, body, want)
		}
	}
}

func TestConcurrentWritesStopAtTheBound(t *testing.T) {
	api := Transport()
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			for range maxRows / 8 {
				call(t, api, `POST /posts {"user_id":1,"title":"More"}`)
				call(t, api, `GET /posts/1`)
			}
		})
	}
	writers.Wait()
	if status, body := call(t, api, `POST /posts {"user_id":1,"title":"More"}`); status != http.StatusInsufficientStorage {
		t.Errorf("a full blog gave %d %s", status, body)
	}
	if _, body := call(t, api, "GET /posts?offset=999"); !strings.HasPrefix(body, `[{"id":1000,`) || strings.Count(body, `"id"`) != 1 {
		t.Errorf("the last page is %s", body)
	}
}

func TestCancelledRequest(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodDelete, "https://blog.invalid/posts/1", nil)
	if err != nil {
		t.Fatal(err)
	}
	resp, err := Transport().RoundTrip(req)
	if err == nil {
		err = resp.Body.Close()
	}
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
