package policy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/token/erc20"
)

// ListedToken is one entry of a file's allowlist.
type ListedToken struct {
	Symbol  string `json:"symbol,omitempty"`
	Address string `json:"address"`
}

// UnmarshalJSON also takes a plain string, as the address.
func (t *ListedToken) UnmarshalJSON(data []byte) error {
	type object ListedToken
	return addressOrObject("allowlist", data, &t.Address, (*object)(t))
}

// UnmarshalJSON also takes a plain string, as the address.
func (r *Recipient) UnmarshalJSON(data []byte) error {
	type object Recipient
	return addressOrObject("payments.recipients", data, &r.Address, (*object)(r))
}

func addressOrObject(list string, data []byte, address *string, object any) error {
	if json.Unmarshal(data, address) != nil && json.Unmarshal(data, object) != nil {
		return fmt.Errorf("%s: each entry must be an address in quotes, or an object of strings, not %s", list, text.Sanitize(string(data), 80))
	}
	return nil
}

// tokens reads the allowlist. Anyone can give a token any symbol, so the only
// ones that it takes are those that the profile fixes.
func (v *validator) tokens(listed []ListedToken, profile *chain.Profile) []erc20.Token {
	v.present("allowlist", listed != nil)
	tokens := make([]erc20.Token, len(listed))
	for i := range listed {
		entry, field := &listed[i], fmt.Sprintf("allowlist[%d].address", i)
		entry.Symbol = text.Sanitize(entry.Symbol, 32)
		written := text.Sanitize(entry.Address, 60)
		if strings.EqualFold(written, "USDG") {
			entry.Symbol, entry.Address = cmp.Or(entry.Symbol, "USDG"), profile.Contracts.USDG.Address.Hex()
		}
		address, err := ParseToken(entry.Address)
		switch {
		case err == nil:
		case written == "":
			v.failf("%s is required; `mcp policy add %s` finds a genuine token's", field, cmp.Or(entry.Symbol, "SYMBOL"))
		case len(written) > 20, strings.HasPrefix(strings.ToLower(written), "0x"):
			v.failf("%s: %v", field, err)
		default:
			v.failf("%s: %q is not a token's address, and anyone can copy a symbol; `mcp policy add %s` puts the genuine one there", field, written, written)
		}
		tokens[i] = erc20.Token{Address: address, Symbol: entry.Symbol}
	}
	return tokens
}
