package guard

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/store"
)

func openIndex(t *testing.T, file string, profile *chain.Profile) *store.Store {
	index, err := store.Open(t.Context(), file, profile)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, index.Close()) })
	return index
}

// query runs a statement that has one column.
func query(t *testing.T, file, statement string, args ...any) (lines []string) {
	db, err := sql.Open("sqlite", file)
	require.NoError(t, err)
	defer db.Close()
	rows, err := db.QueryContext(t.Context(), statement, args...)
	require.NoError(t, err, statement)
	defer rows.Close()
	for rows.Next() {
		var line string
		require.NoError(t, rows.Scan(&line), statement)
		lines = append(lines, line)
	}
	require.NoError(t, rows.Err(), statement)
	return lines
}

var spaceOrComment = regexp.MustCompile(`(\s|--.*)+`)

// shape is a database's schema. Tables go by their columns, since ALTER TABLE
// leaves another text than CREATE TABLE.
func shape(t *testing.T, file string) []string {
	lines := query(t, file, `
		SELECT concat_ws(' ', s.name, c.name, c.type, c."notnull", c.pk, c.dflt_value)
		FROM sqlite_schema s, pragma_table_xinfo(s.name) c WHERE s.type = 'table' AND s.name NOT GLOB 'sqlite_*'
		UNION SELECT concat_ws(' ', name, wr, strict) FROM pragma_table_list WHERE type = 'table' AND name NOT GLOB 'sqlite_*'
		UNION SELECT sql FROM sqlite_schema WHERE type != 'table' AND sql IS NOT NULL`)
	for i, line := range lines {
		lines[i] = spaceOrComment.ReplaceAllString(line, " ")
	}
	return lines
}

// keptName is where the fixture of a database's format version belongs.
func keptName(t *testing.T, kind, file string) string {
	return filepath.Join("testdata", kind+"-v"+query(t, file, `PRAGMA user_version`)[0]+".db.gz")
}

// kept lists the fixtures of a kind: one for each released format version.
func kept(t *testing.T, kind string) []string {
	names, err := filepath.Glob(filepath.Join("testdata", kind+"-v*.db.gz"))
	require.NoError(t, err)
	require.NotEmpty(t, names)
	return names
}

const changedShape = "the schema has changed: raise the format version, convert older files, and rerun with UPDATE_FIXTURES=1"

func updatingFixtures() bool { return os.Getenv("UPDATE_FIXTURES") == "1" }

// pack keeps a closed database as the fixture of its format version.
func pack(t *testing.T, kind, file string) (name string) {
	query(t, file, `VACUUM`)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, read(t, file))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	name = keptName(t, kind, file)
	require.NoError(t, os.WriteFile(name, packed.Bytes(), 0o644))
	return name
}

// unpack returns the path of a copy that a test may change.
func unpack(t *testing.T, name string) string {
	r, err := gzip.NewReader(strings.NewReader(read(t, name)))
	require.NoError(t, err)
	content, err := io.ReadAll(r)
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "kept.db")
	require.NoError(t, os.WriteFile(file, content, 0o600))
	return file
}
