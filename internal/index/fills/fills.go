// Package fills is the audit's side of the index: the swaps that were replayed,
// and those that wait for it.
package fills

import (
	"context"
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/store"
	"github.com/hookline/hookline/uniswap"
)

// Index is a store with its fills. Saving needs one from store.Open.
type Index struct{ *store.Store }

// In opens the fills of a store.
func In(s *store.Store) Index { return Index{s} }

func (s Index) file() *index.File { return (*index.File)(s.Store) }

// Verdict is how a fill compares with what its trader could have been quoted.
type Verdict string

// The verdicts.
const (
	AsQuoted     Verdict = "as_quoted"
	Worse        Verdict = "worse"
	Inconclusive Verdict = "inconclusive"
)

// Fill is a settled v4 swap, as audited.
type Fill struct {
	Block, Time uint64
	LogIndex    uint32
	TxHash      common.Hash
	PoolID      common.Hash
	// Account sent the transaction, and Sender called the PoolManager.
	Account, Sender common.Address
	// Caller called Sender. It is zero if Trade is nil.
	Caller common.Address
	// Fee is as logged: millionths, LP and protocol together.
	Fee uint32
	// Trade is nil if the replay did not come out as the chain did.
	Trade *Trade

	// MadeBy is the hook that made the swap or had it made. Such a swap has no verdict.
	MadeBy  common.Address
	Verdict Verdict
	// GapBps is how much worse than quoted it was.
	GapBps int
	// Detail explains any verdict but a plain AsQuoted.
	Detail string
	// FeeChanged says that a lasting change earlier in the block had raised the swap's cost.
	FeeChanged bool
}

// Trade is what a replay shows of a swap.
type Trade struct {
	Key                     uniswap.PoolKey
	ZeroForOne, ExactOutput bool
	HookData                []byte
	// In and Out are what the sender paid and got.
	In, Out *big.Int
	// Take is nil if the hook filled the swap itself, so that the pool gave no price to compare with.
	Take *Take
}

// Take is what a hook kept of a swap.
type Take struct {
	// In and Out are amounts of the currency paid and of the currency bought. One is negative where the hook gave.
	In, Out *big.Int
	// Fraction is how far the sender's rate fell short of the pool's own.
	Fraction float64
}

// A fill that is no finding is kept for keptSeconds, and after that while it is among its hook's newest.
const (
	keptSeconds = 7 * 24 * 3600
	keptPerHook = 1000
)

// probeAgainSeconds spaces the probes that changes of fee call for, since some hooks make one in every block.
const probeAgainSeconds = 300

// Save stores fills, except those that a reorg has undone meanwhile. A new
// audit of a fill replaces only an inconclusive one.
func (s Index) Save(ctx context.Context, audited []Fill) error {
	return s.file().Update(ctx, "store fills", func(t *index.Txn) {
		hooks, blocks := map[common.Address]bool{}, map[uint64]bool{}
		for _, f := range audited {
			insert(t, f)
			// Where the replay failed, only the stored row names the hook.
			hook := index.Row(t, index.Column[[]byte], `SELECT hook FROM fills WHERE block = ? AND log_index = ?`, f.Block, f.LogIndex)
			blocks[f.Block], hooks[common.BytesToAddress(hook)] = true, true
			if f.FeeChanged {
				t.Exec(`
					UPDATE schedule SET probe_due = min(probe_due, coalesce((SELECT max(time) FROM probes WHERE address = ?1) + ?2, 0))
					WHERE address = ?1`, f.Trade.Key.Hooks[:], probeAgainSeconds)
			}
		}
		for block := range blocks {
			if t.Number(`SELECT 1 FROM coverage WHERE stream IN (?, ?) AND ? BETWEEN from_block AND to_block`, store.Swaps, store.Provisional, block) != 0 {
				DropUndone(t, store.Range{From: block, To: block})
			}
		}
		for hook := range hooks {
			for _, verdict := range []Verdict{AsQuoted, Inconclusive, ""} {
				t.Exec(`
					DELETE FROM fills WHERE hook IS ?1 AND verdict = ?2 AND time < min((SELECT head_time FROM meta) - ?3,
						(SELECT time FROM fills WHERE hook IS ?1 AND verdict = ?2 ORDER BY time DESC LIMIT 1 OFFSET ?4))`,
					orNull(hook), verdict, keptSeconds, keptPerHook)
			}
		}
	})
}

// TakeUSD values a stored fill's take. It is nil if that is unknown or unpriced.
func (s Index) TakeUSD(ctx context.Context, f Fill) (*float64, error) {
	usd, _, err := index.Find(ctx, s.file(), index.Column[*float64], `SELECT take_usd FROM valued_fills WHERE block = ? AND log_index = ?`, f.Block, f.LogIndex)
	return usd, err
}

func insert(t *index.Txn, f Fill) {
	var hook, gap, zeroForOne, in, out, take, takeIn, takeOut any
	if f.Verdict == AsQuoted || f.Verdict == Worse {
		gap = f.GapBps
	}
	if trade := f.Trade; trade != nil {
		hook, zeroForOne, in, out = orNull(trade.Key.Hooks), trade.ZeroForOne, trade.In.String(), trade.Out.String()
		if trade.Take != nil {
			take, takeIn, takeOut = trade.Take.Fraction, trade.Take.In.String(), trade.Take.Out.String()
		}
	}
	t.Exec(`DELETE FROM fills WHERE block = ? AND log_index = ? AND (verdict = ? OR tx_hash != ?)`, f.Block, f.LogIndex, Inconclusive, f.TxHash[:])
	t.Exec(`
		INSERT OR IGNORE INTO fills VALUES (?1, ?2, ?3, ?4, ?5,
			coalesce(?6, (SELECT h.address FROM pools p JOIN hooks h ON h.id = p.hook WHERE p.pool_id = ?5)),
			?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19, ?20)`,
		f.Block, f.LogIndex, f.Time, f.TxHash[:], f.PoolID.Hex(), hook, f.Account[:], f.Sender[:], orNull(f.MadeBy),
		f.Verdict, f.Detail, gap, f.Fee, zeroForOne, in, out, take, takeIn, takeOut, orNull(f.Caller))
}

func orNull(address common.Address) any {
	if address == (common.Address{}) {
		return nil
	}
	return address[:]
}

// DropUndone removes the fills that have no swap, from blocks whose swaps are all stored.
func DropUndone(t *index.Txn, r store.Range) {
	t.Exec(`
		DELETE FROM fills WHERE block BETWEEN ? AND ? AND NOT EXISTS (
			SELECT 1 FROM swaps s WHERE s.block = fills.block AND s.log_index = fills.log_index AND s.tx_hash = fills.tx_hash)`, r.From, r.To)
}
