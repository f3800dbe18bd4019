package tools

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/trade"
	"github.com/hookline/hookline/internal/trade/portfolio"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/routing"
	"github.com/hookline/hookline/store"
)

// Trading is what the trading and research tools work with.
type Trading struct {
	Profile   *chain.Profile
	Store     *store.Store
	Router    *routing.Router
	Inspector *passport.Inspector
	Trade     *trade.Service
	Portfolio *portfolio.Service

	// Wallet is the server's own, if it signs.
	Wallet common.Address

	// AwaitPools returns once the router has had its chance to learn the pools
	// that the index lacks.
	AwaitPools func(context.Context)
}

type noArguments struct{}

// Set is the tool set named "trade".
func (t Trading) Set() Set {
	return Set{
		Name:         "trade",
		Instructions: buildInstructions + researchInstructions,
		Operations: []*Operation{
			t.quote(), t.buildSwap(), t.simulate(), t.tokenPrice(), t.spendingPolicy(),
			t.portfolio(), t.tradeStatus(), t.tradeHistory(),
			t.priceHistory(), t.stockTokens(), t.findToken(), t.listHookPools(), t.hookPassport(), t.tokenPassport(), t.indexStatus(), t.query(),
		},
		Resources: []Resource{t.viewSchema()},
	}
}

// ReadOnlySet is Set for a server that trades by tools of its own.
func (t Trading) ReadOnlySet() Set {
	set := t.Set()
	set.Instructions = researchInstructions
	set.Operations = slices.DeleteFunc(set.Operations, func(op *Operation) bool { return op.Effect != ReadOnly })
	return set
}

func (t Trading) quote() *Operation {
	return Define(Spec{
		Name:  "quote",
		Title: "Quote a swap",
		Description: "Finds the best route for a swap across Uniswap v3 and v4, and says what it costs and whether the spending policy would allow it. " +
			"Give amount to sell exactly that much, or amountOut to receive exactly that much. " +
			"Returns no calldata and spends nothing, and also quotes what the policy would refuse.",
		Group: GroupQuote, Method: http.MethodPost, Path: "/quote",
	}, routed(t, func(ctx context.Context, in quoteInput) (trade.QuoteResult, error) {
		in.HideCaps = isPublic(ctx)
		result, err := t.Trade.Quote(ctx, in.Order)
		if !in.Full {
			briefQuote(&result)
		}
		if t.Wallet != (common.Address{}) && result.Policy.WouldAllow {
			result.Next = "To trade, preview it with execute_swap, which has caps of its own."
		}
		return result, err
	}))
}

type quoteInput struct {
	trade.Order
	wholeResult
}

func (t Trading) buildSwap() *Operation {
	return Define(Spec{
		Name:  "build_swap",
		Title: "Build a swap transaction",
		Description: "Quotes afresh, checks every rule of the spending policy, and returns an unsigned transaction for the wallet in from. " +
			"Status ready: sign and send tx; the trade now counts against the daily cap, sent or not. " +
			"Status needs_approval: send the approvals, then call again; nothing is counted. A refusal lists every failed rule.",
		Effect: Additive, Group: GroupSwap, Private: true, Method: http.MethodPost, Path: "/build",
	}, routed(t, func(ctx context.Context, in buildInput) (trade.Result, error) {
		in.Order.From = in.From
		result, err := t.Trade.Build(ctx, in.Order)
		if !in.Full {
			briefBuild(&result)
		}
		return result, err
	}))
}

// buildInput is an order that must name its wallet.
type buildInput struct {
	trade.Order
	From string `json:"from" jsonschema:"The wallet that will sign, pay and receive."`
	wholeResult
}

func (t Trading) simulate() *Operation {
	return Define(Spec{
		Name:        "simulate",
		Title:       "Simulate a transaction",
		Description: "Runs any transaction against the latest block without sending it. Returns its gas, or its decoded revert reason.",
		Group:       GroupQuote, Private: true, Method: http.MethodPost, Path: "/simulate",
	}, func(ctx context.Context, in trade.SimulateInput) (trade.SimulateResult, error) {
		out, err := t.Trade.Simulate(ctx, in)
		return out, TradeError(err)
	})
}

func (t Trading) tokenPrice() *Operation {
	return Define(Spec{
		Name:  "token_price",
		Title: "Price tokens in USD",
		Description: "Prices up to 30 tokens in USD from their pools, with USDG at par. priceUsd is null for a token that cannot be priced. " +
			"These are estimates; use quote for what a trade would get.",
		Group: GroupQuote, Method: http.MethodGet, Path: "/prices",
	}, routed(t, t.Trade.Prices))
}

func (t Trading) spendingPolicy() *Operation {
	return Define(Spec{
		Name:        "spending_policy",
		Title:       "Show the spending policy",
		Description: "Shows the policy in force, and how much of its cap for the last 24 hours is spent. No tool can change it.",
		Local:       true, Private: true, Method: http.MethodGet, Path: "/policy",
	}, func(ctx context.Context, _ noArguments) (trade.PolicyResult, error) {
		out, err := t.Trade.SpendingPolicy(ctx)
		if err != nil {
			return out, Errorf(CodeUnavailable, "%v", err)
		}
		return out, nil
	})
}

// routed adapts a method of the trade service that searches pools.
func routed[In, Out any](t Trading, method func(context.Context, In) (Out, error)) func(context.Context, In) (Out, error) {
	return func(ctx context.Context, in In) (Out, error) {
		t.AwaitPools(ctx)
		out, err := method(ctx, in)
		return out, TradeError(err)
	}
}

// TradeError gives an error of the trade service its code. A refusal keeps its rules.
func TradeError(err error) error {
	if refusal, ok := errors.AsType[*trade.Refusal](err); ok {
		return &Error{Code: CodeRefused, Message: err.Error(), Details: refusal}
	}
	if _, ok := errors.AsType[*trade.InputError](err); ok {
		return Invalid(err)
	}
	for _, cause := range []error{routing.ErrNoRoute, routing.ErrTooLarge, routing.ErrTransferTax} {
		if errors.Is(err, cause) {
			return Errorf(CodeNoRoute, "%v", err)
		}
	}
	return err
}

// indexProblem is a sentence on an empty, stale or partial index, or is empty.
func (t Trading) indexProblem(ctx context.Context) string {
	status, err := t.Store.Status(ctx)
	if err != nil {
		return "The index cannot be read: " + err.Error()
	}
	return status.Problem(0)
}
