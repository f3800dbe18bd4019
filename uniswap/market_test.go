package uniswap_test

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/uniswap"
)

// market has every kind of pool between each two of ETH (or WETH), USDG and two more tokens.
type market struct {
	*devnet.Chain
	t      *testing.T
	tokens []devnet.Token // ETH first, WETH last
	pools  []uniswap.Pool
	wallet common.Address
}

var feeRecipient = common.HexToAddress("0xfee")

func newMarket(t *testing.T) *market {
	c := localChain(t)
	m := &market{Chain: c, t: t, wallet: c.Wallets[0].Address, tokens: []devnet.Token{c.Tokens["ETH"], c.Tokens["USDG"]}}
	for _, token := range []devnet.Token{{Symbol: "STOCK", Decimals: 18, USD: 180, IsStock: true}, {Symbol: "COIN", Decimals: 8, USD: 2}} {
		token = must(c.NewToken(t.Context(), token))(t)
		require.NoError(t, c.Mint(t.Context(), token.Address, m.wallet, token.Worth(1e7)))
		m.tokens = append(m.tokens, token)
	}
	m.tokens = append(m.tokens, c.Tokens["WETH"])

	var hooks []common.Address
	for _, name := range []string{"fee", "input-fee", "custom-curve"} {
		hooks = append(hooks, must(c.NewHook(t.Context(), name))(t).Address)
	}
	var specs []devnet.PoolSpec
	for i, a := range m.tokens {
		require.NoError(t, c.FundHook(t.Context(), hooks[2], a.Address, a.Worth(1e7)))
		if i > 0 {
			require.NoError(t, c.Approve(t.Context(), a.Address, m.wallet))
		}
		for j, b := range m.tokens[:i] {
			if node(a.Address) == node(b.Address) {
				continue
			}
			kinds := []devnet.PoolSpec{{Fee: 500}, {Fee: 87, TickSpacing: 9}, {Fee: 100, Hook: hooks[(i+j)%3]}}
			if j > 0 {
				kinds = append(kinds, devnet.PoolSpec{Protocol: uniswap.V3, Fee: 500}, devnet.PoolSpec{Protocol: uniswap.V3, Fee: 3000})
			}
			for _, spec := range kinds {
				spec.A, spec.B, spec.DepthUSD = a, b, 2e6
				specs = append(specs, spec)
			}
		}
	}
	m.pools = must(c.NewPools(t.Context(), specs...))(t)
	return m
}

func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		return v
	}
}

func node(currency common.Address) common.Address {
	if currency == weth {
		return eth
	}
	return currency
}

func (m *market) token(address common.Address) devnet.Token {
	return m.tokens[slices.IndexFunc(m.tokens, func(t devnet.Token) bool { return t.Address == address })]
}

// legs returns an unquoted leg for each pool between two nodes.
func (m *market) legs(from, to common.Address) (legs []uniswap.Leg) {
	for _, pool := range m.pools {
		leg := uniswap.Leg{Pool: pool, ZeroForOne: node(pool.Key.Currency0) == node(from)}
		if node(leg.CurrencyIn()) == node(from) && node(leg.CurrencyOut()) == node(to) {
			legs = append(legs, leg)
		}
	}
	return legs
}

// leg returns the pool of two currencies with this protocol and fee, unquoted.
func (m *market) leg(protocol uniswap.Protocol, fee uint32, from, to common.Address) uniswap.Leg {
	legs := m.legs(from, to)
	return legs[slices.IndexFunc(legs, func(l uniswap.Leg) bool {
		return l.Pool.Protocol == protocol && l.Pool.Key.Fee == fee && l.CurrencyIn() == from && l.CurrencyOut() == to
	})]
}

// quote fills in a leg's amounts from Uniswap's quoters.
func (m *market) quote(leg uniswap.Leg, exactOut bool, amount *big.Int) uniswap.Leg {
	quoter, data := quoterCall(m.Profile, leg, exactOut, amount)
	other := word(must(m.Eth.CallContract(m.t.Context(), ethereum.CallMsg{To: &quoter, Data: data}, nil))(m.t), 0)
	if leg.AmountIn, leg.AmountOut = amount, other; exactOut {
		leg.AmountIn, leg.AmountOut = other, amount
	}
	return leg
}

// path quotes legs one after another.
func (m *market) path(exactOut bool, amount *big.Int, legs ...uniswap.Leg) uniswap.Plan {
	for i := range legs {
		if exactOut {
			i = len(legs) - 1 - i
		}
		legs[i] = m.quote(legs[i], exactOut, amount)
		amount = map[bool]*big.Int{false: legs[i].AmountOut, true: legs[i].AmountIn}[exactOut]
	}
	return uniswap.Plan{TokenIn: legs[0].CurrencyIn(), TokenOut: legs[len(legs)-1].CurrencyOut(), ExactOutput: exactOut, Legs: legs}
}

