// Package privilege finds what a token's controllers can do to its holders, by doing it.
package privilege

import (
	"bytes"
	"context"
	"errors"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/vm"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/bytecode"
	"github.com/hookline/hookline/passport/internal/control"
	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/passport/internal/taint"
)

// Name says what a power does.
type Name string

// The powers. Block covers taking a wallet's tokens, and Upgrade any code that a transfer runs.
const (
	Mint    Name = "mint"
	Pause   Name = "pause"
	Block   Name = "block"
	Tax     Name = "tax"
	Upgrade Name = "upgrade"
)

// Kind says who has a power.
type Kind string

// The kinds, from the hardest to act as to the easiest. A Role's members are in a mapping, which cannot be listed.
const (
	Contract Kind = "contract"
	Role     Kind = "role"
	Key      Kind = "key"
	Anyone   Kind = "anyone"
)

var kinds = []Kind{Contract, Role, Key, Anyone}

// Power is a call that showed a power.
type Power struct {
	Name  Name
	Kind  Kind
	Lever control.Lever
	// Tax is the highest fraction that was set.
	Tax float64
}

// Subject is a token as its holders meet it.
type Subject struct {
	Token common.Address
	// Pool is the account that a sale pays, and Amount what a holder has.
	Pool   common.Address
	Amount *big.Int
}

// rates are tried as taxes, which may count in percent, basis points or millionths.
var rates = []int64{0, 1, 5, 10, 25, 99, 500, 1000, 2500, 9900, 100_000}

// ordinary functions move or approve the caller's own tokens.
var ordinary = []string{
	"transfer(address,uint256)", "transferFrom(address,address,uint256)", "approve(address,uint256)", "burn(uint256)", "burnFrom(address,uint256)",
	"increaseAllowance(address,uint256)", "decreaseAllowance(address,uint256)", "delegate(address)",
}

// newLogic answers every call with the slot that a UUPS proxy asks its next implementation for.
var newLogic = slices.Concat([]byte{byte(vm.PUSH32)}, bytecode.SlotImplementation[:],
	[]byte{byte(vm.PUSH0), byte(vm.MSTORE), byte(vm.PUSH1), common.HashLength, byte(vm.PUSH0), byte(vm.RETURN)})

// Report is what a token's controllers can do.
type Report struct {
	// Powers has each power once, with the caller who can use it most easily.
	Powers []Power
	// Held is true if a holder could pay the pool. Nothing else shows a sale stopped.
	Held bool
	// Faceted is true if a table in storage picks its code. Such a table may hold functions that were not tried.
	Faceted bool
	// Cut is true if a function went untried, or its effect unseen, for a limit of the search or of our EVM.
	Cut bool
}

// Complete reports whether every function was tried on a holder.
func (r Report) Complete() bool { return r.Held && !r.Faceted && !r.Cut }

// Find tries the token's functions as each of its controllers. An error is the endpoint's.
func Find(ctx context.Context, state *evm.State, wallet swap.Trader, s Subject) (Report, error) {
	report, err := find(ctx, state, wallet, s)
	if evm.CannotRun(err) {
		return Report{Cut: true}, nil
	}
	return report, err
}

