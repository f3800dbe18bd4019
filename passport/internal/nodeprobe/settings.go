package nodeprobe

import (
	"context"
	"errors"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/evm"
)

const (
	gwei = 1e9
	// lowestGasPrice stands in on a chain that shows no base fee.
	lowestGasPrice = gwei / 50
	// highGasPrice is past the 100 gwei at which a hook has been seen to turn. Nitro
	// shows a hook the base fee in place of any price that is offered, unless the
	// chain collects tips.
	highGasPrice = 120 * gwei
	// fundedCallGas is named where a real balance has to cover it.
	fundedCallGas = 30_000_000
)

// setting is what a hook can see of the transaction around a swap.
type setting struct {
	// name is the one input in which the setting differs from a bare call.
	name     string
	mode     uint8
	env      evm.Env
	hookData []byte
}

type settings struct {
	// bare is an eth_call with nothing filled in, as a quoter gets it.
	bare setting
	// paid and dear are transactions at today's gas price and at a very high one.
	paid, dear setting
	// singles each change one input of bare. They are tried only to explain a failure.
	singles     []setting
	notMeasured []string
}

func gasPrices(head chain.Header) (usual, high *big.Int) {
	usual = big.NewInt(lowestGasPrice)
	if head.BaseFee != nil && head.BaseFee.Cmp(usual) > 0 {
		usual.Set(head.BaseFee)
	}
	usual.Lsh(usual, 1) // some nodes compare it with the next block's base fee
	return usual, new(big.Int).Add(usual, big.NewInt(highGasPrice))
}

func overriddenSettings(contracts chain.Contracts, head chain.Header, hook common.Address) settings {
	quoter, router := contracts.V4Quoter.Address, contracts.UniversalRouter.Address
	usual, high := gasPrices(head)
	// Origins that no hook can know in advance, and that differ from probe to probe.
	first := common.BytesToAddress(crypto.Keccak256(head.Hash[:], hook[:]))
	second := common.BytesToAddress(crypto.Keccak256(first[:]))
	as := func(name string, sender, origin common.Address, price *big.Int) setting {
		env := evm.Env{At: sender, From: origin, GasPrice: price}
		if price != nil {
			const anyGasCap = 1 << 32
			env.Overrides = map[common.Address]chain.Override{origin: {Balance: new(big.Int).Mul(price, big.NewInt(anyGasCap))}}
		}
		return setting{name: name, mode: modeDirect, env: env}
	}
	var nobody common.Address
	return settings{
		bare: as("", quoter, nobody, nil),
		paid: as("", router, first, usual),
		dear: as("", router, second, high),
		singles: []setting{
			as(causeGasPrice, quoter, nobody, usual),
			as(causeHighGasPrice, quoter, nobody, high),
			as(causeGasLimit, quoter, nobody, nil),
			as(causeOrigin, quoter, first, nil),
			as(causeSender, router, nobody, nil),
		},
	}
}

const (
	causeGasPrice     = "gas price"
	causeHighGasPrice = "gas price above 100 gwei"
	causeGasLimit     = "gas limit"
	causeOrigin       = "origin"
	causeSender       = "router as sender"
)

// quoterSettings serves an endpoint without overrides. There a call with a gas
// price needs a sender with real funds, so it borrows the name of a rich account.
func quoterSettings(ctx context.Context, c *chain.Client, contracts chain.Contracts, head chain.Header) (settings, error) {
	accounts := []common.Address{contracts.PoolManager.Address, contracts.WETH.Address}
	balances := make([]big.Int, len(accounts))
	richest := 0
	for i, account := range accounts {
		if err := c.Do(ctx, chain.Balance(account, head.Number, &balances[i])); err != nil {
			return settings{}, err
		}
		if balances[i].Cmp(&balances[richest]) > 0 {
			richest = i
		}
	}
	affordable := new(big.Int).Div(&balances[richest], big.NewInt(2*fundedCallGas))
	usual, high := gasPrices(head)
	if affordable.Cmp(usual) < 0 {
		return settings{}, errors.New("the endpoint has no state overrides, and no known account can afford a call with a gas price")
	}
	s := settings{bare: setting{mode: modeQuoter}, notMeasured: []string{"the hook's take", "the router as sender", "a wallet as origin"}}
	if affordable.Cmp(high) < 0 {
		high, s.notMeasured = affordable, append(s.notMeasured, "a "+causeHighGasPrice)
	}
	s.paid = setting{mode: modeQuoter, env: evm.Env{From: accounts[richest], Gas: fundedCallGas, GasPrice: usual}}
	s.dear = s.paid
	s.dear.env.GasPrice = high
	return s, nil
}
