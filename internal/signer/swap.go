package signer

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/internal/tools"
	"github.com/hookline/hookline/internal/trade"
)

// A node behind a load balancer may show our last transaction a moment late.
const (
	buildTries = 15
	buildPause = 200 * time.Millisecond
)

// swap is a request with its tokens resolved.
type swap struct {
	trade.Order
	in, out erc20.Token
	amount  *big.Int
}

func (t *Trader) parseSwap(ctx context.Context, input QuoteInput) (s swap, err error) {
	if s.in, err = t.market.Trade.ResolveSymbol(ctx, input.TokenIn); err != nil {
		return s, err
	}
	if s.out, err = t.market.Trade.ResolveSymbol(ctx, input.TokenOut); err != nil {
		return s, err
	}
	if s.amount, err = units.Parse(input.AmountIn, s.in.Decimals); err != nil {
		return s, tools.Invalid(err)
	}
	s.From, s.Limit = t.Address().Hex(), t.caps.rules
	if !t.config.Eligible {
		s.NoStockVia = "a route passes through a Stock Token only if the operator affirms eligibility with " + envEligibility + "=1"
	}
	s.TokenIn, s.TokenOut, s.Amount = tokenArgument(s.in), tokenArgument(s.out), units.Format(s.amount, s.in.Decimals)
	if s.SlippageBps = input.SlippageBps; s.SlippageBps == nil {
		s.SlippageBps = new(t.market.Policy.Current().MaxSlippageBps)
	}
	t.market.AwaitPools(ctx)
	return s, nil
}

func (s swap) request(input QuoteInput) request {
	pair := fmt.Sprintf("swap %s %s for %s", s.Amount, s.TokenIn, s.TokenOut)
	r := request{Meaning: fmt.Sprintf("%s within %d bps", pair, *s.SlippageBps)}
	if input.SlippageBps == nil {
		r.Asked = pair
	}
	return r
}

func tokenArgument(token erc20.Token) string {
	if token.Address == ether {
		return "ETH"
	}
	return token.Address.Hex()
}

// Swap previews a swap, or signs and sends one that was previewed.
func (t *Trader) Swap(ctx context.Context, input SwapInput) (result SwapResult, err error) {
	s, err := t.parseSwap(ctx, input.QuoteInput)
	if err != nil {
		return result, err
	}
	asked := s.request(input.QuoteInput)
	if err := t.config.checkEligibility(s.out); err != nil {
		return result, t.block(ctx, ledger.KindSwap, asked.Meaning, "Eligibility", err)
	}
	result.SwapTerms, result.Outcome, err = run(ctx, t, order[SwapTerms]{
		kind:    ledger.KindSwap,
		request: asked,
		preview: func(ctx context.Context) (SwapTerms, *big.Int, error) {
			allowed, err := t.market.Trade.Preview(ctx, s.Order)
			if err != nil {
				return SwapTerms{}, nil, err
			}
			return t.swapTerms(allowed), allowed.Minimum, nil
		},
		build: func(ctx context.Context, turn *turn, minimum *big.Int) (SwapTerms, payment, error) {
			s.MinOut = minimum
			return t.buildSwap(ctx, turn, s.Order)
		},
		inspect: func(ctx context.Context, hash common.Hash) {
			// On a failure, the search for fills finds it later.
			if _, fill, err := t.market.Portfolio.Fills.Observe(ctx, hash); err == nil && fill.AmountOut != nil && !fill.Estimated {
				result.AmountReceived = units.Format(fill.AmountOut, s.out.Decimals)
			}
		},
	}, input.Confirm)
	if errors.Is(err, trade.ErrPriceMoved) {
		err = t.block(ctx, ledger.KindSwap, asked.Meaning, "Confirm", tools.Errorf(codePriceMoved, "the swap was not sent: %v. Preview it again", err))
	}
	return result, err
}

