package probe

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport/internal/bytecode"
	"github.com/hookline/hookline/passport/internal/control"
	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/passport/internal/taint"
)

const (
	// maxLevers is how many ways to change a pool are measured.
	maxLevers = 32
	// maxCopies is how many of a pool's contracts are offered back to it at another address.
	maxCopies = 4
	// maxSwitches is how many times the search is made again, for settings that a lever has brought into play.
	maxSwitches = 2
)

// lookDeeper makes the checks that the target asks for.
func (p *prober) lookDeeper(ctx context.Context, pool *Pool) (err error) {
	if p.Owner && pool.Take != nil {
		if pool.Owner, err = p.findOwner(ctx, pool); err != nil {
			return err
		}
	}
	if p.Liquidity {
		pool.Liquidity, err = p.provideLiquidity(ctx)
	}
	return err
}

// findOwner pulls every lever on the slots that price a swap, and swaps again.
func (p *prober) findOwner(ctx context.Context, pool *Pool) (*Owner, error) {
	b := &levered{prober: p, usual: map[[2]int]*sample{}}
	search, err := b.prepare(ctx, pool)
	if err != nil {
		return nil, err
	}
	owner := &Owner{MaxTakeBps: pool.Take.Now, MaxLPFeeBps: pool.LPFee.Now}
	if err := b.pullAll(ctx, search, owner); err != nil {
		return nil, err
	}
	// A fee that is switched off has a rate which no swap reads.
	for _, s := range slices.Clone(b.switches) {
		b.first, b.primed = s.pull, map[[2]int]*sample{}
		search.State, search.Watched = b.state.Fork(), func(slot taint.Slot) bool { return slices.Contains(s.slots, slot) }
		b.plant(search.State)
		if _, err := s.pull(ctx, search.State, nil); err != nil {
			return nil, err
		}
		if err := b.pullAll(ctx, search, owner); err != nil {
			return nil, err
		}
	}
	for i := range owner.Powers {
		owner.Powers[i].Detail = owner.Powers[i].describe()
	}
	slices.SortStableFunc(owner.Powers, func(a, b Power) int { return cmp.Compare(b.harm(), a.harm()) })
	return owner, nil
}

// pullAll adds the powers of the levers that a search finds.
func (b *levered) pullAll(ctx context.Context, search control.Search, owner *Owner) error {
	found, err := control.Find(ctx, search)
	if err != nil {
		return err
	}
	owner.Cut = owner.Cut || found.Cut || len(found.Levers) > maxLevers
	for _, lever := range found.Levers[:min(len(found.Levers), maxLevers)] {
		power, err := b.measure(ctx, lever)
		if err != nil {
			return err
		}
		if power.MaxTakeBps+power.MaxLPFeeBps == 0 && !power.StopsSells && !power.ReplacesCode {
			continue
		}
		if err := b.attribute(ctx, &power, lever); err != nil {
			return err
		}
		owner.add(power)
	}
	return nil
}

