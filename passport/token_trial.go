package passport

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/lru"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/passport/internal/resale"
	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/uniswap"
)

// rememberedTokens bounds what callers can make the process remember of tokens.
const rememberedTokens = 1024

// Tokens tests tokens and writes their passports. It is safe for concurrent use.
// Only RunDue writes to the store.
type Tokens struct {
	inspector *Inspector
	// paced serves RunDue. A machine fetches one round at a time, so its slow ones would hold up pin checks.
	paced *evm.Machine
	// stranger trades where no wallet is known. It is random, so no token can know it.
	stranger common.Address
	// trades has each token's latest trial, which shows what the next will read.
	trades *lru.Cache[common.Address, resale.Trade]
	// passports are those built on request.
	passports *lru.Cache[common.Address, *TokenPassport]
}

// NewTokens shares an inspector's client, index and EVM. It does no I/O.
func NewTokens(i *Inspector) *Tokens {
	return &Tokens{
		inspector: i, paced: evm.NewMachine(i.client), stranger: swap.Wallet([]byte(rand.Text())),
		trades:    lru.NewCache[common.Address, resale.Trade](rememberedTokens),
		passports: lru.NewCache[common.Address, *TokenPassport](rememberedTokens),
	}
}

func (ts *Tokens) trader(wallet common.Address) swap.Trader {
	return swap.Trader{Contracts: ts.inspector.profile.Contracts, Wallet: cmp.Or(wallet, ts.stranger)}
}

// TokenTrial tries one wallet's trades in our own EVM, at one block.
type TokenTrial struct {
	tokens *Tokens
	state  *evm.State
	wallet swap.Trader
	warm   chan struct{}
}

// StartTrial takes one round trip. It then fetches, in the background, what
// the last trials of these tokens read, so that the next need not wait for it.
// The zero wallet stands for any ordinary one.
func (ts *Tokens) StartTrial(ctx context.Context, block uint64, wallet common.Address, tokens ...common.Address) (*TokenTrial, error) {
	state, err := ts.inspector.machine.At(ctx, block)
	if err != nil {
		return nil, err
	}
	t := &TokenTrial{tokens: ts, state: state, wallet: ts.trader(wallet), warm: make(chan struct{})}
	go func() {
		defer close(t.warm)
		_ = state.Warm(ctx, func(state *evm.State) { // the trial itself meets any failure
			for _, token := range tokens {
				if last, ok := ts.trades.Get(token); ok && last.Plan.TokenOut == token {
					_, _ = resale.Purchase(ctx, state, t.wallet, last)
				} else if ok {
					_, _ = resale.Sale(ctx, state, t.wallet, last)
				}
			}
		})
	}()
	return t, nil
}

// Sale is what a trial says of selling a token.
type Sale struct {
	// Sellable is nil if the token could not be tested.
	Sellable *bool
	// Reason says why it is not true. Part of it may be a contract's own words.
	Reason string
	// Caveat says when a sellable token cannot be sold, and Wait for how long.
	Caveat string
	Wait   time.Duration
	// BuyTax and SellTax are fractions. SaleOnly is true if a sale is charged more than a purchase.
	BuyTax, SellTax float64
	SaleOnly        bool
	// Cost is the share that buying and selling back loses, gas apart.
	Cost float64
	// Limit is about the most that one sale may be, if that is what blocks it.
	Limit *big.Int
	// Paid and Received are what the trade took from the wallet and gave it. They are nil if it failed.
	Paid, Received *big.Int
}

// Buy makes a purchase, and tries to sell all of it back, at once and up to a
// year later. The sale may take one of the detours: other paths, as a purchase would cross them.
func (t *TokenTrial) Buy(ctx context.Context, plan uniswap.Plan, maxIn *big.Int, detours ...[]uniswap.Leg) (Sale, error) {
	trade := resale.Trade{Plan: plan, MaxIn: maxIn}
	for _, path := range detours {
		trade.Detours = append(trade.Detours, resale.Through(plan.TokenIn, plan.TokenOut, path...))
	}
	return t.run(ctx, plan.TokenOut, trade, resale.Purchase)
}

// Sell tries a sale as it would go once the wallet holds the tokens and has approved them.
func (t *TokenTrial) Sell(ctx context.Context, plan uniswap.Plan, maxIn *big.Int) (Sale, error) {
	return t.run(ctx, plan.TokenIn, resale.Trade{Plan: plan, MaxIn: maxIn}, resale.Sale)
}

type experiment func(context.Context, *evm.State, swap.Trader, resale.Trade) (resale.Report, error)

func (t *TokenTrial) run(ctx context.Context, token common.Address, trade resale.Trade, try experiment) (Sale, error) {
	<-t.warm
	t.tokens.trades.Add(token, trade)
	r, err := resale.Run(ctx, t.state, func(state *evm.State) (resale.Report, error) { return try(ctx, state, t.wallet, trade) })
	if err != nil {
		return Sale{}, fmt.Errorf("test the sale of %s: %w", token, err)
	}
	return Sale{
		Sellable: sellable(r), Reason: r.Reason, Caveat: r.Caveat, Wait: r.Wait,
		BuyTax: r.BuyTax, SellTax: r.SellTax, SaleOnly: r.SaleOnly, Cost: r.Cost, Limit: r.Limit, Paid: r.Paid, Received: r.Bought,
	}, nil
}

func sellable(r resale.Report) *bool {
	if r.Verdict == resale.Untested {
		return nil
	}
	return new(r.Verdict == resale.Sellable)
}
