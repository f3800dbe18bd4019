package policy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/text"
)

// ReadFile reads a policy file's text, for AddTokens.
func ReadFile(path string) ([]byte, error) { return text.ReadFile(path, maxFileBytes) }

// AddTokens returns a policy's text with tokens in its allowlist, and the rest as its
// author wrote it. An entry that gives only a token's symbol is replaced. It does not
// validate the result, which may have more such entries to mend.
func AddTokens(content []byte, profile *chain.Profile, tokens ...ListedToken) ([]byte, error) {
	start, end, err := findAllowlist(content)
	if err != nil {
		return nil, err
	}
	var entries []json.RawMessage
	if err := json.Unmarshal(content[start:end], &entries); err != nil {
		return nil, errors.New("allowlist must be a list")
	}
	for _, token := range tokens {
		entries = addToken(entries, token, profile)
	}
	lines := make([]string, len(entries))
	for i, entry := range entries {
		lines[i] = "\n    " + string(entry)
	}
	list := "[" + strings.Join(lines, ",") + "\n  ]"
	return slices.Concat(content[:start], []byte(list), content[end:]), nil
}

func addToken(entries []json.RawMessage, token ListedToken, profile *chain.Profile) []json.RawMessage {
	listed := false
	entries = slices.DeleteFunc(entries, func(raw json.RawMessage) bool {
		var (
			entry ListedToken
			v     validator
		)
		_ = json.Unmarshal(raw, &entry) // one that does not decode is kept, and refused on loading
		if address := v.tokens([]ListedToken{entry}, profile)[0].Address; v.err() == nil {
			listed = listed || strings.EqualFold(tokenName(address), token.Address)
			return false
		}
		return token.Symbol != "" && strings.EqualFold(strings.TrimSpace(entry.Address+entry.Symbol), token.Symbol)
	})
	if listed {
		return entries
	}
	symbol, _ := json.Marshal(token.Symbol) // a string always encodes
	return append(entries, fmt.Appendf(nil, `{ "symbol": %s, "address": %q }`, symbol, token.Address))
}

// findAllowlist returns the byte range of the allowlist's value.
func findAllowlist(content []byte) (start, end int, err error) {
	if err := text.UnmarshalJSON(content, new(map[string]json.RawMessage)); err != nil {
		return 0, 0, err
	}
	decoder := json.NewDecoder(bytes.NewReader(content))
	_, _ = decoder.Token() // the text is known to be valid
	for decoder.More() {
		var value json.RawMessage
		if key, _ := decoder.Token(); decoder.Decode(&value) == nil && key == "allowlist" {
			end = int(decoder.InputOffset())
			return end - len(value), end, nil
		}
	}
	return 0, 0, errors.New("allowlist is required")
}
