package onchain

import (
	"context"
	"errors"
	"math/big"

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
