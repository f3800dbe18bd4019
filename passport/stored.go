package passport

import (
	"context"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/passport/internal/proxy"
)

// usable reports whether the index has a pin that the profile does not overrule.
func (r *record) usable() bool {
	return r.exists() && r.objection(r.pinned) == "" && (r.pinned.Unread() == nil || r.status() == Changed)
}

// baseline returns the code to compare with, if any, and the block of that reading.
func (r *record) baseline(s sighting) (*proxy.Trace, uint64) {
	// The index's pin of the same code may be wider than a first sight.
	if r.usable() && (s.first == nil || proxy.Difference(*s.first, r.pinned) == "") {
		return &r.pinned, r.trust.SeenBlock
	}
	return s.first, s.block
}

// Standing returns what the index holds on a hook, and any change that a
// server has seen since. It makes no RPC call.
func (i *Inspector) Standing(ctx context.Context, hook common.Address) (Standing, error) {
	records, err := i.recordsAndReports(ctx, hookSubject(hook))
	if err != nil {
		return Standing{}, err
	}
	r, t := records[0], records[0].trust
	return Standing{i.storedPin(r), t.Score, Rating(t.Rating), t.TakeBps, t.GapBps, t.SellBlocked}, nil
}

// StoredPins is Standing's pin for hooks and for the profile's contracts. It makes no RPC call.
func (i *Inspector) StoredPins(ctx context.Context, addresses ...common.Address) ([]Pin, error) {
	subjects := make([]subject, len(addresses))
	for n, address := range addresses {
		subjects[n] = i.subject(address)
	}
	records, err := i.recordsAndReports(ctx, subjects...)
	pins := make([]Pin, len(records))
	for n, r := range records {
		pins[n] = i.storedPin(r)
	}
	return pins, err
}

func (i *Inspector) storedPin(r *record) Pin {
	pin, againstProfile := r.pin(i.memory.recall(r.key())), r.exists() && r.objection(r.seen) != ""
	if againstProfile {
		pin.Status, pin.Reason = Changed, r.objection(r.seen)
	}
	return r.withCure(pin, againstProfile)
}

func (s subject) withCure(pin Pin, againstProfile bool) Pin {
	if pin.Status == Changed {
		pin.Cure = s.cure(againstProfile)
	}
	return pin
}

// pin is the verdict without a fresh look at the chain.
func (r *record) pin(s sighting) Pin {
	pin := Pin{Address: r.Address, Name: r.name}
	pin.Status, pin.Reason = r.verdict(s)
	code, _ := r.baseline(s)
	if code == nil {
		return pin
	}
	pin.PinnedCodehash = code.Root().Codehash
	if r.usable() {
		code = &r.seen
	}
	pin.Codehash, pin.Size = code.Root().Codehash, code.Root().Size
	pin.OwnCodeChanged = pin.Codehash != pin.PinnedCodehash
	pin.Proxy, pin.Implementation = code.Kind(), code.Implementation
	pin.Upgradeable, pin.Unresolved = code.Upgradeable, code.IsUnresolved()
	return pin
}

func (r *record) verdict(s sighting) (Status, string) {
	switch {
	case r.usable() && r.status() == Changed:
		return Changed, r.trust.Reason
	case r.reported(r.key(), s) != "" && (r.usable() || !r.exists() || s.change.Detail != ""):
		return Changed, r.reported(r.key(), s)
	case r.name != "":
		return Match, ""
	case !r.exists() && s.first != nil && !s.first.HasCode():
		return NoCode, reasonNoCode
	case !r.exists(), r.trust.Name != "" && r.trust.Score == nil: // a contract's pin is no pass as a hook
		return New, "the indexer has not inspected it yet"
	case s.first != nil && proxy.Difference(*s.first, r.pinned) != "":
		return Changed, proxy.Difference(*s.first, r.pinned)
	}
	return r.status(), r.trust.Reason
}
