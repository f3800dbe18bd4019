// Package quality holds only tests. They compare the route search, on seeded random markets,
// with Zerohook's method and with a slow solver that shares no code with the search.
//
//	go test ./routing/internal/quality -run '^$' -bench Quality -benchtime 600x
package quality
