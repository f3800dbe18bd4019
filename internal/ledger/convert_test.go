package ledger

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/text"
)

// firstFormat writes a ledger of format 1 that has spent $30.
func firstFormat(t *testing.T) (path string) {
	script, err := formats.ReadFile("format/1.sql")
	require.NoError(t, err)
	path = filepath.Join(t.TempDir(), "ledger")
	execute(t, path, fmt.Sprintf(`PRAGMA application_id = %d; PRAGMA user_version = 1; %s
		INSERT INTO spends VALUES (-1, 'swap', 'trades', 30000000, %d, 0); UPDATE seal SET digest = %s`,
		applicationID, script, time.Now().UnixMilli(), digest))
	return path
}

// versionInHeader is what an older program goes by.
func versionInHeader(t *testing.T, path string) byte {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content[versionOffset+3]
}

func TestTheFirstUserConverts(t *testing.T) {
	path := firstFormat(t)
	assert.EqualValues(t, 30, spent(t, openAt(t, path).Passive()))
	assert.EqualValues(t, 1, versionInHeader(t, path))
	assert.EqualValues(t, 30, spent(t, openAt(t, path)))
	assert.EqualValues(t, formatVersion, versionInHeader(t, path))
}

func TestADamagedLedgerIsNotConverted(t *testing.T) {
	path := firstFormat(t)
	execute(t, path, `UPDATE spends SET micro_usd = 1`)
	refusesUntouched(t, openAt(t, path), "seal")
}

func TestAFullDiskLeavesTheOldFormatWhole(t *testing.T) {
	path := firstFormat(t)
	before, err := os.ReadFile(path)
	require.NoError(t, err)
	room := fmt.Sprintf("_pragma=max_page_count(%d)", len(before)/4096+2)
	err = inTransaction(ctx, text.FileURI(path, room), func(tx *sql.Tx) error { return convert(ctx, tx, 1) })
	require.ErrorContains(t, err, "disk is full")
	assertHolds(t, path, before)
	assert.EqualValues(t, 30, spent(t, openAt(t, path)))
}

func TestAKilledConversionLosesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 12 {
		path := firstFormat(t)
		answers := race(t, path, 1, time.Duration(1+random.IntN(6000))*time.Microsecond)
		l := openAt(t, path)
		assert.Contains(t, []int{30 + len(answers), 31}, int(spent(t, l)))
		require.NoError(t, l.Pause(ctx))
	}
}
