package relay

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/hookline/hookline/internal/payments/address"
	"github.com/hookline/hookline/internal/payments/provider"
)

const (
	keylessNote  = "Relay retires quotes without a key on 2027-02-23 and throttles them from 2027-01-09. The operator should set " + keySetting + "."
	unechoedNote = "Relay's reply does not repeat the recipient, so it could not be compared with the one that was sent."
	refundNote   = "Relay refunds a short or late deposit, and any excess, to the refund address, less gas. Another token, or another chain, is normally lost. Use the address once."
)

// quoteRequest has no field that /quote/v3 would reject as unknown, and no
// referrer, for which /quote/v2 wants a key.
type quoteRequest struct {
	User                string `json:"user"`
	Recipient           string `json:"recipient"`
	RefundTo            string `json:"refundTo"`
	OriginChainID       uint64 `json:"originChainId"`
	DestinationChainID  uint64 `json:"destinationChainId"`
	OriginCurrency      string `json:"originCurrency"`
	DestinationCurrency string `json:"destinationCurrency"`
	Amount              string `json:"amount"`
	TradeType           string `json:"tradeType"`
	SlippageTolerance   string `json:"slippageTolerance"`
	TTL                 int    `json:"ttl"`
	UseDepositAddress   bool   `json:"useDepositAddress"`
	// An open address would re-price whatever arrives, past the floor that the user confirmed.
	Strict          bool `json:"strict"`
	IndicativeQuote bool `json:"indicativeQuote,omitempty"`
}

// Quote asks for an indicative price, of which Relay saves nothing.
func (c *Client) Quote(ctx context.Context, r provider.Request) (provider.Quote, error) {
	_, q, err := c.ask(ctx, r, true)
	return q, err
}

// Create opens an order with a strict deposit address.
func (c *Client) Create(ctx context.Context, r provider.Request) (provider.Order, error) {
	deadline := time.Now().Add(provider.Window(r.From.Network))
	reply, q, err := c.ask(ctx, r, false)
	if err != nil {
		return provider.Order{}, err
	}
	for _, step := range reply.Steps {
		id, deposit := cmp.Or(step.RequestID, reply.RequestID), step.DepositAddress
		if deposit.Address == "" || !requestID.MatchString(id) {
			continue
		}
		agreed := provider.Agreement{Provider: title}
		agreed.Require(deposit.Type == "strict" || deposit.Type == "", "kind of deposit address")
		if reply.Details.Recipient == "" {
			q.Notes = append(q.Notes, unechoedNote)
		}
		return provider.Order{Quote: q, ID: id, DepositAddress: deposit.Address, Deadline: deadline, RefundNote: refundNote}, agreed.Err()
	}
	return provider.Order{}, provider.Errorf(provider.BadReply, "Relay sent no deposit address or no request id")
}

func (c *Client) ask(ctx context.Context, r provider.Request, preview bool) (reply quoteReply, q provider.Quote, err error) {
	body, err := c.request(ctx, r)
	if err != nil {
		return reply, q, err
	}
	body.IndicativeQuote = preview
	call := provider.Call{Path: "/quote/v2", Body: body, Once: !preview, Explain: c.explain}
	if c.keyed {
		call.Path = "/quote/v3"
	}
	if err := c.api.Do(ctx, call, &reply); err != nil {
		return reply, q, err
	}
	q = reply.quote(r)
	if !c.keyed {
		q.Notes = append(q.Notes, keylessNote)
	}
	agreed := provider.Agreement{Provider: title}
	agreed.Require(reply.Details.CurrencyIn.is(r.From, body.OriginCurrency), "input asset")
	agreed.Require(reply.Details.CurrencyOut.is(r.To, body.DestinationCurrency), "output asset")
	agreed.Require(reply.Details.Recipient == "" || r.To.Network.Format.Same(reply.Details.Recipient, r.Recipient), "recipient")
	agreed.Amounts(r, q)
	return reply, q, agreed.Err()
}

func (c *Client) request(ctx context.Context, r provider.Request) (quoteRequest, error) {
	chains, err := c.Chains(ctx)
	if err != nil {
		return quoteRequest{}, err
	}
	origin, _ := provider.ChainOf(chains, r.From.Network.Key)
	from, _ := origin.Find(r.From.Address)
	if !from.Send {
		return quoteRequest{}, provider.Errorf(provider.NoRoute, "Relay takes no deposits of %q on %s", r.From.Symbol, r.From.Network.Key)
	}
	destination, _ := provider.ChainOf(chains, r.To.Network.Key)
	listed, _ := destination.Find(r.To.Address)
	to := cmp.Or(listed.ID, r.To.Address) // Relay can swap into a token that it does not list
	if !destination.Receive || to == "" {
		return quoteRequest{}, provider.Errorf(provider.NoRoute, "Relay does not deliver to %s", r.To.Network.Key)
	}
	body := quoteRequest{
		User: r.RefundTo, Recipient: r.Recipient, RefundTo: r.RefundTo,
		OriginChainID: origin.Relay, OriginCurrency: from.ID, DestinationChainID: destination.Relay, DestinationCurrency: to,
		Amount: r.Amount.String(), TradeType: "EXACT_INPUT", SlippageTolerance: strconv.Itoa(r.SlippageBps),
		TTL: int(provider.Window(r.From.Network).Seconds()), UseDepositAddress: true, Strict: true,
	}
	if r.From.Network.Format == address.Bitcoin {
		// Relay wants a user who holds the amount, which a fresh refund address does
		// not. The deposit may come from anywhere, and refunds follow refundTo.
		body.User = address.Bitcoin.Placeholder()
	}
	if r.ExactOutput {
		body.TradeType = "EXACT_OUTPUT"
	}
	return body, nil
}

func (c *Client) explain(status int, reason provider.Reason, e *provider.Error) {
	switch {
	case reason.Code == "AMOUNT_TOO_LOW":
		e.Code = provider.AmountTooLow
	case c.keyed:
	case status == http.StatusNotFound || status == http.StatusGone:
		*e = *provider.Errorf(provider.KeyRequired, "Relay no longer quotes without a key: the operator must set %s", keySetting)
	case status == http.StatusTooManyRequests:
		e.Message += ". " + keylessNote
	}
}
