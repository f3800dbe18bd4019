package policy

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/internal/token/erc20"
)

func refusedBy(rules []Rule) []string {
	if refusal, ok := errors.AsType[*Refusal](Refuse(rules)); ok {
		return refusal.RefusedBy
	}
	return nil
}

// atEveryLimit is a swap that the default rules only just allow.
func atEveryLimit() (Swap, Usage) {
	return Swap{
		In: erc20.Token{Address: eth, Symbol: "ETH"}, Out: erc20.Token{Address: usdg, Symbol: "USDG"},
		Size: new(250 * Dollar), SlippageBps: 50, ImpactPct: new(1.0), FeePct: new(5.0), Loss: Loss{Pct: new(6.0), Checked: true},
		Hooks: []Hook{{Address: hook, Status: "match", Score: new(60), Verdict: "clean", Fee: new(0.003)}},
		Pins:  Pass("ok"), Balance: Pass("ok"), Simulation: Pass("ok"), Calldata: Pass("ok"), Final: true,
	}, Usage{Spent: 750 * Dollar}
}

func TestEachRuleRefusesAlone(t *testing.T) {
	stock := erc20.Token{Address: coin, Symbol: "NVDA", IsStock: true}
	for _, c := range []struct {
		name, policy string
		change       func(*Swap, *Usage)
		refusedBy    string
	}{
		{name: "at every limit", policy: `"minHookScore": 60, "maxHookFeeBps": 30, "allowHooks": ["` + hook.Hex() + `"]`},
		{"unlisted sale", ``, func(s *Swap, _ *Usage) { s.In = erc20.Token{Address: coin, Symbol: "COIN"} }, "Sell COIN allowed"},
		{"a listed symbol at another address", ``, func(s *Swap, _ *Usage) { s.Out.Address = coin }, "Buy USDG allowed"},
		{"WETH is not ETH", ``, func(s *Swap, _ *Usage) { s.In = erc20.Token{Address: weth, Symbol: "WETH"} }, "Sell WETH allowed"},
		{"stock, off", ``, func(s *Swap, _ *Usage) { s.Out = stock }, "Buy NVDA allowed"},
		{"stock, on", `"allowVerifiedStockTokens": true`, func(s *Swap, _ *Usage) { s.Out = stock }, ""},
		{"false stock", `"allowVerifiedStockTokens": true`, func(s *Swap, _ *Usage) { s.Out = erc20.Token{Address: coin, Symbol: "NVDA"} }, "Buy NVDA allowed"},
		{"a millionth too large", ``, func(s *Swap, u *Usage) { *s.Size++; u.Spent = 0 }, RulePerTrade},
		{"a millionth over the day", ``, func(_ *Swap, u *Usage) { u.Spent++ }, RuleDaily},
		{"unreadable ledger", ``, func(_ *Swap, u *Usage) { *u = Usage{Err: errors.New("damaged")} }, RuleDaily},
		{"unpriced", ``, func(s *Swap, _ *Usage) { s.Size = nil }, RulePerTrade + "," + RuleDaily},
		{"slippage", ``, func(s *Swap, _ *Usage) { s.SlippageBps++ }, RuleSlippage},
		{"impact", ``, func(s *Swap, _ *Usage) { *s.ImpactPct += 1e-9 }, RuleImpact},
		{"impact unknown", ``, func(s *Swap, _ *Usage) { s.ImpactPct = nil }, RuleImpact},
		{"impact NaN", ``, func(s *Swap, _ *Usage) { *s.ImpactPct = math.NaN() }, RuleImpact},
		{"loss", `"maxLossPct": 3`, func(s *Swap, _ *Usage) { s.Loss.Pct = new(3.01) }, RuleLoss},
		{"a gain", `"maxLossPct": 0`, func(s *Swap, _ *Usage) { s.Loss.Pct = new(-1.0) }, ""},
		{"loss unknown", `"maxLossPct": 100`, func(s *Swap, _ *Usage) { s.Loss = Loss{} }, RuleLoss},
		{"loss above impact and fees", ``, func(s *Swap, _ *Usage) { *s.Loss.Pct += 0.01 }, RuleLoss},
		{"loss that nothing checks", ``, func(s *Swap, _ *Usage) { s.Loss = Loss{Pct: new(50.0)} }, ""},
		{"stopped feed", ``, func(s *Swap, _ *Usage) { s.Loss.Pct, s.Loss.Stopped = new(25.0), true }, ""},
		{"far from a stopped feed", ``, func(s *Swap, _ *Usage) { s.Loss.Pct, s.Loss.Stopped = new(25.1), true }, RuleLoss},
		{"a stated loss holds at the weekend", `"maxLossPct": 3`, func(s *Swap, _ *Usage) { s.Loss.Stopped, s.Loss.InPoolsPct = true, new(4.0) }, RuleLoss},
		{"fees", ``, func(s *Swap, _ *Usage) { *s.FeePct += 1e-4 }, RuleFees},
		{"fees unknown", `"maxFeePct": 100`, func(s *Swap, _ *Usage) { s.FeePct = nil }, RuleFees},
		{"a pool that cheats, whatever the policy", `"pinnedHooksOnly": false`, func(s *Swap, _ *Usage) { s.Hooks[0].Verdict = "cheats" }, RuleHooks},
		{"a pool without a verdict", ``, func(s *Swap, _ *Usage) { s.Hooks[0].Verdict = "" }, RuleHooks},
		{"a restricted pool", ``, func(s *Swap, _ *Usage) { s.Hooks[0].Verdict = "restricted" }, ""},
		{"pins, whatever the policy", `"pinnedHooksOnly": false`, func(s *Swap, _ *Usage) { s.Pins = Fail("changed") }, RulePins},
		{"pins forgotten", ``, func(s *Swap, _ *Usage) { s.Pins = Finding{} }, RulePins},
		{"balance", ``, func(s *Swap, _ *Usage) { s.Balance = Fail("short") }, RuleBalance},
		{"calldata", ``, func(s *Swap, _ *Usage) { s.Calldata = Fail("pays a stranger") }, RuleCalldata},
		{"simulation", ``, func(s *Swap, _ *Usage) { s.Simulation = Fail("reverts") }, RuleSimulation},
		{"simulation not required", `"requireSimulation": false`, func(s *Swap, _ *Usage) { s.Simulation = Fail("reverts") }, ""},
		{"put off in a final verdict", ``, func(s *Swap, _ *Usage) { s.Simulation = Later("soon") }, RuleSimulation},
		{"put off in a quote", ``, func(s *Swap, _ *Usage) { s.Simulation, s.Final = Later("soon"), false }, ""},
		{"no hooks", `"hooks": false`, nil, RuleHooks},
		{"no hooks, none used", `"hooks": false`, func(s *Swap, _ *Usage) { s.Hooks = nil }, ""},
		{"new hook", ``, func(s *Swap, _ *Usage) { s.Hooks[0].Status = "new" }, RuleHooks},
		{"hook of unknown status", ``, func(s *Swap, _ *Usage) { s.Hooks[0].Status = "" }, RuleHooks},
		{"changed hook, even if listed", `"allowHooks": ["` + hook.Hex() + `"]`, func(s *Swap, _ *Usage) { s.Hooks[0].Status = "changed" }, RuleHooks},
		{"unpinned hooks allowed", `"pinnedHooksOnly": false`, func(s *Swap, _ *Usage) { s.Hooks[0].Status = "new" }, ""},
		{"low score", `"minHookScore": 61`, nil, RuleHooks},
		{"no score", `"minHookScore": 0`, func(s *Swap, _ *Usage) { s.Hooks[0].Score = nil }, RuleHooks},
		{"high fee", `"maxHookFeeBps": 29`, nil, RuleHooks},
		{"fee not measured", `"maxHookFeeBps": 10000`, func(s *Swap, _ *Usage) { s.Hooks[0].Fee = nil }, RuleHooks},
		{"not in allowHooks", `"allowHooks": ["` + other.Hex() + `"]`, nil, RuleHooks},
		{"empty allowHooks", `"allowHooks": []`, nil, RuleHooks},
		{"deny beats allow", `"allowHooks": ["` + hook.Hex() + `"], "denyHooks": ["` + strings.ToUpper(hook.Hex()) + `"]`, nil, RuleHooks},
		{"empty allowlist", `"allowlist": []`, nil, "Sell ETH allowed,Buy USDG allowed"},
	} {
		swap, used := atEveryLimit()
		if c.change != nil {
			c.change(&swap, &used)
		}
		assert.Equal(t, c.refusedBy, strings.Join(refusedBy(policyWith(t, c.policy).CheckSwap(swap, used)), ","), c.name)
	}
}

