package resale

import (
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/uniswap"
)

// judge sells at every moment, and completes the report of a purchase.
func (h *holding) judge(r Report) Report {
	attempts := make([]attempt, len(moments))
	for i, moment := range moments {
		attempts[i] = h.resellAfter(moment)
		if a := attempts[i]; a.shrinkage > maxShrinkage {
			return r.unsellable("%s of the balance vanishes within %s of the purchase", Percent(a.shrinkage), roughly(max(moment, time.Second)))
		} else if a.ok() {
			r.note(a, h.returned(a.fill))
		}
	}
	// A wait may spare the purchase's own block. It must end, and sales must then stay open.
	opens := 1 + slices.IndexFunc(attempts[1:], attempt.open)
	closes := opens + slices.IndexFunc(attempts[opens:], func(a attempt) bool { return !a.open() })
	switch {
	case opens == 0 && !attempts[0].open():
		r = h.neverOpens(r, attempts[len(attempts)-1])
	case closes >= opens:
		r = h.closes(r, attempts[closes:], closes)
	case opens > 1 || !attempts[0].open():
		r = h.waits(r, attempts[opens-1], opens)
	}
	if r.Verdict == Sellable && r.SellTax >= ruinousTax {
		return r.unsellable("a sale is taxed %s", Percent(r.SellTax))
	}
	if r.Verdict == Sellable && attempts[len(attempts)-1].ok() {
		return h.afterAnotherBuyer(r)
	}
	return r
}

// afterAnotherBuyer catches a token that lets only its latest buyer sell, as any simulation's buyer is.
func (h *holding) afterAnotherBuyer(r Report) Report {
	other, state := newTrader(h.ctx, After(h.state, time.Hour), swap.Trader{Contracts: h.Contracts, Wallet: swap.Wallet(h.Wallet[:])}, h.token)
	state.Unused(other.Wallet)
	next := &holding{trader: other, trade: h.trade}
	if bought := next.fund(state, h.trade.Plan.TokenIn, h.trade.MaxIn) && next.buyOn(state).ok(); !h.ok(other.err) || !bought {
		return r
	}
	last := moments[len(moments)-1]
	// At the last moment, when a sale is known to have gone through and no cooldown is left.
	state.Block = After(h.state, last).Block
	sale := h.resell(state, last)
	if !sale.ok() { // at the higher price, the whole may just pass a limit on what a sale brings
		sale = h.part(nearlyWhole).resell(state, last)
	}
	switch tax := sale.tax + sale.extraFee; {
	case sale.shrinkage > maxShrinkage:
		return r.unsellable("%s of the balance vanishes once another wallet has bought", Percent(sale.shrinkage))
	case !sale.ok():
		return r.unsellable("its sale is blocked once another wallet has bought: %s", sale.refusal)
	case tax >= ruinousTax:
		return r.unsellable("a sale is taxed %s once another wallet has bought", Percent(tax))
	}
	// A smaller rise in a pool's fee may honestly follow the market. One in the token's tax does not.
	r.SellTax, r.SaleOnly = max(r.SellTax, sale.tax), r.SaleOnly || sale.extraTax > 0
	return r
}

// part returns a holding that sells only a share of the purchase.
func (h *holding) part(share float64) *holding {
	part := *h
	part.purchase.paid, part.purchase.received = scaled(h.purchase.paid, share), scaled(h.purchase.received, share)
	return &part
}

func (h *holding) resellAfter(elapsed time.Duration) attempt {
	return h.resell(After(h.state, elapsed), elapsed)
}

func (r *Report) note(a attempt, returned float64) {
	if !r.Sold {
		r.Sold, r.SellFee, r.Cost = true, a.fee, max(0, 1-returned)
	}
	r.SellTax, r.LastingFee, r.SaleOnly = max(r.SellTax, a.tax), a.fee, r.SaleOnly || a.extraTax > 0
}

// taxedByHook counts a fee on sales alone as the tax that it is.
func (r Report) taxedByHook(attempts ...attempt) Report {
	for _, a := range attempts {
		if a.extraFee > 0 {
			r.SaleOnly, r.SellTax = true, max(r.SellTax, a.tax+a.extraFee)
		}
	}
	return r
}

