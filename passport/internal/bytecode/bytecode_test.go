package bytecode

import (
	"bytes"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
)

// program reads hex with spaces in it.
func program(parts ...string) []byte {
	return common.FromHex(strings.ReplaceAll(strings.Join(parts, ""), " ", ""))
}

// delegateTo makes a DELEGATECALL to whatever the code leaves on the stack.
func delegateTo(target string) string { return "5f5f5f5f" + target + "5a f4 50" }

const (
	address = "00000000000000000000000000000000000000aa"
	mask    = "73" + "ffffffffffffffffffffffffffffffffffffffff"
	// askBeacon wants the beacon's address after it, and then readAnswer.
	askBeacon  = "635c60da1b 60e01b 5f52 6020 5f 6004 5f"
	readAnswer = "5a fa 50"
)

func word(n byte) common.Hash { return common.Hash{31: n} }

var programs = []struct {
	name         string
	code         []byte
	targets      []Target
	selfdestruct bool
}{
	{name: "opcodes in push data", code: program("63 f4ff f2ff 00")},
	{name: "a push cut short", code: program("7f f4ff")},
	{name: "opcodes in metadata", code: program("00 fe a2 5bf4 5bff 0005")},
	{name: "a branch that is never taken", code: program("5f 6005 57 00 5b 5f ff")},
	{name: "code dressed as metadata", code: program("6005 56 fe a2 5b 5f ff 0004"), selfdestruct: true},
	{name: "a computed jump", code: program("5f35 56 5b", delegateTo("73"+address), "5f ff"), targets: []Target{{}}, selfdestruct: true},
	{name: "a constant", code: program(delegateTo("73" + address)), targets: []Target{{Constant, word(0xaa)}}},
	{name: "CALLCODE", code: program("5f5f5f5f5f 60aa 5a f2"), targets: []Target{{Constant, word(0xaa)}}},
	{name: "itself", code: program(delegateTo("30")), targets: []Target{{Origin: Self}}},
	{name: "calldata", code: program(delegateTo("5f35")), targets: []Target{{}}},
	{name: "a masked slot", code: program(delegateTo("6001 6008 03 54" + mask + "16")), targets: []Target{{Stored, word(7)}}},
	{name: "a slot under too narrow a mask", code: program(delegateTo("6007 54 60ff 16")), targets: []Target{{}}},
	{name: "a slot packed at an offset", code: program(delegateTo("6007 54 6008 1c")), targets: []Target{{}}},
	{name: "a mapping", code: program(delegateTo("6040 5f 20 54")), targets: []Target{{}}},
	{
		name:    "a slot copied from the code's data",
		code:    program(delegateTo("6020 6014 5f 39 5f 51 54"), "00 00 00 fe", word(9).Hex()[2:]),
		targets: []Target{{Stored, word(9)}},
	},
	{name: "a beacon in a slot", code: program(askBeacon, "6007 54", readAnswer, delegateTo("5f51")), targets: []Target{{StoredBeacon, word(7)}}},
	{name: "a constant beacon", code: program(askBeacon, "60aa", readAnswer, delegateTo("5f51")), targets: []Target{{ConstantBeacon, word(0xaa)}}},
	{name: "the answer to another question", code: program("5f5f5f5f 60aa", readAnswer, delegateTo("5f51")), targets: []Target{{}}},
	{name: "an upgrade", code: program("5f35 7f", SlotImplementation.Hex()[2:], "55", delegateTo("5f35")), targets: []Target{{Origin: Upgrade}}},
	{
		name:    "a slot that a loop counts up",
		code:    program("5f 5b", delegateTo("84 54"), "6001 01 34 6001 57"),
		targets: []Target{{Stored, word(0)}, {}},
	},
	{name: "an EIP-7702 account", code: program("ef0100", address), targets: []Target{{Account, word(0xaa)}}},
	{name: "a Stylus program", code: program("eff000 0061736d"), targets: []Target{{}}},
}

func TestAnalyse(t *testing.T) {
	for _, p := range programs {
		facts := Analyse(p.code)
		assert.Equal(t, p.targets, facts.Targets, p.name)
		assert.Equal(t, p.selfdestruct, facts.Selfdestruct, p.name)
	}
}

func TestCodePastTheBudgetIsUnresolved(t *testing.T) {
	// Each call doubles the paths, and with no JUMPDEST they never merge.
	code := program(strings.Repeat("5f5f5f5f5f5f fa", 200), delegateTo("60aa"))
	assert.Contains(t, Analyse(code).Targets, Target{})
	assert.Less(t, follow(code).spent, 2*flowBudget)
}

func TestSelectors(t *testing.T) {
	code := program(
		"80 638da5cb5b 14 610100 57", // the usual form
		"6300abcdef 81 03 6010 57",   // the last of a dispatcher
		"80 62fdd58e 14 610100 57",   // with a leading zero
		"80 63aaaaaaaa 11 610100 57", // a binary search's pivot
		"63bbbbbbbb 60e0 1b",         // a call to another contract
		"fe 80 63cccccccc 14 610100 57",
	)
	assert.Equal(t, []Selector{{0, 0xab, 0xcd, 0xef}, {0, 0xfd, 0xd5, 0x8e}, SelectorOf("owner()")}, Analyse(code).Selectors)
}

func TestFamilyIgnoresImmutablesAndMetadata(t *testing.T) {
	build := func(immutable byte, op, metadata string) common.Hash {
		return Analyse(program("7f", word(immutable).Hex()[2:], op, "fe a1", metadata, "0003")).Family
	}
	assert.Equal(t, build(1, "50", "1111"), build(2, "50", "2222"))
	assert.NotEqual(t, build(1, "50", "1111"), build(1, "54", "1111"))
}

func TestStandardSlots(t *testing.T) {
	assert.Equal(t, "0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc", SlotImplementation.Hex())
	assert.Equal(t, "0xa3f0ad74e5423aebfd80d3ef4346578335a9a72aeaee59ff6cb3582b35133d50", SlotBeacon.Hex())
}

func TestPrivilegeGroup(t *testing.T) {
	for signature, group := range map[string]string{
		"upgradeToAndCall(address,bytes)": "upgrade", "setSellTax(uint256)": "fees", "addToBlacklist(address)": "access",
		"setTradingEnabled(bool)": "pause", "rescueETH()": "withdraw", "setOracle(address)": "settings",
		"settle()": "", "setApprovalForAll(address,bool)": "", "withdraw(uint256)": "", "afterSwap(address)": "",
	} {
		assert.Equal(t, group, PrivilegeGroup(signature), signature)
	}
	for _, signature := range wellKnown {
		assert.NotEmpty(t, PrivilegeGroup(signature), signature)
	}
}

func FuzzAnalyse(f *testing.F) {
	for _, p := range programs {
		f.Add(p.code)
	}
	f.Fuzz(func(t *testing.T, code []byte) {
		before := bytes.Clone(code)
		facts := Analyse(code)
		assert.Equal(t, before, code)
		assert.True(t, !facts.Selfdestruct || bytes.IndexByte(code, opSelfdestruct) >= 0)
	})
}
