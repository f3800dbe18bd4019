package chain

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/hbollon/go-edlib"

	"github.com/hookline/hookline/internal/text"
)

// profileFile holds addresses as text, so that an error can name the field at fault.
type profileFile struct {
	Name          string                       `json:"name"`
	ChainID       uint64                       `json:"chainId"`
	StartBlock    uint64                       `json:"startBlock"`
	RPCURLs       []string                     `json:"rpcUrls"`
	RateLimits    map[string]float64           `json:"rateLimits"`
	SourcifyURL   string                       `json:"sourcifyUrl"`
	BlockscoutURL string                       `json:"blockscoutUrl"`
	ExplorerURL   string                       `json:"explorerUrl"`
	Contracts     map[string]map[string]string `json:"contracts"`
	StockTokens   map[string]string            `json:"stockTokens"`
	PriceFeeds    map[string]string            `json:"priceFeeds"`
	MaxBlockAge   uint32                       `json:"maxBlockAgeSeconds"`
}

func parseProfile(data []byte) (*Profile, error) {
	var file profileFile
	if err := text.UnmarshalJSON(data, &file); err != nil {
		return nil, err
	}
	if err := refuseMisspeltGuards(data); err != nil {
		return nil, err
	}
	// SQLite keeps both numbers as signed integers.
	if file.ChainID == 0 || file.ChainID > math.MaxInt64 {
		return nil, errors.New("chainId is missing or out of range")
	}
	if file.StartBlock > math.MaxInt64 {
		return nil, errors.New("startBlock is out of range")
	}
	p := &Profile{Name: text.Sanitize(file.Name, 80), ChainID: file.ChainID, StartBlock: file.StartBlock, MaxBlockAgeSeconds: file.MaxBlockAge}
	if p.Name == "" {
		p.Name = fmt.Sprintf("chain %d", p.ChainID)
	}
	if err := file.readURLs(p); err != nil {
		return nil, err
	}
	for _, slot := range p.Contracts.slots() {
		if err := readContract(slot, file.Contracts[slot.key]); err != nil {
			return nil, err
		}
	}
	if err := readStockTokens(&p.StockTokens, file.StockTokens); err != nil {
		return nil, err
	}
	var err error
	if p.PriceFeeds, err = readPriceFeeds(file.PriceFeeds); err != nil {
		return nil, err
	}
	if p.RateLimits, err = readRateLimits(file.RateLimits); err != nil {
		return nil, err
	}
	return p, nil
}

// refuseMisspeltGuards lets a file carry keys of its own, but none that was meant for an optional check on trades.
func refuseMisspeltGuards(data []byte) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(data, &fields); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		written := strings.ToLower(strings.NewReplacer("_", "", "-", "", " ", "").Replace(key))
		for stem, guard := range map[string]string{"maxblockage": "maxBlockAgeSeconds", "pricefeed": "priceFeeds", "stocktoken": "stockTokens"} {
			want := strings.ToLower(guard)
			near := len(written) <= len(want)+2 && (strings.HasPrefix(written, stem) || edlib.OSADamerauLevenshteinDistance(written, want) <= 2)
			if near && !strings.EqualFold(key, guard) {
				return fmt.Errorf("the key %q is unknown; expected %s", text.Sanitize(key, 40), guard)
			}
		}
	}
	return nil
}

func (f *profileFile) readURLs(p *Profile) error {
	for i, raw := range f.RPCURLs {
		if _, err := parseURL(raw); err != nil {
			return fmt.Errorf("rpcUrls[%d] %w", i, err)
		}
		p.RPCURLs = append(p.RPCURLs, strings.TrimSpace(raw))
	}
	for _, service := range []struct {
		key, raw string
		into     *string
	}{
		{"sourcifyUrl", f.SourcifyURL, &p.SourcifyURL},
		{"blockscoutUrl", f.BlockscoutURL, &p.BlockscoutURL},
		{"explorerUrl", f.ExplorerURL, &p.ExplorerURL},
	} {
		*service.into = strings.TrimRight(strings.TrimSpace(service.raw), "/")
		if _, err := parseURL(*service.into); err != nil && *service.into != "" {
			return fmt.Errorf("%s %w", service.key, err)
		}
	}
	return nil
}

