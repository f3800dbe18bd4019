package trade_test

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/indextest"
	"github.com/hookline/hookline/internal/trade"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/uniswap"
)

const unchecked = `"requireSimulation": false, "requireSellable": false`

// taxedToken keeps 1% of every transfer. The wallet holds some, and the policy lists it.
func (d *desk) taxedToken(fields string, pools ...devnet.PoolSpec) string {
	t := d.t
	coin, err := d.chain.NewToken(t.Context(), devnet.Token{Symbol: "ONE", Decimals: 18, USD: 1, TaxBps: 100})
	require.NoError(t, err)
	require.NoError(t, d.chain.Mint(t.Context(), coin.Address, d.wallet, coin.Amount(1e5)))
	for i := range pools {
		pools[i].A = coin
	}
	_, err = d.chain.NewPools(t.Context(), pools...)
	require.NoError(t, err)
	indextest.Update(t, d.chain, d.index)
	*d = *d.with(d.only("ETH", "USDG", coin.Address.Hex()) + ", " + fields)
	return coin.Address.Hex()
}

func TestATaxCountsAsAFee(t *testing.T) {
	strict := newDesk(t, ``)
	for _, d := range []*desk{strict, strict.with(unchecked)} {
		for _, order := range []trade.Order{d.sell("0.01", "ETH", "TAX"), d.buy("300", "TAX", "ETH"), d.sell("300", "TAX", "ETH"), d.buy("0.01", "ETH", "TAX")} {
			_, err := d.Build(t.Context(), order)
			var refusal *trade.Refusal
			require.ErrorAs(t, err, &refusal, order)
			assert.Contains(t, refusal.RefusedBy, policy.RuleFees)
			assert.Regexp(t, `charges [\d.]+% now, against a ceiling of 5%; that counts a token's tax of (5|9\.75)%`, err.Error())
			cost := d.quote(order).Quote.Cost
			assert.InDelta(t, *cost.FeePct, 100*(1 - *cost.ValueOutUSD / *cost.ValueInUSD), 0.2, "the output is net of the tax")
		}
	}
	assert.Zero(t, strict.spent())
}

func TestATaxedPurchaseIsRefusedWithinTheCeilingToo(t *testing.T) {
	for _, fields := range []string{`"maxFeePct": 5`, unchecked} {
		t.Run(fields, func(t *testing.T) {
			d := newDesk(t, ``)
			coin := d.taxedToken(fields, devnet.PoolSpec{B: d.chain.Tokens["ETH"], Fee: 3000, DepthUSD: 1e6})
			for _, order := range []trade.Order{d.sell("0.01", "ETH", coin), d.buy("30", coin, "ETH"), d.sell("30", "USDG", coin)} {
				assert.ErrorIs(t, d.fails(order, "arrives 1.99% short"), routing.ErrTransferTax)
			}
			assert.ErrorIs(t, d.fails(d.buy("0.01", "ETH", coin), "1% short, so no amount can be promised; give amount"), routing.ErrTransferTax)
		})
	}
}

func TestATaxedSaleDeliversItsQuote(t *testing.T) {
	d := newDesk(t, ``)
	eth := d.chain.Tokens["ETH"]
	coin := d.taxedToken(`"feeBps": 20, "feeRecipient": "`+integrator.Hex()+`"`,
		devnet.PoolSpec{B: eth, Fee: 3000, DepthUSD: 1e6}, devnet.PoolSpec{B: eth, Fee: 2500, TickSpacing: 50, DepthUSD: 3e5})
	for amount, out := range map[string]string{"50": "USDG", "10000": "ETH"} {
		order := d.sell(amount, coin, out)
		result := d.ready(order)
		assert.Contains(t, warnings(result.Quote.Warnings), "ONE keeps a tax of 1%")
		assert.InDelta(t, 1.3, *result.Quote.Cost.FeePct, 0.1)
		assert.InDelta(t, 0.995, ratio(result.Minimum, result.Expected), 1e-6)

		order.MinOut = new(big.Int).Add(result.Expected, big.NewInt(1))
		_, err := d.Build(t.Context(), order)
		require.ErrorIs(t, err, trade.ErrPriceMoved)

		_, got := d.execute(result, "NVDA", out)
		assert.Equal(t, result.Quote.AmountOutAfterFee, got)
	}
}

