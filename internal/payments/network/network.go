// Package network gives each chain one key, and records what each provider calls
// it. Which chains are on offer is for the providers to say, at run time.
package network

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hookline/hookline/internal/payments/address"
)

// Network is a chain whose addresses can be checked.
type Network struct {
	Key, Name string
	Format    address.Format
	ChainID   uint64 // EIP-155; zero on other chains
	Coin      string // the native coin's symbol
	Decimals  uint8  // and its decimals
	Aliases
}

// Aliases are the providers' names for a chain. A zero one means that the provider lacks it.
type Aliases struct {
	Relay                   uint64
	Near, Exolix, ChangeNOW string
}

func evm(key, name string, id uint64, coin, near, exolix, changeNOW string) Network {
	return Network{key, name, address.EVM, id, coin, 18, Aliases{id, near, exolix, changeNOW}}
}

var known = []Network{
	evm("robinhood", "Robinhood Chain", 4663, "ETH", "hood", "", ""),
	evm("ethereum", "Ethereum", 1, "ETH", "eth", "ETH", "eth"),
	evm("base", "Base", 8453, "ETH", "base", "BASE", "base"),
	evm("arbitrum", "Arbitrum", 42161, "ETH", "arb", "ARBITRUM", "arbitrum"),
	evm("optimism", "Optimism", 10, "ETH", "op", "OPTIMISM", "op"),
	evm("polygon", "Polygon", 137, "POL", "pol", "MATIC", "matic"),
	evm("bsc", "BNB Chain", 56, "BNB", "bsc", "BSC", "bsc"),
	evm("avalanche", "Avalanche", 43114, "AVAX", "avax", "AVAXC", "avaxc"),
	evm("gnosis", "Gnosis", 100, "xDAI", "gnosis", "", ""),
	evm("berachain", "Berachain", 80094, "BERA", "bera", "", ""),
	evm("monad", "Monad", 143, "MON", "monad", "", "mon"),
	evm("xlayer", "X Layer", 196, "OKB", "xlayer", "", ""),
	evm("plasma", "Plasma", 9745, "XPL", "plasma", "", ""),
	evm("scroll", "Scroll", 534352, "ETH", "scroll", "", ""),
	{"solana", "Solana", address.Solana, 0, "SOL", 9, Aliases{792703809, "sol", "SOL", "sol"}},
	{"bitcoin", "Bitcoin", address.Bitcoin, 0, "BTC", 8, Aliases{8253038, "btc", "BTC", "btc"}},
	{"litecoin", "Litecoin", address.Litecoin, 0, "LTC", 8, Aliases{0, "ltc", "LTC", "ltc"}},
	{"dogecoin", "Dogecoin", address.Dogecoin, 0, "DOGE", 8, Aliases{0, "doge", "DOGE", "doge"}},
	{"tron", "Tron", address.Tron, 0, "TRX", 6, Aliases{728126428, "tron", "TRX", "trx"}},
	{"ton", "TON", address.TON, 0, "TON", 9, Aliases{0, "ton", "TON", "ton"}},
}

// testnets are the EVM test networks that x402 and Robinhood Chain name, and the common others.
var testnets = []uint64{
	46630, 11155111, 84532, 80002, 43113, 11124, 1328, 10143, 2201, 324705682, 421614,
	11142220, 31611, 72344, 181228, 51, 5042002, 11155420, 97, 17000, 560048, 31337,
}

// IsTestnet reports whether an EIP-155 id is that of a known test network.
func IsTestnet(chainID uint64) bool { return slices.Contains(testnets, chainID) }

// Find returns the first known network that matches.
func Find(match func(Network) bool) (Network, bool) {
	if i := slices.IndexFunc(known, match); i >= 0 {
		return known[i], true
	}
	return Network{}, false
}

// Named returns the known network that answers to name.
func Named(name string) (Network, bool) {
	return Find(func(n Network) bool { return n.Is(name) })
}

// Is reports whether name is the network's key, its name, NEAR's short name for
// it or, on an EVM chain, its id as "8453" or "eip155:8453".
func (n Network) Is(name string) bool {
	name = strings.ToLower(strings.TrimSpace(name))
	if id, err := strconv.ParseUint(strings.TrimPrefix(name, "eip155:"), 10, 64); err == nil {
		return id != 0 && id == n.ChainID
	}
	return name != "" && (name == n.Key || name == n.Near || name == strings.ToLower(n.Name))
}

// renamed are the coins that services list under a second symbol.
var renamed = map[string]string{"TON": "GRAM", "POL": "MATIC"}

// CoinSymbols are those that the native coin goes by.
func (n Network) CoinSymbols() []string {
	if other, ok := renamed[n.Coin]; ok {
		return []string{n.Coin, other}
	}
	return []string{n.Coin}
}

// IsCoin reports whether symbol is one of them.
func (n Network) IsCoin(symbol string) bool {
	return symbol != "" && slices.ContainsFunc(n.CoinSymbols(), func(s string) bool { return strings.EqualFold(s, symbol) })
}

// VM is the kind of machine that the chain runs, in Relay's words.
func (n Network) VM() string {
	switch n.Format {
	case address.EVM:
		return "evm"
	case address.Solana:
		return "svm"
	case address.Tron:
		return "tvm"
	case address.TON:
		return "tonvm"
	}
	return "bvm"
}
