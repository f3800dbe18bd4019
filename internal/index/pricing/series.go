package pricing

import "slices"

// MinCapitalUSD gives a pool a say in any token's price, however large its other pools are.
const MinCapitalUSD = 1000

// Series elects a price for each hour of a token that has no feed, and whose
// pools may all be small. The votes come in order of time. held is the dollars
// that each pool is known to hold still: while it stands idle, so does its price.
func Series(votes []Vote, held map[int64]float64) (byHour map[int64]Vote) {
	byHour = map[int64]Vote{}
	var last Vote
	for votes = withoutDust(votes, held); len(votes) > 0; {
		hour, n := votes[0].Hour, 1
		for n < len(votes) && votes[n].Hour == hour {
			n++
		}
		if elected, ok := elect(votes[:n], last, max(last.capitalAt(hour), held[last.Pool])); ok {
			byHour[hour] = elected
			// A pool that only stands in for the leader is held to the leader's own price, or it could walk away from it.
			if elected.Pool == last.Pool && !slices.ContainsFunc(votes[:n], func(v Vote) bool { return v.Pool == last.Pool }) {
				elected.USD = last.USD
			}
			last = elected
		}
		votes = votes[n:]
	}
	return byHour
}

// withoutDust drops the votes of pools that never came near the token's largest.
// Unlike the capital behind the last price, that does not fade in a quiet day.
func withoutDust(votes []Vote, held map[int64]float64) []Vote {
	peak, largest := map[int64]float64{}, 0.0
	for _, v := range votes {
		peak[v.Pool] = max(peak[v.Pool], v.Capital, held[v.Pool])
		largest = max(largest, peak[v.Pool])
	}
	return slices.DeleteFunc(slices.Clone(votes), func(v Vote) bool { return peak[v.Pool] < min(MinCapitalUSD, jumpShare*largest) })
}
