package trade_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/internal/testkit/indextest"
	"github.com/hookline/hookline/internal/trade"
	"github.com/hookline/hookline/routing"
)

// fails checks that a swap ends in one line that names the cause, and leaves no trace in the ledger.
func (d *desk) fails(in trade.Order, cause string) error {
	d.t.Helper()
	_, err := d.Build(d.t.Context(), in)
	require.ErrorContains(d.t, err, cause)
	assert.NotContains(d.t, err.Error(), "\n")
	assert.NoFileExists(d.t, d.ledger.Path())
	return err
}

func TestBadInput(t *testing.T) {
	d := newDesk(t, ``)
	lonely, permit2 := d.newToken("LONELY").Address.Hex(), d.chain.Profile.Contracts.Permit2.Address.Hex()
	d = d.with(d.only("ETH", "USDG", "TAX", lonely, permit2, integrator.Hex()))
	changed := func(change func(*trade.Order)) trade.Order {
		in := d.sell("1", "ETH", "USDG")
		change(&in)
		return in
	}
	from := func(a common.Address) trade.Order {
		return changed(func(in *trade.Order) { in.From = a.Hex() })
	}
	for _, c := range []struct {
		in    trade.Order
		cause string
	}{
		{d.sell("1", "0x12\n", "USDG"), "tokenIn"},
		{d.sell("1", "ETH", "usdg"), "tokenOut"},
		{d.sell("1", "ETH", "usdg"), "look up the token's address"},
		{d.sell("1", "ETH", common.Address{}.Hex()), "same token"},
		{d.sell("", "ETH", "USDG"), "either amount"},
		{changed(func(in *trade.Order) { in.AmountOut = "1" }), "either amount"},
		{d.sell("1e18", "ETH", "USDG"), "plain decimal"},
		{d.sell("-1", "ETH", "USDG"), "plain decimal"},
		{d.sell("1,000", "ETH", "USDG"), "plain decimal"},
		{d.sell("0.00", "ETH", "USDG"), "above 0"},
		{d.sell("1.0000001", "USDG", "ETH"), "6 decimals"},
		{d.buy("1.0000001", "USDG", "ETH"), "6 decimals"},
		{d.sell("1"+strings.Repeat("0", 30), "ETH", "USDG"), "more than a pool can swap"},
		{d.sell(strings.Repeat("9", 1e6), "ETH", "USDG"), "longer than"},
		{changed(func(in *trade.Order) { in.SlippageBps = new(0) }), "from 1 to 300"},
		{changed(func(in *trade.Order) { in.SlippageBps = new(301) }), "from 1 to 300"},
		{changed(func(in *trade.Order) { in.From = "me" }), "from"},
		{from(common.Address{}), "zero address"},
		{from(common.Address{19: 1}), "placeholder"},
		{from(common.Address{19: 2}), "placeholder"},
		{from(d.chain.Profile.Contracts.UniversalRouter.Address), "universalRouter"},
		{d.sell("1", "ETH", integrator.Hex()), "no contract"},
		{d.sell("1", "ETH", permit2), "not an ERC-20"},
	} {
		var input *trade.InputError
		assert.ErrorAs(t, d.fails(c.in, c.cause), &input, c.cause)
	}
	assert.ErrorIs(t, d.fails(d.sell("1", "ETH", lonely), "ETH to LONELY: no route"), routing.ErrNoRoute)
}

func TestADeadOrForeignEndpoint(t *testing.T) {
	d := newDesk(t, ``)
	order := d.sell("0.1", "ETH", "USDG")
	d.proxy.SetFaults(fakechain.Faults{Down: true})
	_ = d.fails(order, "connection reset")

	d = d.with(``)
	d.proxy.SetFaults(fakechain.Faults{ChainID: 1})
	assert.ErrorIs(t, d.fails(order, "4663"), chain.ErrWrongChain)
}

func TestAnEmptyOrStaleIndexNamesTheCommand(t *testing.T) {
	d := newDesk(t, ``)
	order := d.sell("0.1", "ETH", "USDG")
	assert.NotContains(t, warnings(d.quote(order).Quote.Warnings), "indexer run")
	require.NoError(t, d.chain.RPC(t.Context(), nil, "anvil_mine", 601))
	assert.Regexp(t, "stale.*`indexer run`", warnings(d.quote(order).Quote.Warnings))

	d.index = filepath.Join(t.TempDir(), "none.db")
	d = d.with(``)
	_ = d.fails(d.sell("0.1", "ETH", "HOOKED"), "`indexer run`")
	d.router.AddPools(routing.ExtraPool{Pool: d.chain.Pools["ETH/USDG v4 500"]})
	assert.Regexp(t, "empty.*`indexer run`", warnings(d.ready(order).Quote.Warnings))
}

func TestAnEndpointBehindTheIndexBuildsNothing(t *testing.T) {
	d := newDesk(t, ``)
	before, err := d.chain.Snapshot(t.Context())
	require.NoError(t, err)
	require.NoError(t, d.chain.RPC(t.Context(), nil, "anvil_mine", 601))
	indextest.Update(t, d.chain, d.index)
	require.NoError(t, d.chain.Revert(t.Context(), before))
	assert.Contains(t, warnings(d.quote(d.sell("0.1", "ETH", "USDG")).Quote.Warnings), "high the RPC endpoint is 601 blocks behind")
	d.refused(d.sell("0.1", "ETH", "USDG"), policy.RuleBlockAge)
}

func TestStrangersTextIsSanitized(t *testing.T) {
	d := newDesk(t, ``)
	result := fmt.Sprintf("%+v", d.ready(d.sell("0.01", "ETH", "HOSTILE")))
	assert.Contains(t, result, "=1+1")
	assert.NotContains(t, result, "\x1b")
	assert.Contains(t, warnings(d.quote(d.sell("5", "USDG", "FAKE_USDG")).Quote.Warnings), `calls itself "USDG"`)
}

func TestAQuoteWarnsOfAStockTokensImpostor(t *testing.T) {
	d := newDesk(t, ``)
	assert.Contains(t, warnings(d.quote(d.sell("5", "USDG", "FAKE_NVDA")).Quote.Warnings), "the genuine NVDA is "+d.address("NVDA"))
	assert.NotContains(t, warnings(d.quote(d.sell("5", "USDG", "MEME")).Quote.Warnings), "impostor")
}

func TestNoRouteNamesAnIntermediateThatIsNotListed(t *testing.T) {
	d := newDesk(t, ``)
	coin := d.newToken("CHILD")
	d.newPool(devnet.PoolSpec{A: coin, B: d.chain.Tokens["PROXIED"], Fee: 3000, DepthUSD: 1e5})
	indextest.Update(t, d.chain, d.index)
	d = d.with(d.only("USDG", coin.Address.Hex()))
	_ = d.fails(d.sell("5", "USDG", coin.Address.Hex()), "are left out, since a route passes through no token that the allowlist lacks")
}
