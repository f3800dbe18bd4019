package dossier

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/indexfile"
)

// Passport is the part of a hook's passport that SQL can select by.
type Passport struct {
	Score  int
	Rating string
	Block  uint64
	// Family is zero, and Owner, Admin and Deployer are nil, where there is none.
	Family                  common.Hash
	Upgradeable, Unresolved bool
	Owner, Admin, Deployer  *common.Address
	OwnerKind, AdminKind    string
	SourceStatus, Name      string
	// These are nil when not measured.
	MeasuredBlock   *uint64
	TakeBps, GapBps *int
	SellBlocked     *bool
	Fees            *FeeRange
	Rules           []PassportRule
	// Evidence is what package passport builds the whole passport from.
	Evidence json.RawMessage
}

// PassportRule is a rule that lowered a score.
type PassportRule struct {
	ID, Level, Title, Detail string
	Weight                   int
	Block                    uint64
}

// Trust is a pin and, if there is a passport, its headline figures.
type Trust struct {
	Pin
	Score           *int
	Rating          string
	TakeBps, GapBps *int
	SellBlocked     *bool
}

// Trust reads several addresses in one query, and leaves out those without a pin.
func (s Index) Trust(ctx context.Context, addresses ...common.Address) (map[common.Address]Trust, error) {
	fields := func(t *Trust) []any {
		return append(t.fields(), &t.Score, &t.Rating, &t.TakeBps, &t.GapBps, &t.SellBlocked)
	}
	rows, err := indexfile.List(ctx, s.file(), fields, `
		SELECT `+pinColumns+`, d.score, coalesce(d.rating, ''), d.take_bps, d.gap_bps, d.sell_blocked
		FROM json_each(?) wanted CROSS JOIN pins p ON p.address = unhex(substr(wanted.value, 3))
		LEFT JOIN passports d ON d.address = p.address`, indexfile.JSONList(addresses))
	found := make(map[common.Address]Trust, len(rows))
	for _, row := range rows {
		found[row.Address] = row
	}
	return found, err
}

// Evidence returns the Evidence of a hook's passport, or nil if it has none.
func (s Index) Evidence(ctx context.Context, hook common.Address) (json.RawMessage, error) {
	evidence, _, err := indexfile.Find(ctx, s.file(), indexfile.Column[[]byte], `SELECT evidence FROM passport_evidence WHERE address = ?`, hook.Bytes())
	return evidence, err
}

// FamilySize counts the passports of a family.
func (s Index) FamilySize(ctx context.Context, family common.Hash) (int, error) {
	n, _, err := indexfile.Find(ctx, s.file(), indexfile.Column[int], `SELECT count(*) FROM passports WHERE family = ?`, family.Bytes())
	return n, err
}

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
			&p.SellBlocked, &p.NeedsHookData, &p.SwapGas, phrases{&p.Causes}, phrases{&p.NotMeasured},
		}
	}
	return indexfile.List(ctx, s.file(), fields, `
		SELECT block, time, fingerprint, outcome, detail, coalesce(pool_id, zeroblob(32)), pools, take_bps, gap_bps, dynamic_fee_bps,
			sell_blocked, needs_hook_data, swap_gas, causes, not_measured
		FROM probes WHERE address = ? AND time >= ? ORDER BY id DESC`, hook.Bytes(), since)
}

// FeeRange spans the fees of Swap logs, in millionths.
type FeeRange struct{ Min, Max uint32 }

// FeesSeen returns the range of fees in some pools' swaps from a chain time on,
// or nil if there were none. A swap that the hook filled itself counts too.
func (s Index) FeesSeen(ctx context.Context, pools []common.Hash, since uint64) (*FeeRange, error) {
	fees, found, err := indexfile.Find(ctx, s.file(), func(r *FeeRange) []any { return []any{&r.Min, &r.Max} }, `
		SELECT min(r.fee_min), max(r.fee_max)
		FROM json_each(?) wanted CROSS JOIN pools p ON p.pool_id = wanted.value
		CROSS JOIN pool_totals n ON n.pool = p.id
		CROSS JOIN hours h ON h.hour BETWEEN ? AND n.last_hour
		CROSS JOIN pool_hours r ON r.hour = h.hour AND r.pool = p.id
		HAVING count(*) > 0`, indexfile.JSONList(pools), since/indexfile.SecondsPerHour)
	if !found {
		return nil, err
	}
	return &fees, nil
}

// Source returns what SaveSource stored for this code at this address, or nil.
func (s Index) Source(ctx context.Context, address common.Address, codehash common.Hash) (json.RawMessage, error) {
	answer, _, err := indexfile.Find(ctx, s.file(), indexfile.Column[[]byte],
		`SELECT answer FROM sources WHERE address = ? AND codehash = ?`, address.Bytes(), codehash.Bytes())
	return answer, err
}

// SaveSource stores a source service's answer.
func (s Index) SaveSource(ctx context.Context, address common.Address, codehash common.Hash, answer json.RawMessage) error {
	return s.file().Update(ctx, "store a source", func(t *indexfile.Txn) {
		t.Exec(`INSERT OR REPLACE INTO sources VALUES (?, ?, ?)`, address.Bytes(), codehash.Bytes(), string(answer))
	})
}

// Listing is a hook's entry in Uniswap's hooklist.
type Listing struct {
	Address                     common.Address
	Name, Description, AuditURL string
}

// Listing finds a hook's entry.
func (s Index) Listing(ctx context.Context, hook common.Address) (Listing, bool, error) {
	fields := func(l *Listing) []any { return []any{&l.Address, &l.Name, &l.Description, &l.AuditURL} }
	return indexfile.Find(ctx, s.file(), fields, `SELECT address, name, description, audit_url FROM listings WHERE address = ?`, hook.Bytes())
}

// SaveListings adds entries, in place of any for the same hooks.
func (s Index) SaveListings(ctx context.Context, listings []Listing) error {
	return s.file().Update(ctx, "store the hooklist", func(t *indexfile.Txn) {
		for _, l := range listings {
			t.Exec(`INSERT OR REPLACE INTO listings VALUES (?, ?, ?, ?)`, l.Address.Bytes(), l.Name, l.Description, l.AuditURL)
		}
	})
}
