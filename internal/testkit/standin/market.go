package standin

import (
	"crypto/sha256"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/btcsuite/btcd/btcutil/base58"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/internal/payments/provider"
	"github.com/hookline/hookline/internal/text/units"
)

// The tokens. Those on Robinhood Chain and the impostor are made up.
const (
	BaseUSDC      = "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913"
	SolanaUSDC    = "EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v"
	RobinhoodUSDG = "0x1111111111111111111111111111111111111111"
	Stock         = "0x2222222222222222222222222222222222222222" // only Relay's search finds it
	Impostor      = "0x3333333333333333333333333333333333333333" // on Base, calls itself USDC

	zero = "0x0000000000000000000000000000000000000000"
)

type chain struct {
	id                            float64
	name, vm, native              string // as Relay has them
	near, exolix, changeNOW, coin string
}

var (
	robinhood = chain{4663, "robinhood", "evm", zero, "hood", "", "", "ETH"}
	base      = chain{8453, "base", "evm", zero, "base", "BASE", "base", "ETH"}
	arbitrum  = chain{42161, "arbitrum", "evm", zero, "arb", "ARBITRUM", "arbitrum", "ETH"}
	zora      = chain{7777777, "zora", "evm", zero, "", "", "", "ETH"}
	solana    = chain{792703809, "solana", "svm", "11111111111111111111111111111111", "sol", "SOL", "sol", "SOL"}
	bitcoin   = chain{8253038, "bitcoin", "bvm", "bc1qqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqmql8k8", "btc", "BTC", "btc", "BTC"}
	ripple    = chain{537724, "xrp", "xrpvm", "xrp", "xrp", "", "", "XRP"} // its addresses cannot be checked
	ton       = chain{near: "ton", coin: "TON"}
	monero    = chain{exolix: "XMR", changeNOW: "xmr", coin: "XMR"}
)

type token struct {
	chain
	address, symbol string
	decimals        uint8
	listed          bool
}

var tokens = []token{
	{base, Impostor, "USDC", 18, false},
	{robinhood, "", "ETH", 18, true}, {robinhood, RobinhoodUSDG, "USDG", 6, true}, {robinhood, Stock, "AAPL", 18, false},
	{base, "", "ETH", 18, true}, {base, BaseUSDC, "USDC", 6, true},
	{arbitrum, "", "ETH", 18, true}, {zora, "", "ETH", 18, true},
	{solana, "", "SOL", 9, true}, {solana, SolanaUSDC, "USDC", 6, true},
	{bitcoin, "", "BTC", 8, true}, {ripple, "", "XRP", 6, true}, {ton, "", "GRAM", 9, true}, {monero, "", "XMR", 12, true},
}

var prices = map[string]float64{"ETH": 2000, "USDG": 1, "USDC": 1, "AAPL": 250, "SOL": 100, "BTC": 80_000, "XRP": 2, "GRAM": 4, "XMR": 400}

// SetPrice moves a token's price in dollars.
func (p *Providers) SetPrice(symbol string, usd float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.prices[symbol] = usd
}

func find(match func(token) bool) (token, bool) {
	if i := slices.IndexFunc(tokens, match); i >= 0 {
		return tokens[i], true
	}
	return token{}, false
}

func (p *Providers) usd(t token, amount *big.Int) float64 {
	return units.Float(amount, t.decimals) * p.prices[t.symbol]
}

func (p *Providers) usdText(t token, amount *big.Int) string {
	return strconv.FormatFloat(p.usd(t, amount), 'f', 6, 64)
}

// trade prices a swap that costs feeBps. The amount is the output if exactOutput.
func (p *Providers) trade(from, to token, amount *big.Int, exactOutput bool, feeBps int64) (in, out *big.Int) {
	perUnit := func(t token) *big.Rat {
		price := new(big.Rat).SetFloat64(p.prices[t.symbol])
		return price.Quo(price, new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(t.decimals)), nil)))
	}
	rate := new(big.Rat).Quo(perUnit(from), perUnit(to))
	rate.Mul(rate, big.NewRat(10_000-feeBps, 10_000))
	if exactOutput {
		in = new(big.Int).Mul(amount, rate.Denom())
		return in.Quo(in, rate.Num()).Add(in, big.NewInt(1)), amount
	}
	out = new(big.Int).Mul(amount, rate.Num())
	return amount, out.Quo(out, rate.Denom())
}

type stage int

const (
	waiting stage = iota
	short
	filled
	refunded
)

type order struct {
	id, deposit, payTo string
	from, to           token
	in, out, received  *big.Int
	stage              stage
	quote              Object // the reply that opened it
}

func (p *Providers) open(from, to token, in, out *big.Int, payTo string) *order {
	sum := sha256.Sum256(fmt.Append(nil, len(p.orders)))
	o := &order{id: fmt.Sprintf("0x%x", sum), from: from, to: to, in: in, out: out, payTo: payTo, received: new(big.Int)}
	switch from.chain {
	case solana:
		o.deposit = base58.Encode(sum[:])
	case bitcoin:
		o.deposit = base58.CheckEncode(sum[:20], 0)
	case monero:
		o.deposit = moneroAddress(sum)
	default:
		o.deposit = fmt.Sprintf("0x%x", sum[:20])
	}
	p.orders = append(p.orders, o)
	return o
}

func (p *Providers) order(match func(*order) bool) *order {
	if i := slices.IndexFunc(p.orders, match); i >= 0 {
		return p.orders[i]
	}
	return nil
}

// Deposit sends an amount in the smallest unit to a deposit address. If that fills
// its order, it returns whom the order pays and how much; else payTo is empty.
func (p *Providers) Deposit(address, amount string) (payTo, paid string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	o := p.order(func(o *order) bool { return strings.EqualFold(o.deposit, address) })
	if o.received.Add(o.received, provider.Integer(amount)).Cmp(o.in) < 0 {
		o.stage = short
		return "", ""
	}
	o.stage = filled
	return o.payTo, o.out.String()
}

// Expire passes every deadline, which refunds the short deposits. An unfunded order keeps waiting.
func (p *Providers) Expire() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, o := range p.orders {
		if o.stage == short {
			o.stage = refunded
		}
		if o.quote != nil {
			Set(o.quote, "quoteRequest.deadline", "2020-01-01T00:00:00.000Z")
		}
	}
}

func moneroAddress(key [32]byte) (s string) {
	raw := slices.Concat([]byte{18}, key[:], key[:])
	for block := range slices.Chunk(append(raw, crypto.Keccak256(raw)[:4]...), 8) {
		digits := base58.Encode(new(big.Int).SetBytes(block).Bytes())
		s += strings.Repeat("1", (len(block)*11+7)/8-len(digits)) + digits
	}
	return s
}
