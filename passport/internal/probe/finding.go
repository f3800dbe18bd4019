package probe

import (
	"bytes"
	"context"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/passport/internal/taint"
)

// maxSettings is how many of a pool's own slots are tried as the cause of a cheat.
const maxSettings = 16

// finding is a cheat, with the two trials that show it. For closed sells there is no calm one.
type finding struct {
	step
	input, unit string
	inputs      taint.Inputs
	// odds is 0 unless it strikes by chance.
	odds float64
	// words describes closed sells.
	words string

	shared, confirmed, refuted bool
}

func (p *prober) found(input string) bool {
	return slices.ContainsFunc(p.findings, func(f finding) bool { return f.input == input || input == inputBlock && f.input == inputL2Block })
}

// weigh finds whose each cheat is, and has the node confirm it.
func (p *prober) weigh(ctx context.Context) (err error) {
	for i := range p.findings {
		f := &p.findings[i]
		if f.shared, err = p.isShared(ctx, f); err != nil {
			return err
		}
		if err := p.confirm(ctx, f); err != nil {
			return err
		}
	}
	return nil
}

// isShared is false if the deciding code was found by the pool's key, or if the cheat goes when one of the pool's own slots is cleared.
// So it is if the PoolManager reverted, as for an open debt, which the pool's token can bring about too.
func (p *prober) isShared(ctx context.Context, f *finding) (bool, error) {
	struck, err := p.run(ctx, f.struck.trial, traced)
	if err != nil || struck.trace == nil || struck.refused() && struck.fill.Culprit == p.contracts.PoolManager.Address {
		return false, err
	}
	signals := struck.trace.Signals
	if f.calm.sample == nil {
		for _, call := range struck.trace.Calls {
			if call.OfPool && call.Code == struck.fill.Culprit {
				return false, nil
			}
		}
		return !struck.trace.RevertsBy(taint.Pool), nil
	}
	deciding := slices.DeleteFunc(slices.Clone(signals), func(s taint.Signal) bool { return !s.Inputs.Has(f.inputs) || s.Kind == taint.Output })
	if len(deciding) > 0 && !slices.ContainsFunc(deciding, func(s taint.Signal) bool { return !s.OfPool }) {
		return false, nil
	}
	own := slices.DeleteFunc(struck.trace.Slots(), func(l *taint.Leaf) bool { return !l.OfPool || l.Value.IsZero() })
	for _, leaf := range own[:min(len(own), maxSettings)] {
		pair, err := p.runAll(ctx, []trial{f.calm.cleared(leaf.Slot), f.struck.cleared(leaf.Slot)}, untraced)
		if err != nil || pair[0].priced() && pair[1].priced() && gap(pair[0], pair[1]) == 0 {
			return false, err
		}
	}
	return true, nil
}

// confirm asks the node whether the calm trade gets what it got here, and whether the
// struck one fails to get more. A node may ignore the overrides of a block, and counts
// gas its own way, so it can refute only a cheat that needs neither.
func (p *prober) confirm(ctx context.Context, f *finding) error {
	decisive, agrees := !f.inputs.Has(taint.Gas|taint.GasPrice|taint.BaseFee|taint.Random|taint.Coinbase), true
	for i, s := range []*sample{f.calm.sample, f.struck.sample} {
		if s == nil {
			continue
		}
		t := s.with(func(t *trial) { t.hashes.Clear() })
		if slack := big.NewInt(int64(i)); s.priced() && s.exactOutput {
			t.limit = bounded(slack.Sub(s.fill.In, slack))
		} else if s.priced() {
			t.limit = slack.Add(s.fill.Out, slack)
		}
		shown, same, err := p.onNode(ctx, t, i == 0 || s.quoter && s.priced())
		if !shown || err != nil {
			return err
		}
		decisive, agrees = decisive && t.seconds == 0 && t.number == 0 && t.after == nil && !t.paired(), agrees && same
	}
	f.confirmed, f.refuted = agrees && !f.inputs.Has(taint.BlockHash), decisive && !agrees
	return nil
}

// onNode compares a trial's result here with the node's. It is not shown if the
// node cannot run it, or if it ends otherwise here with the chain's own block hashes.
func (p *prober) onNode(ctx context.Context, t trial, succeeds bool) (shown, same bool, err error) {
	s, err := p.stage(ctx, t, untraced)
	if err != nil {
		return false, false, err
	}
	local, err := s.state.Call(ctx, s.tx)
	if err != nil || (local.Revert == nil) != succeeds {
		return false, false, err
	}
	remote, err := s.state.CallOnNode(ctx, s.tx)
	if err != nil { // the verdict stands on the local run
		return false, false, context.Cause(ctx)
	}
	amount := func(output []byte) []byte { return output[:min(len(output), common.HashLength)] }
	return true, (remote.Revert == nil) == succeeds && (!succeeds || bytes.Equal(amount(local.Output), amount(remote.Output))), nil
}
