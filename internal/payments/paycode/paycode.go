// Package paycode reads and writes payment codes: EIP-681, BIP21 and BIP321,
// Solana Pay, ton://transfer, wallets' own variants and links, bare addresses and
// Hookline's links. It does no I/O, so it knows no token's decimals and leaves each
// amount in the code's unit.
package paycode

import (
	"errors"
	"fmt"
	"math/big"
	"net/url"
	"regexp"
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

	// CoinUnknown is set where an empty Token need not mean the native coin.
	CoinUnknown bool

	// A code that gives both must mean the same by them.
	Amount    string   // in whole tokens
	AmountRaw *big.Int // in base units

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
	s, _, _ = strings.Cut(s, "#")
	if s == "" {
		return Code{}, errors.New("the payment code is empty")
	}
	if lightning.MatchString(s) {
		return Code{}, errors.New("a Lightning invoice cannot be paid by a swap")
	}
	scheme, rest, _ := strings.Cut(s, ":")
	body := strings.TrimPrefix(rest, "//")
	switch scheme = strings.ToLower(scheme); scheme {
	case "ethereum":
		return parseEthereum(body, 0)
	case "eip155":
		return parseAccountID(body)
	case "ton", "tonkeeper":
		return parseTON(body)
	case "http", "https":
		return parseLink(body)
	case "metamask", "trust":
		return parseLink(scheme + "/" + body)
	case "monero":
		return parseMonero(body)
	}
	if n, ok := schemeNetwork(scheme); ok && body != "" {
		return parseOn(n, body)
	}
	return parseAddress(s)
}

var lightning = regexp.MustCompile(`(?i)^(lightning:|(lnbc[0-9munp]*|lnurl|lno)1[0-9a-z]{50})`)

// parseOn reads what follows a scheme that names a network.
func parseOn(n network.Network, body string) (Code, error) {
	switch n.Format {
	case address.EVM:
		return parseEthereum(body, n.ChainID)
	case address.Solana:
		return parseSolana(body)
	case address.Tron:
		return parseTron(body)
	case address.TON:
		return parseTON(body)
	}
	return parseBitcoin(n, body)
}

// URI writes the code for a wallet on the given network. It is empty where the
// network has no such standard, and where the amount is not in the unit that the
// standard needs: give it in both if you can.
func (c Code) URI(n network.Network) string {
	inBaseUnits := n.Format == address.EVM || n.Format == address.TON
	switch {
	case inBaseUnits && c.AmountRaw == nil && c.Amount != "", !inBaseUnits && c.Amount == "" && c.AmountRaw != nil:
		return ""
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

// parseAddress reads an address without a scheme. Some shops add parameters to one.
func parseAddress(s string) (Code, error) {
	target, query, _ := strings.Cut(s, "?")
	if _, err := address.Monero.Check(target); err == nil {
		return parseMonero(s)
	}
	format, usual, err := address.Detect(target)
	if err != nil {
		return Code{}, err
	}
	n, _ := network.Find(func(n network.Network) bool { return n.Format == format })
	if query != "" && format == address.EVM {
		return parseEthereum(s, 0)
	} else if query != "" {
		c, err := parseOn(n, s)
		if n.VM() != "bvm" {
			c.doubtCoin()
		}
		return c, err
	}
	c := Code{Recipient: usual}
	c.warn("This is a bare address: it names no token and no amount. Ask the payee for both.")
	if format == address.EVM {
		c.warn(noChain)
	} else {
		c.Chain, c.CoinUnknown = n.Key, n.VM() != "bvm"
	}
	return c, nil
}

const noChain = "The code names no chain, and the address fits every EVM chain. Ask the payee which one."

// doubtCoin is for a form that shops write for a token without naming it.
func (c *Code) doubtCoin() {
	if c.Token == "" && !c.CoinUnknown {
		c.CoinUnknown = true
		c.warn("The code names no coin. Wallets write it for the chain's own, and shops for a token such as USDT. Ask the payee which.")
	}
}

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
