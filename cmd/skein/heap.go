package main

// heapFloor keeps the garbage collector from running after every few megabytes
// while the heap is small, which slows both loading and small calls. The collector
// counts the floor as live, but it is never touched, so never resident: the price is
// as much again of garbage. An operator's own setting wins.
func heapFloor(getenv func(string) string) []byte {
	if getenv("GOGC") != "" || getenv("GOMEMLIMIT") != "" {
		return nil
	}
	return make([]byte, 24<<20)
}
