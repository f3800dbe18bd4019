package devnet_test

import (
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
)

func TestAdapterTakesOnlyTheLayoutsOfRouter211(t *testing.T) {
	c := devnettest.Isolated(t, zoo)
	eth, usdg, weth := c.Tokens["ETH"].Address, c.Tokens["USDG"], c.Tokens["WETH"].Address
	wallet, key := c.Wallets[0].Address, c.Pools["ETH/USDG v4 500"].Key
	require.NoError(t, c.Approve(t.Context(), weth, wallet))

	// Each swap trades about 0.01 ETH for 30 USDG.
	in, out, maxIn, none := c.Tokens["ETH"].Amount(0.01), usdg.Amount(30), c.Tokens["ETH"].Amount(0.02), []byte{}
	v4 := func(action byte, params []byte) devnet.Tx { return v4Swap(c, action, params, eth, usdg.Address, maxIn) }
	path := func(a, b []byte) []byte { return slices.Concat(a, []byte{0, 0x01, 0xf4}, b) }
	multi := func(currency, next any, amount, limit *big.Int) []byte {
		hops := slices.Concat(pack(1), dynamicTuple(next, key.Fee, key.TickSpacing, key.Hooks, none))
		return slices.Concat(pack(32, currency, 160, 160+len(hops), amount, limit), hops, pack(0))
	}
	forward, backward := path(weth[:], usdg.Address[:]), path(usdg.Address[:], weth[:])

	for name, tx := range map[string]devnet.Tx{
		"v3 exact in":         execute(c, 0x00, pack(wallet, in, 0, forward, true, none), nil),
		"v3 exact out":        execute(c, 0x01, pack(wallet, out, maxIn, backward, true, none), nil),
		"v4 exact in single":  v4(0x06, dynamicTuple(key, true, in, 0, 0, none)),
		"v4 exact out single": v4(0x08, dynamicTuple(key, true, out, maxIn, 0, none)),
		"v4 exact in":         v4(0x07, multi(eth, usdg.Address, in, new(big.Int))),
		"v4 exact out":        v4(0x09, multi(usdg.Address, eth, out, maxIn)),
	} {
		got, err := received(t, c, tx, usdg.Address)
		require.NoError(t, err, name)
		assert.InEpsilon(t, 30e6, float(got), 0.002, name)
	}

	for name, tx := range map[string]devnet.Tx{
		"the old v3 input": execute(c, 0x00, pack(wallet, in, 0, forward, true), nil),
		"the old v4 struct, which mainnet takes when currency0 is ETH": v4(0x06, dynamicTuple(key, true, in, 0, none)),
		"a price per hop":           v4(0x06, dynamicTuple(key, true, in, 0, 1, none)),
		"a minimum that is not met": v4(0x06, dynamicTuple(key, true, in, usdg.Amount(31), 0, none)),
	} {
		_, err := c.Send(t.Context(), tx)
		assert.ErrorIs(t, err, devnet.ErrReverted, name)
	}
}

func TestRouterWrapsUnwrapsAndKeepsItsDeadline(t *testing.T) {
	c := devnettest.Isolated(t, bare)
	weth, wallet, router := c.Tokens["WETH"], c.Wallets[0].Address, c.Profile.Contracts.UniversalRouter.Address
	amount := weth.Amount(2)

	got, err := received(t, c, execute(c, 0x0b, pack(wallet, amount), amount), weth.Address)
	require.NoError(t, err)
	assert.Equal(t, amount, got)

	require.NoError(t, c.Mint(t.Context(), weth.Address, router, amount))
	got, err = received(t, c, execute(c, 0x0c, pack(wallet, amount), nil), c.Tokens["ETH"].Address)
	require.NoError(t, err)
	assert.Equal(t, amount, got)

	err = c.Transact(t.Context(), router, "execute(bytes,bytes[],uint256)", []byte{}, [][]byte{}, 1)
	assert.ErrorContains(t, err, "0x5bf6f916", "TransactionDeadlinePassed")
}