// parseURL never quotes its input, which may hold a key.
func parseURL(raw string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(raw))
	switch {
	case err == nil && (u.Scheme == "ws" || u.Scheme == "wss"):
		return nil, errors.New("is a WebSocket URL; give the provider's https:// one")
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return nil, errors.New("is not an http:// or https:// URL")
	}
	return u, nil
}

func readContract(slot contractSlot, fields map[string]string) error {
	required := slot.key != "positionManager" && slot.key != "multicall3"
	if fields == nil && !required {
		return nil
	}
	s := section{path: "contracts." + slot.key, fields: fields}
	if fields == nil {
		return fmt.Errorf("%s is missing", s.path)
	}
	s.allow("address", "codehash", "implementation")
	*slot.contract = Contract{
		Address:        readField(&s, "address", text.Address, required),
		Codehash:       readField(&s, "codehash", text.Hash, required),
		Implementation: readField(&s, "implementation", text.Address, false),
	}
	return s.err
}

func readStockTokens(into *StockTokens, fields map[string]string) error {
	s := section{path: "stockTokens", fields: fields}
	s.allow("proxyCodehash", "beacon")
	into.ProxyCodehash = readField(&s, "proxyCodehash", text.Hash, false)
	into.Beacon = readField(&s, "beacon", text.Address, false)
	if s.err == nil && (into.ProxyCodehash == common.Hash{}) != (into.Beacon == common.Address{}) {
		return errors.New("stockTokens needs both proxyCodehash and beacon")
	}
	return s.err
}

func readPriceFeeds(fields map[string]string) (map[common.Address]common.Address, error) {
	if len(fields) == 0 {
		return nil, nil
	}
	feeds := map[common.Address]common.Address{}
	s := section{path: "priceFeeds", fields: fields}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		token, err := text.Address(key)
		if strings.EqualFold(strings.TrimSpace(key), "ETH") {
			token, err = common.Address{}, nil
		}
		if err != nil {
			return nil, fmt.Errorf(`priceFeeds: a key must be "ETH" or a token's address: %w`, err)
		}
		if _, repeated := feeds[token]; repeated {
			return nil, fmt.Errorf("priceFeeds names %s twice", token)
		}
		feeds[token] = readField(&s, key, text.Address, true)
	}
	return feeds, s.err
}

func readRateLimits(fields map[string]float64) (map[string]float64, error) {
	if len(fields) == 0 {
		return nil, nil
	}
	limits := map[string]float64{}
	for host, rate := range fields {
		if strings.ContainsAny(host, "/@?") || rate < 1 { // not quoted: a URL may hold a key
			return nil, errors.New(`rateLimits must map a host, such as "rpc.example.com", to at least 1 request a second`)
		}
		limits[strings.ToLower(strings.TrimSpace(host))] = rate
	}
	return limits, nil
}

// section is one object of the file. It keeps the first error met in it.
type section struct {
	path   string
	fields map[string]string
	err    error
}

// allow refuses other keys: a misspelt one would silently drop a pin.
func (s *section) allow(keys ...string) {
	for _, key := range slices.Sorted(maps.Keys(s.fields)) {
		if s.err == nil && !slices.Contains(keys, key) {
			s.err = fmt.Errorf("%s has the unknown key %q; expected %s", s.path, text.Sanitize(key, 40), strings.Join(keys, ", "))
		}
	}
}

func readField[T comparable](s *section, key string, parse func(string) (T, error), required bool) T {
	var value, zero T
	if raw := s.fields[key]; raw != "" && s.err == nil {
		var err error
		if value, err = parse(raw); err != nil {
			s.err = fmt.Errorf("%s.%s: %w", s.path, key, err)
		}
	}
	if s.err == nil && required && value == zero {
		s.err = fmt.Errorf("%s.%s is missing or zero", s.path, key)
	}
	return value
}
