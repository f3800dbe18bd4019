package trust

import (
	"context"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
)

// Alert is a message for the operator's webhook.
type Alert struct {
	// ID gives the order of alerts within one index.
	ID int64
	// Kind is code-changed, probe-failed or fill-worse.
	Kind        string
	Address     common.Address
	Block, Time uint64
	Detail      string
}

// PendingAlerts lists the alerts not yet delivered, oldest first.
func (s Index) PendingAlerts(ctx context.Context, limit int) ([]Alert, error) {
	fields := func(a *Alert) []any { return []any{&a.ID, &a.Kind, &a.Address, &a.Block, &a.Time, &a.Detail} }
	return index.List(ctx, s.file(), fields, `SELECT id, kind, address, block, time, detail FROM alerts WHERE NOT delivered ORDER BY id LIMIT ?`, limit)
}

// MarkDelivered takes an alert off the pending list.
func (s Index) MarkDelivered(ctx context.Context, id int64) error {
	return s.file().Update(ctx, "store a delivered alert", func(t *index.Txn) { t.Exec(`UPDATE alerts SET delivered = 1 WHERE id = ?`, id) })
}
