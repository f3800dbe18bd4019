package dossier

import (
	"context"
	"errors"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/indexfile"
)

// probeHistory is how long probes are kept, in seconds.
const probeHistory = 90 * 24 * indexfile.SecondsPerHour

// ErrPinMoved says that someone else saved a pin after it was read.
var ErrPinMoved = errors.New("the pin was written by another process meanwhile")

// Inspection is everything learnt about one address at once. All but Pin is optional.
type Inspection struct {
	Pin      Pin
	Events   []PinEvent
	Alerts   []Alert
	Probe    *Probe
	Passport *Passport
	Next     []Appointment
}

// SaveInspection commits an inspection whole. It fails with ErrPinMoved unless
// Pin.Revision is the stored one, or 0 for a first save; afterwards it is one more.
func (s Index) SaveInspection(ctx context.Context, in Inspection) error {
	return s.file().Update(ctx, "store a pin", func(t *indexfile.Txn) {
		address := in.Pin.Address.Bytes()
		if t.Number(`SELECT revision FROM pins WHERE address = ?`, address) != in.Pin.Revision {
			t.Fail(ErrPinMoved)
		}
		p := in.Pin
		t.Exec(`INSERT OR REPLACE INTO pins VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			address, p.Name, p.Status, p.Reason, blobOrNull(p.Codehash), blobOrNull(p.Implementation), p.Proxy,
			string(p.Pinned), string(p.Seen), p.SeenBlock, p.CheckedBlock, p.EverTrusted, p.Acceptances, p.Revision+1)
		for _, e := range in.Events {
			t.Exec(`INSERT INTO pin_events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)`,
				address, e.Block, e.Time, e.Event, blobOrNull(e.Codehash), blobOrNull(e.Implementation), e.Detail)
		}
		for _, a := range in.Alerts {
			t.Exec(`INSERT INTO alerts (kind, address, block, time, detail) VALUES (?, ?, ?, ?, ?)`, a.Kind, address, a.Block, a.Time, a.Detail)
		}
		if in.Probe != nil {
			saveProbe(t, address, in.Probe)
		}
		if in.Passport != nil {
			savePassport(t, address, in.Passport)
		}
		for _, next := range in.Next {
			schedule(t, in.Pin.Address, next)
		}
	})
}

func saveProbe(t *indexfile.Txn, address []byte, p *Probe) {
	t.Exec(`DELETE FROM probes WHERE address = ? AND time < ? - ?`, address, p.Time, probeHistory)
	t.Exec(`INSERT INTO probes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		address, p.Block, p.Time, p.Fingerprint.Bytes(), p.Outcome, p.Detail, blobOrNull(p.Pool), p.Pools, p.TakeBps, p.GapBps, p.DynamicFeeBps,
		p.SellBlocked, p.NeedsHookData, p.SwapGas, strings.Join(p.Causes, phraseSeparator), strings.Join(p.NotMeasured, phraseSeparator))
}

func savePassport(t *indexfile.Txn, address []byte, p *Passport) {
	var feeMin, feeMax *uint32
	if p.Fees != nil {
		feeMin, feeMax = &p.Fees.Min, &p.Fees.Max
	}
	t.Exec(`
		INSERT OR REPLACE INTO passports
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''), ?, nullif(?, ''), ?, ?, nullif(?, ''), ?, ?, ?, ?, ?, ?)`,
		address, p.Score, p.Rating, p.Block, blobOrNull(p.Family), p.Upgradeable, p.Unresolved,
		p.Owner, p.OwnerKind, p.Admin, p.AdminKind, p.Deployer, p.SourceStatus, p.Name,
		p.MeasuredBlock, p.TakeBps, p.GapBps, p.SellBlocked, feeMin, feeMax)
	t.Exec(`INSERT OR REPLACE INTO passport_evidence VALUES (?, ?)`, address, string(p.Evidence))
	t.Exec(`DELETE FROM passport_rules WHERE address = ?`, address)
	for _, r := range p.Rules {
		t.Exec(`INSERT INTO passport_rules VALUES (?, ?, ?, ?, ?, ?, ?)`, address, r.ID, r.Level, r.Title, r.Detail, r.Weight, r.Block)
	}
}

// blobOrNull binds a zero address or hash as NULL.
func blobOrNull[T interface {
	common.Address | common.Hash
	Bytes() []byte
}](v T) any {
	var zero T
	if v == zero {
		return nil
	}
	return v.Bytes()
}
