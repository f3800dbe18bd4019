package fakechain

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
)

// Token is the truth about a token.
type Token struct {
	Address      common.Address
	Symbol, Name string
	Decimals     uint8
	IsStock      bool
	// USD is the price of one whole token. ETH's drifts around it: see [Chain.USD].
	USD float64
}

const etherUSD = 3000

// role is what a synthetic address is.
type role byte

const (
	roleMeme role = iota + 1
	roleStock
	roleHook
	roleRouter
	roleTrader
	roleV3Pool
	lastRole = roleV3Pool
)

// market is the cast of a history. It never changes.
type market struct {
	ether, weth, usdg Token
	stocks            []Token
	hooks, routers    []common.Address
}

func newMarket(cfg Config, p *chain.Profile) market {
	m := market{
		ether: Token{Symbol: "ETH", Name: "Ether", Decimals: 18, USD: etherUSD},
		weth:  Token{Address: p.Contracts.WETH.Address, Symbol: "WETH", Name: "Wrapped Ether", Decimals: 18, USD: etherUSD},
		usdg:  Token{Address: p.Contracts.USDG.Address, Symbol: "USDG", Name: "Global Dollar", Decimals: 6, USD: 1},
	}
	for i, symbol := range []string{"NVDA", "AAPL", "TSLA"} {
		m.stocks = append(m.stocks, Token{
			Address: newAddress(cfg.Seed, roleStock, i), Symbol: symbol, Name: symbol + " • Robinhood Token",
			Decimals: 18, IsStock: true, USD: float64(180 + 110*i),
		})
	}
	// The permissions of real hooks: swap callbacks, with and without returned deltas.
	permissions := []uint16{0x00cc, 0x0080, 0x2044, 0x20c0, 0x0040, 0x28cc}
	for i := range cfg.Hooks {
		hook := newAddress(cfg.Seed, roleHook, i)
		binary.BigEndian.PutUint16(hook[18:], permissions[i%len(permissions)])
		m.hooks = append(m.hooks, hook)
	}
	m.routers = append(m.routers, p.Contracts.UniversalRouter.Address)
	for i := 1; i < cfg.Senders; i++ {
		m.routers = append(m.routers, newAddress(cfg.Seed, roleRouter, i))
	}
	return m
}

// newAddress looks random, but holds its role and number for readAddress to find.
func newAddress(seed uint64, r role, number int) (a common.Address) {
	d := newDice(seed, forAddress+uint64(r), uint64(number))
	d.fill(a[:])
	binary.BigEndian.PutUint64(a[8:], mix(binary.BigEndian.Uint64(a[:]))^(uint64(r)<<32|uint64(number)))
	return a
}

// readAddress returns the role 0 for an address that newAddress did not make.
func readAddress(a common.Address) (r role, number int) {
	tag := binary.BigEndian.Uint64(a[8:]) ^ mix(binary.BigEndian.Uint64(a[:]))
	if tag>>32 > uint64(lastRole) {
		return 0, 0
	}
	return role(tag >> 32), int(uint32(tag))
}

// meme leaves out the names, which swaps have no use for.
func meme(address common.Address) Token {
	d := newDice(0, forPrice, binary.BigEndian.Uint64(address[:]))
	return Token{Address: address, Decimals: 18, USD: d.spread(1e-7, 1e-2)}
}

// Token returns the truth about a token. The zero address is ETH.
func (c *Chain) Token(address common.Address) (Token, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.token(address)
}

// Stocks returns the Stock Tokens. Each has a deep USDG pool.
func (c *Chain) Stocks() []Token { return append([]Token(nil), c.stocks...) }

// Hooks returns the hooks that pools are drawn from, the most used first.
func (c *Chain) Hooks() []common.Address { return append([]common.Address(nil), c.hooks...) }

// SetToken adds a token for scripted pools, or replaces what one says about itself.
func (c *Chain) SetToken(t Token) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tokens[t.Address] = t
}

func (c *Chain) token(address common.Address) (Token, bool) {
	if t, ok := c.tokens[address]; ok {
		return t, true
	}
	for _, t := range []Token{c.ether, c.weth, c.usdg} {
		if t.Address == address {
			return t, true
		}
	}
	switch r, number := readAddress(address); {
	case r == roleStock && number < len(c.stocks):
		return c.stocks[number], true
	case r == roleMeme:
		t := meme(address)
		t.Symbol, t.Name = fmt.Sprint("MEME", number), fmt.Sprint("Meme ", number)
		return t, true
	}
	return Token{}, false
}

// USD returns the true price of one whole token at a block, or 0 for an unknown
// token. Swaps trade within 0.1% of it, before their fee.
func (c *Chain) USD(token common.Address, block uint64) float64 {
	t, _ := c.Token(token)
	return c.unitUSD(&t, block) * math.Pow10(int(t.Decimals))
}

// unitUSD prices a token's smallest unit. ETH swings 2% either way every ten hours.
func (c *Chain) unitUSD(t *Token, block uint64) float64 {
	usd := t.USD / math.Pow10(int(t.Decimals))
	if t.Address == c.ether.Address || t.Address == c.weth.Address {
		const period = 10 * 3600 * BlocksPerSecond
		usd *= 0.98 + 0.08*math.Abs(float64(block%period)/period-0.5)
	}
	return usd
}
