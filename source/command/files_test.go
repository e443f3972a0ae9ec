package command_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
)

func TestFilesThatACallWritesAreLinked(t *testing.T) {
	p := serve(t, doer, setup{})
	write(t, filepath.Join(p.dir, "input.txt"), "just written")
	write(t, filepath.Join(p.dir, "old/kept.txt"), "one")
	for _, c := range [][]string{
		{"", "read:input.txt"},
		{"Files written: a.txt, new/b.bin", "write:a.txt=A", `write:new/b.bin=\xff`, "backdate:a.txt"},
		{"", "read:a.txt"},
		{"Files written: 12:30.txt, old/kept.txt", "write:old/kept.txt=another", "write:12:30.txt=odd"},
	} {
		if a := p.do(c[1:]...); a.notes != c[0] {
			t.Errorf("%v gave %s", c, a.raw)
		}
	}
	contains(t, p.ask(`{_skein {a: text(uri: "a.txt") {text} b: text(uri: "new/b.bin") {base64} saved {name}}}`).raw, `"text":"A"`, `"/w=="`, `"1230.txt"`)

	var many []string
	for i := range 300 {
		many = append(many, fmt.Sprintf("write:%03d=x", i))
	}
	contains(t, p.do(many...).notes, "009, and at least 290 more")
	if a := p.do("write:needle=x"); a.notes != "Files written: needle" {
		t.Error(a.raw)
	}
}

func TestAClientGetsLinksThatItCanRead(t *testing.T) {
	p := serve(t, doer, setup{Options: skein.Options{Mode: skein.ModeOperations}})
	if _, err := p.Handler(nil); err == nil {
		t.Error("a program is served over HTTP with no guard")
	}
	const token = "0123456789abcdef0123456789abcdef"
	handler, err := p.Handler(&skein.HTTPOptions{BearerToken: token})
	must(t, err)
	send := func(method, params string) []byte {
		r := httptest.NewRequest(http.MethodPost, "http://localhost/mcp", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"`+method+`","params":`+params+`}`))
		r.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Mcp-Protocol-Version": {"2025-11-25"}}
		r.RemoteAddr = "127.0.0.1:1"
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, r)
		return w.Body.Bytes()
	}
	var called struct {
		Result struct {
			Content []struct{ Type, URI, Name string }
		}
	}
	body := send("tools/call", `{"name":"do","arguments":{"steps":["write:a.json=[1]","write:b.bin=\\xff\\x00"]}}`)
	if must(t, json.Unmarshal(body, &called)); len(called.Result.Content) != 3 {
		t.Fatalf("%s", body)
	}
	lacks(t, string(body), p.dir)
	for i, want := range []string{`"text":"[1]"`, `"blob":"/wA="`} {
		contains(t, string(send("resources/read", `{"uri":"`+called.Result.Content[i+1].URI+`"}`)), want)
	}
}

func TestCallsThatRunTogetherKeepTheirOwnFiles(t *testing.T) {
	p := serve(t, "\ngrant: {write: meet}\ncommands: [{name: do, effect: read, flags: [{name: --to, path: value}], "+steps+"}]", setup{})
	round := 0
	together := func(subjects [2]string, args string) (notes [2]string) {
		round++
		var calls sync.WaitGroup
		for i, subject := range subjects {
			// Each writes while the other is running, and ends after both have.
			meet := func(stage string) []string {
				at := filepath.Join(p.home, "meet", fmt.Sprint(round, stage))
				return []string{fmt.Sprint("write:", at, i), fmt.Sprint("await:", at, 1-i)}
			}
			name := fmt.Sprintf("f%d%d", round, i)
			steps := append(append(meet("start"), "write:"+name), meet("end")...)
			ctx := graph.WithIdentity(context.Background(), &graph.Identity{Subject: subject})
			calls.Go(func() {
				notes[i] = p.askIn(ctx, `{do(`+strings.ReplaceAll(args, "NAME", name)+` steps: `+quote(steps)+`)}`).notes
			})
		}
		calls.Wait()
		return notes
	}
	must(t, os.Mkdir(filepath.Join(p.home, "meet"), 0o700))
	if got := together([2]string{"ann", "ann"}, `to: "NAME"`); got != [2]string{"Files written: f10", "Files written: f11"} {
		t.Errorf("named: %q", got)
	}
	if got := together([2]string{"ann", "bob"}, ""); got != [2]string{"Files written: f20", "Files written: f21"} {
		t.Errorf("two callers: %q", got)
	}
	contains(t, together([2]string{"ann", "ann"}, "")[0], "by this call or one that ran beside it: f30, f31")
}
