package passport

import (
	"fmt"
	"math"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/passport/internal/privilege"
	"github.com/hookline/hookline/passport/internal/resale"
	"github.com/hookline/hookline/passport/internal/score"
	"github.com/hookline/hookline/passport/internal/swap"
	"github.com/hookline/hookline/uniswap"
)

const tokenPassportVersion = 1

func (e *tokenEvidence) passport(profile *chain.Profile, now time.Time) *TokenPassport {
	p := &TokenPassport{
		Version: tokenPassportVersion, GeneratedAt: now.UTC().Format(time.RFC3339), ChainID: profile.ChainID,
		Address: text.Hex(e.Address), Symbol: e.Symbol, Name: e.Name, BlockNumber: e.head.Number, BlockTime: e.head.Time,
		Depth: []TokenDepth{}, Powers: e.listPowers(), PowersComplete: e.control.Complete(), Pools: e.listPools(),
		Genuine: e.genuine, Impostor: e.imitates != nil,
		Activity: TokenActivity{Buys24h: e.use.Buys, Sells24h: e.use.Sells, PoolCount: e.poolCount},
	}
	if e.imitates != nil {
		p.Imitates = new(text.Hex(e.imitates.Address))
	}
	if first := e.first; first.Time > 0 {
		p.Activity.FirstBlock, p.Activity.FirstTime, p.Activity.AgeSeconds = &first.Number, &first.Time, new(e.head.Time-min(first.Time, e.head.Time))
	}
	r := e.report()
	p.Sellable, p.Summary = sellable(r), summary(r)
	if r.Bought != nil {
		p.BuyTaxBps, p.TestedUSD = new(inBps(r.BuyTax)), dollars(r.Paid, e.lead.usd)
	}
	if r.Sold || r.SellTax > 0 {
		p.SellTaxBps = new(inBps(r.SellTax))
	}
	if r.Verdict == resale.Sellable {
		p.RoundTripBps, p.CooldownSeconds = new(inBps(r.Cost)), r.Wait.Seconds()
		for i, amount := range depthOf(e.lead, e.pools) {
			p.Depth = append(p.Depth, TokenDepth{depthPcts[i], units.Format(amount, e.Decimals), dollars(amount, e.lead.price())})
		}
	}
	points, rating, fired := score.AssessToken(e.facts(p))
	p.Risk = Risk{Score: points, Rating: Rating(rating), Rules: []Rule{}}
	for _, rule := range fired {
		p.Risk.Rules = append(p.Risk.Rules, Rule(rule))
	}
	return p
}

func (e *tokenEvidence) report() resale.Report {
	switch {
	case !e.IsToken:
		return resale.Report{Reason: e.Problem}
	case e.lead == nil:
		return resale.Report{Reason: "the index knows no pool in which to buy it"}
	}
	return e.lead.report
}

func summary(r resale.Report) string {
	switch r.Verdict {
	case resale.Untested:
		return "It could not be tested: " + r.Reason + "."
	case resale.Unsellable:
		return "It cannot be sold after a purchase: " + r.Reason + "."
	}
	line := "It can be sold, and a round trip costs " + resale.Percent(r.Cost)
	if inBps(r.SellTax) > 0 {
		line += "; sales are taxed up to " + resale.Percent(r.SellTax)
	}
	if r.Caveat != "" {
		line += "; " + r.Caveat
	}
	return line + "."
}

func inBps(fraction float64) int { return int(math.Round(fraction * 1e4)) }

func dollars(amount *big.Int, price float64) *float64 {
	if price <= 0 {
		return nil
	}
	return new(math.Round(swap.Float(amount)*price*100) / 100)
}

func (e *tokenEvidence) listPowers() []TokenPower {
	list := []TokenPower{}
	for _, found := range e.control.Powers {
		lever := found.Lever
		power := TokenPower{
			Power: string(found.Name), Kind: string(found.Kind), MaxTaxBps: inBps(found.Tax),
			Contract: text.Hex(lever.Contract), Selector: hexutil.Encode(lever.Selector[:]),
		}
		if found.Kind == privilege.Key || found.Kind == privilege.Contract {
			power.Controller = new(text.Hex(lever.Account))
		}
		list = append(list, power)
	}
	return list
}

func (e *tokenEvidence) listPools() []TokenPool {
	list := []TokenPool{}
	for _, p := range e.pools {
		pool := TokenPool{
			PoolID: p.String(), Protocol: p.Protocol.String(), Against: text.Hex(p.against), Fee: uniswap.FeeLabel(p.Key.Fee),
			Verdict: p.standing.Verdict, Reason: p.standing.Reason, Sellable: sellable(p.report), Swaps24h: p.RecentSwaps,
		}
		if p.Hooked() {
			pool.Hook = new(text.Hex(p.Key.Hooks))
		}
		if list = append(list, pool); p == e.lead {
			copy(list[1:], list)
			list[0] = pool
		}
	}
	return list
}

// facts is the evidence as the score reads it.
func (e *tokenEvidence) facts(p *TokenPassport) score.Token {
	r := e.report()
	t := score.Token{
		Block: p.BlockNumber, Sellable: p.Sellable, Reason: r.Reason, Caveat: r.Caveat, Wait: r.Wait,
		BuyTaxBps: inBps(r.BuyTax), SellTaxBps: inBps(r.SellTax), FeeBps: inBps(min(r.SellFee, r.LastingFee)), LaunchFeeBps: inBps(r.BuyFee - r.LastingFee),
		PowersTried: e.control.Held, PowersCut: e.control.Cut, Faceted: e.control.Faceted,
		Genuine: e.genuine, AgeSeconds: p.Activity.AgeSeconds, Buys: e.use.Buys, Sells: e.use.Sells,
	}
	if e.imitates != nil {
		t.Imitates = fmt.Sprintf("%s (%s)", text.Sanitize(e.imitates.Symbol, 32), text.Hex(e.imitates.Address))
	}
	if len(p.Depth) > 0 {
		if t.DepthUSD = p.Depth[0].USD; e.lead.depth.Limit != nil {
			t.SaleLimit = units.Format(e.lead.depth.Limit, e.Decimals)
		}
	}
	if e.lead != nil && e.lead.standing.Verdict == Cheats {
		t.PoolCheats = e.lead.standing.Reason
	}
	for _, power := range p.Powers {
		t.Powers = append(t.Powers, score.Power(power))
	}
	return t
}
