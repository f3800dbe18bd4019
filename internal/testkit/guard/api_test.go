package guard

import (
	"fmt"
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
			public[dir] = true
		}
	}
	assert.Equal(t, publicPackages, slices.Sorted(maps.Keys(public)))
}

func TestGoAPI(t *testing.T) {
	compiled := map[string]string{}
	args := []string{"-export", "-f", "{{.ImportPath}} {{.Export}}"}
	for _, name := range publicPackages {
		args = append(args, "./"+name)
	}
	for _, line := range goList(t, args...) {
		name, file, _ := strings.Cut(line, " ")
		compiled[name] = file
	}
	load := importer.ForCompiler(token.NewFileSet(), "gc", func(name string) (io.ReadCloser, error) { return os.Open(compiled[name]) })
	for _, name := range publicPackages {
		pkg, err := load.Import(module + "/" + name)
		require.NoError(t, err)
		var lines []string
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				lines = append(lines, describe(object)...)
			}
		}
		servertest.Snapshot(t, "testdata/surface/go/"+name+".json", lines)
	}
}

// describe spells out what a caller can rely on, one line for each thing.
func describe(object types.Object) []string {
	name := object.Name()
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %s", name, spell(object.Type()), object.Val().ExactString())}
	case *types.TypeName:
		return describeType(name, object.Type())
	}
	return []string{name + " " + spell(object.Type())}
}

func describeType(name string, typ types.Type) (lines []string) {
	if fields, ok := typ.Underlying().(*types.Struct); !ok {
		lines = append(lines, "type "+name+" "+spell(typ.Underlying()))
	} else {
		lines = append(lines, "type "+name+" struct")
		for i := range fields.NumFields() {
			if field := fields.Field(i); field.Exported() {
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s.%s %s %s", name, field.Name(), spell(field.Type()), fields.Tag(i))))
			}
		}
	}
	for method := range types.NewMethodSet(types.NewPointer(typ)).Methods() {
		if method.Obj().Exported() {
			receiver := "(*" + name + ")"
			if types.NewMethodSet(typ).Lookup(nil, method.Obj().Name()) != nil {
				receiver = name
			}
			lines = append(lines, receiver+"."+method.Obj().Name()+" "+spell(method.Type()))
		}
	}
	return lines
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
