package index

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline"
	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/token/lookalike"
)

// These repeat the first lines of schema.sql.
const (
	applicationID = 0x484B4C4E
	formatVersion = 2
)

const defaultHistory = 48 * time.Hour

type rowQuerier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// ErrOutdated is what reading an index of an older format gives, until a writer has converted it.
var ErrOutdated = errors.New("it has an older format: start `indexer run` on it, which converts it")

// checkFormat refuses a database that this code must not use. The version is 0
// for one that is still blank.
func checkFormat(ctx context.Context, db rowQuerier, p *chain.Profile) (version int, err error) {
	var application, tables int
	err = db.QueryRowContext(ctx, `
		SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&application, &version, &tables)
	switch {
	case err != nil:
		return 0, err
	case application == 0 && version == 0 && tables == 0:
		return 0, nil
	case application != applicationID:
		return 0, errors.New("it is not a Hookline index")
	case version > formatVersion:
		return 0, fmt.Errorf("it has format version %d, newer than the %d that this program knows; upgrade Hookline", version, formatVersion)
	}
	return version, checkChain(ctx, db, p)
}

func checkChain(ctx context.Context, db rowQuerier, p *chain.Profile) error {
	var chainID uint64
	var poolManager, usdg, weth common.Address
	err := db.QueryRowContext(ctx, `
		SELECT chain_id, pool_manager, (SELECT address FROM tokens WHERE id = ?), (SELECT address FROM tokens WHERE id = ?)
		FROM meta`, USDGRow, WETHRow).Scan(&chainID, HexAddress(&poolManager), HexAddress(&usdg), HexAddress(&weth))
	if err != nil {
		return err
	}
	if chainID != p.ChainID {
		return fmt.Errorf("it belongs to chain %d, but the profile is for chain %d", chainID, p.ChainID)
	}
	for _, contract := range []struct {
		name            string
		stored, profile common.Address
	}{
		{"PoolManager", poolManager, p.Contracts.PoolManager.Address},
		{"USDG", usdg, p.Contracts.USDG.Address},
		{"WETH", weth, p.Contracts.WETH.Address},
	} {
		if contract.stored != contract.profile {
			return fmt.Errorf("its %s is %s, but the profile's is %s", contract.name, text.Hex(contract.stored), text.Hex(contract.profile))
		}
	}
	return nil
}

// creationScript makes an empty index for a chain.
func creationScript(p *chain.Profile) string {
	return hookline.Schema + fmt.Sprintf(`
		INSERT INTO meta (one, chain_id, pool_manager, start_block, history) VALUES (1, %d, '%s', %d, %d);
		INSERT INTO tokens (id, address) VALUES (%d, '%s'), (%d, '%s');
		INSERT INTO tokens (id, address, read_block, symbol, name, decimals, is_stock, symbol_key)
		VALUES (%d, '%s', 0, 'ETH', 'Ether', 18, 0, '%s');
		ANALYZE sqlite_schema;`,
		p.ChainID, text.Hex(p.Contracts.PoolManager.Address), p.StartBlock, defaultHistory/time.Second,
		USDGRow, text.Hex(p.Contracts.USDG.Address), WETHRow, text.Hex(p.Contracts.WETH.Address),
		ETHRow, text.Hex(common.Address{}), lookalike.Key("ETH"))
}
