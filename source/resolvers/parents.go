package resolvers

import (
	"cmp"
	"reflect"
)

// parentType checks that a resolver's parent can stand for its object type.
func (c *checker) parentType(b *bound) {
	switch {
	case b.parent == nil, c.isRoot(b.on):
	case indirect(b.parent).Kind() != reflect.Struct:
		c.faultf(b.name, "its parent is %s; take the struct that stands for %s", b.parent, b.on.Name)
	default:
		c.object(indirect(b.parent), b.on)
	}
}

// parentsAgree checks that each resolver takes the Go type that its object comes as.
func (c *checker) parentsAgree(all []*bound) {
	for _, b := range all {
		if b.parent == nil || c.isRoot(b.on) || indirect(b.parent).Kind() != reflect.Struct {
			continue
		}
		parent := indirect(b.parent)
		for _, o := range c.objects {
			isInUse := o.producedAt != "" || o.goType == c.parentOf[b.on]
			if o.on == b.on && o.goType != parent && isInUse {
				where := cmp.Or(o.producedAt, "another of its resolvers")
				c.faultf(b.name, "its parent is %s, but %s is %s in %s; use one Go type for it", parent, b.on.Name, o.goType, where)
			}
		}
		if c.parentOf[b.on] == nil {
			c.parentOf[b.on] = parent
		}
	}
}
