package diag

import "github.com/skein-mcp/skein/internal/text/clip"

// Excerpt is [clip.ExcerptBytes].
const Excerpt = clip.ExcerptBytes

// ClipTo is [clip.To].
func ClipTo[T string | []byte](text T, limit int) string { return clip.To(text, limit) }

// Clip is [clip.Excerpt].
func Clip[T string | []byte](text T) string { return clip.Excerpt(text) }
