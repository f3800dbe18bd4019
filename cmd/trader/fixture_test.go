package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/big"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/signer"
	"github.com/hookline/hookline/internal/testkit/cmdtest"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/testkit/indextest"
)

type args = cmdtest.Args

const (
	swapTool     = "execute_swap"
	transferTool = "transfer_usdg"
	eligible     = "HOOD_MCP_ACKNOWLEDGE_ELIGIBILITY=1"
)

var friend = common.HexToAddress("0x00000000000000000000000000000000000f12e4")

// desk is a wallet on the local chain, behind an endpoint that can mishandle its transactions.
type desk struct {
	*devnet.Chain
	t      *testing.T
	wallet devnet.Wallet
	env    cmdtest.Env
	ledger string
	onSend atomic.Pointer[sendHandler]
	// onRequest sees every request on its way to the node.
	onRequest atomic.Pointer[func(body []byte)]
	// node takes the place of the chain's own, if it is set.
	node    atomic.Pointer[http.Handler]
	profile chain.Profile
}

// sendHandler answers an eth_sendRawTransaction in place of the node, to which it may pass it on.
type sendHandler func(w http.ResponseWriter, r *http.Request, node http.Handler)

// newMarket has one pool for each pair, so that a test knows which prices it moves.
// No pool joins DRY and ISLAND to the rest, so they have no price.
func newMarket(t *testing.T) *devnet.Chain {
	c := devnettest.Start(t, devnet.Options{Bare: true})
	for name, token := range map[string]devnet.Token{
		"NVDA":   {Symbol: "NVDA", Decimals: 18, USD: 180, IsStock: true},
		"DRY":    {Symbol: "DRY", Decimals: 18, IsStock: true},
		"ISLAND": {Symbol: "ISLAND", Decimals: 18, IsStock: true},
		"FAKE":   {Symbol: "NVDA", Decimals: 18, USD: 180},
		"MEME":   {Symbol: "MEME", Decimals: 18, USD: 0.002},
	} {
		token, err := c.NewToken(t.Context(), token)
		require.NoError(t, err)
		require.NoError(t, c.Mint(t.Context(), token.Address, c.Wallets[0].Address, token.Amount(10_000)))
		c.Tokens[name] = token
	}
	for pair, depth := range map[[2]string]float64{
		{"ETH", "USDG"}: 5e6, {"NVDA", "USDG"}: 1e6, {"MEME", "NVDA"}: 2e5, {"FAKE", "USDG"}: 1e4, {"DRY", "ISLAND"}: 1e6,
	} {
		pool, err := c.NewPool(t.Context(), devnet.PoolSpec{A: c.Tokens[pair[0]], B: c.Tokens[pair[1]], Fee: 500, DepthUSD: depth})
		require.NoError(t, err)
		c.Pools[pair[0]] = pool
	}
	return c
}

func newDesk(t *testing.T, c *devnet.Chain, index string) *desk {
	snapshot, err := c.Snapshot(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, c.Revert(context.Background(), snapshot)) })
	d := &desk{Chain: c, t: t, wallet: c.Wallets[0], ledger: filepath.Join(t.TempDir(), "ledger.sqlite")}
	target, err := url.Parse(c.URL)
	require.NoError(t, err)
	node := httputil.NewSingleHostReverseProxy(target)
	node.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if see := d.onRequest.Load(); see != nil {
			(*see)(body)
		}
		if other := d.node.Load(); other != nil {
			(*other).ServeHTTP(w, r)
			return
		}
		if handle := d.onSend.Load(); handle != nil && bytes.Contains(body, []byte("eth_sendRawTransaction")) {
			(*handle)(w, r, node)
			return
		}
		node.ServeHTTP(w, r)
	}))
	t.Cleanup(endpoint.Close)

	profile := *c.Profile
	profile.RPCURLs, profile.ExplorerURL = []string{endpoint.URL}, "https://explorer.example"
	d.profile = profile
	content, err := json.Marshal(profile)
	require.NoError(t, err)
	d.env = cmdtest.NewEnv(t).With(
		"HOOD_MCP_ENABLE_TRADING=1", "ROBINHOOD_CHAIN_PRIVATE_KEY="+d.wallet.KeyHex(), "HOOKLINE_LOG=debug",
		"HOOKLINE_CHAIN_FILE="+cmdtest.WriteFile(t, "chain.json", string(content)), "HOOKLINE_DB="+index, "HOOKLINE_LEDGER_FILE="+d.ledger,
		d.policy(1000),
	)
	return d
}

