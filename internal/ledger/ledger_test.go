package ledger

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/text"
)

var ctx = context.Background()

func openAt(t testing.TB, path string) *Ledger {
	l, err := Open(path)
	require.NoError(t, err)
	return l
}

func newLedger(t testing.TB) *Ledger {
	return openAt(t, filepath.Join(t.TempDir(), "a folder #1?", "ledger"))
}

// spend commits an entry under a daily cap.
func spend(l *Ledger, e Entry, limit policy.USD) (Receipt, error) {
	return l.Commit(ctx, e, func(used policy.Usage) []policy.Rule {
		return []policy.Rule{policy.Verdict(policy.RuleDaily, used.Err == nil && used.Spent+e.USD <= limit, fmt.Sprint(used.Err))}
	})
}

func swapOf(dollars policy.USD) Entry { return Entry{Kind: KindSwap, USD: dollars * policy.Dollar} }

func mustSpend(t testing.TB, l *Ledger, e Entry) Receipt {
	receipt, err := spend(l, e, policy.TooLarge-1)
	require.NoError(t, err)
	return receipt
}

func spent(t testing.TB, l *Ledger) policy.USD {
	used := l.Usage(ctx, KindSwap, 0)
	require.NoError(t, used.Err)
	return used.Spent / policy.Dollar
}

func execute(t testing.TB, path, statement string) {
	db, err := sql.Open("sqlite", text.FileURI(path, ""))
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec(statement)
	require.NoError(t, err)
}

// No test can cut the power, so this holds the settings under which SQLite
// flushes the last step of a commit on every system.
func TestACommitEndsWithAFullFlush(t *testing.T) {
	l := newLedger(t)
	var mode string
	var level, full int
	require.NoError(t, l.write(ctx, func(tx *sql.Tx) error {
		return errors.Join(tx.QueryRow(`PRAGMA journal_mode`).Scan(&mode),
			tx.QueryRow(`PRAGMA synchronous`).Scan(&level), tx.QueryRow(`PRAGMA fullfsync`).Scan(&full))
	}))
	assert.Equal(t, "truncate", mode)
	assert.GreaterOrEqual(t, level, 2, "FULL")
	assert.Equal(t, 1, full)

	mustSpend(t, l, swapOf(5))
	require.NoError(t, os.Remove(l.Path()+"-journal"))
	assert.EqualValues(t, 5, spent(t, l), "the spend is in the ledger's own file")
}

func TestCommitRecordsOnlyWhatItAllows(t *testing.T) {
	l := newLedger(t)
	assert.Zero(t, spent(t, l))
	assert.NoDirExists(t, filepath.Dir(l.Path()), "reading makes no file")

	receipt, err := spend(l, Entry{Kind: KindSwap, USD: 60 * policy.Dollar, Summary: "two\nlines"}, 100*policy.Dollar)
	require.NoError(t, err)
	assert.Equal(t, 60*policy.Dollar, receipt.Spent)
	_, err = spend(l, Entry{Kind: KindTransfer, USD: 41 * policy.Dollar}, 100*policy.Dollar)
	var refusal *policy.Refusal
	require.ErrorAs(t, err, &refusal)
	assert.Equal(t, []string{policy.RuleDaily}, refusal.RefusedBy)
	require.NoError(t, l.Log(ctx, swapOf(5), NeedsApproval, nil))
	require.Error(t, l.Log(ctx, swapOf(5), Allowed, nil))

	l = openAt(t, l.Path())
	assert.Equal(t, policy.Usage{Spent: 60 * policy.Dollar, Count: 1}, l.Usage(ctx, KindTransfer, 0))
	log, err := l.Decisions(ctx, "", time.Time{}, 10)
	require.NoError(t, err)
	require.Len(t, log, 3)
	assert.Equal(t, []Outcome{NeedsApproval, Refused, Allowed}, []Outcome{log[0].Outcome, log[1].Outcome, log[2].Outcome})
	assert.Equal(t, refusal.Rules, log[1].Rules)
	assert.Equal(t, "two lines", log[2].Summary)
	log, err = l.Decisions(ctx, Refused, time.Time{}, 10)
	require.NoError(t, err)
	assert.Len(t, log, 1)
}

