package schema

import (
	"slices"
	"strings"
)

// A write to many records can do what its write to one cannot, such as change rows whose keys
// the caller may not read. So a glob that was meant for the second must never let the first in.

// isAllowedBy reports whether a glob of an allow-list takes the operation in by its address.
// "update_*" and "*_books" do not take in update_many_books.
func (v view) isAllowedBy(glob string) bool {
	return v.matches(glob) && (!v.def.Many || strings.Contains(glob, "_many"))
}

// isWithheldBy reports whether a glob that hides or guards covers the operation.
// "delete_books" covers delete_many_books, and so does "list_books", since a filter finds rows.
func (v view) isWithheldBy(glob string) bool {
	return v.matches(glob) || v.single != "" && matchGlob(glob, v.single) || v.finder != "" && matchGlob(glob, v.finder)
}

// whySubjectsDoNotAllow returns why WriteInclude does not let a write in by its table or its
// columns, or "".
func (v view) whySubjectsDoNotAllow() string {
	allowed, barred := v.visibility.allowsWrite(v.def)
	if !v.def.Many {
		if allowed {
			return ""
		}
		return "matches no Options.WriteInclude"
	}
	// The two share their input, so to bar a column from this would bar it from the other too.
	singleIsNamed := slices.ContainsFunc(v.WriteInclude, func(glob string) bool { return matchGlob(glob, v.single) })
	narrowsSingle := singleIsNamed && len(barred) > 0
	if allowed && v.single != "" && !narrowsSingle {
		return ""
	}
	return `matches no Options.WriteInclude that has "_many" in it`
}
