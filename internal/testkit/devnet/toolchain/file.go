package toolchain

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

var relativeImport = regexp.MustCompile(`(?m)^\s*import\s[^;"']*["'](\.\.?/[^"']+)["']`)

// CompileFile compiles a target of the form "Lens.sol:Lens", with the files it imports by relative path.
// The bytes depend only on those files, not on where the repository or the working directory is.
func CompileFile(ctx context.Context, target string) (*Artifact, error) {
	cut := strings.LastIndex(target, ".sol:")
	if cut < 0 {
		return nil, fmt.Errorf("%q is not of the form File.sol:Contract", target)
	}
	file, err := filepath.Abs(target[:cut] + ".sol")
	if err != nil {
		return nil, err
	}
	root := moduleRoot(filepath.Dir(file))
	unit, err := filepath.Rel(root, file)
	if err != nil {
		return nil, err
	}
	sources := map[string]string{}
	if err := gather(root, filepath.ToSlash(unit), sources); err != nil {
		return nil, err
	}
	artifacts, err := Compile(ctx, Build{Sources: sources})
	if err != nil {
		return nil, err
	}
	name := target[cut+len(".sol:"):]
	if artifacts[name] == nil {
		return nil, fmt.Errorf("%s has no deployable contract named %q", unit, name)
	}
	return artifacts[name], nil
}

// moduleRoot returns the nearest directory at or above dir that has a go.mod, or else dir.
func moduleRoot(dir string) string {
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		if exists(filepath.Join(at, "go.mod")) {
			return at
		}
	}
	return dir
}

func gather(root, unit string, sources map[string]string) error {
	if _, seen := sources[unit]; seen {
		return nil
	}
	content, err := os.ReadFile(filepath.Join(root, filepath.FromSlash(unit)))
	if err != nil {
		return err
	}
	sources[unit] = string(content)
	for _, match := range relativeImport.FindAllSubmatch(content, -1) {
		if err := gather(root, path.Join(path.Dir(unit), string(match[1])), sources); err != nil {
			return err
		}
	}
	return nil
}
