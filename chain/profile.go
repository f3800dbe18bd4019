package chain

import (
	_ "embed"
	"fmt"
	"iter"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/text"
)

// maxProfileSize is hundreds of times the size of a real profile.
const maxProfileSize = 1 << 20

//go:embed robinhood.json
var robinhoodJSON []byte

// Profile describes a chain. Its JSON form is the file that [LoadProfile] reads.
type Profile struct {
	Name    string `json:"name"`
	ChainID uint64 `json:"chainId"`
	// StartBlock is at or before the creation of the PoolManager and the v3 factory.
	StartBlock uint64 `json:"startBlock"`
	// RPCURLs are in order of preference.
	RPCURLs []string `json:"rpcUrls"`
	// LogURLs are further endpoints, asked only for logs and past headers. The file has no such field.
	LogURLs []string `json:"-"`
	// RateLimits states the limits of endpoints, by host and in units a second (see
	// [JobStats]). Any other is learnt, which may cost a lockout.
	RateLimits map[string]float64 `json:"rateLimits,omitempty"`
	// SourcifyURL and BlockscoutURL serve verified source code. Empty turns one off.
	SourcifyURL   string `json:"sourcifyUrl"`
	BlockscoutURL string `json:"blockscoutUrl"`
	// ExplorerURL is used for links only, and may be empty.
	ExplorerURL string      `json:"explorerUrl,omitempty"`
	Contracts   Contracts   `json:"contracts"`
	StockTokens StockTokens `json:"stockTokens,omitzero"`
	// PriceFeeds maps a token to its Chainlink USD feed. ETH is the zero address.
	PriceFeeds map[common.Address]common.Address `json:"priceFeeds,omitempty"`
	// MaxBlockAgeSeconds is the limit of [Profile.CheckBlockAge]. Zero means
	// none, for a local chain that makes blocks only on demand.
	MaxBlockAgeSeconds uint32 `json:"maxBlockAgeSeconds,omitempty"`
}

// PriceFeed returns a token's Chainlink USD feed. ETH and WETH share one
// unless each has its own.
func (p *Profile) PriceFeed(token common.Address) (feed common.Address, ok bool) {
	if feed, ok = p.PriceFeeds[token]; ok {
		return feed, true
	}
	switch eth, weth := (common.Address{}), p.Contracts.WETH.Address; token {
	case eth:
		feed, ok = p.PriceFeeds[weth]
	case weth:
		feed, ok = p.PriceFeeds[eth]
	}
	return feed, ok
}

// Contracts are the contracts that Hookline relies on.
type Contracts struct {
	PoolManager     Contract `json:"poolManager"`
	PositionManager Contract `json:"positionManager,omitzero"`
	StateView       Contract `json:"stateView"`
	V4Quoter        Contract `json:"v4Quoter"`
	V3Factory       Contract `json:"v3Factory"`
	V3Quoter        Contract `json:"v3Quoter"`
	UniversalRouter Contract `json:"universalRouter"`
	Permit2         Contract `json:"permit2"`
	WETH            Contract `json:"weth"`
	USDG            Contract `json:"usdg"`
	// Multicall3 is never called. It is named so that it cannot be a recipient: anyone can take what it holds.
	Multicall3 Contract `json:"multicall3,omitzero"`
}

// Contract is an address and the code expected there. A zero field was not given.
type Contract struct {
	Address common.Address `json:"address"`
	// Codehash is the keccak256 of the runtime code.
	Codehash common.Hash `json:"codehash,omitzero"`
	// Implementation is where a proxy must point.
	Implementation common.Address `json:"implementation,omitzero"`
}

// StockTokens identifies genuine Stock Tokens: proxies with exactly this code
// and this beacon. It is zero for a chain that has none.
type StockTokens struct {
	ProxyCodehash common.Hash    `json:"proxyCodehash"`
	Beacon        common.Address `json:"beacon"`
}

// All yields every contract that has an address, under its key in the profile file, in a fixed order.
func (c Contracts) All() iter.Seq2[string, Contract] {
	return func(yield func(string, Contract) bool) {
		for _, slot := range c.slots() {
			if slot.contract.Address != (common.Address{}) && !yield(slot.key, *slot.contract) {
				return
			}
		}
	}
}

type contractSlot struct {
	key      string
	contract *Contract
}

func (c *Contracts) slots() []contractSlot {
	return []contractSlot{
		{"poolManager", &c.PoolManager},
		{"positionManager", &c.PositionManager},
		{"stateView", &c.StateView},
		{"v4Quoter", &c.V4Quoter},
		{"v3Factory", &c.V3Factory},
		{"v3Quoter", &c.V3Quoter},
		{"universalRouter", &c.UniversalRouter},
		{"permit2", &c.Permit2},
		{"multicall3", &c.Multicall3},
		{"weth", &c.WETH},
		{"usdg", &c.USDG},
	}
}

// Robinhood returns the built-in profile of Robinhood Chain. The caller may change its copy.
func Robinhood() *Profile {
	p, err := parseProfile(robinhoodJSON)
	if err != nil {
		panic("the built-in chain profile is broken: " + err.Error())
	}
	return p
}

// LoadProfile reads and checks a profile file.
func LoadProfile(path string) (*Profile, error) {
	data, err := text.ReadFile(path, maxProfileSize)
	if err != nil {
		return nil, fmt.Errorf("chain profile: %w", err)
	}
	p, err := parseProfile(data)
	if err != nil {
		return nil, fmt.Errorf("chain profile %s: %w", path, err)
	}
	return p, nil
}
