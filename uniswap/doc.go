// Package uniswap speaks the Uniswap v3 and v4 protocols without any I/O.
//
// It names pools ([Pool]) and hook permissions ([Flags]), reads their events
// ([ParseSwap] and its siblings), prices a swap to the wei from a snapshot of
// a pool ([State]), and turns a [Plan] into Universal Router 2.1.1 calldata
// ([Encode]).
//
// Native ETH is the zero address throughout.
package uniswap
