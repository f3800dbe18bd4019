package bytecode

import (
	"regexp"
	"strings"
)

// groups sorts function names by the power that they suggest. The first match wins.
var groups = []struct {
	name    string
	pattern *regexp.Regexp
}{
	{"upgrade", regexp.MustCompile(`^upgrade|^diamondcut|^(set|change|update).*(implementation|beacon|logic)`)},
	{"ownership", regexp.MustCompile(`^(transfer|accept|renounce)ownership|^(grant|revoke)role|^(set|change|transfer)(owner|admin)`)},
	{"pause", regexp.MustCompile(`^(un)?pause|^(set|toggle|enable|disable|open|close).*(pause|trading|swaps?enabled)|^halt`)},
	{"access", regexp.MustCompile(`(black|white|allow|deny|block)list|^(un)?(freeze|ban)$|^set(blocked|allowed|bots?)$`)},
	{"fees", regexp.MustCompile(`^(set|update|change).*(fee|tax)`)},
	{"withdraw", regexp.MustCompile(`^(rescue|sweep|recover|drain|emergencywithdraw|withdrawall|withdrawfees)`)},
	{"execute", regexp.MustCompile(`^(execute|exec|call|delegatecall)$`)},
	{"settings", regexp.MustCompile(`^(set|configure)`)},
}

// everyday are setters that token standards give to every user.
var everyday = map[string]bool{"setapprovalforall": true, "setoperator": true}

// PrivilegeGroup returns the kind of power that a state-changing function's
// name suggests, or "". Who may call it is not visible in a name.
func PrivilegeGroup(signature string) string {
	name, _, _ := strings.Cut(strings.ToLower(signature), "(")
	if everyday[name] || strings.HasPrefix(name, "settle") {
		return ""
	}
	for _, group := range groups {
		if group.pattern.MatchString(name) {
			return group.name
		}
	}
	return ""
}

// wellKnown gives the privileged functions that can be told by selector alone.
var wellKnown = func() map[Selector]string {
	known := map[Selector]string{}
	for signature := range strings.FieldsSeq(`
		upgradeTo(address) upgradeToAndCall(address,bytes) setImplementation(address) upgrade(address)
		transferOwnership(address) setOwner(address) changeAdmin(address) setAdmin(address) grantRole(bytes32,address)
		pause() unpause() setPaused(bool) setTradingEnabled(bool) enableTrading()
		blacklist(address) setBlacklist(address,bool) setWhitelist(address,bool) setAllowlist(address,bool)
		setBlocked(address,bool) addToBlacklist(address) addToWhitelist(address)
		setFee(uint16) setFee(uint24) setFee(uint256) setFeeBps(uint16) setFeeBps(uint24) setFeeBps(uint256)
		setFees(uint256,uint256) setTax(uint256) setTaxes(uint256,uint256) updateFee(uint24) updateFee(uint256)
		setFeeRecipient(address) setProtocolFee(uint256)
		sweep(address) sweep(address,address) rescueTokens(address,uint256) rescueTokens(address,address,uint256)
		rescueETH() recoverERC20(address,uint256) emergencyWithdraw() emergencyWithdraw(address) withdrawFees(address)
		execute(address,bytes) execute(address,uint256,bytes)`) {
		known[SelectorOf(signature)] = signature
	}
	return known
}()

// KnownSignatures names the well-known privileged functions among the selectors.
func KnownSignatures(selectors []Selector) []string {
	var signatures []string
	for _, selector := range selectors {
		if signature, ok := wellKnown[selector]; ok {
			signatures = append(signatures, signature)
		}
	}
	return signatures
}
