package passport

import (
	"context"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/uniswap"
)

// Verdict is what the probes and the audited fills say of one pool.
type Verdict string

// The verdicts on a pool.
const (
	Clean      Verdict = "clean"      // it charged everyone by the same open terms
	Restricted Verdict = "restricted" // likewise, but it refuses some swaps
	Cheats     Verdict = "cheats"     // its price or its refusals depend on what no honest fee needs
	Unknown    Verdict = "unknown"    // it could not be judged
)

// PoolStanding is what is known of a pool, as far as a route or a policy needs it.
type PoolStanding struct {
	Verdict Verdict
	// Reason is one line on why Verdict is not Clean.
	Reason string
	Block  uint64
	// Pending is true if [Inspector.Recheck] would probe the pool on the spot.
	Pending bool
	// TakeBps and LPFeeBps are as probed, and nil when not measured.
	TakeBps, LPFeeBps *int
	// Limits holds those of swaps of currency0 for currency1, then of the other way.
	Limits [2]SwapLimits
}

// SwapLimits names the swap modes that a pool refuses in one direction.
type SwapLimits struct{ NoExactInput, NoExactOutput bool }

// Tradable reports whether the pool may be traded, if its hook is trusted.
func (p PoolStanding) Tradable() bool { return p.Verdict == Clean || p.Verdict == Restricted }

// PoolStanding returns a pool's verdict without any RPC call. A pool without a hook is Clean.
func (i *Inspector) PoolStanding(ctx context.Context, key uniswap.PoolKey) (PoolStanding, error) {
	if key.Hooks == (common.Address{}) {
		return PoolStanding{Verdict: Clean}, nil
	}
	s, err := i.Standing(ctx, key.Hooks)
	switch {
	case orZero(s.ExecutionGapBps) > 0 || orZero(s.SellBlocked):
		return PoolStanding{Verdict: Cheats, Reason: s.Reason}, err
	case s.SellBlocked == nil:
		return PoolStanding{Verdict: Unknown, Reason: "it has not been probed yet"}, err
	}
	return PoolStanding{Verdict: Clean, TakeBps: s.TakeBps}, err
}

func (i *Inspector) checkPools(ctx context.Context, keys []uniswap.PoolKey) (pools map[common.Hash]PoolStanding, err error) {
	pools = map[common.Hash]PoolStanding{}
	for _, key := range keys {
		if pools[key.ID()], err = i.PoolStanding(ctx, key); err != nil {
			return nil, err
		}
	}
	return pools, nil
}