// prepare says what to search, and plants contracts for a lever to point the pool at.
func (b *levered) prepare(ctx context.Context, pool *Pool) (control.Search, error) {
	manager, wallet := b.contracts.PoolManager.Address, b.wallet(0)
	watched := map[taint.Slot]bool{{Account: manager, Key: swap.PoolSlot(b.Key)}: true} // that one holds the LP fee
	for _, slot := range pool.Slots {
		watched[taint.Slot{Account: slot.Account, Key: slot.Key}] = true
	}
	b.watched = maps.Clone(watched)
	search := control.Search{
		State: b.state.Fork(), Contracts: []common.Address{b.Key.Hooks}, Stranger: b.wallet(4), Ignored: []common.Address{manager, b.Key.Hooks},
		Subjects: [][]byte{swap.Words(b.Key.ID()), swap.Words(b.Key), swap.Words(wallet)},
		// Some are not round, or each might be the one that is set already. The rest are for a setter with a floor or a step.
		Values: []*big.Int{
			common.Big0, common.Big1, big.NewInt(11), big.NewInt(50), big.NewInt(97), big.NewInt(200), big.NewInt(700),
			big.NewInt(2999), big.NewInt(20_000), big.NewInt(1e16 - 1),
		},
		// Whom a holder has approved for its tokens or positions is no holder of a role.
		Ordinary: []bytecode.Selector{
			bytecode.SelectorOf("transferFrom(address,address,uint256)"), bytecode.SelectorOf("safeTransferFrom(address,address,uint256)"),
			bytecode.SelectorOf("safeTransferFrom(address,address,uint256,bytes)"), bytecode.SelectorOf("burnFrom(address,uint256)"),
		},
		Watched: func(slot taint.Slot) bool { return watched[slot] },
	}
	for side := range b.sides {
		if !b.buys(side) && b.currency(side) != (common.Address{}) {
			search.Subjects = append(search.Subjects, swap.Words(b.currency(side)))
		}
	}
	b.planted = []planted{{b.wallet(5), answering(common.Big0)}}
	// The currencies and Uniswap's contracts are not the hook's to control.
	foreign := map[common.Address]bool{b.Key.Currency0: true, b.Key.Currency1: true}
	for _, c := range b.contracts.All() {
		foreign[c.Address] = true
	}
	for _, c := range pool.Contracts {
		switch {
		case c.Address == b.Key.Hooks, foreign[c.Address]:
		case c.Delegated:
			search.Facets = append(search.Facets, c.Address)
		default:
			search.Contracts, search.Ignored = append(search.Contracts, c.Address), append(search.Ignored, c.Address)
			if c.From != nil { // the hook may keep settings for each of its modules
				search.Subjects = append(search.Subjects, swap.Words(c.Address))
			}
		}
		// An upgrade may insist on code that looks like the old.
		if c.From != nil && len(b.planted) <= maxCopies {
			code, err := b.state.Code(ctx, c.Address)
			if err != nil {
				return search, err
			}
			b.planted = append(b.planted, planted{swap.Wallet(wallet[:], c.Address[:]), code})
		}
	}
	for _, c := range b.planted {
		search.Values = append(search.Values, c.address.Big())
	}
	b.plant(search.State)
	return search, nil
}

// attribute says whose a power is.
func (p *prober) attribute(ctx context.Context, power *Power, lever control.Lever) (err error) {
	power.Contract, power.Selector, power.Anyone = lever.Contract, lever.Selector, lever.Anyone
	if lever.Anyone || lever.ByRole() {
		return nil
	}
	power.Account = lever.Account
	power.IsContract, err = p.state.IsContract(ctx, lever.Account)
	return err
}

// add merges the powers of one account through one function.
func (o *Owner) add(power Power) {
	o.MaxTakeBps, o.MaxLPFeeBps = max(o.MaxTakeBps, power.MaxTakeBps), max(o.MaxLPFeeBps, power.MaxLPFeeBps)
	o.CanStopSells = o.CanStopSells || power.StopsSells
	i := slices.IndexFunc(o.Powers, func(known Power) bool {
		return known.Account == power.Account && known.Contract == power.Contract && known.Selector == power.Selector
	})
	if i < 0 {
		o.Powers = append(o.Powers, power)
		return
	}
	o.Powers[i].merge(power)
}

func (w *Power) merge(other Power) {
	w.MaxTakeBps, w.MaxLPFeeBps = max(w.MaxTakeBps, other.MaxTakeBps), max(w.MaxLPFeeBps, other.MaxLPFeeBps)
	w.StopsSells, w.ReplacesCode = w.StopsSells || other.StopsSells, w.ReplacesCode || other.ReplacesCode
}

func (w Power) harm() int {
	harm := max(w.MaxTakeBps, w.MaxLPFeeBps)
	if w.StopsSells {
		harm += toBps(1)
	}
	return harm
}

func (w Power) describe() string {
	who := text.Hex(w.Account)
	if w.Anyone {
		who = "anyone"
	} else if w.Account == (common.Address{}) {
		who = "any holder of a role"
	}
	var can []string
	for _, ability := range []struct {
		has   bool
		words string
	}{
		{w.ReplacesCode, "replace code that prices swaps"},
		{w.MaxTakeBps > 0, "raise the take to " + percent(w.MaxTakeBps)},
		{w.MaxLPFeeBps > 0, "raise the LP fee to " + percent(w.MaxLPFeeBps)},
		{w.StopsSells, "stop sells"},
	} {
		if ability.has {
			can = append(can, ability.words)
		}
	}
	return fmt.Sprintf("%s can %s, with function %#x of %s", who, strings.Join(can, " and "), w.Selector, text.Hex(w.Contract))
}
