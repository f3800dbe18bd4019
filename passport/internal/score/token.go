package score

import (
	"fmt"
	"slices"
	"time"
)

// Token is what the rules on a token look at. Empty text means that nothing was found.
type Token struct {
	Block uint64
	// Sellable is nil if it could not be tested. Reason says why it is not true.
	Sellable       *bool
	Reason, Caveat string
	Wait           time.Duration

	BuyTaxBps, SellTaxBps int
	// FeeBps is what its pool lastingly charges a sale, and LaunchFeeBps how much more a purchase pays for now.
	FeeBps, LaunchFeeBps int
	// DepthUSD can be sold within 5% of the price. SaleLimit is in whole tokens.
	DepthUSD   *float64
	SaleLimit  string
	PoolCheats string

	Powers []Power
	// PowersTried is false if there was no holder to try them on. Faceted is true if a table in storage picks its code.
	PowersTried, Faceted bool
	// PowersCut is true if their search hit a limit.
	PowersCut bool

	Genuine     bool
	Imitates    string
	AgeSeconds  *uint64
	Buys, Sells int64
}

// Power is something that a controller did to a token in a simulation.
type Power struct {
	Power, Kind        string
	Controller         *string
	Contract, Selector string
	MaxTaxBps          int
}

// AssessToken is [Assess] for a token.
func AssessToken(t Token) (score int, rating string, fired []Rule) {
	score = 100
	for _, r := range tokenRules {
		if f := r.test(t); f.detail != "" {
			fired = append(fired, rule{id: r.id, title: r.title, weights: r.weights}.fire(f, Evidence{Block: t.Block}))
			score -= r.weights[f.step]
		}
	}
	slices.SortStableFunc(fired, func(a, b Rule) int { return b.Weight - a.Weight })
	score = max(score, 0)
	return score, rate(score), fired
}

type tokenRule struct {
	id, title string
	weights   []int
	test      func(Token) finding
}

// tokenRules is mirrored by the table in docs/tokens.md.
var tokenRules = []tokenRule{
	{"not-sellable", "Cannot be sold", []int{80}, func(t Token) finding {
		return when(t.Sellable != nil && !*t.Sellable, "After a simulated purchase, %s.", t.Reason)
	}},
	{"not-tested", "Could not be tested", []int{46}, func(t Token) finding {
		return when(t.Sellable == nil, "Whether it can be sold is not known: %s.", t.Reason)
	}},
	{"sell-tax", "Taxes sales", []int{15, 35, 75}, func(t Token) finding {
		return stepped(t.SellTaxBps, []int{0, 300, 1000}, "A sale was taxed up to %d bps.")
	}},
	{"buy-tax", "Taxes purchases", []int{5, 15, 30}, func(t Token) finding {
		return stepped(t.BuyTaxBps, []int{0, 300, 1000}, "A purchase was taxed %d bps.")
	}},
	{"pool-fee", "Costly to trade", []int{10, 50, 75}, func(t Token) finding {
		return stepped(t.FeeBps, []int{300, 1000, 2500}, "Its best pool and that pool's hook charge a sale %d bps.")
	}},
	{"launch-fee", "In its launch window", []int{10}, func(t Token) finding {
		return stepped(t.LaunchFeeBps, []int{500}, "For now a purchase pays %d bps more than it will later.")
	}},
	{"cooldown", "Cannot always be sold", []int{5, 15, 35}, func(t Token) finding {
		f := when(t.Caveat != "", "In a simulation, %s.", t.Caveat)
		f.step = exceeded(t.Wait, time.Hour, 24*time.Hour)
		return f
	}},
	{"sale-limit", "Limits a sale", []int{10}, func(t Token) finding {
		return when(t.SaleLimit != "", "A sale of more than about %s tokens reverts.", t.SaleLimit)
	}},
	{"pool-cheats", "Trades only through a hook that cheats", []int{50}, func(t Token) finding {
		return when(t.PoolCheats != "", "Its best pool's verdict: %s.", t.PoolCheats)
	}},
	{"thin", "Little can be sold", []int{8, 15}, thin},

	power("mint", "Can be minted", "raised its supply"),
	power("pause", "Sales can be stopped", "stopped every holder's sales"),
	power("block", "A wallet can be blocked", "stopped one wallet's sales, or took its tokens"),
	power("tax", "Its tax can be raised", "raised its tax"),
	power("upgrade", "Upgradeable", "replaced code that its transfers run"),
	{"powers-unknown", "Powers not all tested", []int{10}, func(t Token) finding {
		if t.PowersCut {
			return when(t.sells(), "It has too many functions to try, or one that cannot be run in a simulation.")
		}
		return when(t.sells() && !t.PowersTried, "No holder could be set up on whom to try its controllers' functions.")
	}},

	{"impostor", "Impostor", []int{75}, func(t Token) finding {
		return when(t.Imitates != "", "Its symbol or name reads like that of %s, which it is not.", t.Imitates)
	}},
	{"no-sells", "Bought but never sold", []int{25}, func(t Token) finding {
		const manyBuys = 50
		return when(t.Buys >= manyBuys && t.Sells == 0, "It had %d purchases and no sale in 24 hours.", t.Buys)
	}},
	{"young", "New", []int{5}, func(t Token) finding {
		return when(!t.Genuine && t.AgeSeconds != nil && *t.AgeSeconds < 24*3600, "Its first pool is less than a day old.")
	}},
}