// randomPlan spreads a fixed amount over a random graph, from the side that is fixed.
func (m *market) randomPlan(r *rand.Rand, exactOut bool, allowed func(uniswap.Leg) bool) uniswap.Plan {
	var nodes []common.Address
	for _, i := range r.Perm(4)[:2+r.IntN(3)] {
		nodes = append(nodes, m.tokens[i].Address)
	}
	flow := map[common.Address]*big.Int{nodes[0]: m.token(nodes[0]).Worth(100 + 3000*r.Float64())}
	plan := uniswap.Plan{ExactOutput: exactOut}
	for i, near := range nodes[:len(nodes)-1] {
		var options []uniswap.Leg
		for _, far := range nodes[i+1:] {
			if exactOut {
				options = append(options, m.legs(far, near)...)
			} else {
				options = append(options, m.legs(near, far)...)
			}
		}
		options = slices.DeleteFunc(options, func(l uniswap.Leg) bool { return !allowed(l) })
		picks := r.Perm(len(options))[:1+r.IntN(min(3, len(options)))]
		for n, pick := range picks {
			if flow[near] == nil {
				break
			}
			share := new(big.Int).Set(flow[near])
			if n < len(picks)-1 {
				share = bps(share, 1000+r.Int64N(7000))
			}
			flow[near].Sub(flow[near], share)
			leg := m.quote(options[pick], exactOut, share)
			far, amount := node(leg.CurrencyOut()), leg.AmountOut
			if exactOut {
				far, amount = node(leg.CurrencyIn()), leg.AmountIn
			}
			if flow[far] == nil {
				flow[far] = new(big.Int)
			}
			flow[far].Add(flow[far], amount)
			plan.Legs = append(plan.Legs, leg)
		}
	}
	if exactOut {
		slices.Reverse(nodes)
		slices.Reverse(plan.Legs)
	}
	anyForm := func(a common.Address) common.Address {
		if a == eth && r.IntN(2) == 0 {
			return weth
		}
		return a
	}
	plan.TokenIn, plan.TokenOut = anyForm(nodes[0]), anyForm(nodes[len(nodes)-1])
	return plan
}

func bps(v *big.Int, n int64) *big.Int {
	scaled := new(big.Int).Mul(v, big.NewInt(n))
	return scaled.Div(scaled, big.NewInt(10_000))
}

func totals(plan uniswap.Plan) (in, out *big.Int) {
	in, out = new(big.Int), new(big.Int)
	for _, leg := range plan.Legs {
		if node(leg.CurrencyIn()) == node(plan.TokenIn) {
			in.Add(in, leg.AmountIn)
		}
		if node(leg.CurrencyOut()) == node(plan.TokenOut) {
			out.Add(out, leg.AmountOut)
		}
	}
	return in, out
}

func termsFor(plan uniswap.Plan, recipient common.Address, slippageBps int64, feeBps uint16) uniswap.Terms {
	in, out := totals(plan)
	terms := uniswap.Terms{
		Recipient: recipient, WETH: weth, FeeRecipient: feeRecipient, FeeBps: feeBps, Deadline: 1 << 40,
		MaxIn: in, MinOut: uniswap.AfterFee(out, feeBps),
	}
	if plan.ExactOutput {
		terms.MaxIn = bps(in, 10_000+slippageBps)
	} else {
		terms.MinOut = bps(terms.MinOut, 10_000-slippageBps)
	}
	return terms
}

// outcome is what a trade did to the wallet and the fee recipient, gas apart.
type outcome struct {
	spent, received, fee *big.Int
	others               map[common.Address]*big.Int // other balances of the wallet that changed
	gas                  uint64
}

// execute sends a plan, and fails the test if the router keeps anything.
func (m *market) execute(plan uniswap.Plan, terms uniswap.Terms) (outcome, error) {
	ctx, router := m.t.Context(), m.Profile.Contracts.UniversalRouter.Address
	balance := func(token, account common.Address) *big.Int { return must(m.Balance(ctx, token, account))(m.t) }
	call := must(uniswap.Encode(plan, terms))(m.t)
	intent := policy.Intent{
		Wallet: m.wallet, TokenIn: plan.TokenIn, TokenOut: plan.TokenOut, Legs: append(plan.Refund(terms), plan.Legs...),
		MaxIn: terms.MaxIn, MinOut: terms.MinOut,
		FeeBps: terms.FeeBps, FeeRecipient: terms.FeeRecipient, Deadline: terms.Deadline,
	}
	require.NoError(m.t, intent.Check(m.Profile, router, call.Data, call.Value), "the policy's decoder refuses %v", call.Commands)
	o := outcome{fee: balance(plan.TokenOut, feeRecipient), others: map[common.Address]*big.Int{}}
	for _, token := range m.tokens {
		o.others[token.Address] = balance(token.Address, m.wallet)
	}
	receipt, err := m.Send(ctx, devnet.Tx{From: m.wallet, To: router, Data: call.Data, Value: call.Value})
	if err != nil {
		return outcome{}, err
	}
	o.gas = receipt.GasUsed
	o.others[eth].Sub(o.others[eth], new(big.Int).Mul(receipt.EffectiveGasPrice, new(big.Int).SetUint64(o.gas)))
	o.fee.Sub(balance(plan.TokenOut, feeRecipient), o.fee)
	for token, before := range o.others {
		require.Zero(m.t, balance(token, router).Sign(), "the router keeps %s after %v", m.token(token).Symbol, call.Commands)
		switch change := before.Sub(balance(token, m.wallet), before); {
		case token == plan.TokenIn:
			o.spent = change.Neg(change)
		case token == plan.TokenOut:
			o.received = change
		case change.Sign() != 0:
			continue
		}
		delete(o.others, token)
	}
	return o, nil
}

// push trades this many dollars ahead of a leg: in its direction, which worsens its price, or against it.
func (m *market) push(leg uniswap.Leg, adverse bool, usd float64) {
	leg.ZeroForOne = leg.ZeroForOne == adverse
	must(m.Swap(m.t.Context(), leg.Pool, leg.ZeroForOne, m.token(leg.CurrencyIn()).Worth(usd)))(m.t)
}
