package policy

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/uniswap"
)

// Intent is what a swap's calldata is said to do. Native ETH is the zero address.
type Intent struct {
	Wallet, TokenIn, TokenOut common.Address
	MaxIn, MinOut             *big.Int
	FeeBps                    uint16
	FeeRecipient              common.Address
	Deadline                  uint64

	// Legs are the pools and their directions. How the input is shared among
	// them is left open, since MinOut bounds what a bad share can cost.
	Legs []uniswap.Leg
}

// Check decodes a transaction, and says how it departs from the intent, if it does.
func (in Intent) Check(profile *chain.Profile, to common.Address, data []byte, value *big.Int) error {
	if to != profile.Contracts.UniversalRouter.Address {
		return fmt.Errorf("it calls %s, not the router", to)
	}
	if err := CheckRecipient(in.Wallet, profile); err != nil {
		return err
	}
	e, err := decode(data)
	if err != nil {
		return err
	}
	if !e.deadline.IsUint64() || e.deadline.Uint64() != in.Deadline {
		return fmt.Errorf("its deadline is %s, not %d", e.deadline, in.Deadline)
	}
	return cmp.Or(in.checkInput(e.draws, value), in.checkPools(e.swaps), in.checkPayouts(e, profile.Contracts.WETH.Address))
}

// checkInput demands one draw, not a total. The router reads some amounts as
// "whatever is owed", so two draws could add up on paper and still take more.
func (in Intent) checkInput(draws []draw, value *big.Int) error {
	if value.Sign() != 0 {
		draws = append(draws, draw{amount: value})
	}
	switch {
	case len(draws) != 1:
		return fmt.Errorf("it takes from the wallet %d times, not once", len(draws))
	case draws[0].token != in.TokenIn || draws[0].amount.Cmp(in.MaxIn) != 0:
		return fmt.Errorf("it takes %s of %s, not %s of %s", draws[0].amount, tokenName(draws[0].token), in.MaxIn, tokenName(in.TokenIn))
	case in.TokenIn == common.Address{} && value.Sign() == 0:
		return errors.New("it sells ETH but sends none")
	}
	return nil
}

func (in Intent) checkPools(swaps []poolSwap) error {
	unused := slices.Clone(in.Legs)
	for _, swap := range swaps {
		i := slices.IndexFunc(unused, func(leg uniswap.Leg) bool {
			key := leg.Pool.Key
			if leg.Pool.Protocol == uniswap.V3 {
				key.TickSpacing = 0
			}
			return leg.Pool.Protocol == swap.protocol && key == swap.key && leg.CurrencyIn() == swap.sells
		})
		if i < 0 {
			return fmt.Errorf("it sells %s in a %s pool that is not on the route", tokenName(swap.sells), swap.protocol)
		}
		unused = slices.Delete(unused, i, i+1)
	}
	if len(unused) > 0 {
		return fmt.Errorf("it leaves out pool %s", unused[0].Pool)
	}
	return nil
}

// checkPayouts demands refunds, then the fee if there is one, then the output.
// The minimum comes last so that nothing can be taken after it has been checked.
func (in Intent) checkPayouts(e *effects, weth common.Address) error {
	last := []payout{{token: in.TokenOut, to: in.Wallet, amount: in.MinOut}}
	if in.FeeBps > 0 {
		last = slices.Insert(last, 0, payout{token: in.TokenOut, to: in.FeeRecipient, amount: big.NewInt(int64(in.FeeBps)), portion: true})
	}
	if len(e.payouts) < len(last) {
		return fmt.Errorf("it does not end by paying %s", last[0])
	}
	refunds := e.payouts[:len(e.payouts)-len(last)]
	for i, got := range e.payouts[len(refunds):] {
		if !got.equal(last[i]) {
			return fmt.Errorf("it pays %s, not %s", got, last[i])
		}
	}
	refunded := false
	for _, got := range refunds {
		if !got.equal(payout{token: got.token, to: in.Wallet, amount: new(big.Int)}) || !in.mayBeLeft(got.token, weth) {
			return fmt.Errorf("it also pays %s", got)
		}
		refunded = refunded || got.token == in.TokenIn
	}
	if !refunded && in.leavesInput(e, weth) {
		return errors.New("it leaves the unspent input in the router, for anyone to take")
	}
	return nil
}

// leavesInput reports whether some input may end in the router: because a swap buys
// it back, or because all of it goes there and an exact output spends only part.
func (in Intent) leavesInput(e *effects, weth common.Address) bool {
	isEther := func(token common.Address) bool { return token == weth || token == common.Address{} }
	isInput := func(token common.Address) bool { return token == in.TokenIn || isEther(token) && isEther(in.TokenIn) }
	return slices.ContainsFunc(e.swaps, func(s poolSwap) bool {
		if !isInput(s.sells) {
			return isInput(s.key.Currency0) || isInput(s.key.Currency1)
		}
		return s.exactOut && (e.pulled || in.TokenIn == common.Address{})
	})
}

// mayBeLeft reports whether a refund of the token makes sense on this route.
func (in Intent) mayBeLeft(token, weth common.Address) bool {
	return token != in.TokenOut && (token == in.TokenIn || token == weth || token == common.Address{} ||
		slices.ContainsFunc(in.Legs, func(leg uniswap.Leg) bool { return leg.CurrencyIn() == token }))
}

func (p payout) equal(q payout) bool {
	return p.token == q.token && p.to == q.to && p.portion == q.portion && p.amount.Cmp(q.amount) == 0
}

func (p payout) String() string {
	if p.portion {
		return fmt.Sprintf("%s bps of %s to %s", p.amount, tokenName(p.token), p.to)
	}
	return fmt.Sprintf("at least %s of %s to %s", p.amount, tokenName(p.token), p.to)
}
