package probe

import (
	"context"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/passport/internal/taint"
)

// maxRepeats bounds the further slots that are kept for a pool's contracts.
const maxRepeats = 12

// observations gathers what holds over all samples.
type observations struct {
	take, lpFee span
	swapGas     uint64
	calls       []taint.Call
	// repeats are calls to the same code by way of other slots.
	repeats                 []taint.Call
	slots                   []Slot
	upgradeable, readsPrice bool
	// tokenFault is the first sample that a currency spoilt.
	tokenFault *swap.Fill
}

// span is the range of a fee. Its now covers only trades that can be made at this block.
type span struct {
	known               bool
	now, least, most    float64
	costliest, forecast *sample
}

func (r *span) add(fee float64) {
	if !r.known {
		r.known, r.least = true, fee
	}
	r.least, r.most = min(r.least, fee), max(r.most, fee)
}

func (r *span) addNow(fee float64, s *sample) {
	if r.add(fee); r.costliest == nil || fee > r.now {
		r.now, r.costliest = fee, s
	}
}

func (o *observations) add(s *sample) {
	if s.precise() && s.measured {
		o.take.add(s.take)
		o.lpFee.add(s.lpFee)
	}
	if s.trace == nil {
		return
	}
	o.upgradeable = o.upgradeable || s.trace.Upgradeable
	o.notePrice(s)
	for _, call := range s.trace.Calls {
		if i := slices.IndexFunc(o.calls, func(c taint.Call) bool { return c.Code == call.Code }); i < 0 {
			o.calls = append(o.calls, call)
		} else {
			o.calls[i].OfPool = o.calls[i].OfPool && call.OfPool
			if call.From != nil && !call.SameSource(o.calls[i]) && len(o.repeats) < maxRepeats && !slices.ContainsFunc(o.repeats, call.SameSource) {
				o.repeats = append(o.repeats, call)
			}
		}
	}
	for _, leaf := range s.trace.Slots() {
		known := slices.ContainsFunc(o.slots, func(s Slot) bool { return s.Account == leaf.Slot.Account && s.Key == leaf.Slot.Key })
		if !known && len(o.slots) < maxSlots {
			o.slots = append(o.slots, *slotOf(leaf))
		}
	}
	fields := s.trace.AddressFields()
	for i, slot := range o.slots {
		if offset, ok := fields[taint.Slot{Account: slot.Account, Key: slot.Key}]; ok {
			o.slots[i].AddressAt = new(offset)
		}
	}
}

func (o *observations) notePrice(s *sample) {
	o.readsPrice = o.readsPrice || s.trace != nil && (s.trace.Inputs()|s.trace.Stored).Has(taint.Price)
}

// addNow notes a trade that anybody could make at this block.
func (o *observations) addNow(s *sample) {
	if s.priced() {
		o.swapGas = max(o.swapGas, s.fill.Gas)
	}
	if s.precise() && s.measured {
		o.take.addNow(s.take, s)
		o.lpFee.addNow(s.lpFee, s)
	}
}

func slotOf(leaf *taint.Leaf) *Slot {
	if leaf == nil {
		return nil
	}
	return &Slot{Account: leaf.Slot.Account, Key: leaf.Slot.Key, Value: leaf.Value.Bytes32(), OfPool: leaf.OfPool}
}

// contracts lists the code that ran. Values are read again, since a trial may have seen them after another swap.
func (o *observations) contracts(ctx context.Context, state *evm.State) (contracts []Contract, err error) {
	for i, slot := range o.slots {
		if o.slots[i].Value, err = state.Storage(ctx, slot.Account, slot.Key); err != nil {
			return nil, err
		}
	}
	for _, call := range o.calls {
		code, err := state.Code(ctx, call.Code)
		if err != nil {
			return nil, err
		}
		c := Contract{Address: call.Code, Codehash: crypto.Keccak256Hash(code), Size: len(code), Delegated: call.Delegated, From: slotOf(call.From), OfPool: call.OfPool}
		if c.From != nil {
			if c.From.Value, err = state.Storage(ctx, c.From.Account, c.From.Key); err != nil {
				return nil, err
			}
		}
		if c.AlsoFrom, err = o.otherSlots(ctx, state, call.Code); err != nil {
			return nil, err
		}
		if len(code) > 0 && call.Code != (common.Address{}) {
			contracts = append(contracts, c)
		}
	}
	return contracts, nil
}

func (o *observations) otherSlots(ctx context.Context, state *evm.State, code common.Address) (slots []Slot, err error) {
	for _, call := range o.repeats {
		if call.Code != code {
			continue
		}
		slot := *slotOf(call.From)
		if slot.Value, err = state.Storage(ctx, slot.Account, slot.Key); err != nil {
			return nil, err
		}
		slot.OfPool = call.OfPool
		slots = append(slots, slot)
	}
	return slots, nil
}
