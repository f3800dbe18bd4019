package near

import (
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/hookline/hookline/internal/payments/provider"
	"github.com/hookline/hookline/internal/text"
)

// memoSeparator joins a deposit address and its memo into one id. No address contains it.
const memoSeparator = "~"

type transactions []struct{ Hash string }

func (t transactions) hashes() []string {
	var values []string
	for _, tx := range t {
		values = append(values, tx.Hash)
	}
	return provider.Hashes(values...)
}

type statusReply struct {
	Status        string
	QuoteResponse struct {
		Quote struct{ AmountInFormatted string }
	}
	SwapDetails struct {
		AmountOutFormatted, DepositedAmountFormatted, RefundedAmountFormatted string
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
	details := reply.SwapDetails
	s := provider.Status{
		State: provider.Pending, Stage: text.Inert(reply.Status, 32), Refund: provider.Figure(details.RefundedAmountFormatted),
		InTxs: details.OriginChainTxHashes.hashes(), OutTxs: details.DestinationChainTxHashes.hashes(),
	}
	switch reply.Status {
	case "PENDING_DEPOSIT", "KNOWN_DEPOSIT_TX", "PROCESSING":
	case "INCOMPLETE_DEPOSIT":
		s.Detail = reply.shortfall() + " Send the rest to the same address before the deadline, or wait for the refund after it."
	case "SUCCESS":
		s.State, s.Delivered = provider.Success, provider.Figure(details.AmountOutFormatted)
	case "REFUNDED":
		s.State, s.Detail = provider.Refunded, "NEAR Intents returned the deposit to the refund address, less its refund fee."
	case "FAILED":
		s.State, s.Detail = provider.Failed, "The swap failed, which does not mean that it was refunded. Contact NEAR Intents' support with this id."
	default:
		s.Detail = "NEAR Intents reports a status that is not known here. Keep polling, and do not send again."
	}
	if details.RefundReason != "" && s.Detail != "" {
		s.Detail += " Reason given: " + strconv.Quote(text.Inert(details.RefundReason, 160))
	}
	return s, nil
}

func (r statusReply) shortfall() string {
	got, want := provider.Figure(r.SwapDetails.DepositedAmountFormatted), provider.Figure(r.QuoteResponse.Quote.AmountInFormatted)
	if got == "" || want == "" {
		return "The deposit is short."
	}
	return fmt.Sprintf("The deposit is short: %s of %s arrived.", got, want)
}
