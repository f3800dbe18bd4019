package policy

import (
	"fmt"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/token/erc20"
)

// Transfer is everything that the rules look at in a transfer of USDG.
type Transfer struct {
	To                        common.Address
	Size                      USD
	Pins, Balance, Simulation Finding
}

// chainNames are what payments.recipients may call the profile's chain: its id,
// and for Robinhood Chain alone its key in list_chains.
func chainNames(profile *chain.Profile) []string {
	id := fmt.Sprint(profile.ChainID)
	if profile.ChainID == chain.Robinhood().ChainID {
		return []string{"robinhood", id}
	}
	return []string{id}
}

func (p *Policy) checkTransfer(t Transfer, used Usage, profile *chain.Profile) []Rule {
	rules := []Rule{
		p.tokenRule("Sell", erc20.Token{Address: profile.Contracts.USDG.Address, Symbol: "USDG"}),
		sizeRule(RulePerTrade, &t.Size, p.PerTradeUSD, ""),
		dailyRule(RuleDaily, &t.Size, p.DailyUSD, used, ""),
		t.Pins.rule(RulePins, true),
		t.Balance.rule(RuleBalance, true),
		p.simulationRule(t.Simulation, true),
	}
	if p.Payments != nil && p.Payments.Recipients != nil {
		rules = append(rules, p.Payments.recipientRule(RuleRecipient, t.To.Hex(), chainNames(profile)...))
	}
	return rules
}
