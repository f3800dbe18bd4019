package trade_test

import (
	"math/big"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/uniswap"
)

// launch opens a pool between ETH and a new token, on a hook that refuses one swap mode:
// 1 for exact-input buys, 2 for exact outputs.
func (d *desk) launch(symbol string, refuses int) devnet.Token {
	ctx, coin := d.t.Context(), d.newToken(symbol)
	artifact, err := devnet.Compile(ctx, "../../routing/testdata/Launchpad.sol:LaunchpadHook")
	require.NoError(d.t, err)
	hook, err := d.chain.Deploy(ctx, d.chain.HookAddress(uniswap.BeforeSwap|uniswap.AfterSwap|uniswap.AfterSwapReturnDelta), artifact)
	require.NoError(d.t, err)
	require.NoError(d.t, d.chain.Transact(ctx, hook, "set(uint256,uint256,uint256,uint256,uint256,uint256,bool)", 100, 100, 0, 0, refuses, 0, false))
	*d = *d.with(d.only("ETH", coin.Address.Hex()) + `, "pinnedHooksOnly": false`)
	d.newPool(devnet.PoolSpec{A: d.chain.Tokens["ETH"], B: coin, Fee: 3000, Hook: hook, DepthUSD: 1e6})
	return coin
}

func (d *desk) held(token common.Address) *big.Int {
	n, err := d.chain.Balance(d.t.Context(), token, d.wallet)
	require.NoError(d.t, err)
	return n
}

func TestAPoolThatTakesOneSwapMode(t *testing.T) {
	d := newDesk(t, ``)
	coin := d.launch("NAMED", 1)
	result := d.ready(d.sell("0.05", "ETH", coin.Address.Hex()))
	assert.Contains(t, warnings(result.Quote.Warnings), "name their output")
	assert.Equal(t, "0.05", result.MaxIn)
	paid, _ := d.execute(result, "ETH", "USDG")
	assert.Equal(t, result.Quote.AmountIn, paid)
	assert.Equal(t, result.Minimum, d.held(coin.Address))

	coin = d.launch("SOLD", 2)
	order := d.buy("100", coin.Address.Hex(), "ETH")
	result = d.ready(order)
	assert.Equal(t, "100", result.MinOut)
	paid, _ = d.execute(result, "ETH", "USDG")
	assert.Equal(t, result.MaxIn, paid)
	assert.Equal(t, result.Expected, d.held(coin.Address))
	assert.Positive(t, result.Expected.Cmp(coin.Amount(100)))
}
