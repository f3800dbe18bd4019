// Package probe runs a hooked pool's swaps in our own EVM, varies what the hook
// reads, and judges the pool.
package probe
