package trade_test

import (
	"database/sql"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/indextest"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport"
)

func TestTokenPassports(t *testing.T) {
	d := newDesk(t, ``)
	zoo, err := d.chain.NewTokenZoo(t.Context())
	require.NoError(t, err)
	_, err = d.chain.Swap(t.Context(), zoo["plain"].Pool, true, d.raw("0.01", "ETH"))
	require.NoError(t, err)
	d.index = indextest.Build(t, d.chain)
	indextest.AddTokenPassports(t, d.chain, d.index)
	d = d.with(d.only("ETH") + `, "minTokenScore": 60`)
	of := func(token devnet.Token) *passport.TokenPassport {
		p, err := d.TokenPassport(t.Context(), token.Address)
		require.NoError(t, err)
		return p
	}
	powers := func(p *passport.TokenPassport) (names []string) {
		for _, power := range p.Powers {
			names = append(names, power.Power+" by "+power.Kind)
		}
		return names
	}

	t.Run("the zoo is judged right", func(t *testing.T) {
		controls := map[string][]string{"controlled": {"mint by key", "pause by key", "block by key", "tax by key"}, "upgradeable": {"upgrade by key"}}
		for kind, z := range zoo {
			p := of(z.Token)
			require.NotNil(t, p.Sellable, "%s: %s", kind, p.Summary)
			assert.Equal(t, !z.Trap, *p.Sellable, "%s: %s", kind, p.Summary)
			assert.ElementsMatch(t, controls[kind], powers(p), kind)
			assert.Zero(t, *p.BuyTaxBps, kind)
			if !z.Trap {
				assert.Equal(t, z.SaleTaxBps, *p.SellTaxBps, kind)
			}
			if z.Trap || z.SaleTaxBps > 1000 || kind == "controlled" {
				assert.Equal(t, passport.VeryHigh, p.Risk.Rating, kind)
			} else {
				assert.GreaterOrEqual(t, p.Risk.Score, 55, "%s: %v", kind, p.Risk.Rules)
			}
		}
	})

	t.Run("figures", func(t *testing.T) {
		plain := of(zoo["plain"].Token)
		assert.Equal(t, 60, *plain.RoundTripBps)
		assert.Equal(t, [2]int64{1, 0}, [2]int64{plain.Activity.Buys24h, plain.Activity.Sells24h})
		assert.Less(t, *plain.Activity.AgeSeconds, uint64(3600))
		assert.Equal(t, passport.Clean, plain.Pools[0].Verdict)
		for _, depth := range plain.Depth { // the router measures impact its own way
			assert.InDelta(t, depth.WithinPct, *d.quote(d.sell(depth.Amount, plain.Address, "ETH")).Quote.PriceImpactPct, 0.3)
		}
		assert.InDelta(t, 600, of(zoo["cooldown"].Token).CooldownSeconds, 1)

		taxed := of(d.chain.Tokens["TAX"])
		assert.Equal(t, [2]int{500, 500}, [2]int{*taxed.BuyTaxBps, *taxed.SellTaxBps})
		assert.Contains(t, powers(taxed), "mint by anyone")
		assert.True(t, of(d.chain.Tokens["FAKE_NVDA"]).Impostor)
		assert.Subset(t, powers(of(d.chain.Tokens["NVDA"])), []string{"pause by key", "block by key", "upgrade by key"})
		assert.True(t, *of(d.chain.Tokens["WETH"]).Sellable)
	})

	t.Run("what cannot be tested is not accused", func(t *testing.T) {
		lonely, err := d.chain.NewToken(t.Context(), devnet.Token{Symbol: "LONELY", Decimals: 18})
		require.NoError(t, err)
		p := of(lonely)
		assert.Nil(t, p.Sellable)
		assert.Contains(t, p.Summary, "could not be tested")
		_, err = d.TokenPassport(t.Context(), d.wallet)
		assert.ErrorIs(t, err, passport.ErrNotAToken)
	})

	t.Run("the indexer stores them", func(t *testing.T) {
		db, err := sql.Open("sqlite", d.index)
		require.NoError(t, err)
		defer db.Close()
		var sellable bool
		var tax int
		row := db.QueryRowContext(t.Context(), `SELECT sellable, sell_tax_bps FROM v_token_passports WHERE token = ?`, text.Hex(zoo["sale-tax"].Address))
		require.NoError(t, row.Scan(&sellable, &tax))
		assert.Equal(t, []any{true, 200}, []any{sellable, tax})
	})

	t.Run("minTokenScore", func(t *testing.T) {
		d.ready(d.sell("0.03", "ETH", zoo["plain"].Address.Hex()))
		assert.Contains(t, d.refused(d.sell("0.03", "ETH", zoo["controlled"].Address.Hex()), "Buy controlled allowed"), "below minTokenScore 60 (can-")
		d.with(d.only("ETH")).refused(d.sell("0.03", "ETH", zoo["plain"].Address.Hex()), "Allowlist")
	})
}
