package devnet

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hookline/hookline/uniswap"
)

const (
	marketAge = 72 * time.Hour
	youngAge  = 2 * time.Hour
)

// marketTokens are the keys of Chain.Tokens, beside ETH, WETH and USDG.
var marketTokens = []struct {
	key string
	Token
}{
	{"NVDA", Token{Symbol: "NVDA", Name: "NVIDIA • Robinhood Token", Decimals: 18, USD: 180, IsStock: true}},
	{"AAPL", Token{Symbol: "AAPL", Name: "Apple • Robinhood Token", Decimals: 18, USD: 250, IsStock: true}},
	{"TSLA", Token{Symbol: "TSLA", Name: "Tesla • Robinhood Token", Decimals: 18, USD: 400, IsStock: true}},
	{"MEME", Token{Symbol: "MEME", Name: "Paired With NVDA Only", Decimals: 18, USD: 0.002}},
	{"HOOKED", Token{Symbol: "HOOKED", Name: "Behind An Honest Hook", Decimals: 18, USD: 0.5}},
	{"PROXIED", Token{Symbol: "PROXIED", Name: "Behind An Upgradeable Hook", Decimals: 8, USD: 20}},
	{"HONEY", Token{Symbol: "HONEY", Name: "Easy To Buy", Decimals: 9, USD: 0.01}},
	{"TAX", Token{Symbol: "TAX", Name: "Five Percent A Transfer", Decimals: 18, USD: 0.1, TaxBps: 500}},
	{"FAKE_USDG", Token{Symbol: "USDG", Name: "Global Dollar", Decimals: 18, USD: 1}},
	{"HOSTILE", Token{
		Symbol:   "=1+1<b>\x1b[31m",
		Name:     "=HYPERLINK(\"#\")<img src=x onerror=alert(1)>\x1b]0;title\a\x1b[2J\r\n\u202e'); DROP TABLE tokens;--",
		Decimals: 18, USD: 1,
	}},
}

// listing is one pool of the market.
type listing struct {
	pair    string
	v3      bool
	fee     uint32
	spacing int32
	hook    string
	depth   float64 // in USD
	premium float64
	swaps   int // in its history
}

// name is the key in Chain.Pools.
func (l listing) name() string {
	switch {
	case l.hook != "":
		return l.pair + " " + l.hook
	case l.v3:
		return fmt.Sprint(l.pair, " v3 ", l.fee)
	}
	return fmt.Sprint(l.pair, " v4 ", l.fee)
}

var marketPools = []listing{
	{pair: "ETH/USDG", fee: 100, spacing: 1, depth: 2e6, swaps: 14},
	{pair: "ETH/USDG", fee: 500, spacing: 10, depth: 6e6, swaps: 14},
	{pair: "ETH/USDG", fee: 87, spacing: 1, depth: 300e3, swaps: 4},
	{pair: "ETH/USDG", fee: 460, spacing: 9, depth: 1.5e6, swaps: 4},
	{pair: "ETH/USDG", fee: 83, spacing: 1, depth: 100e3, swaps: 2},
	{pair: "ETH/USDG", fee: 3000, spacing: 60, depth: 3e6, swaps: 2},
	// Bait: dust at wrong prices, an empty pool, and fees of 50% and 90%.
	{pair: "ETH/USDG", fee: 7, spacing: 1, depth: 2, premium: 0.4},
	{pair: "ETH/USDG", fee: 13, spacing: 2, depth: 1, premium: -0.9},
	{pair: "ETH/USDG", fee: 250, spacing: 5, premium: 999},
	{pair: "ETH/USDG", fee: 500_000, spacing: 1000, depth: 500},
	{pair: "ETH/USDG", fee: 900_000, spacing: 200, depth: 50e3, premium: 0.5},

	{pair: "WETH/USDG", v3: true, fee: 100, depth: 4e6, swaps: 2},
	{pair: "WETH/USDG", v3: true, fee: 500, depth: 8e6, swaps: 2},
	{pair: "WETH/USDG", fee: 500, depth: 1e6, swaps: 4},

	{pair: "NVDA/USDG", fee: 3000, depth: 2e6, swaps: 6},
	{pair: "NVDA/USDG", v3: true, fee: 500, depth: 1e6},
	{pair: "ETH/NVDA", fee: 3000, depth: 500e3, swaps: 2},
	{pair: "AAPL/USDG", fee: 3000, depth: 1e6, swaps: 4},
	{pair: "AAPL/USDG", fee: 950_000, spacing: 200, depth: 1000},
	{pair: "TSLA/USDG", fee: 3000, depth: 800e3, swaps: 4},
	{pair: "TSLA/WETH", v3: true, fee: 3000, depth: 600e3},

	{pair: "MEME/NVDA", fee: 10_000, depth: 200e3, swaps: 6},
	{pair: "ETH/TAX", fee: 3000, depth: 200e3, swaps: 2},
	{pair: "ETH/HOSTILE", fee: 3000, depth: 100e3, swaps: 2},
	{pair: "FAKE_NVDA/USDG", fee: 3000, depth: 50e3, swaps: 2},

	// Each of these quotes its pair's best price for a small trade, or the only one.
	{pair: "ETH/USDG", hook: "gas-price", fee: 0, spacing: 10, depth: 5e6, swaps: 12},
	{pair: "NVDA/USDG", hook: "dynamic", spacing: 10, depth: 3e6, swaps: 20},
	{pair: "AAPL/USDG", hook: "proxy-1967", fee: 100, spacing: 10, depth: 2e6, swaps: 10},
	{pair: "TSLA/USDG", hook: "young", fee: 100, spacing: 10, depth: 2e6, swaps: 4},
	{pair: "ETH/HOOKED", hook: "fee", fee: 3000, depth: 500e3, swaps: 28},
	{pair: "ETH/PROXIED", hook: "proxy-1967", fee: 3000, depth: 300e3, swaps: 4},
	{pair: "ETH/HONEY", hook: "sell-block", fee: 3000, depth: 200e3, swaps: 8},
	{pair: "FAKE_USDG/USDG", hook: "wash", fee: 100, depth: 1e6, swaps: 60},
	// An honest hook that a large trade is split across.
	{pair: "ETH/USDG", hook: "plain", fee: 300, spacing: 6, depth: 3e6, swaps: 16},
}

