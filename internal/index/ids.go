package index

import (
	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/uniswap"
)

// maxCachedIDs bounds each map of the cache. A day's active pools fit many times.
const maxCachedIDs = 1 << 17

// idCache remembers row ids, so that a swap costs no look-up.
type idCache struct {
	version                int64
	pools                  map[common.Hash]int64
	senders, tokens, hooks map[common.Address]int64
}

// dropIfStale empties the cache after another process has written, since that
// process may have deleted rows.
func (c *idCache) dropIfStale(dataVersion int64) {
	if c.version != dataVersion {
		*c = idCache{version: dataVersion}
	}
}

// ForgetRows must follow the deletion of a pool, a token or a hook.
func (t *Txn) ForgetRows() { *t.ids = idCache{version: t.ids.version} }

func cached[K comparable](cache *map[K]int64, key K, load func() int64) int64 {
	id, ok := (*cache)[key]
	if !ok {
		if *cache == nil || len(*cache) >= maxCachedIDs {
			*cache = map[K]int64{}
		}
		id = load()
		(*cache)[key] = id
	}
	return id
}

// intern finds a row by its key, or inserts it from the key and further values.
func (t *Txn) intern(find, insert string, key any, more ...any) int64 {
	if id := t.Number(find, key); id != 0 {
		return id
	}
	return t.insert(insert, append([]any{key}, more...)...)
}

// PoolRow is the row of a v4 pool that a log in this block names.
func (t *Txn) PoolRow(id common.Hash, block uint64) int64 {
	return cached(&t.ids.pools, id, func() int64 {
		return t.intern(`SELECT id FROM pools WHERE pool_id = ?`,
			`INSERT INTO pools (pool_id, protocol, seen_block) VALUES (?, 4, ?)`, id.Hex(), block)
	})
}

// SenderRow is the row of a log's sender.
func (t *Txn) SenderRow(a common.Address) int64 {
	return cached(&t.ids.senders, a, func() int64 {
		return t.intern(`SELECT id FROM senders WHERE address = ?`, `INSERT INTO senders (address) VALUES (?)`, text.Hex(a))
	})
}

// TokenRow is the row of a token.
func (t *Txn) TokenRow(a common.Address) int64 {
	return cached(&t.ids.tokens, a, func() int64 {
		return t.intern(`SELECT id FROM tokens WHERE address = ?`, `INSERT INTO tokens (address) VALUES (?)`, text.Hex(a))
	})
}

// HookRow is 0 for no hook.
func (t *Txn) HookRow(a common.Address) int64 {
	if a == (common.Address{}) {
		return 0
	}
	return cached(&t.ids.hooks, a, func() int64 {
		return t.intern(`SELECT id FROM hooks WHERE address = ?`,
			`INSERT INTO hooks (address, flags) VALUES (?, ?)`, a.Bytes(), int64(uniswap.HookFlags(a)))
	})
}