func TestScreen(t *testing.T) {
	p := policyWith(t, ``)
	assert.Empty(t, refusedBy(p.Screen(eth, usdg, 50)))
	assert.Equal(t, []string{RuleAllowlist}, refusedBy(p.Screen(eth, coin, 50)))
	assert.Equal(t, []string{RuleAllowlist, RuleSlippage}, refusedBy(p.Screen(coin, usdg, 51)))

	p = policyWith(t, `"allowVerifiedStockTokens": true, "allowlist": []`)
	assert.Nil(t, p.Screen(usdg, coin, 50)[0].OK, "only the chain knows a Stock Token")
	assert.Equal(t, []string{RuleAllowlist}, refusedBy(p.Screen(eth, coin, 50)), "ETH is no Stock Token")
}

func TestPaymentRules(t *testing.T) {
	const solana, evm = "9xQeWvG816bUx9EPjHmaT23yvVM2ZWbrrpZb9PusVFin", "0xAbCd0000000000000000000000000000000000eF"
	p := policyWith(t, `"payments": {"perPaymentUsd": 10, "dailyUsd": 30,
		"recipients": [{"address": "`+solana+`", "chain": "Solana"}, {"address": "`+evm+`"}]}`)
	for _, c := range []struct {
		change    func(*Payment, *Usage)
		refusedBy string
	}{
		{func(*Payment, *Usage) {}, ""},
		{func(p *Payment, _ *Usage) { p.Recipient = strings.ToLower(solana) }, RuleRecipient},
		{func(p *Payment, _ *Usage) { p.ToChain = "eclipse" }, RuleRecipient},
		{func(p *Payment, _ *Usage) { p.RefundTo = other.Hex() }, RuleRefund},
		{func(p *Payment, u *Usage) { *p.Size++; u.Spent = 0 }, RulePerPayment},
		{func(_ *Payment, u *Usage) { u.Spent++ }, RuleDailyPayments},
		{func(p *Payment, _ *Usage) { p.Size = nil }, RulePerPayment + "," + RuleDailyPayments},
	} {
		pay := Payment{ToChain: "solana", Recipient: solana, FromChain: "base", RefundTo: strings.ToLower(evm), Size: new(10 * Dollar)}
		used := Usage{Spent: 20 * Dollar}
		c.change(&pay, &used)
		assert.Equal(t, c.refusedBy, strings.Join(refusedBy(p.CheckPayment(pay, used)), ","))
	}
	assert.Empty(t, policyWith(t, ``).CheckPayment(Payment{}, Usage{}))
}

