// Package pricing decides whose trades set a token's dollar price for an hour.
//
// Liquidity is nearly free in a narrow range and volume can be washed, so a pool
// counts by the capital behind it. All prices here are per smallest unit.
package pricing

import (
	"cmp"
	"math"
	"slices"
)

const (
	// sameFactor is how far apart two prices may be and still agree.
	sameFactor = 1.1
	// jumpShare is the part of the last price's capital that another pool needs to
	// set a price which does not agree with it.
	jumpShare = 0.25
	// halfLife is the hours in which that capital comes to count half.
	halfLife = 4
	// MaxAge is how many hours a price stands in for a missing one.
	MaxAge = 24
)

// Trading is one pool's hour, with the pool's last known state.
type Trading struct {
	Pool, Swaps int64
	Volume      [2]float64
	State       State
	// Base is the side to be priced: 0 or 1.
	Base int
}

// Vote is a price and the dollars behind it.
type Vote struct {
	Pool, Hour   int64
	USD, Capital float64
}

// Vote is the hour's average price, given that of the other currency. Its capital
// is what the pool holds or what it traded, whichever is more. Volume counts over
// the root of the number of swaps, so that trading one sum back and forth gains little.
func (t Trading) Vote(hour int64, quoteUSD float64) (Vote, bool) {
	base, quote := t.Volume[t.Base], t.Volume[1-t.Base]
	if base == 0 || quote == 0 || quoteUSD == 0 {
		return Vote{}, false
	}
	capital := quoteUSD * quote / math.Sqrt(float64(t.Swaps))
	// What a pool holds at one price says nothing for a very different one.
	if apart(t.State.Price, t.Volume[1]/t.Volume[0]) <= 2 {
		capital = max(capital, t.Held(quoteUSD))
	}
	// Rounded down to a power of two, so that a newer state seldom moves a price.
	return Vote{t.Pool, hour, quoteUSD * quote / base, math.Exp2(math.Floor(math.Log2(capital)))}, true
}

// Held is the dollars behind the pool's last known price, given that of the other currency.
func (t Trading) Held(quoteUSD float64) float64 {
	if t.State.Price == 0 {
		return 0
	}
	return t.State.backing(1-t.Base) * quoteUSD
}

// capitalAt is what a vote's capital counts for in a later hour.
func (v Vote) capitalAt(hour int64) float64 {
	if hour-v.Hour > MaxAge {
		return 0
	}
	return v.Capital * math.Exp2(-float64(hour-v.Hour)/halfLife)
}

// Elect is the median of an hour's votes, weighted by capital, under the name of
// the pool with most capital among those that agree with it. last is the price
// before, or zero. It reports false if no vote counts.
func Elect(votes []Vote, last Vote) (Vote, bool) {
	if len(votes) == 0 {
		return Vote{}, false
	}
	return elect(votes, last, last.capitalAt(votes[0].Hour))
}

func elect(votes []Vote, last Vote, behindLast float64) (Vote, bool) {
	votes = slices.DeleteFunc(slices.Clone(votes), func(v Vote) bool {
		return v.Pool != last.Pool && v.Capital < jumpShare*behindLast && apart(v.USD, last.USD) > sameFactor
	})
	if len(votes) == 0 {
		return Vote{}, false
	}
	slices.SortFunc(votes, func(a, b Vote) int { return cmp.Or(cmp.Compare(a.USD, b.USD), cmp.Compare(a.Capital, b.Capital)) })
	leader := median(votes)
	usd := leader.USD
	for _, v := range votes {
		if v.Capital > leader.Capital && apart(v.USD, usd) <= sameFactor {
			leader = v
		}
	}
	// The leader may move the price at will, so a small pool cannot become it by agreeing once.
	if leader.Capital < jumpShare*behindLast && !slices.ContainsFunc(votes, func(v Vote) bool { return v.Pool == last.Pool }) {
		leader.Pool = last.Pool
	}
	leader.USD, leader.Capital = usd, max(leader.Capital, behindLast)
	return leader, true
}

func median(sorted []Vote) Vote {
	var half float64
	for _, v := range sorted {
		half += v.Capital / 2
	}
	for _, v := range sorted {
		if half -= v.Capital; half <= 0 {
			return v
		}
	}
	return sorted[len(sorted)-1]
}

// apart is the larger of two prices over the smaller.
func apart(a, b float64) float64 { return max(a/b, b/a) }
