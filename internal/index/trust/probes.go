package trust

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
)

// probeHistory is how long probes are kept, in seconds.
const probeHistory = 90 * 24 * index.SecondsPerHour

// Probe is the result of one round of simulated swaps. Nil means not measured.
type Probe struct {
	Block, Time uint64
	// Fingerprint identifies the code that was probed.
	Fingerprint common.Hash
	// Outcome is clean, failed or inconclusive. Detail explains the last two.
	Outcome, Detail string
	// Pool is the one that Detail is about, and Pools counts those that traded.
	Pool                           common.Hash
	Pools                          int
	TakeBps, GapBps, DynamicFeeBps *int
	SellBlocked, NeedsHookData     *bool
	SwapGas                        uint64
	// Causes names the inputs that a failure depends on.
	Causes, NotMeasured []string
	// Shared is true if a failure's cause lies in what the hook's pools share.
	Shared bool `json:",omitempty"`
	// Findings is the rest of the result. Only a failure and the latest pass keep it.
	Findings json.RawMessage `json:",omitempty"`
}

// phrases stores a short list as text that reads well in SQL.
type phrases struct{ list *[]string }

const phraseSeparator = ", "

func (p phrases) Scan(src any) error {
	if s, _ := src.(string); s != "" {
		*p.list = strings.Split(s, phraseSeparator)
	}
	return nil
}

// Probes lists a hook's probes from a chain time on, newest first.
func (s Index) Probes(ctx context.Context, hook common.Address, since uint64) ([]Probe, error) {
	fields := func(p *Probe) []any {
		return []any{
			&p.Block, &p.Time, &p.Fingerprint, &p.Outcome, &p.Detail, &p.Pool, &p.Pools, &p.TakeBps, &p.GapBps, &p.DynamicFeeBps,
			&p.SellBlocked, &p.NeedsHookData, &p.SwapGas, phrases{&p.Causes}, phrases{&p.NotMeasured}, &p.Shared, (*[]byte)(&p.Findings),
		}
	}
	return index.List(ctx, s.file(), fields, `
		SELECT block, time, fingerprint, outcome, detail, coalesce(pool_id, zeroblob(32)), pools, take_bps, gap_bps, dynamic_fee_bps,
			sell_blocked, needs_hook_data, swap_gas, causes, not_measured, shared, findings
		FROM probes WHERE address = ? AND time >= ? ORDER BY id DESC`, hook.Bytes(), since)
}

func saveProbe(t *index.Txn, address []byte, p *Probe) {
	t.Exec(`DELETE FROM probes WHERE address = ? AND time < ? - ?`, address, p.Time, probeHistory)
	if p.Outcome == "clean" {
		t.Exec(`UPDATE probes SET findings = NULL WHERE address = ? AND outcome = 'clean' AND findings IS NOT NULL`, address)
	}
	t.Exec(`INSERT INTO probes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''))`,
		address, p.Block, p.Time, p.Fingerprint.Bytes(), p.Outcome, p.Detail, blobOrNull(p.Pool), p.Pools, p.TakeBps, p.GapBps, p.DynamicFeeBps,
		p.SellBlocked, p.NeedsHookData, p.SwapGas, strings.Join(p.Causes, phraseSeparator), strings.Join(p.NotMeasured, phraseSeparator),
		p.Shared, string(p.Findings))
}
