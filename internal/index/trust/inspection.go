package trust

import (
	"context"
	"errors"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
)

// ErrPinMoved says that someone else saved a pin after it was read.
var ErrPinMoved = errors.New("the pin was written by another process meanwhile")

// Inspection is everything learnt about one address at once. All but Pin is optional.
type Inspection struct {
	Pin      Pin
	Events   []PinEvent
	Alerts   []Alert
	Probe    *Probe
	Passport *Passport
	Pools    []PoolVerdict
	// NewCode drops the verdicts on the hook's other pools, since they are of other code.
	NewCode bool
	Next    []Due
}

// SaveInspection commits an inspection whole. It fails with ErrPinMoved unless
// Pin.Revision is the stored one, or 0 for a first save; afterwards it is one more.
func (s Index) SaveInspection(ctx context.Context, in Inspection) error {
	return s.file().Update(ctx, "store a pin", func(t *index.Txn) {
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
		if in.NewCode {
			outdateVerdicts(t, address)
		}
		for _, v := range in.Pools {
			savePoolVerdict(t, v)
		}
		for _, next := range in.Next {
			schedule(t, in.Pin.Address, next)
		}
	})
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
