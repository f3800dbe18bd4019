package evm

import (
	"context"
	"errors"
	"fmt"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/hookline/hookline/chain"
)

// ErrNodeCannot is wrapped by the error for a run that the node cannot be made to repeat.
var ErrNodeCannot = errors.New("the node cannot show this")

// CallOnNode is [State.Call] by eth_call, with the local changes as state
// overrides. The result has neither logs nor the gas used, no tracer sees the
// run, and nonces are the chain's. For a transaction without a gas price, nodes
// show a base fee of zero.
func (s *State) CallOnNode(ctx context.Context, tx Tx) (Result, error) {
	client := s.base.machine.client
	node, err := NewNode(ctx, client)
	if err != nil {
		return Result{}, err
	}
	block, err := s.blockOverrides(tx)
	if err != nil {
		return Result{}, err
	}
	m := chain.Message{From: tx.From, To: tx.To, Data: tx.Data, Value: tx.Value, GasPrice: tx.GasPrice, Gas: tx.gas(), Overrides: s.overrides()}
	if len(block) > 0 && len(m.Overrides) == 0 {
		m.Overrides[s.base.machine.home] = chain.Override{Balance: common.Big0} // the block's overrides come after these
	}
	switch {
	case len(m.Overrides) > 0 && !node.overrides:
		return Result{}, fmt.Errorf("%w: the endpoint has no state overrides", ErrNodeCannot)
	case len(tx.AccessList)+len(tx.Authorizations) > 0:
		return Result{}, fmt.Errorf("%w: the transaction has an access list or authorizations", ErrNodeCannot)
	}

	var output []byte
	call := chain.EthCall(m, s.base.block, &output)
	if len(block) > 0 {
		call.Params = append(call.Params, block)
	}
	err = client.Do(ctx, call)
	if revert, ok := errors.AsType[*chain.RevertError](err); ok {
		return Result{Output: revert.Data, Revert: revert}, nil
	}
	return Result{Output: output}, err
}

func (s *State) overrides() map[common.Address]chain.Override {
	overrides := map[common.Address]chain.Override{}
	for k, v := range s.changes {
		o := overrides[k.address]
		switch k.kind {
		case balanceKind:
			o.Balance = v.Big()
		case codeHashKind:
			o.Code = append([]byte{}, s.code[v]...)
		case slotKind:
			if o.StateDiff == nil {
				o.StateDiff = map[common.Hash]common.Hash{}
			}
			o.StateDiff[k.word] = v
		default:
			continue
		}
		overrides[k.address] = o
	}
	return overrides
}

// blockOverrides returns how the block differs from the one that the node would run in.
func (s *State) blockOverrides(tx Tx) (map[string]any, error) {
	want, have := s.Block, s.base.header.context(s.base)
	switch {
	case s.base.block != s.base.header.Number:
		return nil, fmt.Errorf("%w: the state is inside a block", ErrNodeCannot)
	case want.Hash != nil:
		return nil, fmt.Errorf("%w: block hashes cannot be set", ErrNodeCannot)
	case want.Tips != have.Tips && tx.GasPrice != nil:
		return nil, fmt.Errorf("%w: the chain's owner decides on tips", ErrNodeCannot)
	case s.Nitro() && want.Number != have.Number:
		return nil, fmt.Errorf("%w: the parent chain's height cannot be set", ErrNodeCannot)
	}
	overrides := map[string]any{}
	differs := func(name string, want, have any) {
		if want != have {
			overrides[name] = want
		}
	}
	if s.Nitro() {
		want.Number, have.Number = want.Height, have.Height
	}
	differs("number", hexutil.Uint64(want.Number), hexutil.Uint64(have.Number))
	differs("time", hexutil.Uint64(want.Time), hexutil.Uint64(have.Time))
	differs("gasLimit", hexutil.Uint64(want.GasLimit), hexutil.Uint64(have.GasLimit))
	differs("feeRecipient", want.Coinbase, have.Coinbase)
	differs("prevRandao", want.Random, have.Random)
	differs("baseFeePerGas", toUint256(want.BaseFee).Hex(), toUint256(have.BaseFee).Hex())
	return overrides, nil
}
