package discover

func (g *Guide) overview() string { return "" }
func (g *Guide) slice([]string) answer { return answer{} }
func brief(s string, _ int) string { return s }
