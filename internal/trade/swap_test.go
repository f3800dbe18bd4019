package trade_test

import (
	"encoding/json"
	"fmt"
	"math/big"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/internal/trade"
)

var integrator = common.HexToAddress("0xfee0000000000000000000000000000000000fee")

const withFee = `"feeBps": 25, "feeRecipient": "0xfee0000000000000000000000000000000000fee"`

func TestTheWalletGetsExactlyTheQuote(t *testing.T) {
	for _, c := range []struct {
		name, policy, amount, in, out, kind, hook string
		exactOutput                               bool
	}{
		{name: "ETH to a token", amount: "0.01", in: "ETH", out: "USDG"},
		{name: "a token to ETH", amount: "30", in: "USDG", out: "ETH"},
		{name: "token to token", amount: "0.5", in: "NVDA", out: "MEME", kind: "single"},
		{name: "from WETH", amount: "0.5", in: "WETH", out: "USDG"},
		{name: "wrap", amount: "1", in: "ETH", out: "WETH", kind: "single"},
		{name: "unwrap", amount: "1", in: "WETH", out: "ETH", exactOutput: true},
		{name: "split", amount: "200", in: "ETH", out: "USDG", kind: "split"},
		{name: "multi-hop", amount: "2", in: "PROXIED", out: "HOOKED", kind: "multi-hop"},
		{name: "through a Stock Token", amount: "20", in: "USDG", out: "MEME", kind: "multi-hop"},
		{name: "hooked", amount: "0.1", in: "ETH", out: "HOOKED", hook: "fee"},
		{name: "with a fee", policy: withFee, amount: "1", in: "ETH", out: "USDG"},
		{name: "exact output", amount: "100", in: "ETH", out: "USDG", exactOutput: true},
		{name: "exact output of ETH, split", amount: "150", in: "USDG", out: "ETH", kind: "split", exactOutput: true},
		{name: "exact output, hooked", amount: "100", in: "ETH", out: "HOOKED", hook: "fee", exactOutput: true},
		{name: "exact output with a fee", policy: withFee, amount: "0.333333", in: "USDG", out: "NVDA", exactOutput: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := newDesk(t, c.policy)
			order := d.sell(c.amount, c.in, c.out)
			if c.exactOutput {
				order = d.buy(c.amount, c.out, c.in)
			}
			result := d.ready(order)
			q := result.Quote
			if c.kind != "" {
				assert.Equal(t, c.kind, q.Kind, q.Route)
			}
			if c.hook != "" {
				require.Len(t, q.Hooks, 1)
				assert.Equal(t, d.chain.Hooks[c.hook].Address.Hex(), q.Hooks[0].Hook)
				assert.Equal(t, "match", q.Hooks[0].Status)
				assert.Equal(t, q.Hooks[0].Codehash, q.Hooks[0].Pinned)
			}
			for _, rule := range result.Rules {
				assert.Equal(t, new(true), rule.OK, rule)
			}

			paid, got := d.execute(result, c.in, c.out)
			assert.Equal(t, q.AmountIn, paid)
			assert.Equal(t, q.AmountOutAfterFee, got)
			fee := new(big.Int).Sub(d.raw(q.AmountOut, c.out), d.raw(got, c.out))
			assert.Equal(t, fee.String(), d.balance(c.out, integrator).String())
			assert.Equal(t, c.policy == withFee, fee.Sign() > 0)
			if c.exactOutput {
				assert.Equal(t, []string{c.amount, c.amount}, []string{got, result.MinOut})
			} else {
				least := new(big.Int).Mul(d.raw(got, c.out), big.NewInt(9950))
				assert.Equal(t, least.Div(least, big.NewInt(10_000)), d.raw(result.MinOut, c.out))
				assert.Equal(t, c.amount, paid)
			}
			assert.Equal(t, result.SizeUSD, d.spent())
		})
	}
}

func TestAnEndpointWithoutOverridesOrBatches(t *testing.T) {
	d := newDesk(t, ``)
	d.proxy.SetFaults(fakechain.Faults{NoOverrides: true, MaxBatch: 1})
	result := d.ready(d.sell("50", "USDG", "HOOKED"))
	assert.Contains(t, fmt.Sprint(result.Rules), "cannot show what arrives")
	_, got := d.execute(result, "USDG", "HOOKED")
	assert.Equal(t, result.Quote.AmountOut, got)
}