func TestPaymentsHaveTheirOwnCapAndCanBeReleased(t *testing.T) {
	l := newLedger(t)
	mustSpend(t, l, swapOf(7))
	receipt := mustSpend(t, l, Entry{Kind: KindPayment, USD: 5 * policy.Dollar})
	assert.Equal(t, 5*policy.Dollar, receipt.Spent)

	require.NoError(t, l.Release(ctx, receipt.ID, "the provider made nothing"))
	require.ErrorContains(t, l.Release(ctx, receipt.ID, "again"), "not a recorded spend")
	assert.Equal(t, policy.Usage{}, l.Usage(ctx, KindPayment, 0))
	assert.EqualValues(t, 7, spent(t, l))
	log, err := l.Decisions(ctx, Released, time.Time{}, 1)
	require.NoError(t, err)
	assert.InDelta(t, 5, log[0].USD, 0)
}

func TestACancelledOrNegativeCommitSpendsNothing(t *testing.T) {
	l := newLedger(t)
	mustSpend(t, l, swapOf(1))
	cancellable, cancel := context.WithCancel(ctx)
	_, err := l.Commit(cancellable, swapOf(5), func(policy.Usage) []policy.Rule { cancel(); return nil })
	require.ErrorIs(t, err, context.Canceled)
	_, err = l.Commit(ctx, swapOf(-5), func(policy.Usage) []policy.Rule { return nil })
	require.ErrorContains(t, err, policy.RuleLedger)
	assert.EqualValues(t, 1, spent(t, l))
}

func TestGoroutinesCannotOverspend(t *testing.T) {
	first := newLedger(t)
	ledgers := []*Ledger{first, openAt(t, first.Path())}
	var (
		allowed atomic.Int64
		group   sync.WaitGroup
	)
	for i := range 40 {
		group.Go(func() {
			if _, err := spend(ledgers[i%2], swapOf(1), 15*policy.Dollar); err == nil {
				allowed.Add(1)
			}
		})
	}
	group.Wait()
	assert.EqualValues(t, 15, allowed.Load())
	assert.EqualValues(t, 15, spent(t, first))
}

// at runs step with the clock set to some hours into the year 2000, where every bubble starts.
func at(t *testing.T, hours float64, path string, step func(*Ledger)) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Duration(hours * float64(time.Hour)))
		step(openAt(t, path))
	})
}

func TestTheClock(t *testing.T) {
	expect := func(path string, hours float64, dollars policy.USD) {
		t.Helper()
		at(t, hours, path, func(l *Ledger) { assert.Equal(t, dollars, spent(t, l), "at hour %v", hours) })
	}
	record := func(path string, hours float64, e Entry) {
		at(t, hours, path, func(l *Ledger) { mustSpend(t, l, e) })
	}

	rolling := newLedger(t).Path()
	record(rolling, 100, swapOf(1))
	record(rolling, 110, swapOf(2))
	expect(rolling, 123.999, 3)
	expect(rolling, 124, 2)
	expect(rolling, 134, 0)
	expect(rolling, 0, 3) // set back

	backThenRight := newLedger(t).Path()
	record(backThenRight, 100, swapOf(1))
	record(backThenRight, 10, swapOf(2))
	expect(backThenRight, 101, 3)

	forwardThenBack := newLedger(t).Path()
	record(forwardThenBack, 100, swapOf(1))
	record(forwardThenBack, 9000, swapOf(2))
	expect(forwardThenBack, 101, 3)

	const block, day = 1_700_000_000, 86_400
	witnessed := newLedger(t).Path()
	record(witnessed, 100, Entry{Kind: KindSwap, USD: policy.Dollar, ChainTime: block})
	at(t, 9000, witnessed, func(l *Ledger) {
		assert.Equal(t, policy.Dollar, l.Usage(ctx, KindSwap, block+day-1).Spent, "the chain says that no day has passed")
		assert.Zero(t, l.Usage(ctx, KindSwap, block+day).Spent)
	})
	at(t, 101, witnessed, func(l *Ledger) {
		assert.Equal(t, policy.Dollar, l.Usage(ctx, KindSwap, block+9*day).Spent, "nor is the chain's word enough")
	})
}

