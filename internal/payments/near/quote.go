package near

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/hookline/hookline/internal/payments/provider"
	"github.com/hookline/hookline/internal/text/units"
)

const (
	refundNote = "NEAR Intents refunds a short deposit at the deadline, and any excess after the swap, to the refund address, less a refund fee. A deposit after the deadline, or of another token, may be lost."
	// maxProof bounds the reply that is passed on to the user, in bytes.
	maxProof = 4096
)

type quoteRequest struct {
	Dry               bool   `json:"dry"`
	SwapType          string `json:"swapType"`
	SlippageTolerance int    `json:"slippageTolerance"`
	OriginAsset       string `json:"originAsset"`
	DepositType       string `json:"depositType"`
	DestinationAsset  string `json:"destinationAsset"`
	Amount            string `json:"amount"`
	RefundTo          string `json:"refundTo"`
	RefundType        string `json:"refundType"`
	Recipient         string `json:"recipient"`
	RecipientType     string `json:"recipientType"`
	Deadline          string `json:"deadline"`
}

type quoteReply struct {
	QuoteRequest struct {
		quoteRequest
		// Each of these sends the money somewhere else than its address says.
		VirtualChainRecipient, VirtualChainRefundRecipient, CustomRecipientMsg string
	}
	Quote struct {
		DepositAddress, DepositMemo                    string
		AmountIn, MinAmountIn, AmountOut, MinAmountOut string
		AmountInUSD, AmountOutUSD                      string
		WithdrawFee, RefundFee                         string
		TimeEstimate                                   float64
	}
}

// Quote asks for a dry run, which issues no address.
func (c *Client) Quote(ctx context.Context, r provider.Request) (provider.Quote, error) {
	order, err := c.ask(ctx, r, true)
	return order.Quote, err
}

// Create opens an order. Its id is the deposit address, and the memo if there is one.
func (c *Client) Create(ctx context.Context, r provider.Request) (provider.Order, error) {
	return c.ask(ctx, r, false)
}

func (c *Client) ask(ctx context.Context, r provider.Request, dry bool) (provider.Order, error) {
	// The reply's own deadline is days later, and is when funds may be lost.
	deadline := time.Now().Add(provider.Window(r.From.Network)).UTC().Truncate(time.Second)
	body, err := c.request(ctx, r, dry, deadline)
	if err != nil {
		return provider.Order{}, err
	}
	var raw json.RawMessage
	if err := c.api.Do(ctx, provider.Call{Path: "/v0/quote", Body: body, Once: !dry, Explain: explain}, &raw); err != nil {
		return provider.Order{}, err
	}
	var reply quoteReply
	if json.Unmarshal(raw, &reply) != nil {
		return provider.Order{}, provider.Errorf(provider.BadReply, "NEAR Intents sent a malformed reply")
	}
	order := reply.order(r, deadline)
	if err := reply.check(r, body, order); err != nil {
		return provider.Order{}, err
	}
	if !verify(raw, reply, c.signer) {
		return provider.Order{}, provider.Errorf(provider.Mismatch, "the quote does not bear NEAR Intents' signature, so it was refused")
	}
	if len(raw) <= maxProof {
		order.Proof = string(raw)
	}
	return order, nil
}

func (c *Client) request(ctx context.Context, r provider.Request, dry bool, deadline time.Time) (quoteRequest, error) {
	chains, err := c.Chains(ctx)
	if err != nil {
		return quoteRequest{}, err
	}
	var ids [2]string
	for i, asset := range []provider.Asset{r.From, r.To} {
		chain, _ := provider.ChainOf(chains, asset.Network.Key)
		t, ok := chain.Find(asset.Address)
		if !ok {
			return quoteRequest{}, provider.Errorf(provider.NoRoute, "NEAR Intents does not list %q on %s", asset.Symbol, asset.Network.Key)
		}
		ids[i] = t.ID
	}
	body := quoteRequest{
		Dry: dry, SwapType: "EXACT_INPUT", SlippageTolerance: r.SlippageBps, Amount: r.Amount.String(),
		OriginAsset: ids[0], DepositType: "ORIGIN_CHAIN", RefundTo: r.RefundTo, RefundType: "ORIGIN_CHAIN",
		DestinationAsset: ids[1], Recipient: r.Recipient, RecipientType: "DESTINATION_CHAIN",
		Deadline: deadline.Format("2006-01-02T15:04:05.000Z"),
	}
	if r.ExactOutput {
		body.SwapType = "EXACT_OUTPUT"
	}
	return body, nil
}