func TestTheChainEnforcesTheTerms(t *testing.T) {
	d := newDesk(t, ``)
	swaps := []trade.Result{d.ready(d.sell("0.1", "ETH", "HOOKED")), d.ready(d.buy("500", "HOOKED", "ETH"))}
	late := d.ready(d.sell("0.1", "ETH", "USDG"))
	head, err := d.chain.Head(t.Context())
	require.NoError(t, err)
	assert.GreaterOrEqual(t, late.Deadline, head.Time+1200)

	_, err = d.chain.Swap(t.Context(), d.chain.Pools["ETH/HOOKED fee"], true, d.raw("40", "ETH"))
	require.NoError(t, err)
	for _, swap := range swaps {
		_, err = d.send(swap.Tx)
		assert.ErrorIs(t, err, devnet.ErrReverted, "the price moved past the slippage")
	}
	require.NoError(t, d.chain.Advance(t.Context(), time.Duration(late.Deadline-head.Time+1)*time.Second))
	_, err = d.send(late.Tx)
	assert.ErrorIs(t, err, devnet.ErrReverted, "the deadline passed")
}

func TestApprovalsAreExactAndSpendNothing(t *testing.T) {
	d := newDesk(t, ``)
	order := d.sell("12.5", "USDG", "ETH")
	first := d.build(order)
	assert.Equal(t, []string{"erc20-approve-permit2", "permit2-approve-router"}, first.Missing)
	assert.Nil(t, first.Tx)
	assert.Zero(t, d.spent())
	d.approve(first)

	at, usdg := d.chain.Profile.Contracts, d.chain.Tokens["USDG"].Address
	toPermit2, err := d.chain.Call(t.Context(), usdg, "allowance(address,address)", d.wallet, at.Permit2.Address)
	require.NoError(t, err)
	toRouter, err := d.chain.Call(t.Context(), at.Permit2.Address, "allowance(address,address,address)", d.wallet, usdg, at.UniversalRouter.Address)
	require.NoError(t, err)
	exact := common.BigToHash(big.NewInt(12_500_000)).Bytes()
	assert.Equal(t, [][]byte{exact, exact}, [][]byte{toPermit2, toRouter[:32]})

	assert.Len(t, d.build(d.sell("12.500001", "USDG", "ETH")).Approvals, 2)
	assert.Equal(t, trade.StatusReady, d.build(order).Status)
	require.NoError(t, d.chain.Advance(t.Context(), 2*time.Hour))
	assert.Equal(t, []string{"permit2-approve-router"}, d.build(order).Missing, "the router's allowance has lapsed")
	assert.InDelta(t, 12.5, d.spent(), 0)
}

func TestATokenThatDemandsAReset(t *testing.T) {
	d := newDesk(t, ``)
	strict, err := devnet.Compile(t.Context(), "testdata/StrictApprovals.sol:StrictApprovals")
	require.NoError(t, err)
	meme := d.chain.Tokens["MEME"].Address
	code, err := d.chain.Eth.CodeAt(t.Context(), meme, nil)
	require.NoError(t, err)
	inner := common.Address{0: 0xc0, 19: 0xde}
	require.NoError(t, d.chain.RPC(t.Context(), nil, "anvil_setCode", inner, "0x"+common.Bytes2Hex(code)))
	_, err = d.chain.Deploy(t.Context(), meme, strict, inner)
	require.NoError(t, err)

	d.approve(d.build(d.sell("1000", "MEME", "NVDA")))
	more := d.sell("2000", "MEME", "NVDA")
	assert.Len(t, d.build(more).Approvals, 3)
	d.ready(more)
}

func TestAnExactOutputApprovalSurvivesASmallMove(t *testing.T) {
	d := newDesk(t, ``)
	order := d.buy("0.01", "ETH", "HOOKED")
	asked := d.build(order)
	d.approve(asked)
	_, err := d.chain.Swap(t.Context(), d.chain.Pools["ETH/HOOKED fee"], false, d.raw("200", "HOOKED"))
	require.NoError(t, err)

	result := d.build(order)
	require.Equal(t, trade.StatusReady, result.Status)
	assert.NotEqual(t, asked.Quote.AmountIn, result.Quote.AmountIn)
	assert.Equal(t, asked.MaxIn, result.MaxIn)
	_, got := d.execute(result, "HOOKED", "ETH")
	assert.Equal(t, "0.01", got)
}

func TestAQuoteHoldsNoCalldataAndRecordsNothing(t *testing.T) {
	d := newDesk(t, ``)
	result := d.quote(d.sell("0.05", "eth", "USDG"))
	assert.True(t, result.Policy.WouldAllow)
	assert.InDelta(t, 150, *result.SizeUSD, 3)
	assert.True(t, result.Quote.TokenIn.Native)
	assert.NotEmpty(t, result.Quote.Candidates)
	assert.NotNil(t, result.Quote.BestUnhookedOut)
	data, err := json.Marshal(result)
	require.NoError(t, err)
	assert.NotRegexp(t, `0x[0-9a-f]{65}`, string(data))
	assert.NoFileExists(t, d.ledger.Path())
}

