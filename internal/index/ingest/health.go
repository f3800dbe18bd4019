package ingest

import (
	"context"
	"time"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/store"
)

// maxErrorText bounds a stored error, which may quote a provider.
const maxErrorText = 300

// Begin records that an indexer has started. What the one before saw of the
// endpoint says nothing of this one's.
func (s Index) Begin(ctx context.Context) error {
	return s.file().Update(ctx, "record the start", func(t *index.Txn) {
		t.Exec(`UPDATE meta SET alive_at = ?1, advanced_at = ?1`, time.Now().Unix())
		t.Exec(`DELETE FROM failures`)
	})
}

// Beat records that the indexer is still running.
func (s Index) Beat(ctx context.Context) error {
	return s.file().Update(ctx, "record progress", func(t *index.Txn) { t.Exec(`UPDATE meta SET alive_at = ?`, time.Now().Unix()) })
}

// Touch records that the index's head is still the chain's.
func (s Index) Touch(ctx context.Context) error {
	return s.file().Update(ctx, "record progress", func(t *index.Txn) { t.Exec(`UPDATE meta SET checked_at = ?`, time.Now().Unix()) })
}

// SetFailure records that a job keeps failing.
func (s Index) SetFailure(ctx context.Context, job string, cause store.Cause, failure error) error {
	return s.file().Update(ctx, "record a failure", func(t *index.Txn) {
		t.Exec(`INSERT INTO failures VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET cause = excluded.cause, error = excluded.error`,
			job, string(cause), time.Now().Unix(), text.Sanitize(failure.Error(), maxErrorText))
	})
}

// ClearFailure records that a job works again.
func (s Index) ClearFailure(ctx context.Context, job string) error {
	return s.file().Update(ctx, "record progress", func(t *index.Txn) { t.Exec(`DELETE FROM failures WHERE job = ?`, job) })
}

// CheckFiles fails once the index or its write-ahead log has been deleted or replaced.
func (s Index) CheckFiles() error { return s.file().CheckFiles() }
