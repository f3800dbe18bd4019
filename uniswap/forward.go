package uniswap

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
)

// forward runs the plan from its input to its output, one token at a time.
func (p *program) forward() {
	for _, node := range p.sellers() {
		groups := p.schedule(node)
		if node == p.source() {
			if p.sellFromWallet(groups) {
				continue
			}
			p.receiveInput()
		}
		for i, group := range groups {
			last := i == len(groups)-1
			var amount *big.Int
			if !last && !slices.ContainsFunc(group, p.buysExactly) {
				amount = p.withMargin(totalIn(group))
			}
			p.gather(placeOf(group[0]), amount)
			p.sell(group, last)
		}
	}
}

// sellBack turns what an exact output left on the way into the input again.
func (p *program) sellBack() {
	for _, leg := range p.Refund(p.terms) {
		p.gather(placeOf(leg), nil)
		if isV4(leg) {
			p.actions.addV4Swap(swapExactIn, leg, openDelta, noMinimum)
			p.arrive(place{leg.CurrencyOut(), true})
		} else {
			p.swapV3(v3SwapExactIn, []Leg{leg}, wholeBalance, noMinimum, false)
		}
	}
}

// schedule groups the legs out of a token by the place of their input, and
// orders them. The very last leg will sell whatever is left.
//
// At an intermediate token that is the largest leg, since only it is sure to
// survive a shortfall. At the source, amounts are certain and gas decides.
func (p *program) schedule(node common.Address) (groups [][]Leg) {
	legs := p.outOf(node)
	slices.SortStableFunc(legs, func(a, b Leg) int {
		return cmp.Or(compareBool(p.buysExactly(b), p.buysExactly(a)), a.AmountIn.Cmp(b.AmountIn))
	})
	largest := legs[len(legs)-1]
	endsThere := func(l Leg) bool {
		return (node != p.source() || p.ExactOutput) && placeOf(l) == placeOf(largest)
	}
	needsConversion := func(l Leg) bool {
		if node == p.source() {
			return l.CurrencyIn() != p.TokenIn
		}
		return l.CurrencyIn() == largest.CurrencyIn() // so that the other form is done with first
	}
	slices.SortStableFunc(legs, func(a, b Leg) int {
		return cmp.Or(
			compareBool(endsThere(a), endsThere(b)),
			compareBool(needsConversion(a), needsConversion(b)),
			compareBool(isV4(a), isV4(b)),
		)
	})
	for i, leg := range legs {
		if i == 0 || placeOf(leg) != placeOf(legs[i-1]) {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], leg)
	}
	return groups
}

// sellFromWallet lets the wallet pay for the first legs, if one payment covers
// them. That saves the transfer into the router.
func (p *program) sellFromWallet(groups [][]Leg) (done bool) {
	legs := groups[0]
	switch {
	case p.TokenIn == ether || len(groups) > 1 || legs[0].CurrencyIn() != p.TokenIn:
		return false
	case isV4(legs[0]):
		p.actions.add(settle, p.TokenIn, p.terms.MaxIn, true)
		p.arrive(placeOf(legs[0]))
		p.sell(legs, true)
		return true
	case len(legs) == 1:
		p.swapV3(v3SwapExactIn, legs, p.terms.MaxIn, noMinimum, true)
		return true
	}
	return false
}

// sell runs legs whose input is in place. With toTheEnd, the last sells all that is left.
func (p *program) sell(legs []Leg, toTheEnd bool) {
	for i, leg := range legs {
		v3, v4, amount, limit := v3SwapExactIn, swapExactIn, p.withMargin(leg.AmountIn), noMinimum
		switch rest := toTheEnd && i == len(legs)-1; {
		case p.buysExactly(leg):
			v3, v4, amount, limit = v3SwapExactOut, swapExactOut, leg.AmountOut, noMaximum
		case rest && isV4(leg):
			amount = openDelta
		case rest:
			amount = wholeBalance
		}
		if isV4(leg) {
			p.actions.addV4Swap(v4, leg, amount, limit)
			p.arrive(place{leg.CurrencyOut(), true})
		} else {
			p.swapV3(v3, []Leg{leg}, amount, limit, false)
		}
	}
}

// buysExactly reports whether a leg's output is fixed even when running forward.
func (p *program) buysExactly(l Leg) bool { return p.ExactOutput && p.isFinal(l) }

// withMargin gives a quoted input its share of the slippage that MaxIn allows.
// For an exact input that changes nothing.
func (p *program) withMargin(amount *big.Int) *big.Int {
	scaled := new(big.Int).Mul(amount, p.terms.MaxIn)
	return scaled.Div(scaled, totalIn(p.outOf(p.source())))
}

// compareBool sorts false before true.
func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
