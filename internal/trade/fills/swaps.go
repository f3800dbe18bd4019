package fills

import (
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/uniswap"
)

// swap is what one pool took and gave, by its own log. A swap against the leg's
// direction has negative amounts.
type swap struct {
	ledger.Leg
	in, out *big.Int
}

func (s swap) empty() bool { return s.in.Sign() <= 0 || s.out.Sign() <= 0 }

// swaps reads the router's swaps in the route's pools, in the route's order. Those
// that a hook made itself have another sender.
func (e evidence) swaps(route []ledger.Leg) (swaps []swap) {
	router := topicOf(e.contracts.UniversalRouter.Address)
	for _, leg := range route {
		for _, l := range e.logs {
			if len(l.Topics) != 3 || len(l.Data) < 64 {
				continue
			}
			gain0, gain1 := signed(l.Data[:32]), signed(l.Data[32:64]) // the swapper's
			switch {
			case l.Address == e.contracts.PoolManager.Address && [3]common.Hash(l.Topics) == [3]common.Hash{uniswap.TopicSwap, leg.Pool, router}:
			case topicOf(l.Address) == leg.Pool && l.Topics[0] == uniswap.TopicV3Swap && l.Topics[1] == router:
				gain0, gain1 = gain0.Neg(gain0), gain1.Neg(gain1) // v3 logs the pool's
			default:
				continue
			}
			if leg.In.Cmp(leg.Out) > 0 {
				gain0, gain1 = gain1, gain0
			}
			swaps = append(swaps, swap{leg, gain0.Neg(gain0), gain1})
		}
	}
	return swaps
}

func signed(word []byte) *big.Int {
	n := new(big.Int).SetBytes(word)
	if n.Bit(255) == 1 {
		n.Sub(n, new(big.Int).Lsh(common.Big1, 256))
	}
	return n
}

// asset counts WETH as ETH, as a route does.
func (e evidence) asset(token common.Address) common.Address {
	if token == e.contracts.WETH.Address {
		return ether
	}
	return token
}

// net is how much of a token the pools gave, less what they took.
func (e evidence) net(swaps []swap, token common.Address) *big.Int {
	sum := new(big.Int)
	for _, s := range swaps {
		if e.asset(s.Out) == e.asset(token) {
			sum.Add(sum, s.out)
		}
		if e.asset(s.In) == e.asset(token) {
			sum.Sub(sum, s.in)
		}
	}
	return sum
}
