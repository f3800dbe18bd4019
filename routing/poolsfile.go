package routing

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/uniswap"
)

const maxPoolsFile = 64 << 20

// ReadPoolsFile reads v4 pools from a JSON file of at most 64 MB. It holds an array, or
// {"pools": [...]}, in which each pool is one of
//
//	[currency0, currency1, fee, tickSpacing, hooks or "", positions, "liquidity", swaps]
//	{"key": {"currency0": …, "currency1": …, "fee": …, "tickSpacing": …, "hooks": …}}
//
// The last three fields of a row may be left out.
func ReadPoolsFile(path string) ([]ExtraPool, error) {
	data, err := text.ReadFile(path, maxPoolsFile)
	if err != nil {
		return nil, fmt.Errorf("pools file: %w", err)
	}
	pools, err := parsePools(data)
	if err != nil {
		return nil, fmt.Errorf("pools file %s: %w", path, err)
	}
	return pools, nil
}

func parsePools(data []byte) ([]ExtraPool, error) {
	var file struct {
		Pools []json.RawMessage `json:"pools"`
	}
	var target any = &file
	if startsWith(data, '[') {
		target = &file.Pools
	}
	if err := text.UnmarshalJSON(data, target); err != nil {
		return nil, err
	}
	if file.Pools == nil {
		return nil, errors.New(`expected an array of pools, or {"pools": [...]}`)
	}
	pools := make([]ExtraPool, len(file.Pools))
	for i, entry := range file.Pools {
		var err error
		if pools[i], err = parsePool(entry); err != nil {
			return nil, fmt.Errorf("pool %d: %w", i+1, err)
		}
	}
	return pools, nil
}

func startsWith(data []byte, c byte) bool { return bytes.HasPrefix(bytes.TrimSpace(data), []byte{c}) }

func parsePool(entry json.RawMessage) (ExtraPool, error) {
	row, err := rowOf(entry)
	if err != nil {
		return ExtraPool{}, err
	}
	key := uniswap.PoolKey{
		Currency0:   row.address(0, "currency0", false),
		Currency1:   row.address(1, "currency1", false),
		Fee:         uint32(row.number(2, "fee", 1<<24, false)),
		TickSpacing: int32(row.number(3, "tickSpacing", 1<<23, false)),
		Hooks:       row.address(4, "hooks", true),
	}
	pool := ExtraPool{
		Pool: uniswap.Pool{Protocol: uniswap.V4, Key: key}, Source: SourceFile,
		Positions: int64(row.number(5, "positions", 1<<53, true)),
		Liquidity: row.number(6, "liquidity", 0x1p128, true),
		Swaps:     int64(row.number(7, "swaps", 1<<53, true)),
	}
	return pool, cmp.Or(row.err, key.Validate())
}

// poolRow holds the fields of a pool in the order of the array form, and the first error in reading them.
type poolRow struct {
	fields []json.RawMessage
	err    error
}

func rowOf(entry json.RawMessage) (*poolRow, error) {
	row := &poolRow{}
	if startsWith(entry, '[') {
		return row, json.Unmarshal(entry, &row.fields)
	}
	var object struct {
		Key *struct{ Currency0, Currency1, Fee, TickSpacing, Hooks json.RawMessage }

		Positions, Liquidity, Swaps json.RawMessage
	}
	if json.Unmarshal(entry, &object) != nil || object.Key == nil {
		return nil, errors.New(`expected an array, or an object with a "key"`)
	}
	k := object.Key
	row.fields = []json.RawMessage{k.Currency0, k.Currency1, k.Fee, k.TickSpacing, k.Hooks, object.Positions, object.Liquidity, object.Swaps}
	return row, nil
}

// field returns a field as text, whether or not it was in quotes.
func (r *poolRow) field(i int, name string, optional bool) (value string, given bool) {
	if i < len(r.fields) && len(r.fields[i]) > 0 && json.Unmarshal(r.fields[i], &value) != nil {
		value = string(r.fields[i])
	}
	if value == "" && !optional {
		r.err = cmp.Or(r.err, fmt.Errorf("%s is missing", name))
	}
	return value, value != ""
}

func (r *poolRow) address(i int, name string, optional bool) common.Address {
	value, given := r.field(i, name, optional)
	address, err := text.Address(value)
	if given && err != nil {
		r.err = cmp.Or(r.err, fmt.Errorf("%s: %w", name, err))
	}
	return address
}

func (r *poolRow) number(i int, name string, limit float64, optional bool) float64 {
	value, given := r.field(i, name, optional)
	if !given {
		return 0
	}
	n, err := strconv.ParseFloat(value, 64)
	if err != nil || n < 0 || n > limit || n != math.Trunc(n) {
		r.err = cmp.Or(r.err, fmt.Errorf("%s: %q is not a whole number from 0 to %.0f", name, text.Sanitize(value, 50), limit))
		return 0
	}
	return n
}
