package payments

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/hookline/hookline/internal/payments/provider"
	"github.com/hookline/hookline/internal/payments/x402"
	"github.com/hookline/hookline/internal/text/units"
)

// maxOptionsTried bounds the provider calls that one stranger's 402 can cause.
const maxOptionsTried = 4

// FundInput is the input of fund_x402_payment.
type FundInput struct {
	Body      Body   `json:"body,omitempty"`
	Header    string `json:"header,omitempty" jsonschema:"The value of the 402's PAYMENT-REQUIRED header. It wins over body."`
	Wallet    string `json:"wallet" jsonschema:"The agent's own address on the network that the 402 names. Never payTo."`
	FromChain string `json:"fromChain" jsonschema:"Where the agent's money is now: a key from list_chains."`
	FromToken string `json:"fromToken,omitempty" jsonschema:"The token's address or mint. Leave it out for the native coin."`
}

// Body is a 402's JSON, which a caller may pass as text or as the object itself.
type Body string

// UnmarshalJSON accepts either.
func (b *Body) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(b)) != nil {
		*b = Body(data)
	}
	return nil
}

// JSONSchema declares only the string, since some clients reject a choice of types.
func (*Body) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "string", Description: "The 402 response's JSON body."}
}

// Funding is the result of fund_x402_payment.
type Funding struct {
	Requirement   Requirement `json:"requirement"`
	FundingNeeded bool        `json:"fundingNeeded" jsonschema:"False when fromChain and fromToken are already what the server asks for. No balance is read."`
	QuoteBody     *QuoteBody  `json:"quoteBody" jsonschema:"Arguments for get_quote and create_deposit_swap."`
	Quote         *Quote      `json:"quote"`
	Next          string      `json:"next"`
	Warnings      []string    `json:"warnings"`
}

// Requirement is the way to pay that was chosen from the 402.
type Requirement struct {
	Version   int    `json:"x402Version"`
	Scheme    string `json:"scheme"`
	Network   string `json:"network" jsonschema:"As the 402 names it."`
	Chain     string `json:"chain"`
	Asset     string `json:"asset"`
	Symbol    string `json:"symbol"`
	Amount    string `json:"amount" jsonschema:"In whole tokens."`
	AmountRaw string `json:"amountRaw" jsonschema:"In base units, as the 402 gives it."`
	PayTo     string `json:"payTo"`
}

// Fund prices a swap that puts what a 402 asks for into the agent's own wallet.
// It pays nothing: x402 is paid by a signature from that wallet.
func (s *Service) Fund(ctx context.Context, in FundInput) (Funding, error) {
	demand, err := readDemand(in)
	if err != nil {
		return Funding{}, err
	}
	c := s.catalog(ctx)
	from, err := c.resolve(ctx, in.FromChain, in.FromToken)
	if err != nil {
		return Funding{}, err
	}
	var first error
	for _, option := range c.shortlist(demand.Options, from.Asset, in.Wallet) {
		funding, err := s.fund(ctx, c, option, from.Asset, in.Wallet)
		if err == nil {
			funding.Requirement.Version = demand.Version
			return funding, nil
		}
		if first == nil {
			first = err
		}
	}
	return Funding{}, first
}

// readDemand returns at least one option, and only those that could be funded.
func readDemand(in FundInput) (demand x402.Demand, err error) {
	switch {
	case in.Header != "":
		demand, err = x402.ParseHeader(in.Header)
	case in.Body != "":
		demand, err = x402.ParseBody([]byte(in.Body))
	default:
		err = errors.New("give the 402's body or its PAYMENT-REQUIRED header")
	}
	if err != nil {
		return demand, invalid("%v", err)
	}
	reason := demand.Options[0].Err
	demand.Options = slices.DeleteFunc(demand.Options, func(o x402.Option) bool { return o.Err != nil })
	switch {
	case len(demand.Options) > 0:
		return demand, nil
	case errors.Is(reason, x402.ErrTestnet):
		return demand, errorf(CodeTestnet, "%v", reason)
	}
	return demand, invalid("the 402 has no option that can be funded: %v", reason)
}

