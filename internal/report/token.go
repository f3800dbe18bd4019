package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport"
)

// WriteTokenPassport prints a token's passport as a page for a person.
func WriteTokenPassport(w io.Writer, p *passport.TokenPassport) error {
	var head, pools facts
	head.add("Token", p.Address)
	head.add("Name", listed([]string{text.Sanitize(p.Symbol, maxName), text.Sanitize(p.Name, maxName)}, ""))
	head.add("Risk", fmt.Sprintf("%s, score %d of 100", p.Risk.Rating, p.Risk.Score))
	head.add("Result", p.Summary)
	head.add("Read at", fmt.Sprintf("block %d, %s", p.BlockNumber, p.GeneratedAt))
	for _, pool := range p.Pools {
		pools.add("Pool", listed([]string{
			pool.PoolID + " " + pool.Protocol, "fee " + pool.Fee, when(pool.Hook != nil, "hook "+orZero(pool.Hook)),
			strings.TrimSuffix(string(pool.Verdict)+": "+pool.Reason, ": "), when(pool.Sellable != nil && !*pool.Sellable, "no sale went through"),
		}, ""))
	}

	var page strings.Builder
	writeFacts(&page, "", head)
	writeFacts(&page, "Findings", findings(p.Risk.Rules))
	for _, section := range TokenSections(p) {
		writeFacts(&page, section.Title, section.Facts)
	}
	writeFacts(&page, "Pools", pools)
	page.WriteString("\nA passport shows what happened in a simulation. It is no audit, and no advice to buy.\n")
	_, err := io.WriteString(w, page.String())
	return err
}

// Section is facts under a title.
type Section struct {
	Title string
	Facts []Fact
}

// TokenSections is the body of a token's passport, in the terminal and on its page.
func TokenSections(p *passport.TokenPassport) []Section {
	return []Section{{"Measured", tokenTradeFacts(p)}, {"What its controllers can do", tokenPowerFacts(p)}, {"Market", tokenMarketFacts(p)}}
}

// tokenTradeFacts is what buying and selling showed.
func tokenTradeFacts(p *passport.TokenPassport) []Fact {
	var f facts
	if p.Sellable == nil {
		f.add("Sellable", "could not be tested")
		return f
	}
	f.add("Sellable", verdict(p.Sellable, "yes", "no"))
	if p.TestedUSD != nil {
		f.add("Tested with", fmt.Sprintf("$%.2f", *p.TestedUSD))
	}
	f.add("Buy tax", Take(p.BuyTaxBps))
	f.add("Sell tax", Take(p.SellTaxBps))
	f.add("Round trip", Take(p.RoundTripBps))
	f.add("Cooldown", when(p.CooldownSeconds > 0, time.Duration(p.CooldownSeconds*float64(time.Second)).String()))
	for _, depth := range p.Depth {
		whole, _, _ := strings.Cut(depth.Amount, ".")
		amount := whole + " tokens can be sold"
		if depth.USD != nil {
			amount = fmt.Sprintf("$%s can be sold", Count(int64(*depth.USD)))
		}
		f.add(fmt.Sprintf("Within %d%%", depth.WithinPct), amount)
	}
	return f
}

// tokenPowerFacts is what the token's controllers can do.
func tokenPowerFacts(p *passport.TokenPassport) []Fact {
	var f facts
	for _, power := range p.Powers {
		who := map[string]string{"role": "a member of a role", "anyone": "anyone"}[power.Kind]
		if power.Controller != nil {
			who = fmt.Sprintf("%s (%s)", *power.Controller, power.Kind)
		}
		f.add("Can "+power.Power, who+when(power.MaxTaxBps > 0, ", up to "+Percent(power.MaxTaxBps)))
	}
	switch {
	case !p.PowersComplete:
		f.add("Not tested", "some powers, since no holder could sell or not every function could be tried")
	case len(f) == 0:
		f.add("Powers", "none found")
	}
	return f
}

// tokenMarketFacts is the token's age, use and identity.
func tokenMarketFacts(p *passport.TokenPassport) []Fact {
	var f facts
	f.add("Identity", when(p.Genuine, "genuine")+when(p.Impostor, "an impostor of "+orZero(p.Imitates)))
	if first := p.Activity.FirstTime; first != nil {
		f.add("First pool", time.Unix(int64(*first), 0).UTC().Format("2006-01-02 15:04 UTC"))
	}
	f.add("In 24 hours", Plural(p.Activity.Buys24h, "purchase")+", "+Plural(p.Activity.Sells24h, "sale"))
	f.add("Indexed", Plural(p.Activity.PoolCount, "pool"))
	return f
}