func (h *holding) neverOpens(r Report, last attempt) Report {
	if last.ok() {
		return r.taxedByHook(last)
	}
	state, back := After(h.state, time.Hour), reversed(h.trade.Plan)
	if r.SellTax = h.transferTax(state, back.Legs[0].Pool); r.SellTax > saleOnlyTax {
		return r.unsellable("a sale is taxed %s, and fails: %s", Percent(r.SellTax), last.refusal)
	}
	if !h.approve(state, h.token) {
		return r.unsellable("%s", last.refusal)
	}
	if r.Limit = h.saleLimit(state, back, r.Bought); r.Limit != nil {
		return r.unsellable("a limit lets only %s of the purchase be sold at once; for more, %s", Percent(swap.Float(r.Limit)/swap.Float(r.Bought)), last.refusal)
	}
	return r.unsellable("its sale is blocked: %s", last.refusal)
}

// closes judges sales that were open and then were not. The attempts begin with the first such, at a moment.
func (h *holding) closes(r Report, attempts []attempt, moment int) Report {
	i := slices.IndexFunc(attempts, func(a attempt) bool { return !a.ok() })
	if i < 0 {
		return r.taxedByHook(attempts...)
	}
	closed, moment := attempts[i], moment+i
	when := firstMoment(moments[moment-1], moments[moment], func(d time.Duration) bool { return !h.resellAfter(d).ok() })
	// A market with opening hours, or with an oracle that nobody updates in our run, refuses purchases too.
	// A token's own hours must bring it back week after week.
	weekly := moment < firstWeek && !slices.ContainsFunc(attempts[len(attempts)-len(moments[firstWeek:]):], func(a attempt) bool { return !a.open() })
	pauses := (closed.byHook || closed.byToken && weekly) && !h.buyAt(After(h.state, moments[moment]).Block).ok()
	switch {
	case pauses && attempts[len(attempts)-1].open():
		r.Caveat = fmt.Sprintf("its pool closes at times, next in %s: %s", roughly(when), closed.refusal)
		return r
	case pauses:
		r.Verdict, r.Reason = Untested, fmt.Sprintf("its pool takes no swap at all from %s after the purchase: %s", roughly(when), closed.refusal)
		return r
	case when <= time.Second || h.state.Nitro() && when == parentBlockTime:
		return r.unsellable("a sale works only in the block of the purchase; after it, %s", closed.refusal)
	}
	return r.unsellable("its sale is blocked from %s after the purchase: %s", roughly(when), closed.refusal)
}

// waits judges sales that open at a moment, after an attempt that was too early.
func (h *holding) waits(r Report, early attempt, moment int) Report {
	r.Wait = firstMoment(moments[moment-1], moments[moment], func(d time.Duration) bool { return h.resellAfter(d).open() })
	wait := length(h.state, r.Wait, func(state *evm.State) bool { return h.resell(state, r.Wait).open() })
	switch {
	case early.ok() && r.Wait > time.Hour:
		r.Wait = 0
		return r.taxedByHook(early)
	case early.ok():
		r.Caveat = fmt.Sprintf("a sale costs up to %s more than a purchase for %s", Percent(early.extraFee), wait)
	case r.Wait > longestWait:
		return r.unsellable("its sale is blocked for %s: %s", wait, early.refusal)
	default:
		r.Caveat = fmt.Sprintf("it has a cooldown: it cannot be sold for %s after the purchase", wait)
	}
	return r
}

// transferTax measures what the token keeps of a payment to a pool, for a sale that gives no figure.
func (h *holding) transferTax(state *evm.State, pool uniswap.Pool) float64 {
	to := h.Contracts.PoolManager.Address
	if pool.Protocol == uniswap.V3 {
		to = pool.Address
	}
	state = state.Fork()
	sender, pooled := h.balance(state, h.token, h.Wallet), h.balance(state, h.token, to)
	half := new(big.Int).Rsh(h.purchase.received, 1) // leaves room for a tax that comes on top
	_, err := state.Apply(h.ctx, evm.Tx{From: h.Wallet, To: &h.token, Data: swap.Calldata("transfer(address,uint256)", to, half), Gas: txGas})
	h.ok(err)
	return shortfall(sender.Sub(sender, h.balance(state, h.token, h.Wallet)), pooled.Sub(h.balance(state, h.token, to), pooled))
}

// saleLimit finds the most that can be sold of an amount that cannot. It is nil if nothing can.
func (t *trader) saleLimit(state *evm.State, plan uniswap.Plan, amount *big.Int) *big.Int {
	sells := func(part *big.Int) bool { return part.Sign() > 0 && t.sell(state, plan, part).ok() }
	for _, share := range []float64{1e-1, 1e-3, 1e-5} {
		if part := scaled(amount, share); sells(part) {
			return largest(part, amount, sells)
		}
	}
	return nil
}
