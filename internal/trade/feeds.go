package trade

import (
	"fmt"
	"math"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/internal/text/units"
)

const (
	// maxFeedAge is the feeds' heartbeat of a day, and an hour's grace.
	maxFeedAge = 25 * time.Hour
	// A feed that is silent for longer than any market holiday yields to the token's other pools.
	maxFeedPause = 7 * 24 * time.Hour
)

// feed is what a Chainlink feed says of one token.
type feed struct {
	address common.Address
	usd     float64 // of one whole token; zero if problem is set
	unitUSD float64 // of one base unit
	updated time.Time
	age     time.Duration
	stopped bool
	problem string
}

// feedReplies are the answers that make a feed.
type feedReplies struct {
	address                       common.Address
	round, decimals, unitDecimals *evm.Reply // the last is nil for ETH
}

// askFeeds adds the questions for those of the tokens that have a feed. USDG counts at par.
func (s *Service) askFeeds(q *questions, tokens []common.Address) map[common.Address]feedReplies {
	asked := map[common.Address]feedReplies{}
	for _, token := range tokens {
		address, ok := s.cfg.Profile.PriceFeed(token)
		if _, done := asked[token]; !ok || done || token == s.cfg.Profile.Contracts.USDG.Address {
			continue
		}
		replies := feedReplies{address: address, round: q.ask(address, "latestRoundData()"), decimals: q.ask(address, "decimals()")}
		if token != ether {
			replies.unitDecimals = q.ask(token, "decimals()")
		}
		asked[token] = replies
	}
	return asked
}

// feed reads the replies at a block's time. An equity's feed stops for the weekend.
func (r feedReplies) feed(now time.Time, equity bool) feed {
	const word, maxDecimals = 32, 77
	f, places, unitPlaces := feed{address: r.address}, r.decimals.Uint(), big.NewInt(18)
	if r.unitDecimals != nil {
		unitPlaces = r.unitDecimals.Uint()
	}
	usable := func(n *big.Int) bool { return n != nil && n.Cmp(big.NewInt(maxDecimals)) <= 0 }
	if !r.round.OK || len(r.round.Data) < 5*word || !usable(places) || !usable(unitPlaces) {
		f.problem = "does not answer"
		return f
	}
	answer, updatedAt := new(big.Int).SetBytes(r.round.Data[word:2*word]), new(big.Int).SetBytes(r.round.Data[3*word:4*word])
	switch {
	case answer.Sign() == 0 || answer.BitLen() == 8*word: // the top bit is the sign
		f.problem = "gives no price above zero"
	case updatedAt.Sign() == 0 || updatedAt.Cmp(big.NewInt(now.Add(time.Hour).Unix())) > 0:
		f.problem = "gives no valid date"
	default:
		f.usd, f.updated = units.Float(answer, uint8(places.Uint64())), time.Unix(updatedAt.Int64(), 0).UTC()
		f.unitUSD, f.age = f.usd/math.Pow10(int(unitPlaces.Int64())), now.Sub(f.updated)
		f.stopped = f.age > maxFeedAge || equity && closedSince(f.updated, now)
	}
	return f
}

// closedSince reports whether now is a weekend, and the last update came before it. Equities
// trade from Sunday to Friday at 20:00 in New York, which is 00:00 or 01:00 UTC.
func closedSince(updated, now time.Time) bool {
	const day = 24 * time.Hour
	now = now.UTC()
	saturday := now.Truncate(day).Add(-time.Duration((now.Weekday()+1)%7) * day)
	return now.Before(saturday.Add(2*day+time.Hour)) && updated.Before(saturday.Add(time.Hour)) && now.Sub(updated) > time.Hour
}

// trouble words what is wrong with the feed of a token, or returns "".
func (f feed) trouble(token string) string {
	switch {
	case f.problem != "":
		return fmt.Sprintf("the price feed of %s at %s %s", token, f.address, f.problem)
	case f.stopped:
		return fmt.Sprintf("the price feed of %s stopped %.0f h ago, as an equity's does for the weekend", token, f.age.Hours())
	}
	return ""
}

// feedPrices sorts the usable feeds into those that count, and those that count only if nothing else does.
func feedPrices(feeds map[common.Address]feed) (current, old map[common.Address]float64) {
	current, old = map[common.Address]float64{}, map[common.Address]float64{}
	for token, f := range feeds {
		switch {
		case f.problem != "":
		case f.age > maxFeedPause:
			old[token] = f.unitUSD
		default:
			current[token] = f.unitUSD
		}
	}
	return current, old
}
