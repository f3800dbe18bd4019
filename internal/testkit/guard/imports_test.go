package guard

import (
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// rows is the design. A package imports only from rows below its own, and from
// its own room: the longest name here that it is, or lies under.
var rows = [][]string{
	{"cmd/indexer", "cmd/mcp", "cmd/trader"},
	{"internal/app/mcpcmd"},
	{"internal/server", "internal/explorer", "internal/signer"},
	{"internal/tools", "internal/app", "internal/report"},
	{"indexer", "internal/trade", "internal/payments"},
	{"internal/ledger"},
	{"internal/policy"},
	{"passport"},
	{"routing"},
	{"internal/index/ingest", "internal/index/trust", "internal/token/genuine", "internal/evm/lookup"},
	{"internal/index/fills"},
	{"store"},
	{"internal/index"},
	{"internal/token"},
	{"uniswap", "internal/evm", "internal/app/settings"},
	{"chain"},
	{"internal/app/cli", "internal/server/httpd", "internal/report/table"},
	{"internal/ledger/durable", "internal/text", "."},
}

// unshipped serves tests, benchmarks and the demo. It may import anything, and
// nothing in the rows may import it.
var unshipped = []string{"bench", "cmd/demo", "internal/testkit", "routing/internal/quality"}

const unshippedRow = -1

// place finds a package's room, which is "" if it has none.
func place(pkg string) (room string, row int) {
	for i, rooms := range slices.Concat([][]string{unshipped}, rows) {
		for _, name := range rooms {
			if strings.HasPrefix(pkg+"/", name+"/") && len(name) > len(room) {
				room, row = name, i+unshippedRow
			}
		}
	}
	return room, row
}

func mayImport(pkg, imported string) bool {
	room, row := place(pkg)
	otherRoom, otherRow := place(imported)
	return row == unshippedRow || room == otherRoom || row < otherRow
}

func TestImportsPointDown(t *testing.T) {
	for name, source := range sources(t) {
		pkg := path.Dir(name)
		if room, _ := place(pkg); !assert.NotEmpty(t, room, "give %s a row", pkg) {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		require.NoError(t, err)
		for _, spec := range file.Imports {
			if rest, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); ours {
				assert.True(t, mayImport(pkg, path.Clean("."+rest)), "%s may not import %s", name, spec.Path.Value)
			}
		}
	}
}

func TestWrongImportsAreCaught(t *testing.T) {
	for pkg, imported := range map[string]string{
		"chain": "store", "routing/internal/graph": "internal/policy", "cmd/mcp": "internal/testkit/devnet", "internal/payments": "internal/testkit/standin",
	} {
		assert.False(t, mayImport(pkg, imported), "%s imports %s", pkg, imported)
	}
}

func TestOnlyTheTraderCanSignAndNoCommandHoldsTestCode(t *testing.T) {
	for _, command := range commands {
		linked := goList(t, "-deps", "./cmd/"+command)
		for _, signing := range []string{module + "/internal/signer", "github.com/ethereum/go-ethereum/accounts/keystore"} {
			assert.Equal(t, command == "trader", slices.Contains(linked, signing), "%s and %s", command, signing)
		}
		for _, testOnly := range []string{"net/http/httptest", "github.com/stretchr/testify/assert"} {
			assert.False(t, slices.Contains(linked, testOnly), "%s links %s", command, testOnly)
		}
	}
}