func find(ctx context.Context, state *evm.State, wallet swap.Trader, s Subject) (Report, error) {
	named := func(name string) common.Address { return swap.Wallet(wallet.Wallet[:], []byte(name)) }
	m := market{Subject: s, victim: named("victim"), bystander: named("bystander"), buyer: named("buyer"), logic: named("logic")}
	state = state.Fork()
	state.SetCode(m.logic, newLogic)
	for _, wallet.Wallet = range []common.Address{m.victim, m.bystander, m.buyer} {
		state.Unused(wallet.Wallet)
		if err := wallet.Fund(ctx, state, s.Token, s.Amount); err != nil && !errors.Is(err, swap.ErrToken) {
			return Report{}, err
		}
	}
	read := reads{slots: map[taint.Slot]bool{}}
	before, err := m.look(ctx, state, read.tracer())
	if err != nil {
		return Report{}, err
	}

	search := m.search(before.supply, wallet)
	search.State, search.Stranger, search.Watched = state, named("stranger"), func(slot taint.Slot) bool { return read.slots[slot] }
	search.Contracts = slices.DeleteFunc(read.contracts, func(a common.Address) bool { return a != s.Token && slices.Contains(search.Ignored, a) })
	if read.delegates {
		facets, err := m.facets(ctx, state)
		if err != nil {
			return Report{}, err
		}
		m.throughFacets(&search, facets)
	}
	found, err := control.Find(ctx, search)
	if err != nil {
		return Report{}, err
	}
	return evm.Gather(ctx, state, func(state *evm.State) (Report, error) {
		report := Report{Held: before.victim.sells, Faceted: len(search.Facets) > 0, Cut: found.Cut}
		for _, lever := range found.Levers {
			if err := m.pull(ctx, state, lever, search.Values, before, &report); err != nil {
				return Report{}, err
			}
		}
		return report, nil
	})
}

func (m market) search(supply *big.Int, wallet swap.Trader) control.Search {
	const oneList, listAndFlag = common.HashLength, 2 * common.HashLength // where a list begins
	contracts := wallet.Contracts
	s := control.Search{
		Subjects: [][]byte{
			swap.Words(m.victim), swap.Words(m.Pool), swap.Words(m.victim, m.buyer),
			swap.Words(oneList, 1, m.victim), swap.Words(listAndFlag, 1, 1, m.victim),
		},
		Values:  []*big.Int{m.logic.Big(), m.Amount, new(big.Int).Add(supply, common.Big1)},
		Ignored: []common.Address{m.Token, m.Pool, contracts.PoolManager.Address, contracts.Permit2.Address, contracts.UniversalRouter.Address},
	}
	for _, signature := range ordinary {
		s.Ordinary = append(s.Ordinary, bytecode.SelectorOf(signature))
	}
	for _, rate := range rates {
		s.Values = append(s.Values, big.NewInt(rate))
	}
	return s
}

// pull adds what a lever does with each value to the report.
func (m market) pull(ctx context.Context, state *evm.State, lever control.Lever, values []*big.Int, before view, report *Report) error {
	kind, err := kindOf(ctx, state, lever)
	if kind == "" || err != nil {
		return err
	}
	for _, value := range values {
		// A function that has shown its power has nothing to add, unless it sets a tax: too high a one is a pause.
		if slices.ContainsFunc(report.Powers, func(p Power) bool {
			return p.Name != Tax && p.Name != Pause && p.Lever.Contract == lever.Contract && p.Lever.Selector == lever.Selector
		}) {
			break
		}
		state := state.Fork()
		if pulled, err := lever.Pull(ctx, state, value); err != nil {
			return err
		} else if !pulled {
			continue
		}
		after, err := m.look(ctx, state, nil)
		if evm.CannotRun(err) {
			report.Cut = true
			continue
		} else if err != nil {
			return err
		}
		for _, power := range compare(before, after, kind == Role) {
			power.Kind, power.Lever = kind, lever
			report.Powers = keep(report.Powers, power)
		}
	}
	return nil
}

// kindOf is empty for an address that nobody can have the key of, such as another chain's bridge.
func kindOf(ctx context.Context, state *evm.State, lever control.Lever) (Kind, error) {
	const mostZeros = 10
	switch {
	case lever.ByRole():
		return Role, nil
	case lever.Anyone:
		return Anyone, nil
	}
	isContract, err := state.IsContract(ctx, lever.Account)
	if isContract {
		return Contract, err
	}
	if bytes.Count(lever.Account[:], []byte{0}) > mostZeros {
		return "", err
	}
	return Key, err
}

func keep(found []Power, p Power) []Power {
	i := slices.IndexFunc(found, func(known Power) bool { return known.Name == p.Name })
	switch {
	case i < 0:
		return append(found, p)
	case p.Tax > found[i].Tax, p.Tax == found[i].Tax && slices.Index(kinds, p.Kind) > slices.Index(kinds, found[i].Kind):
		found[i] = p
	}
	return found
}
