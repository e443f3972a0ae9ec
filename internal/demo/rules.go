package demo

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxBody   = 128 << 10
	unbounded = math.MaxInt
)

// A failure is an error response.
type failure struct {
	status  int
	Message string `json:"message"`
}

// rules collects the rules that a request breaks, to report them together.
type rules []string

func (r *rules) require(ok bool, format string, args ...any) {
	if !ok {
		*r = append(*r, fmt.Sprintf(format, args...))
	}
}

func (r *rules) failure() *failure {
	if len(*r) == 0 {
		return nil
	}
	return &failure{http.StatusUnprocessableEntity, strings.Join(*r, "; ")}
}

func (r *rules) optionalText(name, text string, longest int) {
	r.require(utf8.RuneCountInString(text) <= longest, "%s must have at most %d characters", name, longest)
}

func (r *rules) text(name, text string, longest int) {
	r.require(strings.TrimSpace(text) != "", "%s must not be empty", name)
	r.optionalText(name, text, longest)
}

func (r *rules) status(s status) {
	r.require(s == draft || s == published || s == archived, "status must be %s, %s or %s", draft, published, archived)
}

// number reads a query parameter.
func (r *rules) number(req *http.Request, name string, omitted, least, most int) int {
	text := req.URL.Query().Get(name)
	if text == "" {
		return omitted
	}
	n, err := strconv.Atoi(text)
	r.require(err == nil && n >= least, "%s must be a whole number of at least %d", name, least)
	r.require(err != nil || n <= most, "%s must be at most %d", name, most)
	return n
}

// readBody decodes the body over the values already in into.
func readBody[T any](r *http.Request, into *T) *failure {
	var broken rules
	err := json.NewDecoder(io.LimitReader(r.Body, maxBody)).Decode(into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		broken.require(false, "%s has the wrong type", mismatch.Field)
	} else {
		broken.require(err == nil, "the body must be a JSON object of at most %d bytes", maxBody)
	}
	return broken.failure()
}
