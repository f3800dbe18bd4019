package proxy

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/text"
)

// Verdict is how a trace compares with the chain.
type Verdict struct {
	// Root is the traced address's own code now.
	Root Link
	// Difference is one line on the first thing that changed, or "".
	Difference string
	// Unread says why a part of the code is not known. The rest may still differ.
	Unread error

	was, now Trace
}

// Dropped reports whether a slot or a beacon that named an address names another.
func (v Verdict) Dropped(address common.Address) bool {
	names := func(t Trace) bool {
		return slices.ContainsFunc(t.Slots, func(s Slot) bool { return s.Value == address }) ||
			slices.ContainsFunc(t.Beacons, func(b Beacon) bool { return b.Answer == address })
	}
	return address != common.Address{} && names(v.was) && !names(v.now)
}

// Verify repeats the reads of the traces in one round trip: one call for all
// the codehashes, and one for each slot or beacon that picks an implementation.
func Verify(ctx context.Context, c *chain.Client, block uint64, traces []Trace) (verdicts []Verdict, atBlock uint64, err error) {
	var reads []evm.Read
	var calls []*chain.Call
	position := map[common.Address]int{}
	pointers := make([]pointers, len(traces))
	for i, t := range traces {
		for _, link := range t.Links {
			if _, ok := position[link.Address]; !ok {
				position[link.Address] = len(reads)
				reads = append(reads, evm.Read{To: link.Address})
			}
		}
		calls = append(calls, pointers[i].plan(t, block)...)
	}
	replies, atBlock, err := evm.ReadAll(ctx, c, block, reads, calls...)
	if err != nil {
		return nil, 0, err
	}

	verdicts = make([]Verdict, len(traces))
	for i, t := range traces {
		now := Trace{}
		for _, link := range t.Links {
			reply := replies[position[link.Address]]
			now.Links = append(now.Links, Link{link.Address, reply.Codehash, reply.CodeSize, link.Via})
		}
		if now.Slots, now.Beacons, err = pointers[i].read(t); err != nil {
			return nil, 0, fmt.Errorf("read the proxy %s: %w", text.Hex(t.Root().Address), err)
		}
		verdicts[i] = Verdict{now.Root(), Difference(t, now), now.Unread(), t, now}
	}
	return verdicts, atBlock, nil
}

// pointers holds the reads of one trace's slots and beacons.
type pointers struct {
	words     []common.Hash
	slotCalls []*chain.Call
	questions []*beaconQuestion
}

func (p *pointers) plan(t Trace, block uint64) (calls []*chain.Call) {
	p.words = make([]common.Hash, len(t.Slots))
	for i, slot := range t.Slots {
		p.slotCalls = append(p.slotCalls, chain.StorageAt(t.Root().Address, slot.Key, block, &p.words[i]))
	}
	for i, beacon := range t.Beacons {
		p.questions = append(p.questions, newBeaconQuestion(t.Root().Address, beacon.Address, block))
		calls = append(calls, p.questions[i].call)
	}
	return append(calls, p.slotCalls...)
}

func (p *pointers) read(t Trace) (slots []Slot, beacons []Beacon, err error) {
	for i, slot := range t.Slots {
		slots = append(slots, Slot{slot.Key, common.BytesToAddress(p.words[i][:])})
	}
	for _, question := range p.questions {
		beacon, err := question.answer()
		if err != nil {
			return nil, nil, err
		}
		beacons = append(beacons, beacon)
	}
	return slots, beacons, firstFailure(p.slotCalls)
}

// Difference describes the first way in which two traces of one address differ, or
// returns "". What could not be read in either is no difference.
func Difference(was, now Trace) string {
	if was.Fingerprint() == now.Fingerprint() {
		return ""
	}
	if was.Root().Codehash != now.Root().Codehash {
		return "its code " + codeChange(was.Root(), now.Root())
	}
	change := cmp.Or(pointerChange(was, now), linkChange(was, now))
	if was.Unread() != nil || now.Unread() != nil {
		return change
	}
	return cmp.Or(change, "it runs other code")
}

func pointerChange(was, now Trace) string {
	for i, slot := range was.Slots[:min(len(was.Slots), len(now.Slots))] {
		if after := now.Slots[i]; after.Key == slot.Key && after.Value != slot.Value {
			return fmt.Sprintf("its proxy slot moved from %s to %s", text.Hex(slot.Value), text.Hex(after.Value))
		}
	}
	for i, beacon := range was.Beacons[:min(len(was.Beacons), len(now.Beacons))] {
		if after := now.Beacons[i]; after.Address == beacon.Address && after.Answer != beacon.Answer && !after.Failed && !beacon.Failed {
			return fmt.Sprintf("the beacon's implementation moved from %s to %s", text.Hex(beacon.Answer), text.Hex(after.Answer))
		}
	}
	return ""
}

func linkChange(was, now Trace) string {
	for _, link := range was.Links {
		if i := now.indexOf(link.Address); i >= 0 && now.Links[i].Codehash != link.Codehash {
			return fmt.Sprintf("the code at %s %s", text.Hex(link.Address), codeChange(link, now.Links[i]))
		}
	}
	return ""
}

func codeChange(was, now Link) string {
	switch {
	case now.Size == 0:
		return "is gone"
	case was.Size == 0:
		return "appeared after the address was first seen empty"
	}
	return fmt.Sprintf("changed from hash %s to %s", was.Codehash.Hex(), now.Codehash.Hex())
}
