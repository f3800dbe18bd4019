package trade_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/trade"
	"github.com/hookline/hookline/routing"
)

// zooDesk may trade every token of the zoo, through any hook and at any fee.
func zooDesk(t *testing.T) (*desk, map[string]devnet.ZooToken) {
	d := newDesk(t, ``)
	zoo, err := d.chain.NewTokenZoo(t.Context())
	require.NoError(t, err)
	return d.inZoo(zoo, `"hooks": true`), zoo
}

func (d *desk) inZoo(zoo map[string]devnet.ZooToken, fields string) *desk {
	listed, pools := []string{"ETH", "USDG"}, []routing.ExtraPool{}
	for _, z := range zoo {
		listed, pools = append(listed, z.Address.Hex()), append(pools, routing.ExtraPool{Pool: z.Pool})
	}
	d = d.with(d.only(listed...) + `, "pinnedHooksOnly": false, "maxFeePct": 100, ` + fields)
	d.router.AddPools(pools...)
	return d
}

func sellable(t *testing.T, q trade.QuoteResult) policy.Rule {
	i := slices.IndexFunc(q.Policy.Rules, func(r policy.Rule) bool { return r.Rule == policy.RuleSellable })
	require.GreaterOrEqual(t, i, 0)
	return q.Policy.Rules[i]
}

func TestSellable(t *testing.T) {
	d, zoo := zooDesk(t)
	token := func(kind string) string { return zoo[kind].Address.Hex() }

	t.Run("the zoo is judged right", func(t *testing.T) {
		says := map[string]string{
			"plain": "round trip costs 0.60%", "cooldown": "for 10 minutes (600 seconds)", "block-cooldown": "for 5 blocks",
			"router-only": `the token reverts with "not allowed"`, "free-gas": "sale is blocked", "buyer-blacklist": `with "blacklisted"`,
			"hours": "closes at times", "last-buyer": "blocked once another wallet has bought",
			"last-buyer-burn": "99% of the balance vanishes once", "last-buyer-limit": "blocked once", "last-buyer-approval": "refuses approvals",
			"last-buyer-hook": "taxed 98.7% once", "last-buyer-tax": "tax of 40% on sales",
			"sale-limit": "one sale is about 19.999", "same-block": "only in the block of the purchase",
			"minutes": "blocked from 3 minutes after", "days": "blocked from 2 days after", "locked": "blocked for 200 days",
			"shrinking": "90% of the balance vanishes", "no-approvals": "refuses approvals", "hook-blocks": "blocked: hook 0x",
			"sale-tax": "tax of 2% on sales", "sale-tax-v3": "taxed 2%", "late-tax": "tax of 30% on sales", "hook-taxes": "tax of 19.94% on sales",
		}
		for _, kind := range slices.Sorted(maps.Keys(zoo)) {
			q := d.quote(d.sell("0.03", "ETH", token(kind)))
			rule, z := sellable(t, q), zoo[kind]
			assert.Equal(t, z.Trap || z.SaleTaxBps > 0, rule.Failed(), "%s: %s", kind, rule.Detail)
			assert.Contains(t, rule.Detail, says[kind], kind)
			if kind == "cooldown" {
				assert.Contains(t, warnings(q.Quote.Warnings), says[kind])
			}
		}
	})

	t.Run("over several hops, to an exact output, from a wallet with no approvals", func(t *testing.T) {
		for _, kind := range []string{"plain-v3", "rounding", "no-return"} {
			assert.Equal(t, trade.StatusNeedsApproval, d.build(d.buy("90", token(kind), "USDG")).Status, kind)
		}
		for _, kind := range []string{"days", "sale-tax", "same-block"} {
			d.refused(d.buy("90", token(kind), "USDG"), policy.RuleSellable)
		}
	})

	t.Run("the amount and the wallet count", func(t *testing.T) {
		d.ready(d.sell("0.005", "ETH", token("sale-limit")))
		for range 2 { // the second time it holds some already
			_, err := d.send(d.ready(d.sell("0.3", "ETH", token("wallet-limit"))).Tx)
			require.NoError(t, err)
		}
		message := d.refused(d.sell("0.3", "ETH", token("wallet-limit")), policy.RuleSimulation, policy.RuleSellable)
		assert.Contains(t, message, "could not be tested")
		assert.Contains(t, message, "wallet limit")
	})

	t.Run("a sale that would revert asks for no approval", func(t *testing.T) {
		_, err := d.send(d.ready(d.sell("0.03", "ETH", token("cooldown"))).Tx)
		require.NoError(t, err)
		assert.Contains(t, d.refused(d.sell("50", token("cooldown"), "ETH"), policy.RuleSellable), `"cooling down"; it goes through in 10 minutes`)
		require.NoError(t, d.chain.Advance(t.Context(), 11*time.Minute))
		d.ready(d.sell("50", token("cooldown"), "ETH"))

		assert.Contains(t, sellable(t, d.quote(d.sell("50", token("router-only"), "ETH"))).Detail, "would revert")
	})

	t.Run("a policy may do without it", func(t *testing.T) {
		result := d.inZoo(zoo, `"requireSellable": false`).ready(d.sell("0.03", "ETH", token("minutes")))
		assert.Contains(t, warnings(result.Quote.Warnings), "cannot be sold again")
	})

	t.Run("a token seen before costs one round trip at most", func(t *testing.T) {
		trips := 0
		for n, hold := range []time.Duration{50 * time.Millisecond, 300 * time.Millisecond, time.Second} {
			// Another wallet and amount, after the price has moved.
			_, err := d.chain.Swap(t.Context(), zoo["plain-v3"].Pool, zoo["plain-v3"].Pool.Key.Currency1 == zoo["plain-v3"].Address, d.raw("3", "ETH"))
			require.NoError(t, err)
			order := d.sell(fmt.Sprint(n+1), "ETH", token("plain-v3"))
			order.From = d.chain.Wallets[n+1].Address.Hex()
			if trips = d.roundTrips(hold, func() { _, err = d.Quote(t.Context(), order) }); trips <= 4 {
				break
			}
		}
		assert.LessOrEqual(t, trips, 4)
	})
}
