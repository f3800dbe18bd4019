package ledger

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/text"
)

// The kinds of alert.
const (
	AlertRefused  = "refused"
	AlertCapSpent = "cap-spent"
	AlertBadFill  = "bad-fill"
)

// quiet is how long after an alert the next of its kind waits, gathering events.
var quiet = map[string]time.Duration{AlertRefused: 10 * time.Minute, AlertCapSpent: time.Hour, AlertBadFill: time.Minute}

// Alert is one or more events of a kind, described by the newest.
type Alert struct {
	ID           int64
	Kind         string
	At           time.Time
	Wallet       string
	Detail       string
	Events       int
	attemptsMade int
}

// raiseRefusal takes a cap for spent when it alone stands against a trade of a permitted size.
func raiseRefusal(ctx context.Context, tx *sql.Tx, e Entry, rules []policy.Rule) error {
	failed := func(names ...string) bool {
		return slices.ContainsFunc(rules, func(r policy.Rule) bool { return r.Failed() && slices.Contains(names, r.Rule) })
	}
	kind := AlertRefused
	if failed(policy.RuleDaily, policy.RuleDailyPayments) && !failed(policy.RulePerTrade, policy.RulePerPayment) {
		kind = AlertCapSpent
	}
	return raise(ctx, tx, kind, e.Wallet, e.Summary+": "+strings.Join(policy.Reasons(rules), "; "))
}

// raise keeps at most two undelivered alerts of a kind, whether or not a webhook is set.
func raise(ctx context.Context, tx *sql.Tx, kind, wallet, detail string) error {
	_, err := tx.ExecContext(ctx, `
		INSERT INTO alerts (id, kind, at_ms, wallet, detail, due_ms)
		VALUES ((SELECT id FROM alerts WHERE kind = ?1 AND attempts = 0), ?1, ?2, ?3, ?4,
			max(?2, coalesce((SELECT min(max(due_ms), ?2) + ?5 FROM alerts WHERE kind = ?1), 0)))
		ON CONFLICT DO UPDATE SET at_ms = ?2, wallet = ?3, detail = ?4, events = events + 1`,
		kind, time.Now().UnixMilli(), text.Sanitize(wallet, 128), text.Sanitize(detail, 600), quiet[kind].Milliseconds())
	return err
}

// A failed alert is tried again after a pause that doubles. The first outlasts a request.
const firstRetry, longestRetry = 15 * time.Second, 10 * time.Minute

// DeliverAlerts sends each alert that is due, and stops at the first failure. Any
// number of processes may do so: each claims an alert before it sends it.
func (l *Ledger) DeliverAlerts(ctx context.Context, send func(Alert) error) error {
	for {
		due, err := l.claimAlert(ctx)
		if err != nil || len(due) == 0 {
			return err
		}
		if err := send(due[0]); err != nil {
			return err
		}
		err = l.exec(context.WithoutCancel(ctx), `
			DELETE FROM alerts WHERE kind = ?1 AND delivered;
			UPDATE alerts SET delivered = 1, due_ms = ?2 WHERE id = ?3`, due[0].Kind, time.Now().UnixMilli(), due[0].ID)
		if err != nil {
			return err
		}
	}
}

// claimAlert returns the oldest alert that is due, or none. It only reads unless there is one.
func (l *Ledger) claimAlert(ctx context.Context) (due []Alert, err error) {
	find := func(tx *sql.Tx) (err error) {
		due, err = selectAll(ctx, tx, scanAlert, `
			SELECT id, kind, at_ms, wallet, detail, events, attempts FROM alerts
			WHERE id IN (SELECT min(id) FROM alerts WHERE NOT delivered GROUP BY kind) AND due_ms <= ? ORDER BY id LIMIT 1`, time.Now().UnixMilli())
		return err
	}
	if err := l.read(ctx, find); err != nil || len(due) == 0 {
		return nil, err
	}
	err = l.write(ctx, func(tx *sql.Tx) error {
		if err := find(tx); err != nil || len(due) == 0 {
			return err
		}
		retry := time.Now().Add(min(firstRetry<<min(due[0].attemptsMade, 10), longestRetry))
		_, err := tx.ExecContext(ctx, `UPDATE alerts SET attempts = attempts + 1, due_ms = ? WHERE id = ?`, retry.UnixMilli(), due[0].ID)
		return err
	})
	return due, err
}

func scanAlert(rows *sql.Rows) (a Alert, err error) {
	var at int64
	err = rows.Scan(&a.ID, &a.Kind, &at, &a.Wallet, &a.Detail, &a.Events, &a.attemptsMade)
	a.At = time.UnixMilli(at).UTC()
	return a, err
}
