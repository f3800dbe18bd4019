package uniswap

import (
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
)

// backward runs a reversible exact-output plan from its output to its input,
// so that each hop buys just what the next turned out to cost.
func (p *program) backward() {
	paths, _ := p.v3Paths()
	first := filter(p.outOf(p.source()), isV4)
	if p.TokenIn != ether {
		// One payment can come straight from the wallet, and leaves nothing to refund.
		switch {
		case len(paths) == 1 && len(first) == 0 && paths[0][0].CurrencyIn() == p.TokenIn:
			p.buyV3(paths[0], true)
			return
		case len(paths) == 0 && len(selling(first, p.TokenIn)) == len(first):
			p.buyV4()
			p.actions.add(settleAll, p.TokenIn, p.terms.MaxIn)
			return
		}
	}

	p.receiveInput()
	// v3 takes no ETH, so this order saves a conversion.
	if p.TokenIn == ether {
		p.buyV4FromRouter(first)
	}
	for _, path := range paths {
		p.gather(placeOf(path[0]), nil)
		p.buyV3(path, false)
	}
	if p.TokenIn != ether {
		p.buyV4FromRouter(first)
	}
}

func (p *program) buyV3(path []Leg, fromWallet bool) {
	p.swapV3(v3SwapExactOut, path, path[len(path)-1].AmountOut, p.terms.MaxIn, fromWallet)
}

// buyV4FromRouter runs the v4 legs, of which those given sell the input.
func (p *program) buyV4FromRouter(first []Leg) {
	var currencies []common.Address
	for _, leg := range first {
		currencies = appendNew(currencies, leg.CurrencyIn())
	}
	switch len(currencies) {
	case 0:
		return
	case 1:
		p.gather(place{currency: currencies[0]}, nil)
	default: // ETH and WETH, and nothing can be wrapped once the swaps have begun
		p.gather(place{currency: ether}, nil)
		p.wrap(p.withMargin(totalIn(selling(first, p.weth))))
	}
	p.buyV4()
	for _, currency := range currencies {
		p.actions.add(settle, currency, openDelta, false)
	}
}

// buyV4 adds every v4 swap, last hop first, and leaves a debt in the input. The
// largest leg into an intermediate currency buys whatever is owed in it. If it
// cannot, the debt stays open and the PoolManager reverts.
func (p *program) buyV4() {
	for _, leg := range filter(p.into(p.sink()), isV4) {
		p.buyV4Leg(leg, leg.AmountOut)
		p.arrive(place{leg.CurrencyOut(), true})
	}
	for _, node := range slices.Backward(p.sellers()) {
		legs := filter(p.into(node), isV4)
		slices.SortStableFunc(legs, func(a, b Leg) int { return a.AmountOut.Cmp(b.AmountOut) })
		for i, leg := range legs {
			if len(buying(legs[i:], leg.CurrencyOut())) == 1 {
				p.buyV4Leg(leg, openDelta)
			} else {
				p.buyV4Leg(leg, leg.AmountOut)
			}
		}
	}
}

func (p *program) buyV4Leg(leg Leg, amount *big.Int) {
	limit := noMaximum
	if p.node(leg.CurrencyIn()) == p.source() {
		limit = p.terms.MaxIn
	}
	p.actions.addV4Swap(swapExactOut, leg, amount, limit)
}