func ratio(a, b *big.Int) float64 {
	r, _ := new(big.Rat).SetFrac(a, b).Float64()
	return r
}

func TestAV3PoolTakesNoTaxedSale(t *testing.T) {
	d := newDesk(t, ``)
	coin := d.taxedToken(unchecked, devnet.PoolSpec{Protocol: uniswap.V3, B: d.chain.Tokens["USDG"], Fee: 3000, DepthUSD: 1e6})
	assert.ErrorIs(t, d.fails(d.sell("50", coin, "USDG"), "reaches its pool 1% short, which a v3 pool refuses"), routing.ErrTransferTax)
}

func TestATaxedSaleTakesTheBestRouteThatItsTaxAllows(t *testing.T) {
	for name, best := range map[string]devnet.PoolSpec{
		"round v3":             {Protocol: uniswap.V3, Fee: 500, DepthUSD: 1e6},
		"within the fee limit": {Fee: 15000, DepthUSD: 1e6, Premium: 0.02},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, ``)
			best.B = d.chain.Tokens["USDG"]
			coin := d.taxedToken(`"maxFeePct": 2, "maxLossPct": 5`, best, devnet.PoolSpec{B: best.B, Fee: 3000, DepthUSD: 1e6})
			result := d.ready(d.sell("50", coin, "USDG"))
			assert.InDelta(t, 1.297, *result.Quote.Cost.FeePct, 1e-4)
			_, got := d.execute(result, "NVDA", "USDG")
			assert.Equal(t, result.Quote.AmountOut, got)
		})
	}
}

func TestTheV3PoolChecksThePriceOfATaxedSaleThatGoesRoundIt(t *testing.T) {
	d := newDesk(t, ``)
	usdg := d.chain.Tokens["USDG"]
	coin := d.taxedToken(`"maxFeePct": 5`, devnet.PoolSpec{Protocol: uniswap.V3, B: usdg, Fee: 3000, DepthUSD: 1e6},
		devnet.PoolSpec{B: usdg, Fee: 3000, DepthUSD: 1e5, Premium: -0.5})
	d.refused(d.sell("50", coin, "USDG"), policy.RuleLoss)
	assert.Contains(t, warnings(d.quote(d.sell("50", coin, "USDG")).Quote.Warnings), "a sale of ONE reverts in v3")
}

func TestATaxDoesNotHideWhyASaleReverts(t *testing.T) {
	d := newDesk(t, ``)
	coin := d.oddToken("LimitedTaxToken")
	require.NoError(t, d.chain.Transact(t.Context(), coin.Address, "mint(address,uint256)", d.wallet, coin.Amount(200)))
	order := d.sell("200", coin.Address.Hex(), "USDG")
	assert.ErrorIs(t, d.with(d.only("USDG", coin.Address.Hex())+", "+unchecked).fails(order, "the limit of one sale is about"), routing.ErrTransferTax)
	assert.Contains(t, d.refused(order, policy.RuleSellable), "the limit of one sale is about")
	d.ready(d.sell("100", coin.Address.Hex(), "USDG"))
}

func TestASalesTrialDecidesItsTax(t *testing.T) {
	for contract, feePct := range map[string]float64{"PulledTaxToken": 0.5991, "PushedTaxToken": 0.3} {
		t.Run(contract, func(t *testing.T) {
			d := newDesk(t, ``)
			coin := d.oddToken(contract)
			require.NoError(t, d.chain.Transact(t.Context(), coin.Address, "mint(address,uint256)", d.wallet, coin.Amount(100)))
			result := d.ready(d.sell("100", coin.Address.Hex(), "USDG"))
			assert.InDelta(t, feePct, *result.Quote.Cost.FeePct, 1e-4)
			_, got := d.execute(result, "NVDA", "USDG")
			assert.Equal(t, result.Quote.AmountOut, got)
		})
	}
}

func TestATaxOnTopOfASaleIsRefused(t *testing.T) {
	d := newDesk(t, ``)
	coin := d.oddToken("SurchargeToken")
	require.NoError(t, d.chain.Transact(t.Context(), coin.Address, "mint(address,uint256)", d.wallet, coin.Amount(200)))
	d = d.with(d.only("USDG", coin.Address.Hex()) + ", " + unchecked)
	assert.ErrorIs(t, d.fails(d.sell("100", coin.Address.Hex(), "USDG"), "% short"), routing.ErrTransferTax)
}
