// Package address checks the addresses of the chains that payments can reach,
// checksums included. A chain whose format is missing here is not offered.
package address

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hookline/hookline/internal/text"
)

// Format is a family of addresses. Many chains can share one.
type Format string

// The formats that can be checked.
const (
	EVM      Format = "EVM"
	Solana   Format = "Solana"
	Bitcoin  Format = "Bitcoin"
	Litecoin Format = "Litecoin"
	Dogecoin Format = "Dogecoin"
	Tron     Format = "Tron"
	TON      Format = "TON"
	Monero   Format = "Monero"
)

// maxLength is past the longest address, and keeps base58's quadratic decoding cheap.
const maxLength = 128

// ErrChecksum marks an address of the right shape with a wrong character in it.
var ErrChecksum = errors.New("its checksum is wrong, so a character is probably mistyped")

var errTestnet = errors.New("it belongs to a testnet")

var checks = map[Format]func(string) (string, error){
	EVM:      checkEVM,
	Solana:   checkSolana,
	Bitcoin:  utxo{prefix: "bc", versions: []byte{0x00, 0x05}}.check,
	Litecoin: utxo{prefix: "ltc", versions: []byte{0x30, 0x32}}.check,
	Dogecoin: utxo{versions: []byte{0x1e, 0x16}}.check,
	Tron:     checkTron,
	TON:      checkTON,
	Monero:   checkMonero,
}

// Check returns the usual spelling of a mainnet address, or says what is wrong with it.
func (f Format) Check(s string) (string, error) {
	s = strings.TrimSpace(s)
	check, ok := checks[f]
	if !ok {
		return "", fmt.Errorf("addresses of the kind %q cannot be checked", f)
	}
	if len(s) > maxLength {
		return "", fmt.Errorf("%q is too long for an address", text.Sanitize(s, 24))
	}
	usual, err := check(s)
	if err != nil {
		return "", fmt.Errorf("%q is not a valid %s address: %w", text.Sanitize(s, maxLength), f, err)
	}
	return usual, nil
}

// CheckToken is Check for a token's address, whose letter case does not count on
// EVM chains: a mistyped token matches no list, where a mistyped wallet loses money.
func (f Format) CheckToken(s string) (string, error) {
	if f == EVM {
		s = strings.ToLower(s)
	}
	return f.Check(s)
}

// Same reports whether two spellings name one account.
func (f Format) Same(a, b string) bool {
	switch {
	case a == b:
		return true
	case f == EVM:
		return strings.EqualFold(a, b)
	case f == TON:
		x, errX := decodeTON(a)
		y, errY := decodeTON(b)
		return errX == nil && errY == nil && x.account() == y.account()
	case f == Bitcoin || f == Litecoin:
		x, errX := f.Check(a)
		y, errY := f.Check(b)
		return errX == nil && errY == nil && x == y
	}
	return false
}

// Detect finds the format of a bare address. No string is valid in two formats.
func Detect(s string) (Format, string, error) {
	failure := fmt.Errorf("%q is not a payment code or an address of a supported chain", text.Sanitize(s, 48))
	for _, f := range []Format{EVM, Bitcoin, Litecoin, Dogecoin, Tron, TON, Solana} {
		usual, err := f.Check(s)
		if err == nil {
			return f, usual, nil
		}
		if errors.Is(err, ErrChecksum) || errors.Is(err, errTestnet) {
			failure = err
		}
	}
	return "", "", failure
}
