package trust

import (
	"context"
	"encoding/json"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
	"github.com/hookline/hookline/internal/text"
)

// tokenPassportLife is how many seconds the passport of a token that is no longer busy stays.
const tokenPassportLife = 7 * 24 * 3600

// TokenPassport returns what SaveTokenPassports stored for a token, or nil.
func (s Index) TokenPassport(ctx context.Context, token common.Address) (json.RawMessage, error) {
	document, _, err := index.Find(ctx, s.file(), index.Column[[]byte], `SELECT document FROM token_passports WHERE address = ?`, text.Hex(token))
	return document, err
}

// SaveTokenPassports stores passports that were made at a chain time, and drops those long out of date.
func (s Index) SaveTokenPassports(ctx context.Context, time uint64, documents map[common.Address]json.RawMessage) error {
	return s.file().Update(ctx, "store token passports", func(t *index.Txn) {
		for token, document := range documents {
			t.Exec(`INSERT OR REPLACE INTO token_passports VALUES (?, ?, ?)`, text.Hex(token), time, string(document))
		}
		t.Exec(`DELETE FROM token_passports WHERE time < ? - ?`, time, tokenPassportLife)
	})
}

// TokensDue lists up to limit of the busiest tokens whose passports are missing or
// older than maxAge seconds, the oldest first. Where few tokens trade, the newest
// fill the list. ETH, WETH and USDG are left out. It also returns the index's head.
func (s Index) TokensDue(ctx context.Context, busiest int, maxAge uint64, limit int) (tokens []common.Address, head uint64, err error) {
	tokens, err = index.List(ctx, s.file(), func(a *common.Address) []any { return []any{index.HexAddress(a), &head} }, `
		WITH busiest AS (
			SELECT id, sum(swaps) AS swaps FROM (
				SELECT asset0 AS id, swaps FROM busy_pools
				UNION ALL SELECT asset1, swaps FROM busy_pools
				UNION ALL SELECT * FROM (SELECT id, 0 FROM tokens WHERE pools > 0 ORDER BY id DESC LIMIT ?1))
			WHERE id > ?4 GROUP BY id ORDER BY swaps DESC, id DESC LIMIT ?1)
		SELECT t.address, m.head_block
		FROM busiest b CROSS JOIN tokens t USING (id) LEFT JOIN token_passports p USING (address), meta m
		WHERE t.symbol IS NOT NULL AND (p.time IS NULL OR p.time + ?2 <= m.head_time)
		ORDER BY p.time, b.swaps DESC LIMIT ?3`, busiest, maxAge, limit, index.WETHRow)
	return tokens, head, err
}

// TokenUse is what the index knows of a token's trading.
type TokenUse struct {
	// FirstBlock is that of its first pool, or 0. FirstTime is 0 unless its stored passport has it.
	FirstBlock, FirstTime uint64
	// Buys and Sells count the swaps of the 24 hours up to a time.
	Buys, Sells int64
}

// TokenUse reads a token's use up to a chain time.
func (s Index) TokenUse(ctx context.Context, token common.Address, now uint64) (TokenUse, error) {
	use, _, err := index.Find(ctx, s.file(), func(u *TokenUse) []any { return []any{&u.FirstBlock, &u.FirstTime, &u.Buys, &u.Sells} }, `
		WITH RECURSIVE
		token AS (SELECT id, iif(id = ?3, ?4, id) AS asset FROM tokens WHERE address = ?1),
		first AS (SELECT min(created_block) AS block FROM (
			SELECT created_block FROM token CROSS JOIN pools ON asset0 = asset
			UNION ALL SELECT created_block FROM token CROSS JOIN pools ON asset1 = asset)),
		day (hour) AS (SELECT ?2 / 3600 - 23 UNION ALL SELECT hour + 1 FROM day WHERE hour < ?2 / 3600),
		swaps AS (
			SELECT sum(r.swaps - r.blind) AS priced, sum(iif(p.currency0 = token.id, r.sold0, r.swaps - r.blind - r.sold0)) AS sells
			FROM token CROSS JOIN busy_pools b ON asset IN (b.asset0, b.asset1)
			CROSS JOIN pools p ON p.id = b.pool AND token.id IN (p.currency0, p.currency1)
			CROSS JOIN day CROSS JOIN pool_hours r ON r.hour = day.hour AND r.pool = p.id)
		SELECT coalesce(block, 0),
			coalesce((SELECT document ->> '$.activity.firstTime' FROM token_passports WHERE address = ?1 AND document ->> '$.activity.firstBlock' = block), 0),
			coalesce(priced - sells, 0), coalesce(sells, 0)
		FROM first, swaps`, text.Hex(token), now, index.WETHRow, index.ETHRow)
	return use, err
}
