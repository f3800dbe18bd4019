package trade_test

import (
	"encoding/json"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/internal/testkit/indextest"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/internal/trade"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/store"
)

// indexed is the index of the shared chain as it starts. No indexer runs afterwards.
var indexed []byte

// desk is a service on the local chain, with a wallet and a ledger of its own.
type desk struct {
	*trade.Service
	t       *testing.T
	chain   *devnet.Chain
	wallet  common.Address
	index   string
	ledger  *ledger.Ledger
	router  *routing.Router
	proxy   *fakechain.Server
	profile *chain.Profile // the chain's, to change
}

// newDesk starts with a policy that lists every token and has wide caps.
// fields replaces some of it.
func newDesk(t *testing.T, fields string) *desk {
	c := devnettest.Isolated(t)
	if indexed == nil {
		data, err := os.ReadFile(indextest.Build(t, c))
		require.NoError(t, err)
		indexed = data
	}
	d := &desk{t: t, chain: c, wallet: c.Wallets[0].Address, index: filepath.Join(t.TempDir(), "index.db")}
	d.profile = new(*c.Profile)
	require.NoError(t, os.WriteFile(d.index, indexed, 0o600))
	var err error
	d.ledger, err = ledger.Open(filepath.Join(t.TempDir(), "ledger"))
	require.NoError(t, err)
	return d.with(fields)
}

// with is a new process on the same files, under another policy.
func (d desk) with(fields string) *desk {
	t, profile := d.t, d.profile
	var listed []policy.ListedToken
	for _, token := range d.chain.Tokens {
		listed = append(listed, policy.ListedToken{Address: token.Address.Hex()})
	}
	document := map[string]any{"perTradeUsd": 2e6, "dailyUsd": 1e8, "maxSlippageBps": 50, "maxPriceImpactPct": 5, "allowlist": listed}
	require.NoError(t, json.Unmarshal([]byte("{"+fields+"}"), &document))
	data, err := json.Marshal(document)
	require.NoError(t, err)
	p, err := policy.Parse(data, profile)
	require.NoError(t, err)

	d.proxy = fakechain.NewProxy(d.chain.URL, fakechain.Faults{})
	client := fakechain.Connect(profile, chain.Options{}, d.proxy)
	index, err := store.OpenReader(t.Context(), d.index, profile)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, index.Close()) })
	d.router = routing.New(client, profile, index)
	d.Service = trade.New(trade.Config{
		Client: client, Profile: profile, Store: index, Policy: p, Ledger: d.ledger, Router: d.router,
		Inspector: passport.NewInspector(client, profile, index, passport.Options{}),
	})
	return &d
}

// only is the policy field that lists just these tokens.
func (d *desk) only(tokens ...string) string {
	listed := []policy.ListedToken{}
	for _, name := range tokens {
		listed = append(listed, policy.ListedToken{Address: d.address(name)})
	}
	data, err := json.Marshal(listed)
	require.NoError(d.t, err)
	return fmt.Sprintf(`"allowlist": %s`, data)
}

func (d *desk) address(token string) string {
	if t, ok := d.chain.Tokens[token]; ok && token != "ETH" {
		return t.Address.Hex()
	}
	return token
}

func (d *desk) sell(amount, in, out string) trade.Order {
	return trade.Order{From: d.wallet.Hex(), TokenIn: d.address(in), TokenOut: d.address(out), Amount: amount}
}

func (d *desk) buy(amount, out, in string) trade.Order {
	order := d.sell("", in, out)
	order.AmountOut = amount
	return order
}

func (d *desk) quote(in trade.Order) trade.QuoteResult {
	d.t.Helper()
	in.From = ""
	result, err := d.Quote(d.t.Context(), in)
	require.NoError(d.t, err)
	return result
}

func (d *desk) build(in trade.Order) trade.Result {
	d.t.Helper()
	result, err := d.Build(d.t.Context(), in)
	require.NoError(d.t, err)
	return result
}

// ready builds a swap as an agent would, sending the approvals if it is asked to.
func (d *desk) ready(in trade.Order) trade.Result {
	d.t.Helper()
	result := d.build(in)
	if result.Status == trade.StatusNeedsApproval {
		d.approve(result)
		result = d.build(in)
	}
	require.Equal(d.t, trade.StatusReady, result.Status)
	return result
}

func (d *desk) approve(result trade.Result) {
	for _, a := range result.Approvals {
		_, err := d.send(&trade.Tx{From: d.wallet.Hex(), To: a.To, Data: a.Data, Value: a.Value})
		require.NoError(d.t, err)
	}
}

func (d *desk) send(tx *trade.Tx) (*types.Receipt, error) {
	return d.chain.Send(d.t.Context(), devnet.Tx{
		From: common.HexToAddress(tx.From), To: common.HexToAddress(tx.To), Data: hexutil.MustDecode(tx.Data), Value: d.raw(tx.Value, "wei"),
	})
}

// refused builds a swap that must be refused by exactly these rules, and spend nothing.
func (d *desk) refused(in trade.Order, rules ...string) (message string) {
	d.t.Helper()
	before := d.ledger.Usage(d.t.Context(), ledger.KindSwap, 0)
	result, err := d.Build(d.t.Context(), in)
	var refusal *trade.Refusal
	require.ErrorAs(d.t, err, &refusal)
	assert.Equal(d.t, rules, refusal.RefusedBy, err.Error())
	assert.Zero(d.t, result)
	assert.Equal(d.t, before.Spent, d.ledger.Usage(d.t.Context(), ledger.KindSwap, 0).Spent)
	return err.Error()
}

func (d *desk) spent() float64 {
	result, err := d.SpendingPolicy(d.t.Context())
	require.NoError(d.t, err)
	return result.SpentTodayUSD
}

func (d *desk) raw(amount, token string) *big.Int {
	n, err := units.Parse(amount, d.chain.Tokens[token].Decimals)
	require.NoError(d.t, err)
	return n
}

func (d *desk) balance(token string, account common.Address) *big.Int {
	n, err := d.chain.Balance(d.t.Context(), d.chain.Tokens[token].Address, account)
	require.NoError(d.t, err)
	return n
}

// execute sends a swap and returns what the wallet paid and got, gas apart, in whole tokens.
func (d *desk) execute(result trade.Result, in, out string) (paid, got string) {
	d.t.Helper()
	before := map[string]*big.Int{in: d.balance(in, d.wallet), out: d.balance(out, d.wallet)}
	receipt, err := d.send(result.Tx)
	require.NoError(d.t, err)
	if eth, ok := before["ETH"]; ok {
		eth.Sub(eth, new(big.Int).Mul(receipt.EffectiveGasPrice, new(big.Int).SetUint64(receipt.GasUsed)))
	}
	for _, token := range []string{in, out, "ETH", "WETH", "USDG", "NVDA"} {
		assert.Zero(d.t, d.balance(token, d.chain.Profile.Contracts.UniversalRouter.Address).Sign(), "the router keeps %s", token)
	}
	return units.Format(before[in].Sub(before[in], d.balance(in, d.wallet)), d.chain.Tokens[in].Decimals),
		units.Format(before[out].Sub(d.balance(out, d.wallet), before[out]), d.chain.Tokens[out].Decimals)
}

func warnings(list []trade.Warning) string { return fmt.Sprint(list) }

// roundTrips counts the sequential requests of run, on an endpoint of this latency.
func (d *desk) roundTrips(latency time.Duration, run func()) int {
	d.proxy.SetFaults(fakechain.Faults{Latency: latency})
	d.proxy.Reset()
	run()
	return d.proxy.Counts().RoundTrips
}