// zooPools gives every hook a pool, beside a control with none.
func zooPools() []listing {
	pools := []listing{{pair: "ETH/ZOO", fee: 3000, depth: 2e6, swaps: 2}}
	for _, h := range zoo {
		l := listing{pair: "ETH/ZOO", hook: h.Name, fee: 500, spacing: 60, depth: 2e6, swaps: 2}
		if h.Refuses == AllSwaps {
			l.swaps = 0
		}
		if h.Contract == "FixedPriceHook" {
			l.fee = 0
		}
		pools = append(pools, l)
	}
	return pools
}

func (s *script) buildMarket(withZoo bool, now time.Time) {
	listings := marketPools
	s.addMarketTokens()
	if withZoo {
		listings = slices.Concat(listings, zooPools())
		s.Tokens["ZOO"] = s.addToken(Token{Address: addressOf("ZOO"), Symbol: "ZOO", Name: "Hook Zoo", Decimals: 18, USD: 2})
	}
	for _, h := range zoo {
		if slices.ContainsFunc(listings, func(l listing) bool { return l.hook == h.Name }) {
			s.Hooks[h.Name] = s.addHook(h, addressOf(h.Name))
		}
	}
	s.flush()

	s.at(now.Add(-marketAge))
	s.openListings(listings, false)
	s.setProtocolFee(s.Pools["ETH/USDG v4 3000"], 500, 250)
	s.setProtocolFee(s.Pools["WETH/USDG v3 500"], 4, 6)
	s.flush()
	s.playHistory(listings, now)
}

func (s *script) addMarketTokens() {
	for _, t := range marketTokens {
		t.Address = addressOf(t.key)
		s.Tokens[t.key] = s.addToken(t.Token)
	}
	s.call(s.Tokens["AAPL"].Address, "setUIMultiplier(uint256)", ether.Amount(1.002))

	// The fake has NVDA's name, codehash and implementation. Only its beacon gives it away.
	fake, beacon := s.Tokens["NVDA"], addressOf("fake beacon")
	fake.Address, fake.IsStock = addressOf("FAKE_NVDA"), false
	s.deploy(beacon, s.artifact("StockBeacon"), stockImplementation)
	s.deploy(fake.Address, s.artifact("BeaconProxy"), beacon)
	s.Tokens["FAKE_NVDA"] = s.initialize(fake)
}

// openListings opens either the pools of young hooks or all the others.
func (s *script) openListings(listings []listing, young bool) {
	for _, l := range listings {
		hook := s.Hooks[l.hook]
		if hook.Young != young {
			continue
		}
		pool := s.openListing(l, hook)
		s.Pools[l.name()] = pool
		if l.hook != "" {
			hook.Pools = append(hook.Pools, pool)
			s.Hooks[l.hook] = hook
		}
	}
}

func (s *script) openListing(l listing, hook Hook) uniswap.Pool {
	a, b := s.tokensOf(l)
	spec := PoolSpec{
		A: a, B: b, Fee: l.fee, TickSpacing: l.spacing, Hook: hook.Address,
		DepthUSD: l.depth, Premium: l.premium, Unlisted: l.depth < 1000 || l.hook == "fee",
	}
	if l.v3 {
		spec.Protocol = uniswap.V3
	}
	if hook.LPFee != 0 {
		spec.Fee = uniswap.DynamicFee
	}
	if hook.Contract == "FixedPriceHook" {
		spec.DepthUSD, spec.Unlisted = 0, true
		for _, t := range []Token{a, b} {
			s.fundHook(hook.Address, t.Address, t.Worth(l.depth/2))
		}
	}
	return s.addPool(spec)
}

func (s *script) tokensOf(l listing) (a, b Token) {
	first, second, _ := strings.Cut(l.pair, "/")
	return s.Tokens[first], s.Tokens[second]
}
