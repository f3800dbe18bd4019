package paycode

import (
	"cmp"
	"errors"
	"strings"

	"github.com/hookline/hookline/internal/payments/network"
)

// parseBitcoin reads BIP21 and its successor BIP321, which Litecoin and Dogecoin
// follow under their own schemes.
func parseBitcoin(n network.Network, rest string) (Code, error) {
	target, query, _ := strings.Cut(rest, "?")
	params, err := parseQuery(query, "amount", "label", "message")
	if err != nil {
		return Code{}, err
	}
	// BIP321 may leave the address out and give a segwit one as a parameter.
	if target = cmp.Or(strings.TrimSuffix(target, "/"), params.Get("bc")); target == "" {
		return Code{}, errors.New("the code has no on-chain address, and a swap cannot pay by Lightning, silent payment or payment server")
	}
	c := Code{Chain: n.Key, Label: params.Get("label"), Message: params.Get("message")}
	if c.Recipient, err = n.Format.Check(target); err != nil {
		return Code{}, err
	}
	c.Amount, err = parseWhole(params.Get("amount"), n.Decimals)
	return c, err
}

func (c Code) bitcoinURI(scheme string) string {
	return scheme + ":" + c.Recipient + encodeQuery("amount", c.Amount, "label", c.Label, "message", c.Message)
}