func TestRoundTrips(t *testing.T) {
	d := newDesk(t, ``)
	d.setFeed("ETH", 8, 3000, 0)
	d.setFeed("AAPL", 8, 250, 0)
	d.quote(d.sell("1", "WETH", "ETH")) // a first call also checks the endpoint
	require.NoError(t, d.chain.Approve(t.Context(), d.chain.Tokens["USDG"].Address, d.wallet))
	var all trade.PricesInput
	for name := range d.chain.Tokens {
		all.Tokens = append(all.Tokens, d.address(name))
	}
	for _, c := range []struct {
		name string
		most int
		run  func()
	}{
		{"quote", 3, func() { d.quote(d.sell("1", "ETH", "USDG")) }},
		{"quote behind a proxy", 3, func() { d.quote(d.sell("100", "USDG", "PROXIED")) }},
		{"build", 4, func() { d.ready(d.sell("1", "ETH", "USDG")) }},
		{"build from a token", 4, func() { d.ready(d.sell("100", "USDG", "AAPL")) }},
		{"prices", 2, func() {
			_, err := d.Prices(t.Context(), all)
			require.NoError(t, err)
		}},
	} {
		// A busy machine can make requests that were sent together look sequential,
		// but never the reverse. So a higher count is measured again, more slowly.
		trips := 0
		for _, hold := range []time.Duration{20 * time.Millisecond, 200 * time.Millisecond, time.Second} {
			if trips = d.roundTrips(hold, c.run); trips <= c.most {
				break
			}
		}
		t.Logf("%s: %d round trips", c.name, trips)
		assert.LessOrEqual(t, trips, c.most, c.name)
		assert.Positive(t, trips)
	}
}

func TestAnOrdersFurtherLimits(t *testing.T) {
	d := newDesk(t, ``)
	order := d.sell("0.1", "ETH", "USDG")
	preview, err := d.Preview(t.Context(), order)
	require.NoError(t, err)
	assert.Nil(t, preview.Tx)
	assert.Nil(t, preview.Call)
	assert.NoFileExists(t, d.ledger.Path())

	order.MinOut = new(big.Int).Add(preview.Expected, big.NewInt(1))
	_, err = d.Build(t.Context(), order)
	require.ErrorIs(t, err, trade.ErrPriceMoved)

	order.MinOut = preview.Expected
	order.Limit = func(size policy.USD) []policy.Rule {
		return []policy.Rule{policy.Verdict("Session cap", size < preview.Size, "")}
	}
	_, err = d.Build(t.Context(), order)
	require.ErrorContains(t, err, "Session cap")
	assert.Zero(t, d.spent())

	order.Limit = nil
	swap, err := d.Build(t.Context(), order)
	require.NoError(t, err)
	assert.Equal(t, preview.Expected, swap.Minimum)
	assert.Contains(t, string(swap.Call.Data), string(common.BigToHash(preview.Expected).Bytes()))

	order = d.sell("0.01", "ETH", "MEME")
	_, err = d.Preview(t.Context(), order)
	require.NoError(t, err)
	order.NoStockVia = "it may not"
	_, err = d.Preview(t.Context(), order)
	assert.ErrorContains(t, err, "no route", "MEME is paired with NVDA only, which is also on the allowlist")
	assert.ErrorContains(t, err, "the pools with NVDA are left out, since it may not")
}

func TestTransfers(t *testing.T) {
	d := newDesk(t, `"dailyUsd": 15`)
	order := trade.TransferOrder{From: d.wallet.Hex(), To: integrator.Hex(), Amount: "10"}
	preview, err := d.PreviewTransfer(t.Context(), order)
	require.NoError(t, err)
	assert.Nil(t, preview.Tx)
	assert.Zero(t, d.spent())

	transfer, err := d.BuildTransfer(t.Context(), order)
	require.NoError(t, err)
	_, err = d.chain.Send(t.Context(), devnet.Tx{From: d.wallet, To: transfer.Tx.To, Data: transfer.Tx.Data})
	require.NoError(t, err)
	assert.Equal(t, d.raw("10", "USDG"), d.balance("USDG", integrator))

	d.refused(d.sell("6", "USDG", "ETH"), policy.RuleDaily)
	_, err = d.BuildTransfer(t.Context(), order)
	require.ErrorContains(t, err, policy.RuleDaily)
	for to, cause := range map[string]string{(common.Address{}).Hex(): "zero address", d.address("USDG"): "contract", d.address("MEME"): "token contract"} {
		_, err = d.BuildTransfer(t.Context(), trade.TransferOrder{From: d.wallet.Hex(), To: to, Amount: "1"})
		assert.ErrorContains(t, err, cause)
	}
	assert.InDelta(t, 10, d.spent(), 0)
}
