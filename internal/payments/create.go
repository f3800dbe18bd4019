package payments

import (
	"context"
	"time"

	"github.com/hookline/hookline/internal/payments/monero"
	"github.com/hookline/hookline/internal/payments/paycode"
	"github.com/hookline/hookline/internal/payments/provider"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/text"
)

const maxMemo = 120

// CreateInput is the input of create_deposit_swap.
type CreateInput struct {
	Swap
	Provider     string `json:"provider" jsonschema:"The provider of the route that the user confirmed."`
	Recipient    string `json:"recipient" jsonschema:"Who receives, on toChain. It must need no memo."`
	RefundTo     string `json:"refundTo" jsonschema:"The sender's own address on fromChain, not an exchange's. Refunds go there."`
	MinAmountOut string `json:"minAmountOut,omitempty" jsonschema:"The least that the user agreed to receive, in whole tokens. Required with amount or amountRaw."`
	MaxAmountIn  string `json:"maxAmountIn,omitempty" jsonschema:"The most that the user agreed to send, in whole tokens. Required with amountOut."`
}

// Deposit is the result of create_deposit_swap.
type Deposit struct {
	ID             string    `json:"id" jsonschema:"For get_swap_status."`
	DepositAddress string    `json:"depositAddress" jsonschema:"Send exactly amountIn of the from token here, on the from chain, once."`
	Memo           *string   `json:"memo" jsonschema:"If not null, the deposit is lost without it."`
	DepositURI     string    `json:"depositUri,omitempty" jsonschema:"The deposit as a code for a wallet."`
	Deadline       time.Time `json:"deadline" jsonschema:"The deposit must have confirmed by then."`
	From           Side      `json:"from"`
	To             Side      `json:"to"`
	Route
	Recipient   string        `json:"recipient"`
	RefundTo    string        `json:"refundTo"`
	RefundNote  string        `json:"refundNote"`
	SignedQuote string        `json:"signedQuote,omitempty" jsonschema:"The provider's signed reply. Keep it for a dispute."`
	Rules       []policy.Rule `json:"rules,omitempty" jsonschema:"The spending policy's verdicts."`
	Warnings    []string      `json:"warnings"`
}

// Create opens one order. The deposit address leaves only after a fresh quote and
// then the order itself have met the confirmed terms, and the spend is on record.
func (s *Service) Create(ctx context.Context, in CreateInput) (Deposit, error) {
	p, err := s.providerFor(&in)
	if err != nil {
		return Deposit{}, err
	}
	c := s.catalog(ctx)
	r, err := c.request(ctx, in.Swap, in.Recipient, in.RefundTo)
	if err != nil {
		return Deposit{}, err
	}
	confirmed, err := in.bounds(r)
	if err != nil {
		return Deposit{}, err
	}
	preview, err := s.rank(ctx, r, []provider.Provider{p}, nil)
	if err != nil {
		return Deposit{}, err
	}
	if err := confirmed.check(r, preview.Routes[0]); err != nil {
		return Deposit{}, err
	}
	spend, err := s.reserve(ctx, r, preview.Routes[0])
	if err != nil {
		return Deposit{}, err
	}
	order, err := s.order(ctx, c, p, r)
	if err != nil {
		return Deposit{}, spend.failed(ctx, failureOf(p, err), provider.AsError(err).Unclear())
	}
	route := routeOf(p.Name(), r, order.Quote)
	if err := confirmed.check(r, route); err != nil {
		return Deposit{}, spend.release(ctx, err)
	}
	if err := spend.cover(ctx, route); err != nil {
		return Deposit{}, err
	}
	d := depositOf(r, order, route)
	d.Rules = spend.receipt.Rules
	return d, nil
}

func depositOf(r provider.Request, order provider.Order, route Route) Deposit {
	d := Deposit{
		ID: order.ID, DepositAddress: order.DepositAddress, Memo: orNull(order.Memo), Deadline: order.Deadline.UTC().Truncate(time.Second),
		From: sideOf(r.From), To: sideOf(r.To), Route: route, Recipient: r.Recipient, RefundTo: r.RefundTo,
		RefundNote: order.RefundNote, SignedQuote: order.Proof, Warnings: unverified(r.From, r.To),
	}
	if order.Memo == "" { // not every kind of code can carry one
		code := paycode.Code{Token: r.From.Address, Recipient: order.DepositAddress, Amount: route.AmountIn, AmountRaw: order.AmountIn}
		d.DepositURI = code.URI(r.From.Network)
	}
	return d
}

// providerFor checks what needs no lists, and sets the privacy that the provider implies.
func (s *Service) providerFor(in *CreateInput) (provider.Provider, error) {
	p, err := s.provider(in.Provider)
	if err != nil {
		return nil, err
	}
	private := p.Name() == monero.Name
	switch {
	case in.Privacy != "" && (in.Privacy == privacyMonero) != private:
		return nil, invalid("provider %q does not go with privacy %q", p.Name(), shown(in.Privacy))
	case in.Recipient == "" || in.RefundTo == "":
		return nil, invalid("recipient and refundTo are both required")
	case private:
		in.Privacy = privacyMonero
	}
	return p, nil
}

func (in CreateInput) bounds(r provider.Request) (b bounds, err error) {
	switch {
	case r.ExactOutput && in.MaxAmountIn == "":
		err = invalid("with amountOut, give the maxAmountIn that the user confirmed")
	case !r.ExactOutput && in.MinAmountOut == "":
		err = invalid("with amount or amountRaw, give the minAmountOut that the user confirmed")
	}
	if err == nil && in.MinAmountOut != "" {
		b.minOut, err = positive("minAmountOut", in.MinAmountOut, r.To.Decimals)
	}
	if err == nil && in.MaxAmountIn != "" {
		b.maxIn, err = positive("maxAmountIn", in.MaxAmountIn, r.From.Decimals)
	}
	return b, err
}

// order asks once, and checks that the user could deposit where the reply says.
func (s *Service) order(ctx context.Context, c catalog, p provider.Provider, r provider.Request) (provider.Order, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*s.timeout)
	defer cancel()
	order, err := p.Create(ctx, r)
	if err != nil {
		return order, err
	}
	if order.DepositAddress, err = c.wallet("the deposit address", order.DepositAddress, r.From); err != nil {
		return order, provider.Errorf(provider.Mismatch, "its order was refused, since %v", err)
	}
	if text.Sanitize(order.Memo, maxMemo) != order.Memo {
		return order, provider.Errorf(provider.Mismatch, "its order was refused, since its memo cannot be shown exactly")
	}
	return order, nil
}
