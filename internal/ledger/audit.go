package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/text"
)

// Outcome is how a request ended.
type Outcome string

// Only Allowed and Imported entries spend.
const (
	Allowed       Outcome = "allowed"
	Refused       Outcome = "refused"
	NeedsApproval Outcome = "needs_approval"
	Released      Outcome = "released"
	Imported      Outcome = "imported" // from a Zerohook ledger
)

// keepDecisions bounds the audit log. Each outcome has its own allowance, so a
// flood of refusals cannot push out the record of what was allowed. A trade with a
// fill stays for good.
const keepDecisions = 10_000

// Decision is one line of the audit log.
type Decision struct {
	ID      int64         `json:"id"`
	At      time.Time     `json:"at"`
	Kind    Kind          `json:"kind"`
	Outcome Outcome       `json:"outcome"`
	USD     float64       `json:"usd"` // 0 when the request was not priced
	Policy  string        `json:"policy"`
	Wallet  string        `json:"wallet"`
	Summary string        `json:"summary"`
	Rules   []policy.Rule `json:"rules"`
}

// Log adds a decision that spends nothing to the audit log.
func (l *Ledger) Log(ctx context.Context, e Entry, outcome Outcome, rules []policy.Rule) error {
	if outcome != Refused && outcome != NeedsApproval {
		return fmt.Errorf("the outcome %q is not for Log", outcome)
	}
	return l.write(ctx, func(tx *sql.Tx) error {
		_, err := logDecision(ctx, tx, time.Now(), e, outcome, rules)
		return err
	})
}

// Decisions returns the newest limit lines of the audit log since a time, newest
// first. An empty outcome selects them all, and a negative limit is none.
func (l *Ledger) Decisions(ctx context.Context, outcome Outcome, since time.Time, limit int) (decisions []Decision, err error) {
	err = l.read(ctx, func(tx *sql.Tx) error {
		decisions, err = selectAll(ctx, tx, scanDecision, `
			SELECT id, at_ms, kind, outcome, micro_usd, policy, wallet, summary, rules
			FROM decisions WHERE ? IN ('', outcome) AND at_ms >= ? ORDER BY id DESC LIMIT ?`, outcome, since.UnixMilli(), limit)
		return err
	})
	return decisions, err
}

func scanDecision(rows *sql.Rows) (Decision, error) {
	var (
		d     Decision
		at    int64
		size  policy.USD
		rules []byte
	)
	if err := rows.Scan(&d.ID, &at, &d.Kind, &d.Outcome, &size, &d.Policy, &d.Wallet, &d.Summary, &rules); err != nil {
		return d, err
	}
	d.At, d.USD = time.UnixMilli(at).UTC(), size.Float()
	err := json.Unmarshal(rules, &d.Rules)
	return d, err
}

func logDecision(ctx context.Context, tx *sql.Tx, at time.Time, e Entry, outcome Outcome, rules []policy.Rule) (int64, error) {
	id, err := insertDecision(ctx, tx, at, e, outcome, rules)
	if err == nil && outcome == Refused {
		err = raiseRefusal(ctx, tx, e, rules)
	}
	if err != nil {
		return 0, err
	}
	_, err = tx.ExecContext(ctx, `
		DELETE FROM decisions WHERE outcome = ?1 AND id NOT IN (SELECT trade_id FROM fills)
		AND id <= (SELECT id FROM decisions WHERE outcome = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)`, outcome, keepDecisions)
	return id, err
}

// insertDecision sanitises and shortens all text, so that the log is bounded in
// bytes as well as lines, and safe to print.
func insertDecision(ctx context.Context, tx *sql.Tx, at time.Time, e Entry, outcome Outcome, rules []policy.Rule) (int64, error) {
	sanitized := make([]policy.Rule, len(rules))
	for i, r := range rules {
		sanitized[i] = policy.Rule{Rule: text.Sanitize(r.Rule, 80), OK: r.OK, Detail: text.Sanitize(r.Detail, 400)}
	}
	encoded, err := json.Marshal(sanitized)
	if err != nil {
		return 0, err
	}
	result, err := tx.ExecContext(ctx, `
		INSERT INTO decisions (at_ms, kind, outcome, micro_usd, policy, wallet, summary, rules) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		at.UnixMilli(), e.Kind, outcome, e.USD, text.Sanitize(e.Policy, 80), text.Sanitize(e.Wallet, 128), text.Sanitize(e.Summary, 400), string(encoded))
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}
