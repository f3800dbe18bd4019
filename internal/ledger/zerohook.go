package ledger

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"time"

	"github.com/hookline/hookline/internal/ledger/durable"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/text"
)

const (
	maxZerohookBytes = 16 << 20

	// As milliseconds, a smaller date is before 1974. It is read as seconds,
	// which would otherwise expire at once.
	earliestMillis = 1e11
	latestMillis   = 1e14 // the year 5138
)

// zerohookSpend is one entry of the JSON array that Zerohook keeps as its ledger.
type zerohookSpend struct {
	At       *float64 `json:"at"` // Unix milliseconds
	USD      *float64 `json:"usd"`
	TokenIn  any      `json:"tokenIn"`
	TokenOut any      `json:"tokenOut"`
	Amount   any      `json:"amount"`
}

func readZerohook(r io.Reader) (contents, error) {
	raw, err := io.ReadAll(io.LimitReader(r, maxZerohookBytes+1))
	if err != nil {
		return contents{}, err
	}
	spends, err := parseZerohook(raw)
	if err != nil {
		return contents{}, damaged("neither a Hookline nor a Zerohook ledger: %v", err)
	}
	return contents{original: raw, spends: spends}, nil
}

// parseZerohook refuses the whole file for one bad entry, as skipping it would
// forget a spend.
func parseZerohook(raw []byte) ([]zerohookSpend, error) {
	if len(raw) > maxZerohookBytes {
		return nil, fmt.Errorf("larger than the limit of %d bytes", maxZerohookBytes)
	}
	data, err := text.Decode(raw)
	if err != nil {
		return nil, err
	}
	var spends []zerohookSpend
	if err := text.UnmarshalJSON(data, &spends); err != nil {
		return nil, err
	}
	if spends == nil {
		return nil, errors.New("the document must be a list")
	}
	var total policy.USD
	for i, s := range spends {
		if s.At == nil || *s.At < 0 || *s.At > latestMillis {
			return nil, fmt.Errorf(`entry %d needs "at" in Unix milliseconds`, i+1)
		}
		if *s.At < earliestMillis {
			*s.At *= 1000
		}
		if s.USD == nil || *s.USD < 0 {
			return nil, fmt.Errorf(`entry %d needs "usd" of 0 or more`, i+1)
		}
		if total += policy.SpendUSD(*s.USD); total >= policy.TooLarge {
			return nil, fmt.Errorf("entry %d takes the total above %s", i+1, policy.TooLarge)
		}
	}
	return spends, nil
}

func importSpends(ctx context.Context, tx *sql.Tx, spends []zerohookSpend) error {
	for _, s := range spends {
		at := time.UnixMilli(int64(math.Ceil(*s.At)))
		e := Entry{Kind: KindSwap, USD: policy.SpendUSD(*s.USD), Summary: s.summary()}
		id, err := insertDecision(ctx, tx, at, e, Imported, nil)
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO spends (id, kind, budget, micro_usd, at_ms, chain_time) VALUES (?, ?, ?, ?, ?, 0)`,
			id, e.Kind, e.Kind.budget(), e.USD, at.UnixMilli())
		if err != nil {
			return err
		}
	}
	return nil
}

func (s zerohookSpend) summary() string {
	if s.Amount == nil || s.TokenIn == nil || s.TokenOut == nil {
		return "a trade through Zerohook"
	}
	return fmt.Sprintf("%v %v for %v", s.Amount, s.TokenIn, s.TokenOut)
}

// keepOriginal copies a Zerohook ledger beside itself, never over another file.
// A copy left by a takeover that crashed is used again.
func keepOriginal(path string, original []byte) error {
	// A rename would replace even a file that its owner has made read-only.
	writable, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_ = writable.Close() // nothing was written

	name := path + ".zerohook"
	for n := 2; ; n++ {
		there, err := os.ReadFile(name)
		if errors.Is(err, fs.ErrNotExist) {
			break
		}
		if err != nil || bytes.Equal(there, original) {
			return err
		}
		name = fmt.Sprintf("%s.zerohook.%d", path, n)
	}
	return durable.WriteFile(name, original)
}