func (reply quoteReply) check(r provider.Request, sent quoteRequest, order provider.Order) error {
	echo := reply.QuoteRequest
	deadline, _ := time.Parse(time.RFC3339, echo.Deadline)
	agreed := provider.Agreement{Provider: title}
	agreed.Require(sameAsset(echo.OriginAsset, sent.OriginAsset) && echo.DepositType == sent.DepositType, "input asset")
	agreed.Require(sameAsset(echo.DestinationAsset, sent.DestinationAsset), "output asset")
	agreed.Require(r.To.Network.Format.Same(echo.Recipient, sent.Recipient) && echo.RecipientType == sent.RecipientType &&
		echo.VirtualChainRecipient == "" && echo.CustomRecipientMsg == "", "recipient")
	agreed.Require(r.From.Network.Format.Same(echo.RefundTo, sent.RefundTo) && echo.RefundType == sent.RefundType &&
		echo.VirtualChainRefundRecipient == "", "refund address")
	agreed.Require(echo.Amount == sent.Amount && echo.SwapType == sent.SwapType, "amount")
	// The signature of a dry run does not cover a deposit address.
	agreed.Require(echo.Dry == sent.Dry, "kind of quote")
	agreed.Require(!deadline.Before(order.Deadline), "deadline")
	agreed.Amounts(r, order.Quote)
	return agreed.Err()
}

func (reply quoteReply) order(r provider.Request, deadline time.Time) provider.Order {
	said := reply.Quote
	q := provider.Quote{
		AmountIn: provider.Integer(said.AmountIn), AmountOut: provider.Integer(said.AmountOut), MinOut: provider.Integer(said.MinAmountOut),
		InUSD: provider.Dollars(said.AmountInUSD), OutUSD: provider.Dollars(said.AmountOutUSD), ETA: provider.Seconds(said.TimeEstimate),
		Notes: []string{"NEAR Intents does not itemise its fee or the solver's spread. Both are in the rate, and so in costBps."},
	}
	fee := func(name, raw string, asset provider.Asset, included bool) {
		if v := provider.Integer(raw); v != nil && v.Sign() > 0 {
			q.Fees = append(q.Fees, provider.Fee{
				Name: name, Amount: units.Format(v, asset.Decimals), Symbol: asset.Symbol,
				USD: asset.Worth(v), Included: included,
			})
		}
	}
	fee("withdrawal fee", said.WithdrawFee, r.To, true)
	fee("refund fee, only if refunded", said.RefundFee, r.From, false)
	if least := provider.Integer(said.MinAmountIn); r.ExactOutput && least != nil {
		q.Notes = append(q.Notes, fmt.Sprintf("amountIn includes the slippage allowance. At this price the swap needs %s, and the rest goes to the refund address.",
			units.Format(least, r.From.Decimals)))
	}
	return provider.Order{
		Quote: q, ID: strings.TrimSuffix(said.DepositAddress+memoSeparator+said.DepositMemo, memoSeparator),
		DepositAddress: said.DepositAddress, Memo: said.DepositMemo, Deadline: deadline, RefundNote: refundNote,
	}
}

// tooLow matches the only form in which 1Click states a minimum. Its errors have no codes.
var tooLow = regexp.MustCompile(`(?i)amount is too low(?:.*at least ([0-9]+)(?:$|[^0-9.]|\.$))?`)

func explain(_ int, reason provider.Reason, e *provider.Error) {
	if m := tooLow.FindStringSubmatch(reason.Message); m != nil {
		e.Code, e.Minimum = provider.AmountTooLow, provider.Integer(m[1])
	}
}
