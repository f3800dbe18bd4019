// Package proxy finds all the code that runs when an address is called, and
// checks cheaply that it is still the same.
package proxy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/internal/text"
)

// The ways in which one contract leads to another. They are stored in pins.
const (
	ViaEIP1967 = "eip1967"
	ViaEIP1822 = "eip1822"
	ViaEIP1167 = "eip1167"
	ViaEIP7702 = "eip7702"
	ViaBeacon  = "beacon"
	ViaSlot    = "custom-slot"
	ViaFixed   = "fixed" // a forwarder to a constant address that is not EIP-1167
	ViaLibrary = "library"
	// BeaconItself marks the contract that is asked for an implementation.
	BeaconItself = "beacon-contract"
	// These two were seen to run in a trace.
	ViaCall         = "call"
	ViaDelegatecall = "delegatecall"
)

// Trace is the code behind an address and the reads that found it. Its JSON is
// stored in pins.
type Trace struct {
	// Links starts with the address itself.
	Links   []Link   `json:"links"`
	Slots   []Slot   `json:"slots,omitempty"`
	Beacons []Beacon `json:"beacons,omitempty"`
	// Path lists the steps from the address to Implementation.
	Path           []string       `json:"path,omitempty"`
	Implementation common.Address `json:"implementation,omitzero"`
	Upgradeable    bool           `json:"upgradeable,omitempty"`
	// Unresolved is the first contract with a DELEGATECALL whose target is unknown.
	Unresolved common.Address `json:"unresolved,omitzero"`
	// Callees are further contracts that were seen to run. The list grows as more are.
	Callees Callees `json:"callees,omitempty"`
	// Empty lists places that held no address, for [Verify] to watch. It is no part of a pin. A slot
	// of unknown layout is watched at offset 0, which most counts, times and amounts do not reach.
	Empty []Pointer `json:"-"`
}

// Link is one contract. Codehash is zero if it has no code.
type Link struct {
	Address  common.Address `json:"address"`
	Codehash common.Hash    `json:"codehash"`
	Size     int            `json:"size"`
	Via      string         `json:"via,omitempty"`
}

// Slot is an address in the storage of the traced contract, where all the
// code behind it runs.
type Slot struct {
	Key   common.Hash    `json:"key"`
	Value common.Address `json:"value"`
}

// Beacon is the answer of a beacon's implementation().
type Beacon struct {
	Address common.Address `json:"address"`
	Answer  common.Address `json:"answer"`
	// Failed is true if the call gave no address, so that Answer is not known.
	Failed bool `json:"failed,omitempty"`
}

// Unread returns an error if a beacon failed, and the code behind it is not known.
func (t Trace) Unread() error {
	for _, beacon := range t.Beacons {
		if beacon.Failed {
			return fmt.Errorf("the beacon %s did not answer implementation()", text.Hex(beacon.Address))
		}
	}
	return nil
}

// Root is the traced address.
func (t Trace) Root() Link { return t.Links[0] }

// HasCode reports whether anything is deployed at the traced address.
func (t Trace) HasCode() bool { return t.Root().Size > 0 }

// IsUnresolved reports whether code may run that the trace does not cover.
func (t Trace) IsUnresolved() bool { return t.Unresolved != common.Address{} }

// Kind spells Path as one word, such as "eip1167>beacon".
func (t Trace) Kind() string { return strings.Join(t.Path, ">") }

// Logic is the contract at the end of the proxies, or the root if there are none.
func (t Trace) Logic() Link {
	if i := t.indexOf(t.Implementation); i >= 0 {
		return t.Links[i]
	}
	return t.Root()
}

func (t Trace) indexOf(address common.Address) int {
	return slices.IndexFunc(t.Links, func(l Link) bool { return l.Address == address })
}

// Fingerprint identifies the code that the bytecode leads to. It leaves out the Callees.
func (t Trace) Fingerprint() common.Hash {
	var parts [][]byte
	for _, l := range t.Links {
		parts = append(parts, l.Address[:], l.Codehash[:])
	}
	for _, s := range t.Slots {
		parts = append(parts, s.Key[:], s.Value[:])
	}
	for _, b := range t.Beacons {
		parts = append(parts, b.Address[:], b.Answer[:])
	}
	return crypto.Keccak256Hash(parts...)
}

// Contracts lists the links and then the callees.
func (t Trace) Contracts() []Link {
	all := slices.Clone(t.Links)
	for _, c := range t.Callees {
		if !slices.Contains(all, c.Link) {
			all = append(all, c.Link)
		}
	}
	return all
}

// Covers reports whether an address is among the links.
func (t Trace) Covers(address common.Address) bool { return t.indexOf(address) >= 0 }

// Runs reports whether an address is among the contracts behind the root.
func (t Trace) Runs(address common.Address) bool { return t.indexOf(address) > 0 }
