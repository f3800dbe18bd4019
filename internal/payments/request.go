package payments

import (
	"context"
	"math/big"
	"strings"

	"github.com/hookline/hookline/internal/payments/provider"
	"github.com/hookline/hookline/internal/text/units"
)

const (
	defaultSlippageBps = 100
	maxSlippageBps     = 1000
)

// Swap is what get_quote and create_deposit_swap both take.
type Swap struct {
	FromChain   string `json:"fromChain" jsonschema:"Where the money is now: a key from list_chains."`
	FromToken   string `json:"fromToken,omitempty" jsonschema:"The token's address or mint. Leave it out for the native coin."`
	ToChain     string `json:"toChain" jsonschema:"Where the money should arrive: a key from list_chains."`
	ToToken     string `json:"toToken,omitempty" jsonschema:"The token's address or mint. Leave it out for the native coin."`
	Amount      string `json:"amount,omitempty" jsonschema:"How much to send, in whole tokens, such as \"1.5\". Give exactly one of amount, amountRaw and amountOut."`
	AmountRaw   string `json:"amountRaw,omitempty" jsonschema:"How much to send, in the token's base units."`
	AmountOut   string `json:"amountOut,omitempty" jsonschema:"How much must arrive, in whole tokens."`
	SlippageBps *int   `json:"slippageBps,omitempty" min:"0" max:"1000" jsonschema:"How far the price may move, in basis points. Default 100."`
	Privacy     string `json:"privacy,omitempty" enum:"none,xmr" jsonschema:"xmr goes through Monero. See get_privacy_options first."`
}

// request resolves a swap's tokens and amount. An address that is not given stays empty.
func (c catalog) request(ctx context.Context, in Swap, recipient, refundTo string) (r provider.Request, err error) {
	r = provider.Request{ExactOutput: in.AmountOut != "", SlippageBps: defaultSlippageBps}
	if in.SlippageBps != nil {
		r.SlippageBps = *in.SlippageBps
	}
	if r.SlippageBps < 0 || r.SlippageBps > maxSlippageBps {
		return r, invalid("slippageBps must be from 0 to %d", maxSlippageBps)
	}
	from, err := c.resolve(ctx, in.FromChain, in.FromToken)
	if err != nil {
		return r, err
	}
	to, err := c.resolve(ctx, in.ToChain, in.ToToken)
	if err != nil {
		return r, err
	}
	r.From, r.To = from.Asset, to.Asset
	if sameAsset(r.From, r.To) && in.Privacy != privacyMonero {
		return r, invalid("both sides are the same token on the same chain: send it directly")
	}
	if r.Amount, err = in.amount(r); err != nil {
		return r, err
	}
	if r.Recipient, err = c.optionalWallet("recipient", recipient, r.To); err != nil {
		return r, err
	}
	r.RefundTo, err = c.optionalWallet("refundTo", refundTo, r.From)
	return r, err
}

func sameAsset(a, b provider.Asset) bool {
	return a.Network.Key == b.Network.Key && a.Network.Format.Same(a.Address, b.Address)
}

func (in Swap) amount(r provider.Request) (*big.Int, error) {
	switch {
	case in.Amount != "" && in.AmountRaw+in.AmountOut == "":
		return positive("amount", in.Amount, r.From.Decimals)
	case in.AmountOut != "" && in.Amount+in.AmountRaw == "":
		return positive("amountOut", in.AmountOut, r.To.Decimals)
	case in.AmountRaw == "" || in.Amount+in.AmountOut != "":
		return nil, invalid("give exactly one of amount, amountRaw and amountOut")
	}
	return rawAmount(in.AmountRaw)
}

func rawAmount(value string) (*big.Int, error) {
	if strings.Contains(value, ".") {
		return nil, invalid("amountRaw must be a whole number of base units; amount takes whole tokens")
	}
	return positive("amountRaw", value, 0)
}

// plainAmount checks and tidies an amount in whole tokens whose decimals are not known yet.
func plainAmount(value string) (string, error) {
	v, err := positive("amount", value, provider.MaxDecimals)
	if err != nil {
		return "", err
	}
	return units.Format(v, provider.MaxDecimals), nil
}

func positive(field, value string, decimals uint8) (*big.Int, error) {
	v, err := units.Parse(value, decimals)
	if err != nil {
		return nil, invalid("%s: %v", field, err)
	}
	if v.Sign() == 0 {
		return nil, invalid("%s must be more than zero", field)
	}
	return v, nil
}

func (c catalog) optionalWallet(field, value string, a provider.Asset) (string, error) {
	if value == "" {
		return "", nil
	}
	return c.wallet(field, value, a)
}

// wallet checks an address that is to receive an asset. Tokens and wallets look
// alike, and what is sent to any token's address is lost.
func (c catalog) wallet(field, value string, a provider.Asset) (string, error) {
	format := a.Network.Format
	usual, err := format.Check(value)
	switch {
	case err != nil:
		return "", errorf(CodeInvalidAddress, "%s must be an address on %s: %v", field, a.Network.Key, err)
	case format.IsSink(usual):
		return "", errorf(CodeInvalidAddress, "%s %s is a placeholder or burn address: money sent there is lost", field, usual)
	case format.Same(usual, a.Address):
		return "", errorf(CodeInvalidAddress, "%s %s is the token's own address, not a wallet", field, usual)
	}
	for _, token := range append(c.listed(a.Network), c.fromProfile(a.Network)...) {
		if format.Same(usual, token.Address) {
			return "", errorf(CodeInvalidAddress, "%s %s is the token %q, not a wallet", field, usual, token.Symbol)
		}
	}
	return usual, nil
}
