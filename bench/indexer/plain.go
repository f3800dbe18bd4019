package main

import (
	"context"
	"database/sql"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/ethclient"
)

// eventFields declares the events that every contender stores. Rows are looked up by the first field.
var eventFields = map[string][]string{
	"Initialize": {"bytes32 indexed id", "address indexed currency0", "address indexed currency1",
		"uint24 fee", "int24 tickSpacing", "address hooks", "uint160 sqrtPriceX96", "int24 tick"},
	"Swap": {"bytes32 indexed id", "address indexed sender",
		"int128 amount0", "int128 amount1", "uint160 sqrtPriceX96", "uint128 liquidity", "int24 tick", "uint24 fee"},
	"ModifyLiquidity": {"bytes32 indexed id", "address indexed sender", "int24 tickLower", "int24 tickUpper", "int256 liquidityDelta", "bytes32 salt"},
	"PoolCreated":     {"address indexed token0", "address indexed token1", "uint24 indexed fee", "int24 tickSpacing", "address pool"},
}

// plainTable stores one event.
type plainTable struct {
	event  abi.Event
	insert *sql.Stmt
}

// plainLoop is the indexer that most people would write: FilterLogs, abi.Unpack,
// text columns indexed by pool, and one transaction for each reply. It has the
// same SQLite driver as ours, with WAL and a large cache.
func (b *bench) plainLoop(ctx context.Context, s *server) (o outcome, err error) {
	db, err := sql.Open("sqlite", b.indexPath("plain")+"?_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)&_pragma=cache_size(-64000)")
	if err != nil {
		return o, err
	}
	defer db.Close()
	db.SetMaxOpenConns(1)
	client, err := ethclient.DialContext(ctx, s.url())
	if err != nil {
		return o, err
	}
	defer client.Close()

	query := ethereum.FilterQuery{
		Addresses: []common.Address{s.Profile.Contracts.PoolManager.Address, s.Profile.Contracts.V3Factory.Address},
		Topics:    make([][]common.Hash, 1),
	}
	tables, counts := map[common.Hash]plainTable{}, []string(nil)
	for name, fields := range eventFields {
		table, err := newPlainTable(ctx, db, name, fields)
		if err != nil {
			return o, err
		}
		tables[table.event.ID], query.Topics[0] = table, append(query.Topics[0], table.event.ID)
		counts = append(counts, "(SELECT count(*) FROM "+name+")")
	}

	for from := s.Profile.StartBlock; from <= s.Head; from += s.peerRange() {
		query.FromBlock, query.ToBlock = new(big.Int).SetUint64(from), new(big.Int).SetUint64(min(from+s.peerRange()-1, s.Head))
		logs, err := client.FilterLogs(ctx, query)
		if err != nil {
			return o, err
		}
		if err := storePlain(ctx, db, tables, logs); err != nil {
			return o, err
		}
	}
	o.stored = time.Now()
	err = db.QueryRowContext(ctx, "SELECT "+strings.Join(counts, " + ")).Scan(&o.rows)
	return o, err
}

func newPlainTable(ctx context.Context, db *sql.DB, name string, fields []string) (table plainTable, err error) {
	var inputs abi.Arguments
	var columns string
	for _, field := range fields {
		words := strings.Fields(field)
		input := abi.Argument{Name: words[len(words)-1], Indexed: len(words) == 3}
		if input.Type, err = abi.NewType(words[0], "", nil); err != nil {
			return table, err
		}
		inputs, columns = append(inputs, input), columns+input.Name+" TEXT, "
	}
	table.event = abi.NewEvent(name, name, false, inputs)
	_, err = db.ExecContext(ctx, fmt.Sprintf(`CREATE TABLE %[1]s (block INTEGER, log_index INTEGER, tx_hash TEXT, %[2]s PRIMARY KEY (block, log_index));
		CREATE INDEX %[1]s_by_pool ON %[1]s (%[3]s, block)`, name, columns, inputs[0].Name))
	if err != nil {
		return table, err
	}
	table.insert, err = db.PrepareContext(ctx, fmt.Sprintf("INSERT INTO %s VALUES (?, ?, ?%s)", name, strings.Repeat(", ?", len(fields))))
	return table, err
}

func storePlain(ctx context.Context, db *sql.DB, tables map[common.Hash]plainTable, logs []types.Log) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // a no-op once committed
	inserts := map[common.Hash]*sql.Stmt{}
	for topic, table := range tables {
		inserts[topic] = tx.Stmt(table.insert)
	}
	for _, log := range logs {
		values, err := tables[log.Topics[0]].event.Inputs.Unpack(log.Data)
		if err != nil {
			return err
		}
		row := []any{log.BlockNumber, log.Index, log.TxHash.Hex()}
		for _, topic := range log.Topics[1:] {
			row = append(row, topic.Hex())
		}
		for _, value := range values {
			if word, ok := value.([32]byte); ok {
				value = common.Hash(word)
			}
			row = append(row, value.(fmt.Stringer).String())
		}
		// With a context that can end, the driver starts a goroutine for every row.
		if _, err := inserts[log.Topics[0]].Exec(row...); err != nil {
			return err
		}
	}
	return tx.Commit()
}
