package paycode

import (
	"fmt"
	"math/big"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// parseQuery reads a code's parameters, with keys in lower case. A plus sign stays
// a plus sign, as RFC 3986 has it. The single keys may appear only once, since two
// wallets could choose differently between two amounts. A "req-" key voids the
// code unless it is one of those.
func parseQuery(query string, single ...string) (url.Values, error) {
	values := url.Values{}
	for pair := range strings.SplitSeq(query, "&") {
		rawKey, rawValue, _ := strings.Cut(pair, "=")
		key, err := unescape(rawKey)
		if err != nil {
			return nil, err
		}
		value, err := unescape(rawValue)
		if err != nil {
			return nil, err
		}
		key, required := strings.CutPrefix(strings.ToLower(key), "req-")
		switch known := slices.Contains(single, key); {
		case required && !known:
			return nil, fmt.Errorf("the code requires %q, which is not supported", shown("req-"+key))
		case known && values.Has(key):
			return nil, fmt.Errorf("the code gives %q twice", key)
		}
		values.Add(key, value)
	}
	return values, nil
}

// plusAsSpace is for the formats that are written in practice with web form encoders.
func plusAsSpace(query string) string { return strings.ReplaceAll(query, "+", "%20") }

// encodeQuery writes keys and values in the order given, and leaves out empty values.
func encodeQuery(pairs ...string) string {
	var parts []string
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			parts = append(parts, pair[0]+"="+plusAsSpace(url.QueryEscape(pair[1])))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "?" + strings.Join(parts, "&")
}

func (c Code) referencePairs() (pairs []string) {
	for _, reference := range c.References {
		pairs = append(pairs, "reference", reference)
	}
	return pairs
}

func (c Code) rawText() string {
	if c.AmountRaw == nil {
		return ""
	}
	return c.AmountRaw.String()
}

var integer = regexp.MustCompile(`^[0-9]{1,78}$`)

// parseRaw reads an optional amount in the smallest unit.
func parseRaw(s string) (*big.Int, error) {
	if s == "" {
		return nil, nil
	}
	v, ok := new(big.Int).SetString(s, 10)
	if !ok || !integer.MatchString(s) || v.BitLen() > 256 {
		return nil, fmt.Errorf("amount %q is not a whole number of the smallest unit", shown(s))
	}
	return v, nil
}