func TestTrader(t *testing.T) {
	c := newMarket(t)
	index := indextest.Build(t, c)
	for _, test := range []struct {
		name string
		run  func(*testing.T, *desk)
	}{
		{"swaps deliver what they report", swapsDeliverWhatTheyReport},
		{"eligibility", eligibility},
		{"caps", caps},
		{"confirmation", confirmation},
		{"transfers", transfers},
		{"portfolio", portfolio},
		{"concurrent calls", concurrentCalls},
		{"a lost answer cannot pay twice", lostAnswer},
		{"a dropped transaction is sent again", droppedTransaction},
		{"a swap stays listed until its result is whole", listedUntilTheEnd},
		{"failed sends", failedSends},
		{"nonces behind a load balancer", laggingNodes},
		{"a reorg frees a nonce", reorgedPayment},
		{"two traders on one key", twoTraders},
		{"a stale block", staleBlock},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, newDesk(t, c, index)) })
	}
}

func (d *desk) policy(dailyUSD int) string {
	return fmt.Sprintf(`HOOKLINE_POLICY={"perTradeUsd": 250, "dailyUsd": %d, "maxSlippageBps": 50, "maxPriceImpactPct": 1,
		"allowVerifiedStockTokens": true, "allowlist": [{"address": "ETH"}, {"address": "%s"}, {"address": "%s"}]}`,
		dailyUSD, d.Tokens["USDG"].Address, d.Tokens["MEME"].Address)
}

// agent is an MCP client that fails the test if the key shows in anything that it is told.
type agent struct {
	*cmdtest.Client
	d *desk
}

func (d *desk) start(variables ...string) agent {
	a := agent{d.env.With(variables...).Stdio(d.t, "trader"), d}
	d.t.Cleanup(func() {
		d.requireNoKey(a.Close())
		files, err := filepath.Glob(filepath.Join(filepath.Dir(d.ledger), "*"))
		require.NoError(d.t, err)
		for _, file := range files {
			content, err := os.ReadFile(file)
			require.NoError(d.t, err)
			d.requireNoKey(string(content))
		}
	})
	return a
}

func (d *desk) requireNoKey(output string) {
	require.False(d.t, bytes.Contains(bytes.ToLower([]byte(output)), []byte(d.wallet.KeyHex()[2:])), "the key was written out")
}

func (a agent) call(tool string, arguments args) (result signer.SwapResult) {
	a.d.t.Helper()
	a.d.requireNoKey(a.Call(tool, arguments, &result))
	return result
}

type failure struct {
	Error, Code, TransactionHash string
	RefusedBy                    []string
}

func (a agent) fail(tool string, arguments args) (f failure) {
	a.d.t.Helper()
	text := a.Fail(tool, arguments)
	a.d.requireNoKey(text)
	require.NoError(a.d.t, json.Unmarshal([]byte(text), &f))
	return f
}

// blocked requires a call to fail and to leave the wallet as it was.
func (a agent) blocked(tool string, arguments args) failure {
	a.d.t.Helper()
	before := a.d.state()
	f := a.fail(tool, arguments)
	require.Equal(a.d.t, before, a.d.state())
	return f
}

func (a agent) execute(tool string, arguments args) signer.SwapResult {
	a.d.t.Helper()
	a.call(tool, arguments)
	return a.call(tool, confirmed(arguments))
}

func swap(amount, in, out string) args {
	return args{"tokenIn": in, "tokenOut": out, "amountIn": amount}
}

func pay(amount string) args { return args{"to": friend.Hex(), "amount": amount} }

func with(arguments args, name string, value any) args {
	changed := args{name: value}
	for k, v := range arguments {
		if k != name {
			changed[k] = v
		}
	}
	return changed
}

func confirmed(arguments args) args { return with(arguments, "confirm", true) }

func (d *desk) balance(symbol string, account common.Address) *big.Int {
	balance, err := d.Balance(d.t.Context(), d.Tokens[symbol].Address, account)
	require.NoError(d.t, err)
	return balance
}

func (d *desk) nonce() int {
	nonce, err := d.Eth.PendingNonceAt(d.t.Context(), d.wallet.Address)
	require.NoError(d.t, err)
	return int(nonce)
}

func (d *desk) state() string {
	return fmt.Sprint(d.nonce(), d.balance("ETH", d.wallet.Address), d.balance("USDG", d.wallet.Address))
}

func (d *desk) spentToday() float64 {
	book, err := ledger.Open(d.ledger)
	require.NoError(d.t, err)
	used := book.Usage(d.t.Context(), ledger.KindSwap, 0)
	require.NoError(d.t, used.Err)
	return used.Spent.Float()
}

func (d *desk) lastRefusedRule() string {
	book, err := ledger.Open(d.ledger)
	require.NoError(d.t, err)
	refusals, err := book.Decisions(d.t.Context(), ledger.Refused, time.Time{}, 1)
	require.NoError(d.t, err)
	require.Len(d.t, refusals, 1)
	return refusals[0].Rules[0].Rule
}

func (d *desk) intercept(handle sendHandler) { d.onSend.Store(&handle) }
