package paycode

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/hookline/hookline/internal/payments/address"
)

var (
	// The exponent has at most three digits, so that no code can ask for a huge power of ten.
	scientific = regexp.MustCompile(`^\+?([0-9]*)(?:\.([0-9]+))?(?:[eE]\+?0*([0-9]{0,3}))?$`)
	ensName    = regexp.MustCompile(`^[\pL\pN\pS_-]+(\.[\pL\pN\pS_-]+)+$`)
)

// parseEthereum reads EIP-681: [pay-]target[@chain][/function][?parameters].
func parseEthereum(rest string) (Code, error) {
	path, query, _ := strings.Cut(rest, "?")
	path, function, _ := strings.Cut(strings.TrimPrefix(path, "pay-"), "/")
	target, chain, hasChain := strings.Cut(path, "@")
	params, err := parseQuery(query, "value", "address", "uint256", "label", "message")
	if err != nil {
		return Code{}, err
	}
	c := Code{Label: params.Get("label"), Message: params.Get("message")}
	if id, err := strconv.ParseUint(chain, 10, 64); err == nil && id != 0 {
		c.Chain = fmt.Sprintf("eip155:%d", id)
	} else if hasChain {
		return Code{}, fmt.Errorf("chain id %q is not a positive decimal number", shown(chain))
	} else {
		c.warn(noChain)
	}
	if params.Has("amount") {
		c.warn(`The code's "amount" is no part of EIP-681 and has no unit, so it was ignored.`)
	}
	if c.AmountRaw, err = parseNumber(params, "value"); err != nil {
		return Code{}, err
	}
	switch {
	case function == "transfer":
		err = c.readTransfer(target, params)
	case function != "":
		err = fmt.Errorf("the code calls %q, which is not a payment: only transfer is", shown(function))
	case params.Has("address") || params.Has("uint256") || params.Has("data"):
		// Read as a plain payment, this would send ether to a token's contract.
		err = errors.New("the code has a function's arguments but names no function")
	default:
		err = c.readPayee(target)
	}
	return c, err
}

func (c *Code) readTransfer(token string, params url.Values) (err error) {
	if c.AmountRaw != nil && c.AmountRaw.Sign() != 0 {
		return errors.New("the code asks for ether on top of a token transfer")
	}
	if c.Token, err = address.EVM.CheckToken(token); err != nil {
		return fmt.Errorf("token: %w", err)
	}
	if !params.Has("address") {
		return errors.New("the token transfer names no recipient")
	}
	if c.AmountRaw, err = parseNumber(params, "uint256"); err != nil {
		return err
	}
	return c.readPayee(params.Get("address"))
}

func (c *Code) readPayee(payee string) error {
	payee, err := unescape(payee)
	if err != nil {
		return err
	}
	c.Recipient, err = address.EVM.Check(payee)
	switch {
	case errors.Is(err, address.ErrChecksum):
		// EIP-681 allows any letter case, and its own example fails EIP-55. The
		// spelling is kept, so that no swap or link accepts it unconfirmed.
		c.Recipient = strings.TrimSpace(payee)
		c.warn("The recipient's letter case fails its checksum, so it may be mistyped. Confirm it with the payee: a swap refuses it as written.")
	case err != nil && ensName.MatchString(payee):
		c.warn("The recipient is the ENS name %q, which is not resolved here. Ask the payee for the address.", shown(payee))
	default:
		return err
	}
	return nil
}

// parseNumber reads an optional EIP-681 number, such as 2.014e18, exactly.
func parseNumber(params url.Values, key string) (*big.Int, error) {
	if !params.Has(key) {
		return nil, nil
	}
	s := params.Get(key)
	m := scientific.FindStringSubmatch(s)
	if m == nil || m[1]+m[2] == "" {
		return nil, fmt.Errorf("%s %q is not an amount such as 1000 or 2.014e18", key, shown(s))
	}
	fraction := strings.TrimRight(m[2], "0")
	exponent, _ := strconv.Atoi(cmp.Or(m[3], "0"))
	if exponent < len(fraction) {
		return nil, fmt.Errorf("%s %q is not a whole number of the smallest unit", key, shown(s))
	}
	v, _ := new(big.Int).SetString("0"+m[1]+fraction+strings.Repeat("0", exponent-len(fraction)), 10)
	if v.BitLen() > 256 {
		return nil, fmt.Errorf("%s %q is too large", key, shown(s))
	}
	return v, nil
}

func (c Code) ethereumURI(chainID uint64) string {
	if c.Token == "" {
		return fmt.Sprintf("ethereum:%s@%d%s", c.Recipient, chainID, encodeQuery("value", c.rawText()))
	}
	return fmt.Sprintf("ethereum:%s@%d/transfer%s", c.Token, chainID, encodeQuery("address", c.Recipient, "uint256", c.rawText()))
}
