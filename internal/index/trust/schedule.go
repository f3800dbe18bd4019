package trust

import (
	"context"
	"fmt"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/store"
)

// Work is a kind of recurring work on a hook.
type Work uint8

// The kinds of work. A new hook is due for a probe alone.
const (
	ProbeWork  Work = iota // read its code, probe it and write its passport
	WatchWork              // compare its code with its pin
	SourceWork             // ask the source services about it
)

// column is the start of the names of the work's columns and index.
func (w Work) column() string { return [...]string{"probe", "watch", "source"}[w] }

// Appointment says when a hook is next due for some work.
type Appointment struct {
	Work Work
	// At is a chain time.
	At uint64
	// Retry makes a probe or a source look-up due at the next ResumeWork at the latest.
	Retry bool
	// TrustAge, if not 0, makes a probe due no later than when the hook's first
	// pool is this many seconds old, also if the pool's age is learnt afterwards.
	TrustAge uint64
	// ProbeBy, if not 0, lets a watch bring the next probe forward to this chain time.
	ProbeBy uint64
}

// WorkDue lists the hooks that are due at a chain time, busiest first.
func (s Index) WorkDue(ctx context.Context, work Work, now uint64, limit int) ([]store.Hook, error) {
	due, err := index.List(ctx, s.file(), index.Column[common.Address], fmt.Sprintf(`
		SELECT h.address FROM schedule q INDEXED BY schedule_%[1]s CROSS JOIN hooks h ON h.address = q.address
		LEFT JOIN hook_ranks day ON day.span = '24h' AND day.hook = h.id
		LEFT JOIN hook_ranks ever ON ever.span = 'all' AND ever.hook = h.id
		WHERE q.%[1]s_due <= ?
		ORDER BY day.swaps DESC, ever.swaps DESC, h.pools DESC, h.id DESC LIMIT ?`, work.column()), now, limit)
	if err != nil {
		return nil, err
	}
	var hooks []store.Hook
	for _, address := range due {
		hook, found, err := s.Hook(ctx, address)
		if err != nil {
			return nil, err
		}
		if found { // a reorg may have just taken it
			hooks = append(hooks, hook)
		}
	}
	return hooks, nil
}

// Reschedule moves appointments and changes nothing else.
func (s Index) Reschedule(ctx context.Context, next map[common.Address]Appointment) error {
	return s.file().Update(ctx, "schedule work on hooks", func(t *index.Txn) {
		for hook, appointment := range next {
			schedule(t, hook, appointment)
		}
	})
}

// ConfirmPins notes that the code of these pins was as last seen at a block.
func (s Index) ConfirmPins(ctx context.Context, block uint64, addresses []common.Address) error {
	return s.file().Update(ctx, "confirm pins", func(t *index.Txn) {
		t.Exec(`UPDATE pins SET checked_block = ? WHERE address IN (SELECT unhex(substr(value, 3)) FROM json_each(?))`, block, index.JSONList(addresses))
	})
}

// ResumeWork is for an indexer that starts. Every pin is due for a comparison,
// work that failed is due again, and young hooks wait for this trust age.
func (s Index) ResumeWork(ctx context.Context, trustAge uint64) error {
	return s.file().Update(ctx, "schedule work on hooks", func(t *index.Txn) {
		t.Exec(`UPDATE schedule SET watch_due = 0 WHERE address IN (SELECT address FROM pins)`)
		t.Exec(`UPDATE schedule SET probe_due = 0 WHERE probe_retry`)
		t.Exec(`UPDATE schedule SET source_due = 0 WHERE source_retry`)
		t.Exec(`UPDATE schedule SET trust_age = ?1, probe_due = iif(?1 = 0, 0, probe_due) WHERE trust_age IS NOT NULL`, trustAge)
		t.Exec(probeWhenOldEnough)
	})
}

// probeWhenOldEnough does what the trigger hook_dated does, from the schedule's side.
const probeWhenOldEnough = `
	UPDATE schedule SET probe_due = min(probe_due,
		coalesce(h.first_time + trust_age, probe_due), coalesce(h.older_than + trust_age, probe_due))
	FROM hooks h WHERE h.address = schedule.address AND trust_age IS NOT NULL`

func schedule(t *index.Txn, hook common.Address, a Appointment) {
	switch a.Work {
	case ProbeWork:
		t.Exec(`UPDATE schedule SET probe_due = ?, probe_retry = ?, trust_age = nullif(?, 0) WHERE address = ?`, a.At, a.Retry, a.TrustAge, hook.Bytes())
		t.Exec(probeWhenOldEnough+` AND schedule.address = ?`, hook.Bytes())
	case WatchWork:
		t.Exec(`UPDATE schedule SET watch_due = ?1, probe_due = iif(?2, min(probe_due, ?2), probe_due) WHERE address = ?3`, a.At, a.ProbeBy, hook.Bytes())
	case SourceWork:
		t.Exec(`UPDATE schedule SET source_due = ?, source_retry = ? WHERE address = ?`, a.At, a.Retry, hook.Bytes())
	}
}
