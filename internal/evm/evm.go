// Package evm runs contracts at a block, on either of two back ends. Nothing is
// ever sent or deployed for good.
//
// A [Node] runs contracts of ours, called lenses, inside eth_call, so that one
// call reads what would otherwise take hundreds. [ReadAll] is its simplest use.
//
// A [Machine] runs any transaction in this process, on state that it fetches
// as needed, where a tracer can watch and anything can be changed.
//
// Both work on endpoints with and without state overrides.
package evm

import (
	"context"
	"maps"
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
)

// Node is the back end that runs contracts inside eth_call.
type Node struct {
	client    *chain.Client
	overrides bool
}

// NewNode learns what the client's endpoints can do, which takes a request only the first time.
func NewNode(ctx context.Context, c *chain.Client) (*Node, error) {
	features, err := c.Features(ctx)
	if err != nil {
		return nil, err
	}
	return &Node{c, features.StateOverrides}, nil
}

// Task is one run of a lens, and what to do with its output.
type Task struct {
	// Code is runtime code. Input is at most [Node.MaxInput] long.
	Code, Input []byte
	Env         Env
	// Finish may leave work for another round trip.
	Finish func(output []byte) (more []Task, err error)
}

// Env is what a lens, and whatever it calls, can see of the transaction.
type Env struct {
	// From is tx.origin. It must afford Value, and the gas if GasPrice is set.
	From common.Address
	// Gas is what the lens gets, roughly. Zero is the endpoint's maximum.
	Gas             uint64
	GasPrice, Value *big.Int

	// At is the address to run at, in place of any code there. Where the
	// endpoint does not allow that, the lens runs at a new address.
	At common.Address
	// Overrides change other accounts. Fill them with [Node.Override].
	Overrides map[common.Address]chain.Override
}

// Override adds a change of an account's code or balance to a call's overrides,
// and reports whether the node can make it. It leaves the old map as it was.
func (n *Node) Override(overrides *map[common.Address]chain.Override, address common.Address, change chain.Override) bool {
	if !n.overrides {
		return false
	}
	account := (*overrides)[address]
	if change.Code != nil {
		account.Code = change.Code
	}
	if change.Balance != nil {
		account.Balance = change.Balance
	}
	changed := map[common.Address]chain.Override{}
	maps.Copy(changed, *overrides)
	changed[address], *overrides = account, changed
	return true
}

// Run sends the tasks in one batch, and further batches only for the work that
// they leave. A lens that fails gives a [*chain.RevertError].
//
// The other calls go ahead of the first batch's. Their failures are in their Err.
func (n *Node) Run(ctx context.Context, block uint64, tasks []Task, others ...*chain.Call) error {
	for ; len(tasks)+len(others) > 0; others = nil {
		calls := make([]*lensCall, len(tasks))
		batch := others[:len(others):len(others)]
		for i, t := range tasks {
			var err error
			if calls[i], err = n.prepare(t.Code, t.Input, block, t.Env); err != nil {
				return err
			}
			batch = append(batch, calls[i].Call)
		}
		if err := n.client.Batch(ctx, batch...); err != nil {
			return err
		}

		var next []Task
		for i, call := range calls {
			output, err := call.result()
			if err != nil {
				return err
			}
			more, err := tasks[i].Finish(output)
			if err != nil {
				return err
			}
			next = append(next, more...)
		}
		tasks = next
	}
	return nil
}
