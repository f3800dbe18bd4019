package proxy

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport/internal/bytecode"
)

// maxTargets bounds what one address can make every recheck read. Code with
// more is unresolved.
const maxTargets = 16

// Resolution is a Trace and what else was learnt on the way.
type Resolution struct {
	Trace
	// Facts holds the analysis of each link that runs as the traced address.
	Facts map[common.Address]bytecode.Facts
	// Standard holds the four standard slots, whether the code reads them or not.
	Standard map[common.Hash]common.Address
}

// Conflicts returns the addresses in the standard slots if those disagree with
// each other, or name code that the contract does not run.
func (r Resolution) Conflicts() []common.Address {
	var named []common.Address
	decoy := false
	for _, slot := range pointerSlots {
		if a := r.Standard[slot]; a != (common.Address{}) && !slices.Contains(named, a) {
			named = append(named, a)
			decoy = decoy || r.indexOf(a) < 0
		}
	}
	// Nested proxies use several slots in earnest, one for each step.
	if decoy || len(named) > len(r.Path) {
		return named
	}
	return nil
}

var pointerSlots = []common.Hash{bytecode.SlotImplementation, bytecode.SlotBeacon, bytecode.SlotProxiable}

// Resolve traces an address. Any failed read fails it: an error is never taken
// for an empty account or slot. Concurrent calls on one block share their requests.
func Resolve(ctx context.Context, state *evm.State, address common.Address) (Resolution, error) {
	return resolve(ctx, state, address, false)
}

// ResolveBeacon traces a beacon and the implementation that it names.
func ResolveBeacon(ctx context.Context, state *evm.State, address common.Address) (Resolution, error) {
	return resolve(ctx, state, address, true)
}

type resolver struct {
	state    *evm.State
	root     common.Address
	found    Resolution
	followed int
}

func resolve(ctx context.Context, state *evm.State, root common.Address, isBeacon bool) (Resolution, error) {
	r := &resolver{state: state.Fork(), root: root}
	r.found.Facts, r.found.Standard = map[common.Address]bytecode.Facts{}, map[common.Hash]common.Address{}
	if err := r.start(ctx, isBeacon); err != nil {
		return Resolution{}, fmt.Errorf("read the code of %s: %w", text.Hex(root), err)
	}
	return r.found, nil
}

func (r *resolver) start(ctx context.Context, isBeacon bool) error {
	standard := append([]common.Hash{bytecode.SlotAdmin}, pointerSlots...)
	if err := r.state.Load(ctx, map[common.Address][]common.Hash{r.root: standard}); err != nil {
		return err
	}
	for _, slot := range standard {
		word, err := r.state.Storage(ctx, r.root, slot)
		if err != nil {
			return err
		}
		r.found.Standard[slot] = common.BytesToAddress(word[:])
	}
	code, err := r.fetch(ctx, r.root, "")
	if err != nil {
		return err
	}
	if err := r.inspect(ctx, r.root, code, true); err != nil || !isBeacon || len(code) == 0 {
		return err
	}
	implementation, err := r.askBeacon(ctx, r.root)
	if err != nil || implementation == (common.Address{}) {
		return err
	}
	r.found.Path, r.found.Implementation, r.found.Upgradeable = []string{ViaBeacon}, implementation, true
	_, err = r.fetch(ctx, implementation, ViaBeacon) // it runs in each token's storage, not the beacon's
	return err
}

func linkOf(address common.Address, code []byte, via string) Link {
	link := Link{Address: address, Size: len(code), Via: via}
	if len(code) > 0 {
		link.Codehash = crypto.Keccak256Hash(code)
	}
	return link
}

func (r *resolver) fetch(ctx context.Context, address common.Address, via string) ([]byte, error) {
	code, err := r.state.Code(ctx, address)
	if err == nil && !r.found.Covers(address) {
		r.found.Links = append(r.found.Links, linkOf(address, code, via))
	}
	return code, err
}

// inspect follows every DELEGATECALL of some code. While onPath holds, the code
// was reached through proxies alone, so that its first proxy target extends Path.
func (r *resolver) inspect(ctx context.Context, address common.Address, code []byte, onPath bool) error {
	facts := bytecode.Analyse(code)
	r.found.Facts[address] = facts
	for _, target := range r.targets(address, facts) {
		next, via, err := r.locate(ctx, target)
		if err != nil {
			return err
		}
		if via == "" {
			via = constantVia(code, facts)
		}
		if _, done := r.found.Facts[next]; done || next == (common.Address{}) {
			continue
		}
		extends := onPath && via != ViaLibrary
		if extends {
			r.found.Path, r.found.Implementation, onPath = append(r.found.Path, via), next, false
		}
		nextCode, err := r.fetch(ctx, next, via)
		if err != nil {
			return err
		}
		if err := r.inspect(ctx, next, nextCode, extends); err != nil {
			return err
		}
	}
	return nil
}

