package main

import (
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"sync"
)

// lastNote is in every whole answer to a listing of notes.
const lastNote = "The last note"

// notesReply returns a list of small records.
func notesReply(count int) []byte {
	var b strings.Builder
	for i := 1; i <= count; i++ {
		title := fmt.Sprint("Note ", i)
		if i == count {
			title = lastNote
		}
		fmt.Fprintf(&b, `,{"id":%d,"title":%q,"body":"Buy milk and eggs.","tags":["home"],"created_at":"2030-01-31T09:30:00Z"}`, i, title)
	}
	return []byte("[" + b.String()[1:] + "]")
}

// standIn answers for every API: with 20 notes, or limit of them, at /notes, and
// with one record anywhere else.
func standIn() http.Handler {
	var mu sync.Mutex
	replies := map[int][]byte{}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := []byte(`{"id":7,"name":"skein"}`)
		if r.URL.Path == "/notes" {
			count, err := strconv.Atoi(r.URL.Query().Get("limit"))
			if err != nil {
				count = 20
			}
			mu.Lock()
			if replies[count] == nil {
				replies[count] = notesReply(count)
			}
			reply = replies[count]
			mu.Unlock()
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", strconv.Itoa(len(reply)))
		_, _ = w.Write(reply) // The client checks what it got.
	})
}

// proxyVariable makes this program a bare reverse proxy for the URL that it holds.
const proxyVariable = "SKEIN_BENCH_PROXY"

// serveProxy departs from the defaults only to keep its connections, without which
// it would be slower.
func serveProxy(addr, upstream string) error {
	to, err := url.Parse(upstream)
	if err != nil {
		return err
	}
	proxy := httputil.NewSingleHostReverseProxy(to)
	proxy.Transport = &http.Transport{MaxIdleConnsPerHost: 256}
	return http.ListenAndServe(addr, proxy)
}
