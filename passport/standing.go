package passport

import "github.com/ethereum/go-ethereum/common"

// Status says how the code at an address compares with its pin.
type Status string

// The statuses of a pin. Only Match means that the address is trusted.
const (
	Match   Status = "match"   // pinned, and the same now
	Changed Status = "changed" // not the code first seen or last accepted
	New     Status = "new"     // seen, but too young or without a passed probe
	NoCode  Status = "no-code" // nothing is deployed there
	// Unread is for a check in which a read failed. It is never stored.
	Unread Status = "unknown"
)

// Pin is the code at one address and the verdict on it.
type Pin struct {
	Address common.Address
	// Name is the profile's key for a contract, StockTokenBeacon for the
	// beacon, and empty for a hook.
	Name   string
	Status Status
	// Reason is one line on why Status is not Match.
	Reason string
	// Cure says what the operator can do about a change. It is empty otherwise.
	Cure string
	// OwnCodeChanged is true if the address's own codehash is not the expected
	// one, and false if a change lies only behind its proxy.
	OwnCodeChanged bool
	// Codehash and Size describe the address's own code when last read.
	// Both are zero if it has none or was never read.
	Codehash common.Hash
	Size     int
	// PinnedCodehash is the address's own codehash at first sight or at the
	// last acceptance.
	PinnedCodehash common.Hash
	// Proxy names each step from the address to Implementation, such as
	// "eip1967" or "eip1167>beacon". Both are zero for plain code.
	Proxy          string
	Implementation common.Address
	// Upgradeable is true if a step, or a facet that swaps run, can be pointed at other code.
	Upgradeable bool
	// Unresolved is true if the code can DELEGATECALL a target that could not
	// be found, so that the pin may not cover all the code that runs.
	Unresolved bool
}

// StockTokenBeacon is the Name of the Stock Token beacon's Pin.
const StockTokenBeacon = "stockTokenBeacon"

// Standing is what the index holds on a hook, as far as a policy needs it.
type Standing struct {
	Pin
	// Score is nil, and Rating empty, until the hook has a passport.
	Score  *int
	Rating Rating
	// TakeBps, ExecutionGapBps and SellBlocked are those of Behavior, and nil
	// when not measured.
	TakeBps         *int
	ExecutionGapBps *int
	SellBlocked     *bool
}

// Check compares live code with its pins.
type Check struct {
	// Contracts holds the profile's contracts, then the Stock Token beacon.
	Contracts []Pin
	// Hooks holds each hook that was asked about.
	Hooks map[common.Address]Pin
	// Pools holds each pool that was asked about, by its id.
	Pools map[common.Hash]PoolStanding
}

// ChangedContracts returns the contracts that do not match their pins.
func (c Check) ChangedContracts() []Pin {
	var changed []Pin
	for _, pin := range c.Contracts {
		if pin.Status != Match {
			changed = append(changed, pin)
		}
	}
	return changed
}
