package trust

import (
	"context"
	"encoding/json"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
)

// Source returns what SaveSource stored for this code at this address, or nil.
func (s Index) Source(ctx context.Context, address common.Address, codehash common.Hash) (json.RawMessage, error) {
	answer, _, err := index.Find(ctx, s.file(), index.Column[[]byte],
		`SELECT answer FROM sources WHERE address = ? AND codehash = ?`, address.Bytes(), codehash.Bytes())
	return answer, err
}

// SaveSource stores a source service's answer.
func (s Index) SaveSource(ctx context.Context, address common.Address, codehash common.Hash, answer json.RawMessage) error {
	return s.file().Update(ctx, "store a source", func(t *index.Txn) {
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
	return index.Find(ctx, s.file(), fields, `SELECT address, name, description, audit_url FROM listings WHERE address = ?`, hook.Bytes())
}

// SaveListings adds entries, in place of any for the same hooks.
func (s Index) SaveListings(ctx context.Context, listings []Listing) error {
	return s.file().Update(ctx, "store the hooklist", func(t *index.Txn) {
		for _, l := range listings {
			t.Exec(`INSERT OR REPLACE INTO listings VALUES (?, ?, ?, ?)`, l.Address.Bytes(), l.Name, l.Description, l.AuditURL)
		}
	})
}
