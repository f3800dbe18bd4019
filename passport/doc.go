// Package passport says what a Uniswap v4 hook is and does, and whether it
// still runs the code that was seen before.
//
// A pin records every contract whose code runs when an address is called,
// through any proxies. A passport adds what the hook did in simulated swaps,
// what its bytecode and verified source show, and a score that lists its
// reasons. An [Inspector] writes both into the index, with a verdict on each
// pool, through [Inspector.CheckPins], [Inspector.RunProbes] and
// [Inspector.LookUpSources]. A trading service reads them with [Inspector.Standing]
// and [Inspector.PoolStanding], and compares them with the chain with [Inspector.Recheck].
package passport