// refusesUntouched checks that nothing can be read from the ledger or spent, and that trying changes nothing.
func refusesUntouched(t *testing.T, l *Ledger, cause string) {
	t.Helper()
	before, _ := os.ReadFile(l.Path())
	assert.ErrorContains(t, l.Usage(ctx, KindSwap, 0).Err, cause)
	_, err := spend(l, swapOf(1), policy.TooLarge-1)
	var refusal *policy.Refusal
	require.ErrorAs(t, err, &refusal)
	assert.Equal(t, []string{policy.RuleDaily}, refusal.RefusedBy)
	assert.ErrorContains(t, err, cause)
	assert.NotContains(t, err.Error(), "\n")
	after, _ := os.ReadFile(l.Path())
	assert.True(t, bytes.Equal(before, after), "the file was changed")
}

func TestDamageNeverReadsAsZero(t *testing.T) {
	l := newLedger(t)
	mustSpend(t, l, swapOf(40))
	whole, err := os.ReadFile(l.Path())
	require.NoError(t, err)
	put := func(data []byte) { require.NoError(t, os.WriteFile(l.Path(), data, 0o600)) }

	for _, size := range []int{0, 1, 16, 99, 100, 4096, len(whole) / 2, len(whole) - 4096, len(whole) - 1} {
		put(whole[:size])
		refusesUntouched(t, openAt(t, l.Path()), "ledger "+l.Path())
	}
	for statement, cause := range map[string]string{
		`DELETE FROM spends`:               "seal",
		`UPDATE spends SET micro_usd = 1`:  "seal",
		`UPDATE spends SET at_ms = 1`:      "seal",
		`UPDATE spends SET budget = 'x'`:   "seal",
		`DELETE FROM seal`:                 "cannot be read",
		`DROP TABLE spends`:                "cannot be read",
		`PRAGMA user_version = 3`:          "format version 3 is newer",
		`PRAGMA application_id = 12345678`: "not a ledger",
	} {
		put(whole)
		execute(t, l.Path(), statement)
		refusesUntouched(t, l, cause)
	}
	for page := 0; page < len(whole); page += 4096 {
		put(append(append(bytes.Clone(whole[:page]), make([]byte, 4096)...), whole[page+4096:]...))
		if used := l.Usage(ctx, KindSwap, 0); used.Err == nil {
			assert.Equal(t, 40*policy.Dollar, used.Spent, "with zeros from byte %d", page)
		}
	}

	require.NoError(t, os.Remove(l.Path()))
	refusesUntouched(t, l, "disappeared")
	put(whole)
	assert.EqualValues(t, 40, spent(t, l), "a restored file works at once")
}

func TestAnUnwritableLedgerRefuses(t *testing.T) {
	dir := t.TempDir()
	refusesUntouched(t, openAt(t, dir), "not a regular file")

	// A folder in the journal's place stops a write even for root.
	l := newLedger(t)
	mustSpend(t, l, swapOf(1))
	require.NoError(t, os.Remove(l.Path()+"-journal"))
	require.NoError(t, os.Mkdir(l.Path()+"-journal", 0o700))
	_, err := spend(l, swapOf(1), policy.TooLarge-1)
	var refusal *policy.Refusal
	require.ErrorAs(t, err, &refusal)
	require.NoError(t, os.Remove(l.Path()+"-journal"))
	assert.EqualValues(t, 1, spent(t, l))
}

func zerohookLedger(t testing.TB, dollars float64) (path string, original []byte) {
	now := time.Now().UnixMilli()
	original = fmt.Appendf(nil, `[
  {"at": %d, "usd": 900, "tokenIn": "ETH", "tokenOut": "USDG", "amount": "0.3"},
  {"at": %d, "usd": %v, "tokenIn": "ETH", "tokenOut": "USDG", "amount": "0.01"}
]`, now-25*3_600_000, now-3_600_000, dollars)
	path = filepath.Join(t.TempDir(), "spend-ledger.json")
	require.NoError(t, os.WriteFile(path, original, 0o600))
	return path, original
}

func assertHolds(t *testing.T, path string, want []byte) {
	t.Helper()
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, string(want), string(got))
}

