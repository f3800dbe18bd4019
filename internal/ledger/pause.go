package ledger

import (
	"context"
	"time"
)

// Pause makes every process that shares the ledger refuse to spend, until Resume.
func (l *Ledger) Pause(ctx context.Context) error {
	return l.exec(ctx, `INSERT OR IGNORE INTO pause VALUES (1, ?)`, time.Now().UnixMilli())
}

// Resume ends a pause.
func (l *Ledger) Resume(ctx context.Context) error { return l.exec(ctx, `DELETE FROM pause`) }
