package guard

import (
	"go/ast"
	"go/doc"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/servertest"
)

func TestWhichPackagesArePublic(t *testing.T) {
	public := map[string]bool{}
	for file, source := range sources(t) {
		if dir := path.Dir(file); dir != "." && !strings.Contains("/"+dir+"/", "/internal/") && !strings.Contains("\n"+source, "\npackage main\n") {
			room, _, _ := strings.Cut(dir, "/")
			public[room] = true
		}
	}
	assert.Equal(t, publicPackages, slices.Sorted(maps.Keys(public)))
}

// inTheManual uses the Go names that the manual shows and no example does.
const inTheManual = `package manual

import "` + module + `/routing"

var _ = []any{routing.ErrNoRoute, routing.ErrTooLarge, routing.ErrTransferTax, (*routing.Router).Simulate}`

// Only the Go names that a user was shown are promised.
func TestShownGoNames(t *testing.T) {
	compiled := map[string]string{}
	for _, line := range goList(t, "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}", "./routing", "./indexer", "./internal/testkit/...") {
		name, file, _ := strings.Cut(line, " ")
		compiled[name] = file
	}
	positions := token.NewFileSet()
	checker := types.Config{Importer: importer.ForCompiler(positions, "gc", func(name string) (io.ReadCloser, error) { return os.Open(compiled[name]) })}

	programs := []string{inTheManual}
	for _, name := range publicPackages {
		example, err := os.ReadFile(filepath.Join(root, name, "example_test.go"))
		require.NoError(t, err)
		programs = append(programs, string(example))
	}
	shown := map[string]bool{}
	for _, program := range programs {
		file, err := parser.ParseFile(positions, "", program, 0)
		require.NoError(t, err)
		info := types.Info{Uses: map[*ast.Ident]types.Object{}}
		_, err = checker.Check(file.Name.Name, positions, []*ast.File{file}, &info)
		require.NoError(t, err)
		for _, object := range info.Uses {
			if pkg := object.Pkg(); pkg != nil && slices.Contains(publicPackages, strings.TrimPrefix(pkg.Path(), module+"/")) {
				shown[pkg.Name()+": "+object.Name()+" "+spell(object.Type())] = true
			}
		}
	}
	servertest.Snapshot(t, "testdata/surface/go.json", slices.Sorted(maps.Keys(shown)))
}

// spell leaves out the names of a function's parameters, which are free to change.
func spell(typ types.Type) string {
	unnamed := func(tuple *types.Tuple) *types.Tuple {
		var vars []*types.Var
		for v := range tuple.Variables() {
			vars = append(vars, types.NewParam(token.NoPos, nil, "", v.Type()))
		}
		return types.NewTuple(vars...)
	}
	if f, ok := typ.(*types.Signature); ok && f.TypeParams() == nil {
		typ = types.NewSignatureType(nil, nil, nil, unnamed(f.Params()), unnamed(f.Results()), f.Variadic())
	}
	return types.TypeString(typ, (*types.Package).Name)
}

func TestPublicPackagesHaveADocCommentAndARunnableExample(t *testing.T) {
	for _, name := range publicPackages {
		paths, err := filepath.Glob(filepath.Join(root, name, "*.go"))
		require.NoError(t, err)
		positions := token.NewFileSet()
		var files []*ast.File
		for _, file := range paths {
			parsed, err := parser.ParseFile(positions, file, nil, parser.ParseComments)
			require.NoError(t, err)
			files = append(files, parsed)
		}
		assert.True(t, slices.ContainsFunc(doc.Examples(files...), func(e *doc.Example) bool { return e.Output != "" }), "%s has no example with an output", name)
		pkg, err := doc.NewFromFiles(positions, files, module+"/"+name)
		require.NoError(t, err)
		assert.True(t, strings.HasPrefix(pkg.Doc, "Package "+name+" "), "%s has no doc comment", name)
	}
}
