// Package bytecode disassembles runtime code and works out where each
// reachable DELEGATECALL gets its target. It does no I/O.
package bytecode

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
)

// The storage slots that the proxy standards set aside.
var (
	SlotImplementation = slotBefore("eip1967.proxy.implementation")
	SlotBeacon         = slotBefore("eip1967.proxy.beacon")
	SlotAdmin          = slotBefore("eip1967.proxy.admin")
	SlotProxiable      = crypto.Keccak256Hash([]byte("PROXIABLE"))
)

func slotBefore(name string) common.Hash {
	slot := crypto.Keccak256Hash([]byte(name)).Big()
	return common.BigToHash(slot.Sub(slot, common.Big1))
}

// Selector is the first four bytes of a call.
type Selector [4]byte

// SelectorOf returns the selector of a signature such as "owner()".
func SelectorOf(signature string) Selector {
	return Selector(crypto.Keccak256([]byte(signature)))
}

// Origin says where a DELEGATECALL's target comes from.
type Origin uint8

// The origins of a target.
const (
	Unknown        Origin = iota // calldata, a mapping, or anything else not followed
	Constant                     // Word holds the address
	Stored                       // Word is the slot that holds the address
	ConstantBeacon               // Word holds the address of a beacon
	StoredBeacon                 // Word is the slot that holds a beacon's address
	Self                         // the contract itself, as in a multicall
	Upgrade                      // unknown, but only after writing an EIP-1967 slot
	Account                      // Word holds the address that an EIP-7702 account points to
)

// Target is the target of a DELEGATECALL or CALLCODE.
type Target struct {
	Origin Origin
	Word   common.Hash
}

// Facts is what the code alone shows.
type Facts struct {
	// Targets is empty if the code cannot run other code as its own.
	Targets      []Target
	Selfdestruct bool
	// Selectors are those that the dispatcher compares with, sorted.
	Selectors []Selector
	// Family is the same for code that differs only in immutables, linked
	// libraries and metadata.
	Family common.Hash
}

var accountPrefix = []byte{0xef, 0x01, 0x00}

// Analyse takes any bytes, and bounded time and memory.
func Analyse(code []byte) Facts {
	switch {
	case len(code) == 0:
		return Facts{}
	case bytes.HasPrefix(code, accountPrefix) && len(code) == len(accountPrefix)+common.AddressLength:
		return Facts{Targets: []Target{{Account, common.BytesToHash(code[len(accountPrefix):])}}}
	case code[0] == accountPrefix[0]:
		// Not EVM code. An Arbitrum Stylus program can delegate out of our sight.
		return Facts{Targets: []Target{{Origin: Unknown}}, Family: crypto.Keccak256Hash(code)}
	}
	facts := Facts{Selectors: Selectors(code), Family: family(code)}
	mayDelegate, mayDestruct := sweep(code)
	if !mayDelegate && !mayDestruct {
		return facts
	}
	flow := follow(code)
	facts.Targets, facts.Selfdestruct = flow.targets, flow.selfdestruct
	if flow.lost {
		facts.Selfdestruct = mayDestruct
		if mayDelegate && !slices.Contains(facts.Targets, Target{}) {
			facts.Targets = append(facts.Targets, Target{})
		}
	}
	return facts
}

// sweep errs on the side of yes: it assumes that every JUMPDEST can be reached.
// It reads the metadata too, because code can be dressed up as metadata.
func sweep(code []byte) (mayDelegate, mayDestruct bool) {
	live := true
	for in := range instructions(code) {
		live = live || in.op == opJumpdest
		if !live {
			continue
		}
		mayDelegate = mayDelegate || in.op == opDelegatecall || in.op == opCallcode
		mayDestruct = mayDestruct || in.op == opSelfdestruct
		live = !halts(in.op) && in.op != opJump
	}
	return mayDelegate, mayDestruct
}

// Selectors finds the dispatcher's "push, compare, push, JUMPI" sequences. It
// stops at INVALID, after which solc puts data such as a factory's child code.
func Selectors(code []byte) []Selector {
	var found []Selector
	var last [4]instruction // oldest first, without DUPs
	for in := range instructions(code) {
		if in.op == opInvalid {
			break
		}
		if in.op >= opDup1 && in.op <= opDup16 {
			continue
		}
		last = [4]instruction{last[1], last[2], last[3], in}
		constant, compare := last[0].data, last[1].op
		isCompare := compare == opEq || compare == opSub || compare == opXor
		// A selector that starts with a zero byte is pushed as three.
		if in.op == opJumpi && len(last[2].data) > 0 && isCompare && (len(constant) == 3 || len(constant) == 4) {
			found = append(found, Selector(common.LeftPadBytes(constant, 4)))
		}
	}
	slices.SortFunc(found, func(a, b Selector) int { return bytes.Compare(a[:], b[:]) })
	return slices.Compact(found)
}

func family(code []byte) common.Hash {
	blanked := slices.Clone(withoutMetadata(code))
	for in := range instructions(blanked) {
		if len(in.data) == common.AddressLength || len(in.data) == common.HashLength {
			clear(in.data)
		}
	}
	return crypto.Keccak256Hash(blanked)
}

// withoutMetadata drops the CBOR map, and its length, that solc appends.
func withoutMetadata(code []byte) []byte {
	if len(code) < 2 {
		return code
	}
	start := len(code) - 2 - int(binary.BigEndian.Uint16(code[len(code)-2:]))
	if start <= 0 || code[start]&0xf8 != 0xa0 {
		return code
	}
	return code[:start]
}
