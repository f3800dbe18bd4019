package store

import (
	"context"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
)

// HookNames finds the names of hooks: from the verified source, or else from the
// hooklist. They are strangers' text. A hook with no name is left out.
func (s *Store) HookNames(ctx context.Context, hooks ...common.Address) (map[common.Address]string, error) {
	type named struct {
		hook common.Address
		name string
	}
	rows, err := index.List(ctx, s.file(), func(n *named) []any { return []any{&n.hook, &n.name} }, `
		SELECT wanted.address, coalesce(nullif(p.name, ''), l.name) AS known
		FROM (SELECT unhex(substr(value, 3)) AS address FROM json_each(?)) wanted
		LEFT JOIN passports p USING (address) LEFT JOIN listings l USING (address)
		WHERE known != ''`, index.JSONList(hooks))
	names := make(map[common.Address]string, len(rows))
	for _, row := range rows {
		names[row.hook] = row.name
	}
	return names, err
}

// FindHooks searches for a part of a hook's name, ignoring ASCII letter case, or
// the start of its address. Those with most pools come first.
func (s *Store) FindHooks(ctx context.Context, query string, limit int) ([]Hook, error) {
	query = strings.TrimSpace(query)
	low, high := addressSpan(query)
	pattern := "%" + strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(query) + "%"
	return index.List(ctx, s.file(), (*Hook).fields, selectHooks(`(
		SELECT id FROM hooks WHERE address IN (
			SELECT * FROM (SELECT address FROM passports WHERE name LIKE ?2 ESCAPE '\' LIMIT 2000)
			UNION ALL SELECT address FROM listings WHERE name LIKE ?2 ESCAPE '\'
			UNION ALL SELECT * FROM (SELECT address FROM hooks WHERE address BETWEEN unhex(?3) AND unhex(?4) LIMIT 2000))
		ORDER BY +pools DESC, address LIMIT ?5) CROSS JOIN hooks h USING (id)`, false),
		string(LastDay), pattern, low, high, limit)
}

// addressSpan is the lowest and highest address that start with 0x and some
// digits, in hex. For any other text it is a span that holds no address.
func addressSpan(prefix string) (low, high string) {
	digits, isHex := strings.CutPrefix(strings.ToLower(prefix), "0x")
	rest := 2*common.AddressLength - len(digits)
	if !isHex || rest < 0 {
		return "", ""
	}
	return digits + strings.Repeat("0", rest), digits + strings.Repeat("f", rest)
}