func TestTransferRules(t *testing.T) {
	transfer := Transfer{To: other, Size: 250 * Dollar, Pins: Pass("ok"), Balance: Pass("ok"), Simulation: Pass("ok")}
	for changes, want := range map[string]string{
		``:                               "",
		`"allowlist": []`:                "Sell USDG allowed",
		`"perTradeUsd": 249`:             RulePerTrade,
		`"dailyUsd": 249`:                RuleDaily,
		`"payments": {"recipients": []}`: RuleRecipient,
		`"payments": {"recipients": [{"address": "` + other.Hex() + `", "chain": "base"}]}`:      RuleRecipient,
		`"payments": {"recipients": [{"address": "` + other.Hex() + `", "chain": "robinhood"}]}`: "",
	} {
		assert.Equal(t, want, strings.Join(refusedBy(policyWith(t, changes).CheckTransfer(transfer, Usage{}, profile)), ","), changes)
	}

	testnet := *profile
	testnet.ChainID = 46630
	for on, want := range map[string]string{"robinhood": RuleRecipient, "46630": ""} {
		p := policyWith(t, `"payments": {"recipients": [{"address": "`+other.Hex()+`", "chain": "`+on+`"}]}`)
		assert.Equal(t, want, strings.Join(refusedBy(p.CheckTransfer(transfer, Usage{}, &testnet)), ","), on)
	}
}

func TestCheckRecipient(t *testing.T) {
	assert.NoError(t, CheckRecipient(wallet, profile))
	for _, lost := range []common.Address{{}, routerCaller, routerSelf, profile.Contracts.UniversalRouter.Address, usdg} {
		assert.Error(t, CheckRecipient(lost, profile), lost)
	}
}
