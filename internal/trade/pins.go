package trade

import (
	"fmt"
	"strings"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/passport"
)

// pinsFinding judges the profile's contracts, which must match whatever the
// policy says. The Stock Token beacon matters only to a trade that touches one.
func pinsFinding(check passport.Check, touchesStock bool) policy.Finding {
	if len(check.Contracts) == 0 {
		return policy.Fail("the contracts were not read")
	}
	if faults := pinFaults(check, touchesStock); faults != "" {
		return policy.Fail(faults)
	}
	return policy.Pass("every contract that the trade relies on matches its pin")
}

func pinFaults(check passport.Check, touchesStock bool) string {
	var faults []string
	for _, pin := range check.ChangedContracts() {
		if touchesStock || pin.Name != passport.StockTokenBeacon {
			faults = append(faults, describePin(pin))
		}
	}
	return strings.Join(faults, "; ")
}

func describePin(pin passport.Pin) string {
	return fmt.Sprintf("%s at %s is %s: %s", pin.Name, pin.Address, pin.Status, pin.Reason)
}
