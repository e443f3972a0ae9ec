package resolvers

import (
	"fmt"
	"reflect"
	"slices"
)

// parent checks that a resolver's parent can stand for its object type.
func (c *checker) parent(b *bound) {
	switch {
	case b.parent == nil, c.isRoot(b.on):
	case indirect(b.parent).Kind() != reflect.Struct:
		c.faultf(b.name, "its parent is %s; take the struct that stands for %s", b.parent, b.on.Name)
	default:
		c.object(indirect(b.parent), b.on)
	}
}

// parents checks that each resolver takes the Go type that its object comes as,
// and that a copy of that type loses nothing.
func (c *checker) parents(all []*bound) {
	for _, b := range all {
		if b.parent == nil || c.isRoot(b.on) || indirect(b.parent).Kind() != reflect.Struct {
			continue
		}
		parent := indirect(b.parent)
		for _, o := range c.objects {
			if o.on == b.on && o.goType != parent && (o.producedAt != "" || o.goType == c.parentOf[b.on]) {
				c.faultf(b.name, "its parent is %s, but %s is %s %s; use one Go type for it", parent, b.on.Name, o.goType, o.where())
			}
		}
		if c.parentOf[b.on] == nil {
			c.parentOf[b.on] = parent
			c.copyable(b.name, parent, map[reflect.Type]bool{})
		}
	}
}

// copyable checks that a part of a parent survives the trip through JSON.
func (c *checker) copyable(at string, goType reflect.Type, seen map[reflect.Type]bool) {
	if goType = indirect(goType); seen[goType] {
		return
	}
	seen[goType] = true
	object := slices.IndexFunc(c.objects, func(l *layout) bool { return l.goType == goType })
	if object >= 0 {
		c.copyableExtras(at, c.objects[object])
	} else if marshals(goType) {
		if !unmarshals(goType) {
			c.faultf(at, "its parent holds a %s, which can be encoded but not decoded; give it UnmarshalText or UnmarshalJSON", goType)
		}
		return
	}
	switch goType.Kind() {
	case reflect.Slice, reflect.Array, reflect.Map:
		c.copyable(at, goType.Elem(), seen)
	case reflect.Func, reflect.Chan, reflect.Complex64, reflect.Complex128, reflect.UnsafePointer:
		c.faultf(at, "its parent holds a %s, which cannot be copied; keep only data in the struct", goType)
	case reflect.Struct:
		c.copyableFields(at, goType, seen)
	default:
	}
}

func (c *checker) copyableFields(at string, goType reflect.Type, seen map[reflect.Type]bool) {
	for f := range goType.Fields() {
		switch {
		case f.IsExported(), flattened(f) && f.Type.Kind() == reflect.Struct:
			c.copyable(at, f.Type, seen)
		case flattened(f):
			c.faultf(at, "its parent embeds the unexported %s, which cannot be copied; export it, or embed it without a pointer", f.Type)
		case f.Name != "_":
			c.warnings = append(c.warnings, fmt.Sprintf("%s: the field %s of %s is not exported, so it is empty in the resolver's copy of its parent; export it", at, f.Name, goType))
		}
	}
}

// copyableExtras refuses an interface outside the schema, since nothing in its
// JSON would say which type to put back.
func (c *checker) copyableExtras(at string, l *layout) {
	for _, f := range l.extra {
		t := indirect(f.Type)
		for depth := 0; depth < maxNesting && (t.Kind() == reflect.Slice || t.Kind() == reflect.Map); depth++ {
			t = indirect(t.Elem())
		}
		if t.Kind() == reflect.Interface && t.NumMethod() > 0 {
			c.faultf(at, "its parent holds the interface %s in the field %s of %s, which cannot be copied; keep only data in the struct", t, f.Name, l.goType)
		}
	}
}
