// Package control finds who can write a contract's storage, by calling its own
// functions as each account that it compares its caller with. It needs no ABI.
package control

import (
	"cmp"
	"context"
	"math/big"
	"slices"
	"sync/atomic"

	"github.com/ethereum/go-ethereum/common"
	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/bytecode"
	"github.com/hookline/hookline/passport/internal/taint"
)

const (
	// atOnce is how many calls share their requests for state.
	atOnce = 64
	// These bound the work on a contract that is built to waste it.
	maxSelectors, maxCallers, maxPairs = 200, 8, 100
)

// Search says where to look, and for what.
type Search struct {
	// State is left as it is.
	State *evm.State
	// Contracts are called with the selectors of their own code, of the code that they delegate to, and of Facets.
	Contracts, Facets []common.Address
	// Selectors are tried too, since a table of facets does not show its own.
	Selectors []bytecode.Selector
	// Subjects are leading arguments to try, ABI-encoded: a pool's id, a wallet. No subject is tried too.
	Subjects [][]byte
	// Values are tried for the other arguments.
	Values []*big.Int
	// Ordinary functions are meant for everyone. They are tried only as the accounts that they single out.
	Ordinary []bytecode.Selector
	// Watched picks the slots that matter.
	Watched func(taint.Slot) bool
	// Stranger is an address that nobody has ever used. Nobody is called as one of Ignored.
	Stranger common.Address
	Ignored  []common.Address

	cut *atomic.Bool
}

// Result is what a search found.
type Result struct {
	// Levers change a watched slot. Their order depends only on the state.
	Levers []Lever
	// Cut is true if a function went untried: there were too many, or our EVM could not run it.
	Cut bool
}

// Find tries each function as each account that it may be meant for.
func Find(ctx context.Context, s Search) (Result, error) {
	s.State, s.cut = s.State.Fork(), new(atomic.Bool)
	levers, err := s.find(ctx)
	return Result{levers, s.cut.Load()}, err
}

func (s Search) cutIf(untried bool) {
	if untried {
		s.cut.Store(true)
	}
}

func (s Search) find(ctx context.Context) ([]Lever, error) {
	s.State.Unused(s.Stranger)
	var calls []Lever
	for _, contract := range s.Contracts {
		selectors, err := s.selectors(ctx, contract)
		if err != nil {
			return nil, err
		}
		for _, selector := range selectors {
			for _, subject := range slices.Concat([][]byte{nil}, s.Subjects) {
				calls = append(calls, Lever{Contract: contract, Selector: selector, Account: s.Stranger, Anyone: true, subject: subject})
			}
		}
	}
	tried, err := s.withCallers(ctx, calls)
	if err != nil {
		return nil, err
	}
	effects, err := each(ctx, tried, s.effect)
	if err != nil {
		return nil, err
	}
	if tried, effects, err = s.withFillers(ctx, tried, effects); err != nil {
		return nil, err
	}
	delayed, err := s.inTwoSteps(ctx, tried, effects)
	return append(distinct(tried, effects), delayed...), err
}

// selectors also asks the contract itself, since a proxy answers its admin differently.
func (s Search) selectors(ctx context.Context, contract common.Address) ([]bytecode.Selector, error) {
	selectors := s.Selectors
	codes, callers := slices.Concat([]common.Address{contract}, s.Facets), []common.Address{s.Stranger}
	for i := 0; i < min(len(callers), maxCallers); i++ {
		seen, err := Lever{Contract: contract, Selector: unknownSelector, Account: callers[i]}.call(ctx, s.State.Fork(), common.Big0)
		if err != nil {
			return nil, err
		}
		selectors, codes, callers = union(selectors, seen.selectors), union(codes, seen.delegates), union(callers, seen.callers)
	}
	for _, address := range codes {
		code, err := s.State.Code(ctx, address)
		if err != nil {
			return nil, err
		}
		selectors = union(selectors, bytecode.Analyse(code).Selectors)
	}
	s.cutIf(len(selectors) > maxSelectors)
	return selectors[:min(len(selectors), maxSelectors)], nil
}

