package trade

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/passport"
)

// pinsFinding judges the profile's contracts, which must match whatever the policy says.
func (s *Service) pinsFinding(check passport.Check, tokens []erc20.Token) policy.Finding {
	if len(check.Contracts) == 0 {
		return policy.Fail("the contracts were not read")
	}
	if faults := s.pinFaults(check, tokens); faults != "" {
		return policy.Fail(faults)
	}
	return policy.Pass("every contract that the trade relies on matches its pin")
}

// pinFaults names the changes that stop a trade which touches these tokens or is priced by them.
func (s *Service) pinFaults(check passport.Check, tokens []erc20.Token) string {
	var faults []string
	for _, pin := range check.ChangedContracts() {
		if s.stopsAll(pin) || slices.ContainsFunc(tokens, func(token erc20.Token) bool { return s.runs(token, pin) }) {
			faults = append(faults, describePin(pin))
		}
	}
	return strings.Join(faults, "; ")
}

// stopsAll is false only for a change behind the proxy of a token.
func (s *Service) stopsAll(pin passport.Pin) bool {
	return pin.OwnCodeChanged || pin.Name != passport.StockTokenBeacon && !s.isCash(pin.Address)
}

// runs reports whether a token runs a pin's code. One that is not known may be a Stock Token.
func (s *Service) runs(token erc20.Token, pin passport.Pin) bool {
	if pin.Name == passport.StockTokenBeacon {
		return token.IsStock || !token.IsToken && !s.isCash(token.Address)
	}
	return token.Address == pin.Address
}

// avoids reports whether the search should keep off a token, so that a trade
// which does not need it goes ahead.
func (s *Service) avoids(t *priced, address common.Address) bool {
	if address == t.in.Address || address == t.out.Address {
		return false
	}
	// Without a feed, the pools of USDG are what sizes any trade.
	if address == s.cfg.Profile.Contracts.USDG.Address && t.feeds[ether].usd == 0 {
		return false
	}
	return t.stocks[address].paused() || slices.ContainsFunc(t.pins.ChangedContracts(), func(pin passport.Pin) bool {
		return !s.stopsAll(pin) && s.runs(t.token(address), pin)
	})
}

func describePin(pin passport.Pin) string {
	return fmt.Sprintf("%s at %s is %s: %s", pin.Name, pin.Address, pin.Status, withCure(pin))
}

func withCure(pin passport.Pin) string {
	if pin.Cure == "" {
		return pin.Reason
	}
	return pin.Reason + "; to trade again, " + pin.Cure
}
