package paycode

import (
	"cmp"
	"errors"
	"strings"

	"github.com/hookline/hookline/internal/payments/network"
	"github.com/hookline/hookline/internal/text/units"
)

// parseBitcoin reads BIP21 and its successor BIP321, which Litecoin and Dogecoin
// follow under their own schemes.
func parseBitcoin(scheme, rest string) (Code, error) {
	n, _ := network.Named(scheme)
	target, query, _ := strings.Cut(strings.TrimPrefix(rest, "//"), "?")
	params, err := parseQuery(query, "amount", "label", "message")
	if err != nil {
		return Code{}, err
	}
	// BIP321 may leave the address out and give a segwit one as a parameter.
	if target = cmp.Or(target, params.Get("bc")); target == "" {
		return Code{}, errors.New("the code has no on-chain address, and a swap cannot pay by Lightning or silent payment")
	}
	c := Code{Chain: n.Key, Label: params.Get("label"), Message: params.Get("message")}
	if c.Recipient, err = n.Format.Check(target); err != nil {
		return Code{}, err
	}
	if amount := params.Get("amount"); amount != "" {
		raw, err := units.Parse(amount, n.Decimals)
		if err != nil {
			return Code{}, err
		}
		c.Amount = units.Format(raw, n.Decimals)
	}
	return c, nil
}

func (c Code) bitcoinURI(scheme string) string {
	return scheme + ":" + c.Recipient + encodeQuery("amount", c.Amount, "label", c.Label, "message", c.Message)
}