// asStranger tries layouts until one gets past the function's decoding of its arguments.
func (s Search) asStranger(ctx context.Context, l Lever) (plain *observed, err error) {
	for _, l.layout = range []layout{everyWord, inArrays, afterArray, beforeEmptyBytes} {
		o, err := l.call(ctx, s.State.Fork(), common.Big1)
		if err != nil {
			return nil, err
		}
		s.cutIf(o.unrun)
		o.layout, plain = l.layout, cmp.Or(plain, o)
		decoded := o.succeeded || len(o.callers)+len(o.roles) > 0
		if o.words == 0 || decoded && (!l.layout.hasArray() || o.readItems) {
			return o, nil
		}
	}
	return plain, nil
}

// withCallers makes each call as a stranger, and returns it once for each account that it may be meant for, and each layout.
func (s Search) withCallers(ctx context.Context, calls []Lever) ([]Lever, error) {
	seen, err := each(ctx, calls, s.asStranger)
	if err != nil {
		return nil, err
	}
	var candidates []candidate
	var named []common.Address
	for _, o := range seen {
		named = union(named, o.callers)
	}
	for _, o := range seen {
		named = union(named, o.answers)
	}
	for i, l := range calls {
		o, accounts := seen[i], seen[i].callers
		if l.layout = o.layout; o.succeeded && o.words == 0 && l.subject != nil { // it takes no arguments
			continue
		}
		if slices.Contains(s.Ordinary, l.Selector) {
			o.writes, o.roles, o.readsTime = nil, nil, false
		}
		if o.succeeded && len(o.writes) > 0 || o.readsTime && len(accounts)+len(o.roles) == 0 && !o.succeeded {
			candidates = append(candidates, candidate{l, o})
		}
		if l.Anyone = false; !o.succeeded && len(o.roles) > 0 {
			accounts = union(accounts, named)
		}
		accounts = slices.DeleteFunc(slices.Clone(accounts), func(a common.Address) bool { return slices.Contains(s.Ignored, a) })
		for _, l.Account = range accounts[:min(len(accounts), maxCallers)] {
			candidates = append(candidates, candidate{l, o})
		}
		if !o.succeeded && len(o.roles) > 0 {
			l.Account, l.roles = s.Stranger, o.roles
			candidates = append(candidates, candidate{l, o})
		}
	}
	levers, err := each(ctx, candidates, s.worthPulling)
	return slices.Concat(levers...), err
}

// candidate is a lever, and what its call showed when a stranger made it.
type candidate struct {
	Lever
	stranger *observed
}

// worthPulling returns a candidate's layouts, unless its account is turned away just as a stranger is.
func (s Search) worthPulling(ctx context.Context, c candidate) ([]Lever, error) {
	// A call that waits for a proposal or a date fails for everyone now.
	if c.Anyone || c.stranger.succeeded || c.stranger.readsTime {
		return c.layouts(c.stranger.words), nil
	}
	o, err := c.pull(ctx, s.State.Fork(), common.Big1)
	if err != nil || !o.succeeded && o.steps == c.stranger.steps {
		return nil, err
	}
	// The compiler may read arguments only after the caller has been let in.
	return c.layouts(max(c.stranger.words, o.words)), nil
}

func each[L, R any](ctx context.Context, levers []L, do func(context.Context, L) (R, error)) ([]R, error) {
	results := make([]R, len(levers))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i, l := range levers {
		group.Go(func() (err error) {
			results[i], err = do(ctx, l)
			return err
		})
	}
	return results, group.Wait()
}

func union[T comparable](set, more []T) []T {
	set = slices.Clip(set)
	for _, item := range more {
		if !slices.Contains(set, item) {
			set = append(set, item)
		}
	}
	return set
}
