// Package embed measures a call to a handler in process, beside the handler
// alone and beside a tool written by hand on the MCP SDK.
//
//	go test ./embed -bench Ratio -benchtime 15x -count 3
package embed
