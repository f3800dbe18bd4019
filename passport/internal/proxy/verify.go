package proxy

import (
	"context"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
)

// Verdict is how a trace compares with the chain.
type Verdict struct {
	// Difference is one line on the first thing that changed, or "".
	Difference string
	// Unread says why a part of the code is not known. The rest may still differ.
	Unread error

	was, now Trace
}

// Root is the traced address's own code now.
func (v Verdict) Root() Link { return v.now.Root() }

// Filled reports whether an empty place has come to hold what may be an address.
// Only a new trace can tell whether a contract runs from it.
func (v Verdict) Filled() bool { return len(v.now.Empty) < len(v.was.Empty) }

// Dropped reports whether a slot or a beacon that named an address names another.
func (v Verdict) Dropped(address common.Address) bool {
	names := func(t Trace) bool {
		return slices.ContainsFunc(t.Slots, func(s Slot) bool { return s.Value == address }) ||
			slices.ContainsFunc(t.Beacons, func(b Beacon) bool { return b.Answer == address })
	}
	return address != common.Address{} && names(v.was) && !names(v.now)
}

// Verify repeats the reads of the traces in one round trip, each read once
// however many traces share it. A trace may hold callees alone.
func Verify(ctx context.Context, c *chain.Client, block uint64, traces []Trace) (verdicts []Verdict, atBlock uint64, err error) {
	// The same walk first gathers the reads, and then hands out their replies.
	var reads []evm.Read
	position := map[question]int{}
	for _, t := range traces {
		t.reread(func(q question) evm.Reply {
			if _, asked := position[q]; !asked {
				position[q], reads = len(reads), append(reads, q.read())
			}
			return evm.Reply{}
		})
	}
	replies, atBlock, err := evm.ReadAll(ctx, c, block, reads)
	if err != nil {
		return nil, 0, err
	}
	verdicts = make([]Verdict, len(traces))
	for i, t := range traces {
		now := t.reread(func(q question) evm.Reply { return replies[position[q]] })
		verdicts[i] = Verdict{Difference: Difference(t, now), Unread: now.Unread(), was: t, now: now}
	}
	return verdicts, atBlock, nil
}

// question asks for an account's code, for one of its slots, or for a beacon's answer to a proxy.
type question struct {
	to, proxy common.Address
	slot      common.Hash
	isSlot    bool
}

func (q question) read() evm.Read {
	switch {
	case q.isSlot:
		return evm.Read{To: q.to, Slot: &q.slot}
	case q.proxy == q.to && q.to != common.Address{}: // a beacon that is pinned for its own sake has no proxy to ask as
		return evm.Read{To: q.to, Data: getImplementation[:]}
	case q.proxy != common.Address{}:
		return evm.Read{To: q.to, From: q.proxy, Data: getImplementation[:]}
	}
	return evm.Read{To: q.to}
}

// reread returns the trace as the replies have it. It follows no pointer that has moved.
func (t Trace) reread(ask func(question) evm.Reply) (now Trace) {
	link := func(was Link) Link {
		reply := ask(question{to: was.Address})
		return Link{was.Address, reply.Codehash, reply.CodeSize, was.Via}
	}
	word := func(account common.Address, key common.Hash) common.Hash {
		return common.BytesToHash(ask(question{to: account, slot: key, isSlot: true}).Data)
	}
	for _, was := range t.Links {
		now.Links = append(now.Links, link(was))
	}
	for _, was := range t.Slots {
		now.Slots = append(now.Slots, Slot{was.Key, common.BytesToAddress(word(t.Root().Address, was.Key).Bytes())})
	}
	for _, was := range t.Beacons {
		reply := ask(question{to: was.Address, proxy: t.Root().Address})
		now.Beacons = append(now.Beacons, beaconOf(was.Address, reply.Data, reply.OK))
	}
	for _, c := range t.Callees {
		if c.Link = link(c.Link); c.From != (Pointer{}) {
			c.Address = c.From.In(word(c.From.Account, c.From.Key))
		}
		now.Callees = append(now.Callees, c)
	}
	for _, slot := range t.Empty {
		if slot.In(word(slot.Account, slot.Key)) == (common.Address{}) {
			now.Empty = append(now.Empty, slot)
		}
	}
	return now
}
