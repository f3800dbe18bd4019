package trust

import (
	"context"
	"encoding/json"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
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
	MeasuredBlock                             *uint64
	TakeBps, GapBps, CostBps, OwnerMaxTakeBps *int
	SellBlocked, WithdrawalBlocked            *bool
	Fees                                      *FeeRange
	Rules                                     []PassportRule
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
	Score                    *int
	Rating                   string
	TakeBps, GapBps, CostBps *int
	SellBlocked              *bool
}

// Trust reads several addresses in one query, and leaves out those without a pin.
func (s Index) Trust(ctx context.Context, addresses ...common.Address) (map[common.Address]Trust, error) {
	fields := func(t *Trust) []any {
		return append(t.fields(), &t.Score, &t.Rating, &t.TakeBps, &t.GapBps, &t.CostBps, &t.SellBlocked)
	}
	rows, err := index.List(ctx, s.file(), fields, `
		SELECT `+pinColumns+`, d.score, coalesce(d.rating, ''), d.take_bps, d.gap_bps, d.cost_bps, d.sell_blocked
		FROM json_each(?) wanted CROSS JOIN pins p ON p.address = unhex(substr(wanted.value, 3))
		LEFT JOIN passports d ON d.address = p.address`, index.JSONList(addresses))
	found := make(map[common.Address]Trust, len(rows))
	for _, row := range rows {
		found[row.Address] = row
	}
	return found, err
}

// Evidence returns the Evidence of a hook's passport, or nil if it has none.
func (s Index) Evidence(ctx context.Context, hook common.Address) (json.RawMessage, error) {
	evidence, _, err := index.Find(ctx, s.file(), index.Column[[]byte], `SELECT evidence FROM passport_evidence WHERE address = ?`, hook.Bytes())
	return evidence, err
}

// FamilySize counts the passports of a family.
func (s Index) FamilySize(ctx context.Context, family common.Hash) (int, error) {
	n, _, err := index.Find(ctx, s.file(), index.Column[int], `SELECT count(*) FROM passports WHERE family = ?`, family.Bytes())
	return n, err
}

func savePassport(t *index.Txn, address []byte, p *Passport) {
	var feeMin, feeMax *uint32
	if p.Fees != nil {
		feeMin, feeMax = &p.Fees.Min, &p.Fees.Max
	}
	t.Exec(`
		INSERT OR REPLACE INTO passports
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''), ?, nullif(?, ''), ?, ?, nullif(?, ''), ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		address, p.Score, p.Rating, p.Block, blobOrNull(p.Family), p.Upgradeable, p.Unresolved,
		p.Owner, p.OwnerKind, p.Admin, p.AdminKind, p.Deployer, p.SourceStatus, p.Name,
		p.MeasuredBlock, p.TakeBps, p.GapBps, p.SellBlocked, feeMin, feeMax, p.CostBps, p.OwnerMaxTakeBps, p.WithdrawalBlocked)
	t.Exec(`INSERT OR REPLACE INTO passport_evidence VALUES (?, ?)`, address, string(p.Evidence))
	t.Exec(`DELETE FROM passport_rules WHERE address = ?`, address)
	for _, r := range p.Rules {
		t.Exec(`INSERT INTO passport_rules VALUES (?, ?, ?, ?, ?, ?, ?)`, address, r.ID, r.Level, r.Title, r.Detail, r.Weight, r.Block)
	}
}

// FeeRange spans the fees of Swap logs, in millionths.
type FeeRange struct{ Min, Max uint32 }

// FeesSeen returns the range of fees in some pools' swaps from a chain time on,
// or nil if there were none. A swap that the hook filled itself counts too.
func (s Index) FeesSeen(ctx context.Context, pools []common.Hash, since uint64) (*FeeRange, error) {
	fees, found, err := index.Find(ctx, s.file(), func(r *FeeRange) []any { return []any{&r.Min, &r.Max} }, `
		SELECT min(r.fee_min), max(r.fee_max)
		FROM json_each(?) wanted CROSS JOIN pools p ON p.pool_id = wanted.value
		CROSS JOIN pool_totals n ON n.pool = p.id
		CROSS JOIN hours h ON h.hour BETWEEN ? AND n.last_hour
		CROSS JOIN pool_hours r ON r.hour = h.hour AND r.pool = p.id
		HAVING count(*) > 0`, index.JSONList(pools), since/index.SecondsPerHour)
	if !found {
		return nil, err
	}
	return &fees, nil
}
