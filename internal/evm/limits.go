package evm

import (
	"errors"
	"fmt"
	"time"

	"github.com/ethereum/go-ethereum/common"
)

// A stranger's code runs within these limits. Gas bounds the EVM's own memory.
const (
	// MaxTxGas is the most that Nitro gives a transaction.
	MaxTxGas = 32_000_000
	// maxRunTime is what Nitro gives an eth_call. Waiting for state does not count.
	maxRunTime = 5 * time.Second
	// maxRounds bounds the fetches for one transaction, each of which needs the answer to the last.
	maxRounds = 64
	// maxWrites is ten times what the busiest honest transactions make, and about 30 MB.
	maxWrites = 100_000
	// maxCodeBytes bounds the code of the accounts that one transaction touches.
	maxCodeBytes = 8 << 20
	// maxRunsAtOnce bounds the memory of runs on a machine with many CPUs.
	maxRunsAtOnce = 4
)

// ErrLimit is wrapped by the error of a run that takes too long or touches too much.
var ErrLimit = errors.New("beyond the limits of a local run")

func (db *stateDB) exceed(format string, args ...any) {
	if db.evm != nil { // a State's own reads are not a stranger's
		db.fail(fmt.Errorf("%w: %s", ErrLimit, fmt.Sprintf(format, args...)))
	}
}

// countCode charges a run for the code that came with an account.
func (db *stateDB) countCode(from *snapshot, address common.Address) {
	hash, _ := from.value(codeHashKind.of(address))
	if db.counted[hash] {
		return
	}
	code, _ := from.codeOf(hash)
	if db.counted[hash], db.codeBytes = true, db.codeBytes+len(code); db.codeBytes > maxCodeBytes {
		db.exceed("it touches over %d MB of code", maxCodeBytes>>20)
	}
}

// await fetches a value in the middle of a run, with its clock stopped and its CPU free.
func (db *stateDB) await(need miss) {
	if db.waits++; db.waits > maxRounds {
		db.exceed("it still needs more state after %d fetches", maxRounds)
		return
	}
	m := db.state.base.machine
	if !db.clock.Stop() {
		return // its time is up
	}
	m.releaseCPU()
	err := db.fetch(need)
	m.acquireCPU()
	db.clock.Reset(maxRunTime)
	if err != nil {
		db.fail(err)
	}
}
