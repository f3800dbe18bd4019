package paycode

import (
	"errors"
	"strings"
)

// LinkPath is where a server shows a payment link.
const LinkPath = "/pay"

// Link writes the code as a link to the server at base. The link holds the whole
// request. It holds no symbol and no decimals: a forger could choose those.
func (c Code) Link(base string) string {
	pairs := []string{"chain", c.Chain, "token", c.Token, "recipient", c.Recipient, "amount", c.Amount}
	if c.Amount == "" {
		pairs = append(pairs, "amountRaw", c.rawText())
	}
	pairs = append(pairs, "label", c.Label, "message", c.Message, "memo", c.Memo, "exp", c.expiryText())
	return strings.TrimRight(base, "/") + LinkPath + encodeQuery(append(pairs, c.referencePairs()...)...)
}

// parseLink reads the link of any Hookline server, and wallets' own links.
func parseLink(rest string) (Code, error) {
	if c, ok, err := parseWalletLink(rest); ok {
		return c, err
	}
	path, query, _ := strings.Cut(rest, "?")
	if !strings.HasSuffix(strings.TrimSuffix(path, "/"), LinkPath) {
		return Code{}, errors.New("this web address is not a Hookline payment link, and it was not fetched")
	}
	return ParseLinkQuery(query)
}

// ParseLinkQuery reads the part of a link after its question mark. The addresses
// come back unchecked, because only the providers know what kind some chains are.
func ParseLinkQuery(query string) (Code, error) {
	if len(query) > MaxLength {
		return Code{}, errors.New("the payment link is too long")
	}
	params, err := parseQuery(plusAsSpace(query), "chain", "token", "recipient", "amount", "amountraw", "label", "message", "memo", "exp")
	if err != nil {
		return Code{}, err
	}
	c := Code{
		Chain: params.Get("chain"), Token: params.Get("token"), Recipient: params.Get("recipient"), Amount: params.Get("amount"),
		Label: params.Get("label"), Message: params.Get("message"), Memo: params.Get("memo"), IsLink: true,
	}
	if c.Chain == "" || c.Recipient == "" {
		return Code{}, errors.New("the payment link lacks its chain or recipient; it may have been cut short")
	}
	if c.References, err = checkReferences(params["reference"]); err != nil {
		return Code{}, err
	}
	if c.Expires, err = parseExpiry(params.Get("exp")); err != nil {
		return Code{}, err
	}
	if c.AmountRaw, err = parseRaw(params.Get("amountraw")); err != nil || c.Amount == "" {
		return c, err
	}
	if c.AmountRaw != nil {
		return Code{}, errors.New("the payment link gives both amount and amountRaw")
	}
	return c, checkDecimal(c.Amount)
}
