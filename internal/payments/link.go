package payments

import (
	"context"
	"strings"
	"time"

	"github.com/hookline/hookline/internal/payments/paycode"
)

// LinkInput is the input of create_payment_link.
type LinkInput struct {
	Chain     string `json:"chain" jsonschema:"Where to be paid: a key from list_chains."`
	Token     string `json:"token,omitempty" jsonschema:"The token's address or mint. Leave it out for the native coin."`
	Amount    string `json:"amount,omitempty" jsonschema:"In whole tokens, such as \"25\". Give this or amountRaw."`
	AmountRaw string `json:"amountRaw,omitempty" jsonschema:"In the token's base units."`
	Recipient string `json:"recipient" jsonschema:"The address to be paid."`
	Label     string `json:"label,omitempty" max:"80" jsonschema:"What the payment is for. Anyone with the link sees it."`
}

// CodeInput is the input of read_payment_request.
type CodeInput struct {
	Text string `json:"text" jsonschema:"A payment URI, a payment link or an address, as scanned or pasted."`
}

// CreateLink writes a request for payment. Nothing is stored.
func (s *Service) CreateLink(ctx context.Context, in LinkInput) (Invoice, error) {
	code := paycode.Code{Chain: in.Chain, Token: in.Token, Recipient: in.Recipient, Label: in.Label}
	var err error
	switch {
	case (in.Amount == "") == (in.AmountRaw == ""):
		err = invalid("give exactly one of amount and amountRaw")
	case strings.TrimSpace(in.Recipient) == "":
		err = invalid("recipient is required")
	case in.Amount != "":
		code.Amount, err = plainAmount(in.Amount)
	default:
		code.AmountRaw, err = rawAmount(in.AmountRaw)
	}
	if err != nil {
		return Invoice{}, err
	}
	invoice, err := s.invoice(ctx, code, true, s.catalog)
	if err == nil && s.publicURL == "" {
		invoice.warn("No one can open url until the operator runs mcp --http and sets HOOKLINE_PUBLIC_URL. Share directUri, or give url to an agent, which can read it without a server.")
	}
	return invoice, err
}

// ReadCode explains a payment code. It fetches nothing that the code names.
func (s *Service) ReadCode(ctx context.Context, in CodeInput) (Invoice, error) {
	code, err := paycode.Parse(in.Text)
	if err != nil {
		return Invoice{}, invalid("%v", err)
	}
	return s.invoice(ctx, code, code.IsLink, s.catalog)
}

// A person waits for the page. A list that takes longer goes on loading for the next visit.
const (
	pageListWait   = time.Second
	pageSearchWait = 2 * time.Second
	// pageOfferWait is for a coin that needs no provider: they add only the offer to pay with another.
	pageOfferWait = 150 * time.Millisecond
)

// ReadLink explains one of our links by its query string, for the /pay page. If
// only a provider could name the coin and none answers, the error has Unavailable.
func (s *Service) ReadLink(ctx context.Context, query string) (Invoice, error) {
	code, err := paycode.ParseLinkQuery(query)
	if err != nil {
		return Invoice{}, invalid("%v", err)
	}
	if s.needsNoProvider(code) {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, pageOfferWait)
		defer cancel()
	}
	invoice, err := s.invoice(ctx, code, true, func(ctx context.Context) catalog {
		c := s.catalogWithin(ctx, min(s.timeout, pageListWait))
		c.timeout = min(s.timeout, pageSearchWait)
		return c
	})
	if err == nil && invoice.Request.Symbol == "" && len(invoice.Unavailable) > 0 {
		return Invoice{}, allFailed(invoice.Unavailable...)
	}
	return invoice, err
}
