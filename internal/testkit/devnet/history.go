package devnet

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/ethereum/go-ethereum/common"
)

const (
	traderCount     = 64
	washTraderCount = 3
)

// rounds says how long ago each block of the history was mined.
var rounds = []time.Duration{
	marketAge - time.Minute, 60 * time.Hour, 48 * time.Hour, 36 * time.Hour, 26 * time.Hour,
	22 * time.Hour, 16 * time.Hour, 11 * time.Hour, 7 * time.Hour, 4 * time.Hour,
	youngAge, 90 * time.Minute, 40 * time.Minute, 10 * time.Minute,
}

func trader(i int) common.Address { return addressOf(fmt.Sprint("trader ", i)) }

// playHistory trades in every round. It is the same on every start.
func (s *script) playHistory(listings []listing, now time.Time) {
	for i := range traderCount {
		s.setBalance(trader(i), ether.Amount(1))
	}
	byRound := make([][]func(), len(rounds))
	random := rand.New(rand.NewPCG(4663, 0))
	for _, l := range listings {
		s.planSwaps(l, random, byRound)
	}
	for i, ago := range rounds {
		s.at(now.Add(-ago))
		if ago == youngAge {
			s.openListings(listings, true)
		}
		for _, swap := range byRound[i] {
			swap()
		}
		s.flush()
	}
}

// planSwaps spreads a pool's swaps evenly over its life, ending in the last round. Each
// purchase is followed by a sale of the same value, so prices stay near where they opened.
func (s *script) planSwaps(l listing, random *rand.Rand, byRound [][]func()) {
	hook := s.Hooks[l.hook]
	first, accounts := 0, traderCount
	for hook.Young && rounds[first] > youngAge {
		first++
	}
	if hook.Name == "wash" {
		accounts = washTraderCount
	}
	var usd float64
	start := random.IntN(accounts)
	for i := range l.swaps {
		if i%2 == 0 {
			usd = float64(int(l.depth * (0.0001 + 0.0004*random.Float64())))
		}
		input, other := s.tokensOf(l)
		if i%2 == 1 && hook.Refuses != Sells && hook.Refuses != RealSells {
			input, other = other, input
		}
		trade := Trade{ZeroForOne: input.Address.Cmp(other.Address) < 0, AmountIn: input.Worth(usd), From: trader((start + i) % accounts)}
		if hook.Refuses == WithoutData {
			trade.HookData = encode(trade.From)
		}
		desk := desks[random.IntN(len(desks))]
		round := first + i*(len(rounds)-1-first)/(l.swaps-1)
		byRound[round] = append(byRound[round], func() {
			trade.Pool = s.Pools[l.name()] // a young pool does not exist before its round
			s.trade(desk, trade)
		})
	}
}