func (t Token) sells() bool { return t.Sellable != nil && *t.Sellable }

// stepped fires above the first threshold, and takes the next weight above each further one.
func stepped(bps int, thresholds []int, format string) finding {
	f := when(bps > thresholds[0], format, bps)
	f.step = exceeded(bps, thresholds[1:]...)
	return f
}

func exceeded[T int | time.Duration](value T, thresholds ...T) int {
	n, _ := slices.BinarySearch(thresholds, value)
	return n
}

func thin(t Token) finding {
	const thinUSD, dustUSD = 1000, 100
	switch {
	case !t.sells():
		return finding{}
	case t.DepthUSD == nil:
		return finding{detail: "How many dollars' worth can be sold could not be measured."}
	}
	f := when(*t.DepthUSD < thinUSD, "Only $%.0f can be sold within 5%% of the price.", *t.DepthUSD)
	if *t.DepthUSD < dustUSD {
		f.step = 1
	}
	return f
}

// facets stands in for an upgrade that no call showed: the function may be anywhere in the table.
func facets(t Token) finding {
	f := when(t.Faceted, "A table in storage picks its code, and may hold a function that replaces it.")
	if !t.Genuine {
		f.step = 1
	}
	return f
}

// power weighs less where a contract's code, or a known issuer, stands between the power and its use.
func power(name, title, did string) tokenRule {
	return tokenRule{"can-" + name, title, []int{7, 25, 50}, func(t Token) finding {
		i := slices.IndexFunc(t.Powers, func(p Power) bool { return p.Power == name })
		if i < 0 && name == "upgrade" {
			return facets(t)
		} else if i < 0 {
			return finding{}
		}
		p, f, who := t.Powers[i], finding{step: 1}, "A member of a role"
		switch p.Kind {
		case "anyone":
			f.step, who = 2, "A stranger"
		case "key":
			who = "The key " + *p.Controller
		case "contract":
			f.step, who = 0, "The contract "+*p.Controller
		}
		// A tax that is capped at a few percent threatens little.
		if t.Genuine || name == "tax" && p.MaxTaxBps <= 500 {
			f.step = 0
		}
		f.detail = fmt.Sprintf("%s %s by calling %s on %s", who, did, p.Selector, p.Contract)
		if p.MaxTaxBps > 0 {
			f.detail += fmt.Sprintf(", up to %d bps", p.MaxTaxBps)
		}
		f.detail += "."
		return f
	}}
}
