package text

import (
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/ethereum/go-ethereum/common"
)

// Address parses 0x and 40 hex digits, in any letter case.
func Address(s string) (common.Address, error) {
	var a common.Address
	if !decodeHex(a[:], s) {
		return common.Address{}, fmt.Errorf("%q is not an address: expected 0x and 40 hex digits", Sanitize(s, 60))
	}
	return a, nil
}

// Hash parses 0x and 64 hex digits, in any letter case.
func Hash(s string) (common.Hash, error) {
	var h common.Hash
	if !decodeHex(h[:], s) {
		return common.Hash{}, fmt.Errorf("%q is not a hash: expected 0x and 64 hex digits", Sanitize(s, 80))
	}
	return h, nil
}

// Hex spells an address in lower case, as the SQL views do.
func Hex(a common.Address) string {
	return "0x" + hex.EncodeToString(a[:])
}

func decodeHex(into []byte, s string) bool {
	s = strings.TrimSpace(s)
	if len(s) != 2+2*len(into) || !strings.EqualFold(s[:2], "0x") {
		return false
	}
	_, err := hex.Decode(into, []byte(s[2:]))
	return err == nil
}
