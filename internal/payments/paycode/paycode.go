// Package paycode reads and writes payment codes: EIP-681, BIP21 and BIP321,
// Solana Pay, ton://transfer, bare addresses and Hookline's own links. It does no
// I/O, so it knows no token's decimals and leaves each amount in the code's unit.
package paycode

import (
	"errors"
	"fmt"
	"math/big"
	"net/url"
	"strings"
	"time"

	"github.com/hookline/hookline/internal/payments/address"
	"github.com/hookline/hookline/internal/payments/network"
	"github.com/hookline/hookline/internal/text"
)

// MaxLength is the longest code that is read, in bytes. No QR code holds more.
const MaxLength = 4096

// Code is a request for payment. A zero field is one that the code does not give.
type Code struct {
	Chain     string // a key of list_chains, or "eip155:" and an id
	Token     string // empty for the native coin
	Recipient string

	// At most one of these is set.
	Amount    string   // in whole tokens
	AmountRaw *big.Int // in the smallest unit

	Label, Message string
	Memo           string   // must travel with the payment
	References     []string // Solana Pay: accounts that the paying transaction must name
	Expires        time.Time

	IsLink   bool // it came from one of our own links
	Warnings []string
}

// Parse reads any supported code. It never fetches anything.
func Parse(s string) (Code, error) {
	if len(s) > MaxLength {
		return Code{}, fmt.Errorf("a payment code has at most %d bytes", MaxLength)
	}
	s = strings.TrimSpace(strings.TrimPrefix(s, "\ufeff"))
	scheme, rest, _ := strings.Cut(s, ":")
	rest, _, _ = strings.Cut(rest, "#")
	switch scheme = strings.ToLower(scheme); scheme {
	case "":
		return Code{}, errors.New("the payment code is empty")
	case "ethereum":
		return parseEthereum(rest)
	case "bitcoin", "litecoin", "dogecoin":
		return parseBitcoin(scheme, rest)
	case "solana":
		return parseSolana(rest)
	case "ton":
		return parseTON(rest)
	case "http", "https":
		return parseLink(rest)
	case "lightning":
		return Code{}, errors.New("a Lightning invoice cannot be paid by a swap")
	}
	return parseAddress(s)
}

// URI writes the code for a wallet on the given network. It is empty where the
// network has no such standard. Give the amount in both units if you can: each
// standard needs one of them, and goes without an amount otherwise.
func (c Code) URI(n network.Network) string {
	switch {
	case n.Format == address.EVM:
		return c.ethereumURI(n.ChainID)
	case n.Key == "solana":
		return c.solanaURI()
	case n.Format == address.TON:
		return c.tonURI()
	case n.VM() == "bvm" && c.Token == "":
		return c.bitcoinURI(n.Key)
	}
	return ""
}

func parseAddress(s string) (Code, error) {
	format, usual, err := address.Detect(s)
	if err != nil {
		return Code{}, err
	}
	c := Code{Recipient: usual}
	c.warn("This is a bare address: it names no token and no amount. Ask the payee for both.")
	if format == address.EVM {
		c.warn(noChain)
	} else {
		n, _ := network.Find(func(n network.Network) bool { return n.Format == format })
		c.Chain = n.Key
	}
	return c, nil
}

const noChain = "The code names no chain, and the address fits every EVM chain. Ask the payee which one."

func (c *Code) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}

// shown prepares a piece of a code for an error message.
func shown(s string) string { return text.Sanitize(s, 48) }

// unescape decodes the part of a code that comes before its parameters.
func unescape(s string) (string, error) {
	plain, err := url.PathUnescape(s)
	if err != nil {
		return "", fmt.Errorf("%q has a broken percent escape", shown(s))
	}
	return plain, nil
}
