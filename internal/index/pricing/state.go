package pricing

import "math"

// A currency that only its own pool prices counts for at most so much, since that
// pool's creator may name any price. A launch holds little else, and passes.
const (
	selfPricedUSD    = 10_000
	selfPricedFactor = 100
)

// State is what a pool holds. The zero value is a pool that has not been read.
type State struct {
	// Price is in units of currency1 for one of currency0. Liquidity is that in range.
	Price, Liquidity float64
	Amounts          [2]float64
}

// StateColumns are a State's, in pool_states s.
const StateColumns = `coalesce(s.price, 0), coalesce(s.liquidity, 0), coalesce(s.amount0, 0), coalesce(s.amount1, 0)`

// Fields are where StateColumns go.
func (s *State) Fields() []any { return []any{&s.Price, &s.Liquidity, &s.Amounts[0], &s.Amounts[1]} }

// backing is what stands against a move of the price in either direction, in
// units of one side: the smaller holding, and no more than the range in force is worth.
func (s State) backing(side int) float64 {
	in1 := min(s.Amounts[1], s.Amounts[0]*s.Price, s.Liquidity*math.Sqrt(s.Price))
	if side == 0 {
		return in1 / s.Price
	}
	return in1
}

// USD values the holdings. A currency without a price, which is 0, goes by the
// pool's own. It reports false if neither has one, or the pool has not been read.
func (s State) USD(prices [2]float64) (float64, bool) {
	if s.Price == 0 || prices == [2]float64{} {
		return 0, false
	}
	priced := s.Amounts[0]*prices[0] + s.Amounts[1]*prices[1]
	var rest float64
	if prices[0] == 0 {
		rest = s.Amounts[0] * s.Price * prices[1]
	} else if prices[1] == 0 {
		rest = s.Amounts[1] / s.Price * prices[0]
	}
	return priced + min(rest, selfPricedUSD+selfPricedFactor*priced), true
}
