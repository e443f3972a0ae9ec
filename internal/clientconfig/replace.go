package clientconfig

// ReplaceFile gives the file, or the one that it links to, its new content all at once.
func ReplaceFile(path string, content []byte) error { return replaceFile(path, content) }
