package passport

import (
	"context"
	"encoding/json"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/passport/internal/proxy"
	"github.com/hookline/hookline/passport/internal/source"
)

const (
	verifiedLife   = 30 * day
	unverifiedLife = day
	sourceRetry    = 10 * minute

	// After outageAfter failures in a row, nothing is looked up for outagePause.
	outageAfter = 3
	outagePause = 5 * minute
	sourceBatch = 25
)

// sourceReport is the last answer about an implementation. Its JSON is stored.
type sourceReport struct {
	source.Answer
	// Block and Time say when the answer was given. They are 0 if none ever was.
	Block, Time uint64 `json:",omitempty"`
	// Note says why the latest look-up failed, or that there was none.
	Note string `json:",omitempty"`
}

// expiry is the chain time at which to ask again.
func (s sourceReport) expiry() uint64 {
	switch {
	case s.Time == 0:
		return 0
	case s.Verified():
		return s.Time + verifiedLife
	}
	return s.Time + unverifiedLife
}

// knownSource returns the cached answer about some code, however old.
func (i *Inspector) knownSource(ctx context.Context, code proxy.Link) (sourceReport, error) {
	if code.Size == 0 {
		return sourceReport{Answer: source.Answer{Status: source.None}}, nil
	}
	data, err := i.store.Source(ctx, code.Address, code.Codehash)
	var report sourceReport
	if err != nil || json.Unmarshal(data, &report) != nil {
		report = sourceReport{Answer: source.Answer{Status: source.Unavailable}, Note: "none has been made yet"}
		if !i.sources.Enabled() {
			report.Note = source.ErrDisabled.Error()
		}
	}
	return report, err
}

// lookUpSource asks the services. If they fail it keeps the earlier answer, with a note.
func (i *Inspector) lookUpSource(ctx context.Context, code proxy.Link, earlier sourceReport, head chain.Header) sourceReport {
	answer, err := i.sources.Find(ctx, code.Address, code.Codehash)
	if err != nil {
		earlier.Note = err.Error()
		return earlier
	}
	return sourceReport{Answer: answer, Block: head.Number, Time: head.Time}
}

// LookUpSources is an indexer's job: it asks the source services about some hooks,
// and reports whether more are due. A service that is down is no error.
func (i *Inspector) LookUpSources(ctx context.Context) (more bool, err error) {
	head, _ := i.clock.latest() // the other jobs keep it fresh, at no further request
	if !i.sources.Enabled() || head.Time == 0 {
		return false, nil
	}
	hooks, err := i.store.SourcesDue(ctx, head.Time, sourceBatch)
	if err != nil {
		return false, err
	}
	for _, hook := range hooks {
		if head.Time < i.sourcesPausedUntil {
			return false, nil
		}
		if err := ignoreMoved(i.refreshSource(ctx, hook.Address, head)); err != nil {
			return false, err
		}
	}
	return len(hooks) == sourceBatch, nil
}

func (i *Inspector) refreshSource(ctx context.Context, hook common.Address, head chain.Header) error {
	r, err := i.record(ctx, i.subject(hook))
	if err != nil {
		return err
	}
	e, err := i.storedEvidence(ctx, hook)
	if err != nil {
		return err
	}
	next := trust.Due{Work: trust.SourceWork, At: head.Time + unverifiedLife}
	if e == nil || e.Trace.Logic().Size == 0 {
		return i.store.Reschedule(ctx, map[common.Address]trust.Due{hook: next})
	}
	if e.Source, err = i.freshSource(ctx, e.Trace.Logic(), head); err != nil {
		return err
	}
	if next.At = e.Source.expiry(); e.Source.Note != "" {
		next.At, next.Retry = head.Time+sourceRetry, true
	}
	row, err := e.row()
	if err != nil {
		return err
	}
	return i.save(ctx, r, trust.Inspection{Passport: row, Next: []trust.Due{next}})
}

// freshSource goes through the cache, which clones of one implementation share.
func (i *Inspector) freshSource(ctx context.Context, code proxy.Link, head chain.Header) (sourceReport, error) {
	report, err := i.knownSource(ctx, code)
	if err != nil || report.expiry() > head.Time {
		return report, err
	}
	if report = i.lookUpSource(ctx, code, report, head); report.Note != "" {
		if i.sourceFailures++; i.sourceFailures >= outageAfter && ctx.Err() == nil {
			i.sourceFailures, i.sourcesPausedUntil = 0, head.Time+outagePause
			i.log.WarnContext(ctx, "source look-ups paused", "cause", report.Note)
		}
		return report, ctx.Err()
	}
	i.sourceFailures = 0
	data, err := json.Marshal(report)
	if err != nil {
		return report, err
	}
	return report, i.store.SaveSource(ctx, code.Address, code.Codehash, data)
}