func TestZerohookTakeover(t *testing.T) {
	path, original := zerohookLedger(t, 30)
	l := openAt(t, path)
	assert.EqualValues(t, 30, spent(t, l))
	assertHolds(t, path, original)

	// What an earlier takeover and a crashed one left behind.
	require.NoError(t, os.WriteFile(path+".zerohook", []byte("[]"), 0o600))
	require.NoError(t, os.WriteFile(path+".new", []byte("half a database"), 0o600))
	_, err := spend(l, swapOf(71), 100*policy.Dollar)
	require.Error(t, err)
	mustSpend(t, l, swapOf(70))

	assert.EqualValues(t, 100, spent(t, openAt(t, path)))
	assertHolds(t, path+".zerohook", []byte("[]"))
	assertHolds(t, path+".zerohook.2", original)
	log, err := l.Decisions(ctx, Imported, time.Time{}, 10)
	require.NoError(t, err)
	require.Len(t, log, 2)
	assert.Equal(t, "0.01 ETH for USDG", log[0].Summary)
}

func TestAZerohookDateInSecondsStillCounts(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger.json")
	require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, `[{"at": 0, "usd": 1}, {"at": %d, "usd": 5}]`, time.Now().Unix()), 0o600))
	assert.EqualValues(t, 5, spent(t, openAt(t, path)))
}

func TestLinksToALedgerShareIt(t *testing.T) {
	path, _ := zerohookLedger(t, 30)
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(path, link))
	mustSpend(t, openAt(t, link), swapOf(1))
	assert.EqualValues(t, 31, spent(t, openAt(t, path)))
}

func TestABrokenZerohookLedgerRefuses(t *testing.T) {
	for content, cause := range map[string]string{
		`[{"at": 1800000000000, "usd": 5}`:       "not valid JSON",
		`[{"at": 1800000000000}]`:                `entry 1 needs "usd"`,
		`[{"at": 1800000000000, "usd": -5}]`:     `entry 1 needs "usd"`,
		`[{"at": 1800000000000, "usd": "5"}]`:    "usd must be a number",
		`[{"at": 1800000000000, "usd": 1e300}]`:  "total",
		`[{"at": 1800000000000000, "usd": 5}]`:   "Unix milliseconds",
		`[null]`:                                 `entry 1 needs "at"`,
		`{}`:                                     "must be a list",
		`null`:                                   "must be a list",
		"\n":                                     "empty",
		strings.Repeat("\x00", 64) + "\xff\xfe1": "damaged",
	} {
		path := filepath.Join(t.TempDir(), "ledger.json")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		refusesUntouched(t, openAt(t, path), cause)
	}
}

func TestGrowthIsBounded(t *testing.T) {
	l := newLedger(t)
	mustSpend(t, l, swapOf(1))
	const numbers = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) `
	execute(t, l.Path(), fmt.Sprintf(numbers+`INSERT INTO decisions SELECT NULL, 0, 'swap', 'refused', 0, '', '', '', '[]' FROM n;`+
		numbers+`INSERT INTO spends SELECT -i, 'swap', 'trades', 1, 0, 0 FROM n; UPDATE seal SET digest = `+digest,
		keepDecisions+50, keepSpends+50))

	require.NoError(t, l.Log(ctx, swapOf(1), Refused, nil))
	mustSpend(t, l, swapOf(1))
	var refused, allowed, spends int
	require.NoError(t, l.read(ctx, func(tx *sql.Tx) error {
		return tx.QueryRow(`SELECT sum(outcome = 'refused'), sum(outcome = 'allowed'), (SELECT count(*) FROM spends) FROM decisions`).Scan(&refused, &allowed, &spends)
	}))
	assert.Equal(t, []int{keepDecisions, 2, keepSpends}, []int{refused, allowed, spends})
	assert.EqualValues(t, 2, spent(t, l))
}

func FuzzParseZerohook(f *testing.F) {
	f.Add([]byte(`[]`))
	f.Add([]byte(`[{"at": 1800000000000, "usd": 12.5, "tokenIn": "ETH", "tokenOut": "0x0", "amount": "1"}]`))
	f.Fuzz(func(t *testing.T, data []byte) {
		spends, err := parseZerohook(data)
		if err == nil {
			assert.NoError(t, withNewLedger(ctx, ":memory:", spends, func(tx *sql.Tx) error { return reseal(ctx, tx) }))
		}
	})
}

func BenchmarkCommit(b *testing.B) {
	l := newLedger(b)
	for b.Loop() {
		mustSpend(b, l, swapOf(1))
	}
}
