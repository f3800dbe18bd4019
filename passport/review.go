package passport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport/internal/proxy"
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
	state     *evm.State
	hook      trust.Hook
	indexed   bool
	found     proxy.Resolution
	// pools holds the present code of each pool whose own code has changed.
	pools map[common.Hash]proxy.Callees
}

// Review reads the code of a hook or a profile contract, and stores nothing. It
// refuses code that could not be accepted: none, or what the profile rules out.
func (i *Inspector) Review(ctx context.Context, address common.Address) (*Review, error) {
	records, err := i.recordsAndReports(ctx, i.subject(address))
	if err != nil {
		return nil, err
	}
	r, v := records[0], &Review{Address: address, inspector: i}
	if v.hook, v.indexed, err = i.store.IndexedHook(ctx, address); err != nil {
		return nil, err
	}
	if r.name == "" && !v.indexed && !r.exists() && len(r.reports) == 0 {
		return nil, fmt.Errorf("%s is neither the hook of an indexed pool nor a contract of the chain profile", text.Hex(address))
	}
	if v.state, err = i.machine.At(ctx, chain.Latest); err != nil {
		return nil, err
	}
	if v.Block = v.state.Header().Number; v.Block < r.trust.SeenBlock {
		return nil, errBehind
	}
	if v.found, err = i.resolve(ctx, v.state, r); err != nil {
		return nil, err
	}
	if err := r.refusal(v.found.Trace); err != nil {
		return nil, fmt.Errorf("cannot accept %s: %w", cmp.Or(r.name, text.Hex(address)), err)
	}
	v.found.Callees = withoutOrphans(r.pinned.Callees, v.found.Callees)
	v.Pinned, v.Present = delegates(r.pinned.Contracts()), delegates(v.found.Contracts())
	v.Changes = r.changesUpTo(v.found.Trace)
	if err := v.addPools(ctx, r); err != nil {
		return nil, err
	}
	hash := crypto.NewKeccakState()
	for _, c := range v.Present {
		fmt.Fprintln(hash, c.Address, orZero(c.Codehash))
	}
	v.Fingerprint = common.Hash(hash.Sum(nil))
	return v, nil
}

// withoutOrphans drops the callees that only a contract named which has been replaced.
func withoutOrphans(was, now proxy.Callees) proxy.Callees {
	return slices.DeleteFunc(slices.Clone(now), func(c proxy.Callee) bool { return was.Runs(c.From.Account) && !now.Runs(c.From.Account) })
}

// reviewedPools is how many pools that stand well are compared too, in case nobody has noticed their change.
const reviewedPools = 50

// addPools adds the pools whose own code has changed.
func (v *Review) addPools(ctx context.Context, r *record) error {
	i := v.inspector
	changed, err := i.store.ChangedPools(ctx, v.Address)
	if err != nil {
		return err
	}
	ids, err := i.store.LatestPools(ctx, v.Address, reviewedPools, string(Clean), string(Restricted))
	if err != nil {
		return err
	}
	for _, report := range r.reports {
		ids = append(ids, report.Pool)
	}
	records, err := i.poolRecords(ctx, append(ids, changed...)...)
	if err != nil {
		return err
	}
	delete(records, common.Hash{})
	ids = slices.SortedFunc(maps.Keys(records), common.Hash.Cmp)
	var pinned proxy.Callees
	for _, id := range ids {
		pinned = append(pinned, records[id].Own...)
	}
	present, err := pinned.Reread(ctx, v.state)
	if err != nil {
		return err
	}
	v.pools = map[common.Hash]proxy.Callees{}
	for _, id := range ids {
		pool := records[id]
		now := withoutOrphans(pool.Own, present[:len(pool.Own)])
		present = present[len(pool.Own):]
		if change := cmp.Or(pool.Own.Difference(now), pool.Changed); change != "" {
			v.pools[id], v.Changes = now, append(v.Changes, "in pool "+id.Hex()+", "+change)
			v.Pinned = append(v.Pinned, delegates(proxy.Trace{Callees: pool.Own}.Contracts())...)
			v.Present = append(v.Present, delegates(proxy.Trace{Callees: now}.Contracts())...)
		}
	}
	return nil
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
