package x402

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/hookline/hookline/internal/payments/network"
	"github.com/hookline/hookline/internal/text"
)

// ErrTestnet marks an option on a test network, whose coins no real money should buy.
var ErrTestnet = errors.New("is a testnet: use a faucet, not real funds")

// evmNames are the EVM mainnets of version 1, which uses names where version 2 uses CAIP-2.
var evmNames = map[string]uint64{
	"ethereum": 1, "base": 8453, "polygon": 137, "avalanche": 43114, "abstract": 2741,
	"iotex": 4689, "sei": 1329, "peaq": 3338, "story": 1514, "educhain": 41923,
	"megaeth": 4326, "monad": 143, "stable": 988, "celo": 42220, "flare": 14,
}

const solanaMainnet = "solana:5eykt4UsFv8P8NJdTREpY1vzqKqZKvdp"

var testnetName = regexp.MustCompile(`(^|[-:])(sepolia|testnet|devnet|amoy|fuji)$|^solana:(EtWTRABZaYq6iMfeYKouRu166VU2xqa1|4uhcVJyU9pJkvQyS88uRDiswHXSCkY3z)$`)

func chainOf(name string) (string, error) {
	id := evmNames[name]
	if digits, ok := strings.CutPrefix(name, "eip155:"); ok {
		if parsed, err := strconv.ParseUint(digits, 10, 64); err == nil {
			id = parsed
		}
	}
	switch {
	case testnetName.MatchString(name) || network.IsTestnet(id):
		return "", fmt.Errorf("network %q %w", text.Sanitize(name, 48), ErrTestnet)
	case name == "solana" || name == solanaMainnet:
		return "solana", nil
	case id != 0:
		return fmt.Sprintf("eip155:%d", id), nil
	}
	return "", fmt.Errorf("network %q is not a known mainnet", text.Sanitize(name, 48))
}
