package passport

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport/internal/proxy"
	"github.com/hookline/hookline/store"
)

// Review sets the code that an address runs at one block against its pin.
type Review struct {
	Address common.Address
	Block   uint64
	// Pinned and Present list every contract that runs, the address itself
	// first. Pinned is empty if there is no pin.
	Pinned, Present []Delegate
	// Changes says what has happened to the code since it was pinned.
	Changes []string
	// Fingerprint identifies Present.
	Fingerprint common.Hash

	inspector *Inspector
	head      chain.Header
	hook      store.Hook
	indexed   bool
	found     proxy.Resolution
}

// Review reads the code of a hook or a profile contract, and stores nothing. It
// refuses code that could not be accepted: none, or what the profile rules out.
func (i *Inspector) Review(ctx context.Context, address common.Address) (*Review, error) {
	records, err := i.recordsAndReports(ctx, i.subject(address))
	if err != nil {
		return nil, err
	}
	r, v := records[0], &Review{Address: address, inspector: i}
	if v.hook, v.indexed, err = i.store.Hook(ctx, address); err != nil {
		return nil, err
	}
	if r.name == "" && !v.indexed && !r.exists() && len(r.reports) == 0 {
		return nil, fmt.Errorf("%s is neither the hook of an indexed pool nor a contract of the chain profile", text.Hex(address))
	}
	if v.head, err = i.header(ctx, chain.Latest); err != nil {
		return nil, err
	}
	if v.head.Number < r.trust.SeenBlock {
		return nil, errBehind
	}
	if v.found, err = i.resolve(ctx, r.subject, v.head.Number); err != nil {
		return nil, err
	}
	if err := r.refusal(v.found.Trace); err != nil {
		return nil, fmt.Errorf("cannot accept %s: %w", cmp.Or(r.name, text.Hex(address)), err)
	}
	v.Block, v.Fingerprint = v.head.Number, v.found.Fingerprint()
	v.Pinned, v.Present = delegates(r.pinned.Links), delegates(v.found.Links)
	v.Changes = r.changesUpTo(v.found.Trace)
	return v, nil
}

func (s subject) refusal(code proxy.Trace) error {
	if objection := s.objection(code); objection != "" {
		return fmt.Errorf("%s; change the profile instead", objection)
	}
	if s.name == "" && !code.HasCode() {
		return errors.New(reasonNoCode)
	}
	return code.Unread()
}

func (r *record) changesUpTo(now proxy.Trace) (changes []string) {
	if r.exists() && proxy.Difference(r.pinned, now) != "" {
		changes = append(changes, proxy.Difference(r.pinned, now))
	} else if r.status() == Changed {
		changes = append(changes, r.trust.Reason)
	}
	for _, report := range r.reports {
		changes = append(changes, changedAt("a server saw that "+report.Detail, report.Block))
	}
	return changes
}

func delegates(links []proxy.Link) []Delegate {
	all := []Delegate{}
	for _, link := range links {
		all = append(all, Delegate{text.Hex(link.Address), optionalHash(link.Codehash), link.Via})
	}
	return all
}

// Accept makes the reviewed code the pin, and no other: an upgrade since is a
// change. A hook is probed, and need not wait for its trust age; one that has
// not passed stays New, which is no error.
func (v *Review) Accept(ctx context.Context) error {
	const attempts = 3
	var err error
	for range attempts {
		if err = v.accept(ctx); !errors.Is(err, trust.ErrPinMoved) {
			break
		}
	}
	return err
}

func (v *Review) accept(ctx context.Context) error {
	i := v.inspector
	records, err := i.recordsAndReports(ctx, i.subject(v.Address))
	if err != nil {
		return err
	}
	r := records[0]
	if r.changedAfter(v.Block, v.found.Trace) {
		return fmt.Errorf("the code of %s changed again after block %d, and nothing was accepted", text.Hex(v.Address), v.Block)
	}
	// A change that no indexer saw belongs in the history too. The operator needs no alert.
	r.observe(v.found.Trace, v.head)
	for _, report := range r.reports {
		r.takeReport(report, v.head)
	}
	r.alerts = nil
	r.accept(v.found.Trace, v.head, "accepted by the operator")
	if !v.indexed {
		return i.save(ctx, r, trust.Inspection{})
	}
	return i.finishInspection(ctx, r, v.hook, v.found, v.head)
}

// changedAfter reports whether anyone has seen other code since a block.
func (r *record) changedAfter(block uint64, code proxy.Trace) bool {
	for _, report := range r.reports {
		if report.Block > block && r.exists() && proxy.Difference(r.pinned, code) == "" {
			return true
		}
	}
	return r.trust.SeenBlock > block && proxy.Difference(code, r.seen) != ""
}
