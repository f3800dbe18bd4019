// Package routing finds the best way to swap one token for another through the
// Uniswap v3 and v4 pools of one chain, and prices tokens in US dollars.
//
// An [Index] says which pools exist; the chain says what they pay. A quote reads
// every candidate pool at one block, searches splits and paths of up to three hops
// net of gas, and runs the winning plan on the chain before returning it.
//
// The package knows no spending policy. A [Request] carries the caller's filters
// for pools and intermediate tokens.
package routing

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/routing/internal/candidates"
	"github.com/hookline/hookline/routing/internal/snapshot"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// Errors that [Router.Quote] wraps. Test for them with [errors.Is].
var (
	// ErrNoRoute means that no allowed pools connect the two tokens.
	ErrNoRoute = errors.New("no route")
	// ErrTooLarge means that pools connect the tokens but cannot fill the whole amount.
	ErrTooLarge = errors.New("not enough liquidity")
	// ErrTransferTax means that a token delivers less than is sent, so no amount can be promised.
	ErrTransferTax = errors.New("token taxes transfers")
)

// Index lists the pools that exist. A [store.Store] is one.
type Index interface {
	// PairPools returns the pools of a pair that are most likely to trade well.
	// ETH and WETH count as one token.
	PairPools(ctx context.Context, a, b common.Address, limit int) ([]store.Pool, error)
	// Partners returns tokens that share a pool with token, hubs first.
	Partners(ctx context.Context, token common.Address, limit int) ([]store.Partner, error)
}

// poolsPerPair is how many of the busiest pools of the traded pair a quote considers, and how
// many of the deepest. Other pairs on a route get half as many.
const poolsPerPair = 12

// Router quotes swaps and prices tokens. It is safe for concurrent use.
type Router struct {
	client  *chain.Client
	profile *chain.Profile
	index   Index
	extra   *candidates.Extra
	// stranger is the origin of trials when no wallet is known. It is random, so no hook can know it.
	stranger common.Address
}

// New returns a router over the pools of index. It does no I/O.
func New(c *chain.Client, p *chain.Profile, index Index) *Router {
	r := &Router{client: c, profile: p, index: index, extra: candidates.NewExtra(p.Contracts.WETH.Address)}
	_, _ = rand.Read(r.stranger[:]) // it never fails
	return r
}

func (r *Router) finder(bar func(uniswap.Pool) string) *candidates.Finder {
	return candidates.NewFinder(r.index, r.extra, r.profile.Contracts.USDG.Address, poolsPerPair, bar)
}

func (r *Router) asset(token common.Address) common.Address {
	return snapshot.Asset(token, r.profile.Contracts.WETH.Address)
}
