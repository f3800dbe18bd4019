package routing_test

import (
	"math/big"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/routing"
)

func (m *market) simulate(s routing.Simulation) routing.Outcome {
	outcome, err := m.Simulate(m.t.Context(), s)
	require.NoError(m.t, err)
	return outcome
}

func TestSimulateSeesWhatLeavesAndArrivesInOneRoundTrip(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	for _, req := range []routing.Request{m.sell("ETH", "MEME", 1000), m.buy("USDG", "ETH", 1e6)} {
		q := m.quote(req)
		swap := m.swap(q)
		var outcome routing.Outcome
		assert.Equal(t, 1, m.traffic(func() { outcome = m.simulate(swap) }).RoundTrips)
		require.True(t, outcome.OK, outcome.Reason)
		assert.Equal(t, q.AmountIn, outcome.Spent)
		assert.Equal(t, q.AmountOut, outcome.Received)

		swap.Gas, swap.GasPrice = 1, nil
		assert.True(t, m.simulate(swap).OK, "a low guess of the gas is no failure")
	}
}

func TestSimulateShowsATax(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	tax, payee := m.tokens["TAX"].Address, m.Wallets[1].Address
	outcome := m.simulate(routing.Simulation{
		From: m.wallet, To: tax, Data: devnet.Calldata("transfer(address,uint256)", m.wallet, 1000),
		Swap: &routing.Pair{TokenIn: tax, TokenOut: tax},
	})
	assert.Equal(t, big.NewInt(50), outcome.Spent)
	assert.Nil(t, m.simulate(routing.Simulation{From: m.wallet, To: payee}).Spent)
}

func TestSimulateExplainsAFailure(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	m.only("owner-fee")
	swap := m.swap(m.quote(m.sell("ETH", "ZOO", 1000)))

	poor := swap
	poor.From, poor.Swap = common.HexToAddress("0xb0b"), nil
	assert.Regexp(t, `(?i)funds`, m.simulate(poor).Reason)
	poor.Fund = true
	funded := m.simulate(poor)
	assert.True(t, funded.OK && funded.Funded, funded.Reason)

	require.NoError(t, m.SetFee(t.Context(), m.Hooks["owner-fee"].Address, 100))
	assert.Equal(t, routing.Outcome{Reason: "InsufficientToken"}, m.simulate(swap))
}

func TestSimulateIsNotFooledByAHookThatWantsHugeGas(t *testing.T) {
	m := newMarket(t, fakechain.Faults{})
	m.only("plain")
	q := m.quote(m.sell("ZOO", "ETH", 100))
	q.AmountOut = big.NewInt(1)

	q.Plan.Legs[0].Pool = m.Pools["ETH/ZOO sell-gas"]
	outcome := m.simulate(m.swap(q))
	assert.False(t, outcome.OK)
	assert.Contains(t, outcome.Reason, "more than an honest swap needs")

	q.Plan.Legs[0].Pool = m.Pools["ETH/ZOO sell-block"]
	assert.Contains(t, m.simulate(m.swap(q)).Reason, text.Hex(m.Hooks["sell-block"].Address)+" reverted: ")
}
