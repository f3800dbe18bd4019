package near

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hookline/hookline/internal/payments/provider"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/text/units"
)

// memoSeparator joins a deposit address and its memo into one id. No address contains it.
const memoSeparator = "~"

type transactions = text.List[struct{ Hash string }]

func hashes(t transactions) []string {
	var values []string
	for _, tx := range t {
		values = append(values, tx.Hash)
	}
	return provider.Hashes(values...)
}

type statusReply struct {
	Status        string
	QuoteResponse struct {
		QuoteRequest struct{ OriginAsset, DestinationAsset, Deadline string }
		Quote        struct{ AmountIn, AmountInFormatted string }
	}
	SwapDetails struct {
		AmountOutFormatted, DepositedAmountFormatted, RefundedAmountFormatted string
		AmountOut, DepositedAmount, RefundedAmount                            string
		RefundReason                                                          string
		OriginChainTxHashes, DestinationChainTxHashes                         transactions
	}
}

// Status reports on an order by the id that Create gave.
func (c *Client) Status(ctx context.Context, id string) (provider.Status, error) {
	address, memo, hasMemo := strings.Cut(id, memoSeparator)
	query := url.Values{"depositAddress": {address}}
	if hasMemo {
		query.Set("depositMemo", memo)
	}
	var reply statusReply
	if err := c.api.Do(ctx, provider.Call{Path: "/v0/status", Query: query}, &reply); err != nil {
		return provider.Status{}, err
	}
	details, asked, quote := reply.SwapDetails, reply.QuoteResponse.QuoteRequest, reply.QuoteResponse.Quote
	input := func(formatted, raw string) string { return c.figure(ctx, asked.OriginAsset, formatted, raw) }
	s := provider.Status{
		State: provider.Pending, Stage: text.Sanitize(reply.Status, 32), Refund: input(details.RefundedAmountFormatted, details.RefundedAmount),
		InTxs: hashes(details.OriginChainTxHashes), OutTxs: hashes(details.DestinationChainTxHashes),
	}
	deadline, err := time.Parse(time.RFC3339, asked.Deadline)
	late := err == nil && time.Now().After(deadline)
	got := input(details.DepositedAmountFormatted, details.DepositedAmount)
	switch reply.Status {
	case "KNOWN_DEPOSIT_TX", "PROCESSING":
	case "PENDING_DEPOSIT":
		// 1Click never closes an order that nobody funded.
		if late && got == "" && len(s.InTxs) == 0 {
			s.State, s.Detail = provider.Failed, "The order expired: its deadline passed without a deposit. Send nothing to its address. If you did send, check again later for a refund, or contact NEAR Intents' support with this id."
		}
	case "INCOMPLETE_DEPOSIT":
		next := " Send the rest to the same address before the deadline, or wait for the refund after it."
		if late {
			next = " The deadline has passed: send nothing more, and wait for the refund."
		}
		s.Detail = shortfall(got, input(quote.AmountInFormatted, quote.AmountIn)) + next
	case "SUCCESS":
		s.State, s.Delivered = provider.Success, c.figure(ctx, asked.DestinationAsset, details.AmountOutFormatted, details.AmountOut)
	case "REFUNDED":
		s.State, s.Detail = provider.Refunded, "NEAR Intents returned the deposit to the refund address, less its refund fee."
	case "FAILED":
		s.State, s.Detail = provider.Failed, "The swap failed, which does not mean that it was refunded. Contact NEAR Intents' support with this id."
	default:
		s.Detail = "NEAR Intents reports a status that is not known here. Keep polling, and do not send again."
	}
	if details.RefundReason != "" && s.Detail != "" {
		s.Detail += " Reason given: " + strconv.Quote(text.Sanitize(details.RefundReason, 160))
	}
	return s, nil
}

// figure is an amount in whole tokens, or is empty. A reply may give it in either unit.
func (c *Client) figure(ctx context.Context, assetID, formatted, raw string) string {
	amount := provider.Integer(raw)
	if formatted != "" || amount == nil {
		return provider.Figure(formatted)
	}
	chains, _ := c.Chains(ctx) // without the list, the status still stands
	for _, chain := range chains {
		if i := slices.IndexFunc(chain.Tokens, func(t provider.Token) bool { return sameAsset(t.ID, assetID) }); i >= 0 {
			return provider.Figure(units.Format(amount, chain.Tokens[i].Decimals))
		}
	}
	return ""
}

func shortfall(got, want string) string {
	if got == "" || want == "" {
		return "The deposit is short."
	}
	return fmt.Sprintf("The deposit is short: %s of %s arrived.", got, want)
}
