package routing_test

import (
	"context"
	"maps"
	"math/big"
	"slices"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/testkit/fakechain"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// market is the local chain with its zoo, a router over it, and that router's index.
type market struct {
	*devnet.Chain
	*routing.Router
	t      *testing.T
	proxy  *fakechain.Server
	client *chain.Client
	wallet common.Address
	tokens map[string]devnet.Token
	listed []uniswap.Pool
}

func newMarket(t *testing.T, faults fakechain.Faults) *market {
	c := devnettest.Isolated(t, devnet.Options{Zoo: true})
	m := &market{Chain: c, t: t, proxy: fakechain.NewProxy(c.URL, faults), wallet: c.Wallets[0].Address, tokens: maps.Clone(c.Tokens)}
	for _, name := range slices.Sorted(maps.Keys(c.Pools)) {
		m.listed = append(m.listed, c.Pools[name])
	}
	m.client = fakechain.Connect(c.Profile, chain.Options{}, m.proxy)
	m.Router = routing.New(m.client, c.Profile, m)
	return m
}

func (m *market) asset(token common.Address) common.Address {
	if token == m.Tokens["WETH"].Address {
		return common.Address{}
	}
	return token
}

func (m *market) across(p uniswap.Pool, token common.Address) (other common.Address, has bool) {
	a, b := m.asset(p.Key.Currency0), m.asset(p.Key.Currency1)
	if a == token {
		return b, true
	}
	return a, b == token
}

func (m *market) PairPools(_ context.Context, a, b common.Address, limit int) (pools []store.Pool, _ error) {
	for _, p := range m.listed {
		if other, has := m.across(p, a); has && other == b {
			pools = append(pools, store.Pool{Pool: p, Liquidity: -1})
		}
	}
	return pools[:min(len(pools), 3*limit)], nil
}

func (m *market) Partners(_ context.Context, token common.Address, _ int) (partners []store.Partner, _ error) {
	for _, p := range m.listed {
		other, has := m.across(p, token)
		partner := store.Partner{Token: other}
		for name, t := range m.tokens {
			partner.Hub = partner.Hub || t.Address == other && (t.IsStock || name == "ETH" || name == "USDG")
		}
		if has && !slices.Contains(partners, partner) {
			partners = append(partners, partner)
		}
	}
	return partners, nil
}

func (m *market) token(name string, t devnet.Token) devnet.Token {
	t.Symbol = name
	t, err := m.NewToken(m.t.Context(), t)
	require.NoError(m.t, err)
	require.NoError(m.t, m.Mint(m.t.Context(), t.Address, m.wallet, t.Worth(1e7)))
	m.tokens[name] = t
	return t
}

func (m *market) pools(specs ...devnet.PoolSpec) []uniswap.Pool {
	pools, err := m.NewPools(m.t.Context(), specs...)
	require.NoError(m.t, err)
	m.listed = append(m.listed, pools...)
	return pools
}

// only leaves these pools, and no others, between ETH and ZOO.
func (m *market) only(names ...string) {
	m.listed = slices.DeleteFunc(m.listed, func(p uniswap.Pool) bool { return p.Key.Currency1 == m.tokens["ZOO"].Address })
	for _, name := range names {
		m.listed = append(m.listed, m.Pools["ETH/ZOO "+name])
	}
}

func (m *market) ownHook(contract string, flags uniswap.Flags) common.Address {
	artifact, err := devnet.Compile(m.t.Context(), "testdata/Hooks.sol:"+contract)
	require.NoError(m.t, err)
	hook, err := m.Deploy(m.t.Context(), m.HookAddress(flags), artifact)
	require.NoError(m.t, err)
	return hook
}

func (m *market) sell(in, out string, usd float64) routing.Request {
	return routing.Request{TokenIn: m.tokens[in].Address, TokenOut: m.tokens[out].Address, Amount: m.tokens[in].Worth(usd), From: m.wallet}
}

func (m *market) buy(in, out string, usd float64) routing.Request {
	req := m.sell(in, out, usd)
	req.Amount, req.ExactOutput = m.tokens[out].Worth(usd), true
	return req
}

func (m *market) quote(req routing.Request) *routing.Quote {
	m.t.Helper()
	q, err := m.Quote(m.t.Context(), req)
	require.NoError(m.t, err)
	return q
}

func (m *market) balance(token, account common.Address) *big.Int {
	balance, err := m.Balance(m.t.Context(), token, account)
	require.NoError(m.t, err)
	return balance
}

// swap encodes a quote with no room for slippage, after any approvals.
func (m *market) swap(q *routing.Quote) routing.Simulation {
	m.t.Helper()
	if q.Plan.TokenIn != (common.Address{}) {
		require.NoError(m.t, m.Approve(m.t.Context(), q.Plan.TokenIn, m.wallet))
	}
	call, err := uniswap.Encode(q.Plan, uniswap.Terms{
		Recipient: m.wallet, WETH: m.Tokens["WETH"].Address, MaxIn: q.AmountIn, MinOut: q.AmountOut, Deadline: q.BlockTime + 1200,
	})
	require.NoError(m.t, err)
	return routing.Simulation{
		From: m.wallet, To: m.Profile.Contracts.UniversalRouter.Address, Data: call.Data, Value: call.Value,
		GasPrice: q.GasPrice, Gas: q.Gas, Swap: &routing.Pair{TokenIn: q.Plan.TokenIn, TokenOut: q.Plan.TokenOut},
	}
}

// execute sends a quote and checks that the wallet trades its amounts to the wei. It then undoes the trade.
func (m *market) execute(q *routing.Quote) {
	m.t.Helper()
	ctx, in, out := m.t.Context(), q.Plan.TokenIn, q.Plan.TokenOut
	snapshot, err := m.Snapshot(ctx)
	require.NoError(m.t, err)
	tx := m.swap(q)
	spent, received := m.balance(in, m.wallet), m.balance(out, m.wallet)
	receipt, err := m.Send(ctx, devnet.Tx{From: tx.From, To: tx.To, Data: tx.Data, Value: tx.Value})
	require.NoError(m.t, err)
	spent.Sub(spent, m.balance(in, m.wallet))
	received.Sub(m.balance(out, m.wallet), received)

	fee := new(big.Int).Mul(new(big.Int).SetUint64(receipt.GasUsed), receipt.EffectiveGasPrice)
	switch (common.Address{}) {
	case in:
		spent.Sub(spent, fee)
	case out:
		received.Add(received, fee)
	}
	assert.Equal(m.t, q.AmountIn.String(), spent.String(), "spent")
	assert.Equal(m.t, q.AmountOut.String(), received.String(), "received")
	assert.InEpsilon(m.t, receipt.GasUsed, q.Gas, 0.6, "gas")

	shares := 0
	for _, path := range q.Paths {
		shares += path.ShareBps
		assert.Positive(m.t, path.ShareBps)
		assert.LessOrEqual(m.t, len(path.Hops), 3)
	}
	assert.Equal(m.t, 10_000, shares)
	require.NoError(m.t, m.Revert(ctx, snapshot))
}

// traffic returns what run asks of a warm endpoint.
func (m *market) traffic(run func()) fakechain.Counts {
	_, err := m.client.Features(m.t.Context())
	require.NoError(m.t, err)
	m.proxy.SetFaults(fakechain.Faults{Latency: 10 * time.Millisecond})
	m.proxy.Reset()
	run()
	return m.proxy.Counts()
}

func hooksOf(q *routing.Quote) (hooks []common.Address) {
	for _, leg := range q.Plan.Legs {
		if leg.Pool.Hooked() {
			hooks = append(hooks, leg.Pool.Key.Hooks)
		}
	}
	return hooks
}

func barAll(p uniswap.Pool) string {
	if p.Hooked() {
		return "not pinned"
	}
	return ""
}

func float(amount *big.Int) float64 {
	f, _ := amount.Float64()
	return f
}