// targets returns those that can be followed, and notes any that cannot.
func (r *resolver) targets(address common.Address, facts bytecode.Facts) []bytecode.Target {
	var targets []bytecode.Target
	unresolved, upgrades, mutable := false, false, r.found.Upgradeable
	for _, target := range facts.Targets {
		switch {
		case target.Origin == bytecode.Self:
		case target.Origin == bytecode.Upgrade:
			upgrades = true
		case target.Origin == bytecode.Unknown, r.followed >= maxTargets:
			unresolved = true
		default:
			r.followed++
			mutable = mutable || target.Origin != bytecode.Constant
			targets = append(targets, target)
		}
	}
	r.found.Upgradeable = mutable
	// An upgrade function explains its DELEGATECALL only behind a proxy that it can upgrade.
	if (unresolved || upgrades && !mutable) && !r.found.IsUnresolved() {
		r.found.Unresolved = address
		// The standard slots are the best guess at where the target is kept.
		targets = append(targets,
			bytecode.Target{Origin: bytecode.Stored, Word: bytecode.SlotImplementation},
			bytecode.Target{Origin: bytecode.StoredBeacon, Word: bytecode.SlotBeacon},
			bytecode.Target{Origin: bytecode.Stored, Word: bytecode.SlotProxiable})
	}
	return targets
}

// locate turns a target into an address. The way there is "" for a constant.
func (r *resolver) locate(ctx context.Context, target bytecode.Target) (address common.Address, via string, err error) {
	address = common.BytesToAddress(target.Word[:])
	if target.Origin == bytecode.Stored || target.Origin == bytecode.StoredBeacon {
		if address, err = r.readSlot(ctx, target.Word); err != nil || address == (common.Address{}) {
			return address, ViaSlot, err
		}
		r.found.Upgradeable = true
	}
	switch target.Origin {
	case bytecode.Account:
		return address, ViaEIP7702, nil
	case bytecode.Stored:
		return address, slotVia(target.Word), nil
	case bytecode.ConstantBeacon, bytecode.StoredBeacon:
		if _, err := r.fetch(ctx, address, BeaconItself); err != nil {
			return address, "", err
		}
		address, err = r.askBeacon(ctx, address)
		return address, ViaBeacon, err
	}
	return address, "", nil
}

func slotVia(slot common.Hash) string {
	switch slot {
	case bytecode.SlotImplementation:
		return ViaEIP1967
	case bytecode.SlotProxiable:
		return ViaEIP1822
	}
	return ViaSlot
}

// The code before the address in an EIP-1167 clone, and in its PUSH0 form, ERC-7511.
var clonePrefixes = [][]byte{common.FromHex("363d3d373d3d3d363d"), common.FromHex("365f5f375f5f365f")}

// constantVia tells a shell that forwards everything from code that calls a library.
func constantVia(code []byte, facts bytecode.Facts) string {
	const largestShell = 1024
	switch {
	case slices.ContainsFunc(clonePrefixes, func(prefix []byte) bool { return bytes.HasPrefix(code, prefix) }):
		return ViaEIP1167
	case len(facts.Selectors) == 0 && len(code) <= largestShell:
		return ViaFixed
	}
	return ViaLibrary
}

func (r *resolver) readSlot(ctx context.Context, key common.Hash) (common.Address, error) {
	word, err := r.state.Storage(ctx, r.root, key)
	slot := Slot{key, common.BytesToAddress(word[:])}
	if !slices.Contains(r.found.Slots, slot) {
		r.found.Slots = append(r.found.Slots, slot)
	}
	return slot.Value, err
}

var getImplementation = bytecode.SelectorOf("implementation()")

// askBeacon calls as the proxy: a beacon can give everyone else another answer.
func (r *resolver) askBeacon(ctx context.Context, beacon common.Address) (common.Address, error) {
	output, ok, err := Call(ctx, r.state, r.root, beacon, getImplementation[:])
	found := beaconOf(beacon, output, ok)
	if !slices.Contains(r.found.Beacons, found) {
		r.found.Beacons = append(r.found.Beacons, found)
	}
	return found.Answer, err
}

func beaconOf(address common.Address, output []byte, ok bool) Beacon {
	if !ok || len(output) < common.HashLength {
		return Beacon{Address: address, Failed: true}
	}
	return Beacon{Address: address, Answer: common.BytesToAddress(output[:common.HashLength])}
}

// Call runs a getter locally, or on the node if it cannot run here, and reports whether it returned.
func Call(ctx context.Context, state *evm.State, from, to common.Address, data []byte) (output []byte, ok bool, err error) {
	tx := evm.Tx{From: from, To: &to, Data: data, Gas: evm.DefaultGas}
	result, err := state.Call(ctx, tx)
	if evm.CannotRun(err) {
		result, err = state.CallOnNode(ctx, tx)
	}
	return result.Output, err == nil && result.Revert == nil, err
}
