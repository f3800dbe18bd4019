package onchain

import (
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/routing/internal/snapshot"
)

// The structs of Trial.sol.
type (
	abiKey struct {
		Currency0, Currency1 common.Address
		Fee, TickSpacing     *big.Int
		Hooks                common.Address
	}
	abiHop struct {
		Key        abiKey
		V3         common.Address
		ZeroForOne bool
	}
	abiProbe struct {
		Hop                  abiHop
		ExactOutput, AndBack bool
		Size, Amount         *big.Int
		Leads                [][]abiHop
		Shares               []uint32
	}
	abiLeg struct {
		Hop          abiHop
		From, To     uint8
		Amount, Rest *big.Int
	}
	abiHolding struct {
		Token, V3 common.Address
		IsToken0  bool
	}
)

func hopOf(h snapshot.Hop) abiHop {
	k := h.Key
	key := abiKey{k.Currency0, k.Currency1, big.NewInt(int64(k.Fee)), big.NewInt(int64(k.TickSpacing)), k.Hooks}
	return abiHop{key, h.Address, h.ZeroForOne}
}

func probeAttempt(p *snapshot.Probe) attempt {
	const wholeShare = 1 << 16
	encoded := abiProbe{
		Hop: hopOf(p.Hop), ExactOutput: p.ExactOutput, AndBack: p.AndBack,
		Size: snapshot.Int(p.Whole), Amount: snapshot.Int(p.Amount),
	}
	a := attempt{fills: len(p.Shares) + 2, finish: p.Answer}
	if p.AndBack {
		a.fills += len(p.Shares)
	}
	for _, share := range p.Shares {
		encoded.Shares = append(encoded.Shares, uint32(share*wholeShare))
	}
	for _, lead := range p.Leads {
		hops := make([]abiHop, len(lead))
		for i, h := range lead {
			hops[i] = hopOf(h)
		}
		encoded.Leads = append(encoded.Leads, hops)
		a.swaps += len(lead)
	}
	a.call, a.swaps = trial.input("probe", encoded), a.swaps+a.fills
	return a
}

func confirmAttempt(steps []snapshot.Step, exactOutput bool, out *[]snapshot.Fill) attempt {
	legs := make([]abiLeg, len(steps))
	rest := map[int]*big.Int{}
	ordered := true // a single path can run in one order only
	for i, step := range slices.Backward(steps) {
		sum := new(big.Int).Set(step.Given)
		if later, split := rest[step.From]; split {
			sum, ordered = sum.Add(sum, later), false
		}
		rest[step.From] = sum
		legs[i] = abiLeg{hopOf(step.Hop), uint8(step.From), uint8(step.To), step.Given, sum}
	}
	return attempt{
		call: trial.input("confirm", legs, exactOutput, ordered), swaps: 2 * len(legs), fills: len(legs),
		finish: func(fills []snapshot.Fill) { *out = fills },
	}
}

func transferAttempt(t *Transfer) attempt {
	holding := abiHolding{t.Token, t.Holder.Address, t.Holder.Key.Currency0 == t.Token}
	return attempt{call: trial.input("transfers", holding), swaps: 2, fills: 1, finish: func(fills []snapshot.Fill) {
		if f := fills[0]; f.OK() {
			missing := new(big.Int).Sub(f.Given, f.Sought)
			off, sent := snapshot.Float(missing.Abs(missing)), snapshot.Float(f.Given)
			if off <= sent/1e9 || off <= min(2, sent/1e4) {
				t.Rounding = off
			} else {
				t.Tax = off / sent
			}
		}
	}}
}
