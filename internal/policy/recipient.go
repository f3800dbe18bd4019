package policy

import (
	"fmt"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
)

// CheckRecipient refuses an address that would not keep what a swap pays it.
// The router reads 1 as its caller and 2 as itself, and anyone may take what
// the router holds.
func CheckRecipient(address common.Address, profile *chain.Profile) error {
	switch address {
	case common.Address{}:
		return fmt.Errorf("%s is the zero address", address)
	case routerCaller, routerSelf:
		return fmt.Errorf("%s is a placeholder to the router, not a wallet", address)
	}
	for name, contract := range profile.Contracts.All() {
		if contract.Address == address {
			return fmt.Errorf("%s is the %s contract, not a wallet", address, name)
		}
	}
	return nil
}

// The router's placeholders for a recipient.
var (
	routerCaller = common.Address{19: 1}
	routerSelf   = common.Address{19: 2}
)
