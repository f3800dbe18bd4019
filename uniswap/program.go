package uniswap

import (
	"errors"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
)

// place is where a leg needs its input: as one currency, either in the router
// or as the router's credit with the PoolManager.
type place struct {
	currency common.Address
	credit   bool
}

func placeOf(l Leg) place { return place{l.CurrencyIn(), isV4(l)} }

// program writes the router's commands, and follows the money as it does so.
type program struct {
	graph
	terms Terms

	commands script
	actions  script // of the V4_SWAP that is being written

	// funded marks the places that hold money when the trade goes as quoted.
	funded map[place]bool
	// held and credited list what may be in the router or owed to it, if only
	// because a pool filled part of a swap. All of it is collected.
	held, credited []common.Address
}

// command adds a command, after ending any V4_SWAP.
func (p *program) command(op operation, values ...any) {
	p.endV4()
	p.commands.add(op, values...)
}

// endV4 takes every credit into the router and writes the V4_SWAP.
func (p *program) endV4() {
	if len(p.actions.codes) == 0 {
		return
	}
	for _, currency := range p.credited {
		p.actions.add(take, currency, theRouter, openDelta)
		p.held = appendNew(p.held, currency)
		if p.funded[place{currency, true}] {
			p.move(place{currency, true}, place{currency, false})
		}
	}
	p.commands.add(v4Swap, p.actions.codes, p.actions.inputs)
	p.commands.err = errors.Join(p.commands.err, p.actions.err)
	p.actions, p.credited = script{}, nil
}

// arrive notes that money reaches a place.
func (p *program) arrive(at place) {
	p.funded[at] = true
	if at.credit {
		p.credited = appendNew(p.credited, at.currency)
	} else {
		p.held = appendNew(p.held, at.currency)
	}
}

// move notes that all the money of one place goes to another.
func (p *program) move(from, to place) {
	p.funded[from] = false
	if !from.credit {
		p.held = slices.DeleteFunc(p.held, func(c common.Address) bool { return c == from.currency })
	}
	p.arrive(to)
}

// receiveInput brings MaxIn into the router.
func (p *program) receiveInput() {
	if p.TokenIn != ether {
		p.command(permit2Pull, p.TokenIn, theRouter, p.terms.MaxIn)
	}
	p.arrive(place{currency: p.TokenIn})
}

// otherForm returns WETH for ETH and ETH for WETH.
func (p *program) otherForm(currency common.Address) (other common.Address, ok bool) {
	if currency == ether {
		return p.weth, true
	}
	return ether, currency == p.weth
}

func (p *program) has(currency common.Address) bool {
	return p.funded[place{currency, false}] || p.funded[place{currency, true}]
}

// gather brings a token's money to one place. With an amount it brings only
// that much, where this saves bringing the rest back.
func (p *program) gather(to place, amount *big.Int) {
	inRouter := place{currency: to.currency}
	if other, ok := p.otherForm(to.currency); ok && p.has(other) {
		if amount != nil && to.currency == p.weth && !p.has(p.weth) {
			p.wrap(amount)
			amount = nil
		} else {
			p.convertAll(other)
		}
	}
	switch {
	case !to.credit:
		p.endV4()
	case !p.funded[inRouter]:
	case amount != nil && !p.funded[to]:
		p.actions.add(settle, to.currency, amount, false)
		p.arrive(to)
	default:
		p.actions.add(settle, to.currency, wholeBalance, false)
		p.move(inRouter, to)
	}
}

func (p *program) wrap(amount *big.Int) {
	p.command(wrapETH, theRouter, amount)
	p.arrive(place{currency: p.weth})
}

// convertAll wraps all ETH or unwraps all WETH.
func (p *program) convertAll(from common.Address) {
	if from == ether {
		p.command(wrapETH, theRouter, wholeBalance)
	} else {
		p.command(unwrapWETH, theRouter, noMinimum)
	}
	to, _ := p.otherForm(from)
	p.move(place{currency: from}, place{currency: to})
}

// swapV3 runs a path of v3 pools, paid by the router or by the sender's wallet.
func (p *program) swapV3(op operation, path []Leg, amount, limit *big.Int, fromWallet bool) {
	p.command(op, theRouter, amount, limit, v3Path(path, op.code == v3SwapExactOut.code), fromWallet, []*big.Int{})
	p.arrive(place{currency: path[len(path)-1].CurrencyOut()})
}

// payOut empties the router: refunds, then the fee, then the output.
func (p *program) payOut() {
	p.endV4()
	if p.source() != p.sink() {
		for _, token := range []common.Address{p.TokenIn, p.TokenOut} {
			if other, ok := p.otherForm(token); ok && slices.Contains(p.held, other) {
				p.convertAll(other)
			}
		}
	}
	for _, currency := range p.held {
		if currency != p.TokenOut {
			p.command(sweep, currency, p.terms.Recipient, noMinimum)
		}
	}
	if p.terms.FeeBps > 0 {
		p.command(payPortion, p.TokenOut, p.terms.FeeRecipient, big.NewInt(int64(p.terms.FeeBps)))
	}
	p.command(sweep, p.TokenOut, p.terms.Recipient, p.terms.MinOut)
}
