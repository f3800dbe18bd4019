package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/text"
)

// Trade is a swap whose calldata left, and what became of it.
type Trade struct {
	ID     int64
	At     time.Time
	Wallet common.Address
	Quote
	Calldata []byte
	Fills    []Fill // in the chain's order

	// Open is set while a fill may yet come, after block SearchedTo.
	Open       bool
	SearchedTo uint64
}

// Quote is what a trade was promised. Its JSON is part of the ledger's format.
type Quote struct {
	Block       uint64   `json:"block"`
	Deadline    uint64   `json:"deadline"`
	In          Side     `json:"in"`
	Out         Side     `json:"out"`         // after any integrator's fee
	ExactOutput bool     `json:"exactOutput"` // the calldata's mode, which a pool may have forced
	MaxIn       *big.Int `json:"maxIn"`
	MinOut      *big.Int `json:"minOut"`
	SlippageBps int      `json:"slippageBps"`
	FeeBps      int      `json:"feeBps"`
	EtherUSD    *float64 `json:"etherUsd"`
	Route       []Leg    `json:"route"`
}

// Side is the token and amount at one end of a quote.
type Side struct {
	Token    common.Address `json:"token"`
	Symbol   string         `json:"symbol"`
	Decimals uint8          `json:"decimals"`
	Amount   *big.Int       `json:"amount"`
	PriceUSD *float64       `json:"priceUsd"`
}

// Leg is one pool of a route.
type Leg struct {
	Pool common.Hash    `json:"pool"` // a v4 pool's id, or a v3 pool's address
	Hook common.Address `json:"hook"`
	In   common.Address `json:"in"`
	Out  common.Address `json:"out"`
}

// keepUnsent bounds the trades that nobody sent. Those with a fill are the record
// of what each position cost, and stay for good.
const keepUnsent = 10_000

func addTrade(ctx context.Context, tx *sql.Tx, id int64, now time.Time, t *Trade) error {
	quote, err := json.Marshal(t.Quote)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO trades VALUES (?, ?, ?, ?, ?, ?)`,
		id, now.UnixMilli(), text.Hex(t.Wallet), string(quote), t.Calldata, t.Block)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `DELETE FROM trades WHERE id IN (
		SELECT id FROM trades WHERE id NOT IN (SELECT trade_id FROM fills) ORDER BY id DESC LIMIT -1 OFFSET ?)`, keepUnsent)
	return err
}

// TradeFilter selects trades. A zero field selects all.
type TradeFilter struct {
	Wallet   common.Address
	Since    time.Time
	Before   int64       // an id
	Open     bool        // a fill may yet come
	Filled   bool        // with a successful fill
	TxHash   common.Hash // of one of its fills
	WithinTx []byte      // the input of a transaction, which holds the trade's calldata
	Limit    int
}

// Trades returns trades with their fills, newest first.
func (l *Ledger) Trades(ctx context.Context, f TradeFilter) (trades []Trade, err error) {
	where, args := `at_ms >= ?`, []any{f.Since.UnixMilli()}
	and := func(applies bool, condition string, values ...any) {
		if applies {
			where, args = where+" AND "+condition, append(args, values...)
		}
	}
	and(f.Wallet != common.Address{}, `wallet = ?`, text.Hex(f.Wallet))
	and(f.Before != 0, `id < ?`, f.Before)
	and(f.Open, `searched_to IS NOT NULL`)
	and(f.Filled, `id IN (SELECT trade_id FROM fills WHERE status = 'success')`)
	and(f.TxHash != common.Hash{}, `id IN (SELECT trade_id FROM fills WHERE tx_hash = ?)`, f.TxHash.Hex())
	and(f.WithinTx != nil, `instr(?, calldata)`, f.WithinTx)
	err = l.read(ctx, func(tx *sql.Tx) error {
		trades, err = selectAll(ctx, tx, scanTrade, `
			SELECT id, at_ms, wallet, quote, calldata, searched_to, (
				SELECT json_group_array(json(outcome) ORDER BY block_number, rowid) FROM fills WHERE trade_id = id)
			FROM trades WHERE `+where+` ORDER BY id DESC LIMIT ?`, append(args, cmp.Or(f.Limit, -1))...)
		return err
	})
	return trades, err
}

func scanTrade(rows *sql.Rows) (t Trade, err error) {
	var (
		at           int64
		wallet       string
		quote, fills []byte
		searchedTo   sql.Null[uint64]
	)
	if err := rows.Scan(&t.ID, &at, &wallet, &quote, &t.Calldata, &searchedTo, &fills); err != nil {
		return t, err
	}
	t.At, t.Wallet = time.UnixMilli(at).UTC(), common.HexToAddress(wallet)
	t.SearchedTo, t.Open = searchedTo.V, searchedTo.Valid
	err = cmp.Or(json.Unmarshal(quote, &t.Quote), json.Unmarshal(fills, &t.Fills))
	return t, err
}

// MarkSearched notes how far the chain was searched for each trade's fills, and
// whether it is still Open.
func (l *Ledger) MarkSearched(ctx context.Context, trades []Trade) error {
	return l.write(ctx, func(tx *sql.Tx) error {
		for _, t := range trades {
			// max is NULL for a trade that another process has closed.
			_, err := tx.ExecContext(ctx, `UPDATE trades SET searched_to = max(searched_to, ?) WHERE id = ?`,
				sql.Null[uint64]{V: t.SearchedTo, Valid: t.Open}, t.ID)
			if err != nil {
				return err
			}
		}
		return nil
	})
}
