package routing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/routing/internal/onchain"
)

const (
	// usualGas is the limit for a transaction of which nothing is known.
	usualGas = 1_500_000
	// maxGas is half of what the chain allows a transaction. A hook that wants to see more
	// is waiting for a simulation.
	maxGas = 16_000_000
)

// Simulation is a transaction to try without sending it.
type Simulation struct {
	From, To common.Address
	Data     []byte
	Value    *big.Int
	// Block is the state to run on. Zero means the latest.
	Block uint64
	// GasPrice is in wei. Nil asks the chain first, which costs one more round trip.
	GasPrice *big.Int
	// Gas is what the transaction is expected to use, such as [Quote.Gas]. It may be zero.
	// The limit is set a little above it, since a hook can tell a simulation by a huge one.
	Gas uint64
	// Fund gives the sender enough ETH for the value and the gas, if the endpoint has state overrides.
	Fund bool
	// Swap names the tokens whose balances to watch. Nil watches none.
	Swap *Pair
}

// Pair names the token that a swap sells and the token that it buys.
type Pair struct {
	TokenIn, TokenOut common.Address
}

// Outcome is what a simulated transaction did.
type Outcome struct {
	// OK reports that both eth_call and eth_estimateGas succeeded.
	OK  bool
	Gas uint64
	// Reason says why it failed. Part of it may be a contract's own words.
	Reason string
	// Funded reports that the sender's balance was overridden.
	Funded bool
	// Spent and Received are the changes in the sender's balances, gas apart. They are
	// nil when nothing was watched, or when the endpoint has no state overrides.
	Spent, Received *big.Int
}

// Simulate runs a transaction without sending it: from its sender, at a real gas price and with
// a realistic gas limit. It takes one round trip, and a second if the transaction needs far more
// gas than expected. A transaction that fails is an Outcome, not an error.
func (r *Router) Simulate(ctx context.Context, s Simulation) (Outcome, error) {
	node, err := evm.NewNode(ctx, r.client)
	if err != nil {
		return Outcome{}, err
	}
	s.Block, s.Value = cmp.Or(s.Block, chain.Latest), cmp.Or(s.Value, new(big.Int))
	if s.GasPrice == nil {
		var price big.Int
		if err := r.client.Do(ctx, chain.GasPrice(&price)); err != nil {
			return Outcome{}, fmt.Errorf("read the gas price: %w", err)
		}
		s.GasPrice = onchain.WithHeadroom(&price)
	}

	limit := uint64(usualGas)
	if s.Gas > 0 {
		limit = min(s.Gas, maxGas)*3/2 + 150_000
	}
	outcome, err := r.simulate(ctx, s, node, limit)
	if err != nil || outcome.OK || outcome.Gas == 0 {
		return outcome, err
	}
	// The estimate succeeded and the call did not, so the limit was too low, or cost more than the sender has.
	if outcome.Gas > maxGas {
		outcome.Reason = fmt.Sprintf("it succeeds only with %d gas, which is more than an honest swap needs", outcome.Gas)
		return outcome, nil
	}
	return r.simulate(ctx, s, node, outcome.Gas+outcome.Gas/16)
}

func (r *Router) simulate(ctx context.Context, s Simulation, node *evm.Node, limit uint64) (Outcome, error) {
	estimate := chain.Message{From: s.From, To: &s.To, Data: s.Data, Value: s.Value, GasPrice: s.GasPrice}
	outcome := Outcome{Funded: s.Fund && node.Override(&estimate.Overrides, s.From, chain.Override{Balance: onchain.Funds(estimate)})}
	call := estimate
	call.Gas = limit

	// The plain call goes too, since a hook could notice the watcher's code at the sender's address.
	calls := []*chain.Call{chain.EstimateGas(estimate, s.Block, &outcome.Gas), chain.EthCall(call, s.Block, new([]byte))}
	var watch *onchain.Watch
	if s.Swap != nil {
		watch = onchain.NewWatch(node, call, s.Block, s.Swap.TokenIn, s.Swap.TokenOut)
	}
	if watch != nil {
		calls = append(calls, watch.Call)
	}
	if err := r.client.Batch(ctx, calls...); err != nil {
		return Outcome{}, fmt.Errorf("simulate: %w", err)
	}
	for _, c := range calls {
		if revert, ok := errors.AsType[*chain.RevertError](c.Err); ok {
			outcome.Reason = revertReason(revert)
			return outcome, nil
		}
		if c.Err != nil {
			return Outcome{}, fmt.Errorf("simulate: %w", c.Err)
		}
	}

	outcome.OK = true
	if watch == nil {
		return outcome, nil
	}
	var err error
	outcome.Spent, outcome.Received, err = watch.Result()
	return outcome, err
}
