package render

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var posts = []byte(`{"posts":[` + strings.Repeat(`{"id":1,"body":"`+strings.Repeat("é", 200)+`","user":{"tags":[1,2]}},`, 9) + `null],"a.b":7}`)

func TestOutline(t *testing.T) {
	for room, want := range map[int]string{100: `{posts[10]{id body(90%) user{tags[18]}} "a.b"}`, 5: "…"} {
		if got := Outline(posts, room); got != want {
			t.Errorf("in %d bytes: got %s, want %s", room, got, want)
		}
	}
}

func TestPreview(t *testing.T) {
	want := `{"posts":[{"id":1,"body":"` + strings.Repeat("é", 20) + `…","user":{"tags":[1,2]}},"… 9 more"],"a.b":7}`
	if got := string(Preview(posts, 130)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBriefsFitTheirRoom(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value, room := encode(t, anyValue(5).Draw(t, "value")), rapid.IntRange(5, 200).Draw(t, "room")
		if preview := Preview(value, room); len(preview) > room || !json.Valid(preview) {
			t.Fatalf("the preview is %s", preview)
		}
		if outline := Outline(value, room); len(outline) > room {
			t.Fatalf("the outline is %s", outline)
		}
	})
}

func TestFind(t *testing.T) {
	for path, want := range map[string]string{
		"posts[8].user.tags[1]": "2",
		"posts.0.id":            "1",
		`"a.b"`:                 "7",
		`["a.b"]`:               "7",
		"post":                  `there is no post at the top, which is an object with {posts, "a.b"}`,
		"posts[10]":             "there is no 10 at posts, which is a list of 10, indexed from 0",
		"posts[9].id":           "there is no id at posts[9], which is null",
	} {
		got, err := Find(posts, path)
		if err != nil {
			got = []byte(err.Error())
		}
		if string(got) != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
