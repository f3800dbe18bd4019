package trust

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
)

// Pin is the stored record of the code at a hook or a profile contract.
type Pin struct {
	Address common.Address
	// Name is a contract's key in the profile, and empty for a hook.
	Name string
	// Status is match, changed, new or no-code. Reason explains all but match.
	Status, Reason string
	// Codehash, Implementation and Proxy describe the pinned code. Zero means none.
	Codehash       common.Hash
	Implementation common.Address
	Proxy          string
	// Pinned and Seen are package passport's records of all the code that runs:
	// at first sight or the last acceptance, and when last read.
	Pinned, Seen json.RawMessage
	// SeenBlock is where Seen was first read, and CheckedBlock where it last was.
	SeenBlock, CheckedBlock uint64
	// EverTrusted is true once Status has been match.
	EverTrusted bool
	Acceptances int
	// Revision counts the saves so far. See SaveInspection.
	Revision int64
}

const pinColumns = `p.address, p.name, p.status, p.reason, coalesce(p.codehash, zeroblob(32)), coalesce(p.implementation, zeroblob(20)),
	p.proxy, p.pinned, p.seen, p.seen_block, p.checked_block, p.ever_trusted, p.acceptances, p.revision`

func (p *Pin) fields() []any {
	return []any{
		&p.Address, &p.Name, &p.Status, &p.Reason, &p.Codehash, &p.Implementation,
		&p.Proxy, (*[]byte)(&p.Pinned), (*[]byte)(&p.Seen), &p.SeenBlock, &p.CheckedBlock, &p.EverTrusted, &p.Acceptances, &p.Revision,
	}
}

// PinFilter selects pins. Zero fields select all.
type PinFilter struct {
	Addresses     []common.Address
	Status        string
	Limit, Offset int
}

// Pins lists pins: the changed first, then the profile's contracts, then by address.
func (s Index) Pins(ctx context.Context, f PinFilter) ([]Pin, error) {
	where, args := `?1 IN ('', p.status)`, []any{f.Status, cmp.Or(f.Limit, -1), f.Offset}
	if len(f.Addresses) > 0 {
		where += ` AND p.address IN (SELECT unhex(substr(value, 3)) FROM json_each(?4))`
		args = append(args, index.JSONList(f.Addresses))
	}
	return index.List(ctx, s.file(), (*Pin).fields, `
		SELECT `+pinColumns+` FROM pins p WHERE `+where+`
		ORDER BY p.status != 'changed', p.name = '', p.name, p.address LIMIT ?2 OFFSET ?3`, args...)
}

// PinEvent is one step in the history of a pin.
type PinEvent struct {
	Address common.Address
	// Block and Time say when the indexer noticed.
	Block, Time uint64
	// Event is seen, pinned, unpinned, changed or accepted.
	Event string
	// Codehash and Implementation describe the code at that block. Zero means none.
	Codehash       common.Hash
	Implementation common.Address
	Detail         string
}

// PinEventFilter selects events. Zero fields select all.
type PinEventFilter struct {
	Address       *common.Address
	Event         string
	Limit, Offset int
}

// PinEvents lists events, newest first. Those named "changed" are the feed of code changes.
func (s Index) PinEvents(ctx context.Context, f PinEventFilter) ([]PinEvent, error) {
	where := `true`
	var address []byte
	if f.Address != nil {
		where, address = `address = ?1 AND ?2 IN ('', event)`, f.Address.Bytes()
	} else if f.Event != "" {
		where = `event = ?2`
	}
	fields := func(e *PinEvent) []any {
		return []any{&e.Address, &e.Block, &e.Time, &e.Event, &e.Codehash, &e.Implementation, &e.Detail}
	}
	return index.List(ctx, s.file(), fields, `
		SELECT address, block, time, event, coalesce(codehash, zeroblob(32)), coalesce(implementation, zeroblob(20)), detail
		FROM pin_events WHERE `+where+` ORDER BY id DESC LIMIT ?3 OFFSET ?4`, address, f.Event, cmp.Or(f.Limit, -1), f.Offset)
}

// ProxiesOf lists the pinned addresses that run an implementation, or once did.
func (s Index) ProxiesOf(ctx context.Context, implementation common.Address, limit int) ([]common.Address, error) {
	return index.List(ctx, s.file(), index.Column[common.Address],
		`SELECT DISTINCT address FROM pin_events WHERE implementation = ? LIMIT ?`, implementation.Bytes(), limit)
}
