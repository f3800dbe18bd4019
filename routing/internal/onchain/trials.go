package onchain

import (
	"context"
	"errors"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/evm"
	"github.com/hookline/hookline/routing/internal/snapshot"
	"github.com/hookline/hookline/uniswap"
)

// swapsPerCall keeps a call of ordinary swaps well within its gas, with room for a few gas burners.
const swapsPerCall = 140

// Questions is what the second round trip asks.
type Questions struct {
	// Far are the hops along which to read many more ticks.
	Far []snapshot.Hop
	// Probes get their Fills.
	Probes []*snapshot.Probe
	// Transfers get their Tax or Rounding.
	Transfers []*Transfer
}

// Transfer tests whether a token arrives whole.
type Transfer struct {
	Token common.Address
	// Holder is a pool that has some of the token.
	Holder uniswap.Pool
	// Tax is the part of a transfer that went missing or was added. It is zero if the test could not run.
	Tax float64
	// Rounding is the units by which a transfer was off, if they are too few to be a tax.
	Rounding float64
}

// Ask answers the questions in one round trip, or in none if there are none.
func (s *Session) Ask(ctx context.Context, q Questions) error {
	var attempts []attempt
	for _, t := range q.Transfers {
		attempts = append(attempts, transferAttempt(t))
	}
	for _, p := range q.Probes {
		attempts = append(attempts, probeAttempt(p))
	}
	return s.node.Run(ctx, s.Block, append(s.readFar(q.Far), s.trials(attempts)...))
}

// Confirm runs plans, each from the session's state, in one round trip. It returns the fills of each
// plan's steps. Those of a plan that failed are missing, or hold an empty fill for the step at fault.
func (s *Session) Confirm(ctx context.Context, plans [][]snapshot.Step, exactOutput bool) ([][]snapshot.Fill, error) {
	fills := make([][]snapshot.Fill, len(plans))
	attempts := make([]attempt, len(plans))
	for i, steps := range plans {
		attempts[i] = confirmAttempt(steps, exactOutput, &fills[i])
	}
	return fills, s.node.Run(ctx, s.Block, s.trials(attempts))
}

// attempt is one call of Trial.sol that is undone afterwards.
type attempt struct {
	call   []byte
	swaps  int // about how many it makes
	fills  int // how many it returns, if it does not fail
	finish func([]snapshot.Fill)
}

// trials packs attempts into few calls.
func (s *Session) trials(attempts []attempt) (tasks []evm.Task) {
	const framing = 10 * word
	for len(attempts) > 0 {
		n, swaps, size := 0, 0, framing
		for ; n < len(attempts); n++ {
			swaps, size = swaps+attempts[n].swaps, size+len(attempts[n].call)+3*word
			if n > 0 && (swaps > swapsPerCall || size > s.node.MaxInput(trial.code)) {
				break
			}
		}
		tasks, attempts = append(tasks, s.trial(attempts[:n])), attempts[n:]
	}
	return tasks
}

func (s *Session) trial(attempts []attempt) evm.Task {
	calls := make([][]byte, len(attempts))
	for i, a := range attempts {
		calls[i] = a.call
	}
	setup := struct{ Manager, Loan common.Address }{s.contracts.PoolManager.Address, s.loan}
	return evm.Task{
		Code: trial.code, Env: s.env, Input: trial.input("run", setup, trial.input("each", calls)),
		Finish: func(output []byte) ([]evm.Task, error) {
			inner, err := decode[[]byte](trial, "run", output)
			if err != nil {
				return nil, err
			}
			results, err := decode[[][]byte](trial, "each", inner)
			if err != nil {
				return nil, err
			}
			if len(results) == 0 || len(results) > len(attempts) {
				return nil, errors.New("the endpoint's answer about swaps is malformed")
			}
			for i, result := range results {
				if fills := parseFills(result); len(fills) == attempts[i].fills {
					attempts[i].finish(fills)
				}
			}
			return s.trials(attempts[len(results):]), nil
		},
	}
}

const fillSize = 7 * word

// parseFills reads an ABI-encoded Fill[].
func parseFills(data []byte) (fills []snapshot.Fill) {
	number := func(b []byte) *big.Int { return new(big.Int).SetBytes(b[:word]) }
	for data = data[min(len(data), 2*word):]; len(data) >= fillSize; data = data[fillSize:] {
		fills = append(fills, snapshot.Fill{
			Given: number(data), Sought: number(data[word:]), Gas: number(data[2*word:]),
			SqrtPriceX96: number(data[3*word:]), LPFee: uint32(number(data[4*word:]).Uint64()), FeeGrowth: number(data[5*word:]),
			Flipped: data[fillSize-1] != 0,
		})
	}
	return fills
}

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
