package paycode

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/hookline/hookline/internal/payments/address"
)

var ensName = regexp.MustCompile(`^[\pL\pN\pS_-]+(\.[\pL\pN\pS_-]+)+$`)

// parseEthereum reads EIP-681: [pay-]target[@chain][/function][?parameters].
// schemeChain is the chain that the scheme names, which "ethereum:" does not.
func parseEthereum(rest string, schemeChain uint64) (Code, error) {
	path, query, _ := strings.Cut(rest, "?")
	if path == strings.ToUpper(path) { // as written for a smaller QR code
		path = strings.ToLower(path)
	}
	path, function, _ := strings.Cut(strings.TrimPrefix(path, "pay-"), "/")
	target, chain, hasChain := strings.Cut(path, "@")
	params, err := parseQuery(query, "value", "address", "uint256", "amount", "data", "label", "message")
	if err != nil {
		return Code{}, err
	}
	if hasChain {
		params.Add("chainid", chain)
	}
	c := Code{Label: params.Get("label"), Message: params.Get("message")}
	if err := c.readChain(schemeChain, params["chainid"]); err != nil {
		return Code{}, err
	}
	if c.AmountRaw, err = parseNumber(params, "value"); err != nil {
		return Code{}, err
	}
	switch data := params.Get("data"); {
	case function == "transfer":
		err = c.readTransfer(target, params)
	case function != "":
		err = fmt.Errorf("the code calls %q, which is not a payment: only transfer is", shown(function))
	case params.Has("address") || params.Has("uint256") || data != "" && data != "0x":
		// Read as a plain payment, this would send ether to a token's contract.
		err = errors.New("the code has a function's arguments but names no function")
	default:
		err = c.readPayment(target, params)
	}
	if err != nil {
		return Code{}, err
	}
	err = c.readAmount(params.Get("amount"), schemeChain != 0)
	return c, err
}

// parseAccountID reads the rest of CAIP-10's eip155:<chain>:<address>.
func parseAccountID(rest string) (Code, error) {
	chain, account, _ := strings.Cut(rest, ":")
	id, err := parseChainID(chain)
	if err != nil {
		return Code{}, err
	}
	return parseEthereum(account, id)
}

// parseChainID also reads hex, which MetaMask writes.
func parseChainID(s string) (uint64, error) {
	digits, base := s, 10
	if hex, ok := strings.CutPrefix(strings.ToLower(s), "0x"); ok {
		digits, base = hex, 16
	}
	id, err := strconv.ParseUint(digits, base, 64)
	if err != nil || id == 0 {
		return 0, fmt.Errorf("chain id %q is not a positive number", shown(s))
	}
	return id, nil
}

func (c *Code) readChain(id uint64, given []string) error {
	for _, s := range given {
		other, err := parseChainID(s)
		if err != nil {
			return err
		}
		if id != 0 && id != other {
			return fmt.Errorf("the code names two chains, %d and %d", id, other)
		}
		id = other
	}
	if id == 0 {
		c.warn(noChain)
	} else {
		c.Chain = fmt.Sprintf("eip155:%d", id)
	}
	return nil
}

// readAmount reads "amount", which is no part of EIP-681. Wallets mean whole coins
// by it and some sites base units, so under "ethereum:" only a decimal point tells.
func (c *Code) readAmount(amount string, inWholeCoins bool) (err error) {
	fractional := plainDecimal.MatchString(amount) && strings.Contains(amount, ".") || smallFloat.MatchString(amount)
	if inWholeCoins || fractional {
		c.Amount, err = parseWhole(amount, anyDecimals)
	} else if amount != "" && c.AmountRaw == nil {
		c.warn(`The code's "amount" of %q is no part of EIP-681 and has no unit, so it was ignored. Ask the payee whether it is in whole coins.`, shown(amount))
	}
	return err
}

// readPayment reads a code whose target is the payee.
func (c *Code) readPayment(payee string, params url.Values) error {
	if err := c.readToken(address.EVM, params, "token"); err != nil {
		return err
	}
	if c.Token != "" && c.AmountRaw != nil {
		return errors.New("the code names a token, but its value is in ether")
	}
	return c.readPayee(payee)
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

func (c Code) ethereumURI(chainID uint64) string {
	if c.Token == "" {
		return fmt.Sprintf("ethereum:%s@%d%s", c.Recipient, chainID, encodeQuery("value", c.rawText()))
	}
	return fmt.Sprintf("ethereum:%s@%d/transfer%s", c.Token, chainID, encodeQuery("address", c.Recipient, "uint256", c.rawText()))
}