// shortlist keeps the server's order, but puts first an option that needs no swap,
// and last those that the providers or the wallet do not fit.
func (c catalog) shortlist(options []x402.Option, from provider.Asset, wallet string) []x402.Option {
	rank := func(o x402.Option) int {
		n, err := c.network(o.Chain)
		if err != nil {
			return 3
		}
		if _, err := n.Format.Check(wallet); err != nil {
			return 2
		}
		if n.Key == from.Network.Key && n.Format.Same(o.Asset, from.Address) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(options, func(a, b x402.Option) int { return rank(a) - rank(b) })
	return options[:min(len(options), maxOptionsTried)]
}

func (s *Service) fund(ctx context.Context, c catalog, o x402.Option, from provider.Asset, own string) (Funding, error) {
	to, err := c.resolve(ctx, o.Chain, o.Asset)
	if err != nil {
		return Funding{}, err
	}
	format := to.Network.Format
	payTo, err := format.CheckToken(o.PayTo) // only shown, so any letter case will do
	if err != nil {
		return Funding{}, invalid("the 402's payTo: %v", err)
	}
	if own, err = c.wallet("wallet", own, to.Asset); err != nil {
		return Funding{}, err
	}
	if format.Same(own, payTo) {
		return Funding{}, errorf(CodeInvalidAddress, "wallet is the 402's payTo. Give the agent's own wallet: a plain transfer to payTo does not pay a 402")
	}
	out := Funding{Warnings: unverified(to.Asset), Requirement: Requirement{
		Scheme: o.Scheme, Network: o.Network, Chain: to.Network.Key, Asset: o.Asset, Symbol: to.Symbol,
		Amount: units.Format(o.Amount, to.Decimals), AmountRaw: o.Amount.String(), PayTo: payTo,
	}}
	if sameAsset(from, to.Asset) {
		out.Next = "No swap is needed. Check the wallet's balance, then repeat the request with your x402 client."
		return out, nil
	}
	r := provider.Request{From: from, To: to.Asset, Amount: o.Amount, ExactOutput: true, Recipient: own, SlippageBps: defaultSlippageBps}
	quote, err := s.rankPublic(ctx, c, r)
	if least := lowestMinimum(err, o.Amount); least != nil {
		r.Amount = provider.Cushioned(least)
		out.Warnings = append(out.Warnings, fmt.Sprintf("The price of %s is below the route's minimum, so the swap delivers %s: that minimum plus 3%%. The rest stays in the wallet.",
			out.Requirement.Amount, units.Format(r.Amount, to.Decimals)))
		quote, err = s.rankPublic(ctx, c, r)
	}
	if err != nil {
		return Funding{}, err
	}
	out.FundingNeeded, out.Quote = true, &quote
	out.QuoteBody = &QuoteBody{
		FromChain: from.Network.Key, FromToken: from.Address, ToChain: to.Network.Key, ToToken: to.Address,
		AmountOut: units.Format(r.Amount, to.Decimals), Recipient: own,
	}
	out.Next = "Confirm a route with the user. Call create_deposit_swap with quoteBody, the route's provider and maxAmountIn, and refundTo. Once get_swap_status says success, repeat the request with your x402 client."
	return out, nil
}

// lowestMinimum is the least amount above asked that a failed quote says would work, or nil.
func lowestMinimum(err error, asked *big.Int) (least *big.Int) {
	failed, ok := errors.AsType[*Error](err)
	if !ok {
		return nil
	}
	for _, f := range failed.Unavailable {
		if f.minimum != nil && f.minimum.Cmp(asked) > 0 && (least == nil || f.minimum.Cmp(least) < 0) {
			least = f.minimum
		}
	}
	return least
}
