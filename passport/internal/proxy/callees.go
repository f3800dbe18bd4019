package proxy

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/text"
)

// Callee is a contract that was seen to run: a fee module, an oracle, a facet.
type Callee struct {
	Link
	// From is where its address is kept. It is zero for a constant.
	From Pointer `json:"from,omitzero"`
}

// Pointer is the place of an address in storage, where it may share a slot with other values.
type Pointer struct {
	Account common.Address `json:"account"`
	Key     common.Hash    `json:"key"`
	// Offset counts the bytes before the address.
	Offset uint8 `json:"offset,omitempty"`
}

// PointerTo returns the place of an address in a slot, or zero if the slot's value lacks it.
func PointerTo(address, account common.Address, key, value common.Hash) Pointer {
	if offset := bytes.LastIndex(value[:], address[:]); offset >= 0 {
		return Pointer{account, key, uint8(offset)}
	}
	return Pointer{}
}

// SameSlot reports whether two places lie in one slot, where they would overlap.
func (p Pointer) SameSlot(q Pointer) bool { return p.Account == q.Account && p.Key == q.Key }

// In returns what stands at the place in its slot's value.
func (p Pointer) In(word common.Hash) common.Address {
	return common.Address(word[min(p.Offset, common.HashLength-common.AddressLength):])
}

// Callees are told apart by their pointers, or by their addresses where they have none.
type Callees []Callee

// Index returns the position of the callee that stands in c's place, or -1.
func (all Callees) Index(c Callee) int {
	return slices.IndexFunc(all, func(d Callee) bool { return d.From == c.From && (c.From != Pointer{} || d.Address == c.Address) })
}

// Without returns the callees whose places the others do not fill.
func (all Callees) Without(others Callees) Callees {
	return slices.DeleteFunc(slices.Clone(all), func(c Callee) bool { return others.Index(c) >= 0 })
}

// Runs reports whether a contract is among the callees.
func (all Callees) Runs(address common.Address) bool {
	return slices.ContainsFunc(all, func(c Callee) bool { return c.Address == address })
}

// Difference describes the first place that holds other code now, or returns "".
// A callee that only one list has is no difference.
func (all Callees) Difference(now Callees) string {
	for _, was := range all {
		switch i := now.Index(was); {
		case i < 0:
		case now[i].Address != was.Address:
			return fmt.Sprintf("a contract that it runs moved from %s to %s, by the storage of %s",
				text.Hex(was.Address), text.Hex(now[i].Address), text.Hex(was.From.Account))
		case now[i].Codehash != was.Codehash:
			return fmt.Sprintf("the code at %s %s", text.Hex(was.Address), codeChange(was.Link, now[i].Link))
		}
	}
	return ""
}

// Reread returns what stands in each callee's place in a state.
func (all Callees) Reread(ctx context.Context, state *evm.State) (Callees, error) {
	state = state.Fork()
	wanted := map[common.Address][]common.Hash{}
	for _, c := range all {
		wanted[c.Address] = slices.Clip(wanted[c.Address]) // the account, with any slots listed so far
		if c.From != (Pointer{}) {
			wanted[c.From.Account] = append(wanted[c.From.Account], c.From.Key)
		}
	}
	if err := state.Load(ctx, wanted); err != nil {
		return nil, err
	}
	now := slices.Clone(all)
	for i, c := range now {
		if c.From != (Pointer{}) {
			word, err := state.Storage(ctx, c.From.Account, c.From.Key)
			if err != nil {
				return nil, err
			}
			c.Address = c.From.In(word)
		}
		code, err := state.Code(ctx, c.Address)
		if err != nil {
			return nil, err
		}
		now[i].Link = linkOf(c.Address, code, c.Via)
	}
	return now, nil
}

// Lasting keeps of traced callees what a state holds between transactions. A
// simulation may have made a contract or written a pointer, and a pin of either
// would read as a change.
func (all Callees) Lasting(ctx context.Context, state *evm.State) (lasting Callees, err error) {
	now, err := all.Reread(ctx, state)
	for i, c := range now {
		if c.Address != all[i].Address {
			constant, err := Callees{{Link: all[i].Link}}.Reread(ctx, state)
			if err != nil {
				return nil, err
			}
			c = constant[0]
		}
		if c.Size > 0 && lasting.Index(c) < 0 {
			lasting = append(lasting, c)
		}
	}
	return lasting, err
}
