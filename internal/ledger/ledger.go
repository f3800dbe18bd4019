// Package ledger records what has been spent, every decision of the policy and
// each trade's fills, in a SQLite file that any number of processes may share.
package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/hookline/hookline/internal/policy"
)

// Window is how long a spend counts against a daily cap.
const Window = 24 * time.Hour

// Kind says what an entry spends on.
type Kind string

// Swaps and transfers share dailyUsd. Payments count against payments.dailyUsd.
const (
	KindSwap     Kind = "swap"
	KindTransfer Kind = "transfer"
	KindPayment  Kind = "payment"
)

// budget names the daily cap that a kind counts against.
func (k Kind) budget() string {
	if k == KindPayment {
		return "payments"
	}
	return "trades"
}

// Entry is a request to spend.
type Entry struct {
	Kind    Kind
	USD     policy.USD
	Policy  string // the name of the policy that judges it
	Wallet  string
	Summary string // one line, such as "0.1 ETH for USDG"

	// ChainTime is the time of the block behind the request in Unix seconds, or
	// 0. It is a second clock, which this machine cannot set.
	ChainTime uint64

	// Trade is a swap's wallet, quote and calldata, which are kept if it is allowed.
	Trade *Trade
}

// Receipt is the proof of a recorded spend.
type Receipt struct {
	ID    int64
	Spent policy.USD // in the window, with this spend
	Rules []policy.Rule
}

// Usage sums what counts against the daily cap of this kind. chainTime may be 0.
func (l *Ledger) Usage(ctx context.Context, kind Kind, chainTime uint64) policy.Usage {
	var used policy.Usage
	err := l.read(ctx, func(tx *sql.Tx) (err error) {
		used, err = usage(ctx, tx, kind, time.Now(), chainTime)
		return err
	})
	if err != nil {
		return policy.Usage{Err: err}
	}
	return used
}

// Commit is the only way to spend. In one step, which no other goroutine or
// process can interleave with, it shows judge the usage, logs the verdict and,
// if no rule failed, records the spend. When it returns a receipt the spend is
// on disk. Its error is a *Refusal, or the context's.
//
// judge must be quick and pure. If the ledger fails it is called again with
// Usage.Err set, to word the refusal.
func (l *Ledger) Commit(ctx context.Context, e Entry, judge func(policy.Usage) []policy.Rule) (Receipt, error) {
	var receipt Receipt
	err := l.write(ctx, func(tx *sql.Tx) error {
		now := time.Now()
		used, err := usage(ctx, tx, e.Kind, now, e.ChainTime)
		if err != nil {
			return err
		}
		receipt = Receipt{Rules: judge(used), Spent: used.Spent + e.USD}
		if policy.Refuse(receipt.Rules) == nil {
			receipt.Rules = append(receipt.Rules, used.PauseRules()...) // a pause holds whatever the judge
		}
		if policy.Refuse(receipt.Rules) != nil {
			_, err = logDecision(ctx, tx, now, e, Refused, receipt.Rules)
			return err
		}
		if receipt.ID, err = logDecision(ctx, tx, now, e, Allowed, receipt.Rules); err != nil {
			return err
		}
		if err := addSpend(ctx, tx, receipt.ID, now, e); err != nil || e.Trade == nil {
			return err
		}
		return addTrade(ctx, tx, receipt.ID, now, e.Trade)
	})
	if err != nil {
		if ctx.Err() != nil {
			return Receipt{}, ctx.Err()
		}
		if receipt.Rules = judge(policy.Usage{Err: err}); policy.Refuse(receipt.Rules) == nil {
			receipt.Rules = append(receipt.Rules, policy.Verdict(policy.RuleLedger, false, err.Error()))
		}
	}
	if refusal := policy.Refuse(receipt.Rules); refusal != nil {
		return Receipt{}, refusal
	}
	return receipt, nil
}

// Release gives a recorded spend back. It is only for a spend that certainly
// led to nothing: no calldata or deposit address left, and nothing was sent.
func (l *Ledger) Release(ctx context.Context, id int64, reason string) error {
	return l.write(ctx, func(tx *sql.Tx) error {
		e := Entry{Summary: fmt.Sprintf("entry %d: %s", id, reason)}
		err := tx.QueryRowContext(ctx, `DELETE FROM spends WHERE id = ? RETURNING kind, micro_usd`, id).Scan(&e.Kind, &e.USD)
		if errors.Is(err, sql.ErrNoRows) {
			return fmt.Errorf("entry %d is not a recorded spend", id)
		}
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM trades WHERE id = ?`, id); err != nil {
			return err
		}
		_, err = logDecision(ctx, tx, time.Now(), e, Released, nil)
		return err
	})
}

// newerThan selects the spends of a budget that either clock places after a
// cutoff. There is no upper bound: setting a clock back makes more count, never
// fewer. Spends and requests without a chain time go by this machine's alone.
const newerThan = `budget = :budget AND (at_ms > :at_ms OR (:chain_known AND chain_time > max(:chain_time, 0)))`

func cutoff(kind Kind, now time.Time, chainTime uint64, age time.Duration) []any {
	return []any{
		sql.Named("budget", kind.budget()),
		sql.Named("at_ms", now.Add(-age).UnixMilli()),
		sql.Named("chain_known", chainTime != 0),
		sql.Named("chain_time", seconds(chainTime)-int64(age/time.Second)),
	}
}

// seconds keeps an absurd block time from overflowing a sum.
func seconds(chainTime uint64) int64 { return int64(min(chainTime, 1<<40)) }

func usage(ctx context.Context, tx *sql.Tx, kind Kind, now time.Time, chainTime uint64) (used policy.Usage, err error) {
	err = tx.QueryRowContext(ctx, `SELECT coalesce(sum(micro_usd), 0), count(*) FROM spends WHERE `+newerThan,
		cutoff(kind, now, chainTime, Window)...).Scan(&used.Spent, &used.Count)
	if err == nil {
		err = tx.QueryRowContext(ctx, `SELECT coalesce(max(at_ms), 0) / 1000 FROM pause`).Scan(&used.PausedAt)
	}
	return used, err
}

// Expired spends are kept for a while, and the newest whatever their age, so
// that they count again if the clock that expired them proves to have been fast.
const (
	keepSpendsFor = 7 * Window
	keepSpends    = 1000
)

func addSpend(ctx context.Context, tx *sql.Tx, id int64, now time.Time, e Entry) error {
	if e.USD < 0 || e.USD >= policy.TooLarge {
		return fmt.Errorf("cannot record a spend of %s", e.USD)
	}
	// No spend is dated before an earlier one. Otherwise one made while the
	// clock was set back would expire as soon as the clock was put right.
	_, err := tx.ExecContext(ctx, `
		INSERT INTO spends (id, kind, budget, micro_usd, at_ms, chain_time)
		VALUES (?, ?, ?, ?, max(?, (SELECT coalesce(max(at_ms), 0) FROM spends)), ?)`,
		id, e.Kind, e.Kind.budget(), e.USD, now.UnixMilli(), seconds(e.ChainTime))
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		DELETE FROM spends WHERE budget = :budget AND NOT (`+newerThan+`)
		AND id <= (SELECT id FROM spends WHERE budget = :budget ORDER BY id DESC LIMIT 1 OFFSET :keep)`,
		append(cutoff(e.Kind, now, e.ChainTime, keepSpendsFor), sql.Named("keep", keepSpends))...)
	return err
}
