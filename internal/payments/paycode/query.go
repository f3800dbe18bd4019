package paycode

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/hookline/hookline/internal/payments/address"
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
		// "&amp;" is how a code reads in a page's source.
		key, required := strings.CutPrefix(strings.TrimPrefix(strings.ToLower(key), "amp;"), "req-")
		value, err := unescape(rawValue)
		if err != nil && key != "label" && key != "message" {
			return nil, err
		} else if err != nil {
			value = rawValue // such as "10% off", which is only shown
		}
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

// oneOf reads a parameter that wallets know by several names.
func oneOf(params url.Values, names ...string) (value string, found bool, err error) {
	for _, name := range names {
		for _, given := range params[name] {
			if found && given != value {
				return "", false, fmt.Errorf("the code gives %q twice", names[0])
			}
			value, found = given, true
		}
	}
	return value, found, nil
}

// readToken takes the token from a parameter. To ignore one would ask for the native coin in its place.
func (c *Code) readToken(format address.Format, params url.Values, standard string) error {
	token, found, err := oneOf(params, standard, "token", "token_id", "contractaddress", "contract", "asset")
	if err != nil || !found {
		return err
	}
	if c.Token, err = format.CheckToken(token); err != nil {
		return fmt.Errorf("%s: %w", standard, err)
	}
	return nil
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
