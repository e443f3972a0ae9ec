package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// A selection maps the fields to ask for to their own selections. A leaf's is empty.
type selection map[string]selection

// expect adds to sel whatever v holds, and returns the result that v should give.
func (s schema) expect(sel selection, v any, t *ast.Type) (any, error) {
	def := s.composite(t)
	if def == nil {
		return v, nil
	}
	sel["__typename"] = nil
	switch v := v.(type) {
	case nil:
		return nil, nil
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			var err error
			if list[i], err = s.expect(sel, item, t); err != nil {
				return nil, err
			}
		}
		return list, nil
	case map[string]any:
		return s.expectObject(sel, v, def)
	}
	// A scalar in an object's place is its id.
	return s.expectObject(sel, map[string]any{"id": v}, def)
}

func (s schema) expectObject(sel selection, v map[string]any, def *ast.Definition) (_ map[string]any, err error) {
	want := map[string]any{"__typename": def.Name}
	for _, wire := range slices.Sorted(maps.Keys(v)) {
		f := fieldFor(def, wire)
		if f == nil {
			return nil, &noField{def.Name, wire}
		}
		if sel[f.Name] == nil {
			sel[f.Name] = selection{}
		}
		if want[f.Name], err = s.expect(sel[f.Name], v[wire], f.Type); err != nil {
			return nil, err
		}
	}
	return want, nil
}

func (sel selection) String() string {
	if len(sel) == 0 {
		return ""
	}
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(sel)) {
		text.WriteString(" " + name + sel[name].String())
	}
	return " {" + text.String() + " }"
}

// differ says where two JSON values differ, or returns "". With nullIsAbsent, a
// null in got stands for a member that want lacks.
func differ(path string, want, got any, nullIsAbsent bool) string {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		if !ok || !nullIsAbsent && len(object) != len(want) {
			break
		}
		for _, members := range []map[string]any{want, object} {
			for name := range members {
				if d := differ(path+"."+name, want[name], object[name], nullIsAbsent); d != "" {
					return d
				}
			}
		}
		return ""
	case []any:
		list, ok := got.([]any)
		if !ok || len(list) != len(want) {
			break
		}
		for i := range want {
			if d := differ(path+"[]", want[i], list[i], nullIsAbsent); d != "" {
				return d
			}
		}
		return ""
	default:
		if want == got {
			return ""
		}
	}
	return fmt.Sprintf("at %s: want %#v, got %#v", path, want, got)
}