// buildSwap sends the approvals that are missing, and builds the swap. The
// service asks for approvals only when every other rule has passed.
func (t *Trader) buildSwap(ctx context.Context, turn *turn, o trade.Order) (SwapTerms, payment, error) {
	built, err := t.buildAfter(ctx, turn.last.Block, o)
	var approvals []string
	for _, approval := range built.Approvals {
		hash, err := turn.approve(ctx, approval.Call)
		if err != nil {
			return SwapTerms{}, payment{}, err
		}
		approvals = append(approvals, hash.Hex())
	}
	if len(approvals) > 0 {
		built, err = t.buildAfter(ctx, turn.last.Block, o)
	}
	if err == nil && built.Tx == nil {
		err = errors.New("the approvals are mined, but the token does not honour them; the swap was not sent")
	}
	if err != nil {
		return SwapTerms{}, payment{}, err
	}
	terms := t.swapTerms(built)
	terms.AmountOutMinimum, terms.ApprovalHashes = built.MinOut, approvals
	return terms, payment{*built.Call, built.Size, built.LedgerID}, nil
}

// buildAfter builds on a block that has the wallet's last transaction. An older
// one shows allowances that have since been given or used up. ETH needs none.
func (t *Trader) buildAfter(ctx context.Context, block uint64, o trade.Order) (trade.Result, error) {
	return backoff.Retry(ctx, func() (trade.Result, error) {
		built, err := t.market.Trade.Build(ctx, o)
		if err != nil || built.Quote.Block >= block || o.TokenIn == "ETH" {
			return built, backoff.Permanent(err)
		}
		if built.Tx != nil {
			if err := t.market.Ledger.Release(context.WithoutCancel(ctx), built.LedgerID, "built on a node that was behind"); err != nil {
				return trade.Result{}, backoff.Permanent(err)
			}
		}
		return trade.Result{}, errors.New("the node does not show the wallet's last transaction yet; the swap was not sent")
	}, backoff.WithBackOff(backoff.NewConstantBackOff(buildPause)), backoff.WithMaxTries(buildTries))
}

func (t *Trader) swapTerms(s trade.Result) SwapTerms {
	q := s.Quote
	return SwapTerms{
		Action: "swap", Network: t.market.Profile.Name, From: t.Address().Hex(),
		Spend: q.AmountIn + " " + q.TokenIn.Symbol, SpendValueUSD: s.Size.Float(),
		ReceiveEstimate: q.AmountOutAfterFee + " " + q.TokenOut.Symbol, MinReceived: q.MinOut + " " + q.TokenOut.Symbol,
		Routing: routing(q), Shares: shares(q), Cost: q.Cost, SlippageBps: q.SlippageBps, Warnings: messages(q.Warnings),
		NeedsApproval: s.Status == trade.StatusNeedsApproval,
	}
}

// Quote prices a swap, also one that the gates would refuse. It is no preview.
func (t *Trader) Quote(ctx context.Context, input QuoteInput) (QuoteResult, error) {
	s, err := t.parseSwap(ctx, input)
	if err != nil {
		return QuoteResult{}, err
	}
	quoted, err := t.market.Trade.Quote(ctx, s.Order)
	if err != nil {
		return QuoteResult{}, err
	}
	q := quoted.Quote
	if err := t.config.checkEligibility(s.out); err != nil {
		q.Blocked = append([]string{err.Error()}, q.Blocked...)
	}
	return QuoteResult{
		Network: t.market.Profile.Name,
		TokenIn: Token{input.TokenIn, q.TokenIn.Symbol, q.TokenIn.Address}, TokenOut: Token{input.TokenOut, q.TokenOut.Symbol, q.TokenOut.Address},
		AmountIn: q.AmountIn, AmountOut: q.AmountOutAfterFee, MinReceived: q.MinOut, InputValueUSD: quoted.SizeUSD,
		SlippageBps: q.SlippageBps, Routing: routing(q), Shares: shares(q), Cost: q.Cost, GasEstimate: strconv.FormatUint(q.RouteGas, 10),
		AsOf: now(), Blocked: q.Blocked, Warnings: messages(q.Warnings),
	}, nil
}

func routing(q trade.Quote) Routing { return Routing{Route: q.Route[0].Tokens, Paths: q.Route} }

func shares(q trade.Quote) Shares {
	return Shares{q.TokenIn.Shares, q.TokenIn.Multiplier, q.TokenOut.Shares, q.TokenOut.Multiplier}
}

func messages(warnings []trade.Warning) (lines []string) {
	for _, warning := range warnings {
		lines = append(lines, warning.Message)
	}
	return lines
}

func now() string { return time.Now().UTC().Format(time.RFC3339) }
