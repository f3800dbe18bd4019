package toolchain

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// CompilerVersion is the solc release in the Core set.
const CompilerVersion = "0.8.26+commit.8a97fa7a"

//go:embed solc.js
var solcScript []byte

// Artifact is one compiled contract.
type Artifact struct {
	Name       string
	File       string // the source unit that declares it
	ABI        json.RawMessage
	Creation   []byte
	Runtime    []byte             // with zeros in place of immutables
	Immutables map[string][]Range // by the declaration's AST id
}

// Range is a run of bytes in runtime code.
type Range struct {
	Start  int `json:"start"`
	Length int `json:"length"`
}

// Build is a set of Solidity sources that are compiled together.
type Build struct {
	Sources  map[string]string // by slash-separated path; other imports come from the Core set
	Metadata bool              // end the code with the usual CBOR trailer, as deployed contracts do
}

// Compile returns the build's contracts by name. Results are cached by a hash of all input.
// The IR pipeline is several times slower, so it is used only for code that needs its stack handling.
func Compile(ctx context.Context, b Build) (map[string]*Artifact, error) {
	key := digest([]byte(Core.version()), solcScript, b.input(false))
	dir, err := cached(ctx, "solc-"+key, func(tmp string) error {
		out, err := runSolc(ctx, tmp, b.input(false))
		if err != nil && strings.Contains(err.Error(), "Stack too deep") {
			out, err = runSolc(ctx, tmp, b.input(true))
		}
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(tmp, "output.json"), out, 0o644)
	})
	if err != nil {
		return nil, fmt.Errorf("compile Solidity: %w", err)
	}
	out, err := os.ReadFile(filepath.Join(dir, "output.json"))
	if err != nil {
		return nil, err
	}
	return parseArtifacts(out)
}

func (b Build) input(viaIR bool) []byte {
	type object = map[string]any
	sources, selection := object{}, object{}
	for name, content := range b.Sources {
		sources[name] = object{"content": content}
		selection[name] = object{"*": []string{
			"abi", "evm.bytecode.object", "evm.deployedBytecode.object", "evm.deployedBytecode.immutableReferences",
		}}
	}
	metadata := object{"appendCBOR": false, "bytecodeHash": "none"}
	if b.Metadata {
		metadata = object{"bytecodeHash": "ipfs"}
	}
	input, _ := json.Marshal(object{"language": "Solidity", "sources": sources, "settings": object{
		"evmVersion":      "cancun",
		"viaIR":           viaIR,
		"optimizer":       object{"enabled": true, "runs": 200},
		"metadata":        metadata,
		"outputSelection": selection,
	}}) // strings, numbers and maps of them always marshal
	return input
}

func runSolc(ctx context.Context, dir string, input []byte) ([]byte, error) {
	modules, err := Install(ctx, Core)
	if err != nil {
		return nil, err
	}
	script := filepath.Join(dir, "solc.cjs")
	if err := os.WriteFile(script, solcScript, 0o644); err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "node", script, modules)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("solc: %w: %s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, compileErrors(out)
}

func compileErrors(output []byte) error {
	var report struct {
		Errors []struct{ Severity, FormattedMessage string }
	}
	if err := json.Unmarshal(output, &report); err != nil {
		return fmt.Errorf("read solc's output: %w", err)
	}
	var errs []error
	for _, e := range report.Errors {
		if e.Severity == "error" {
			errs = append(errs, errors.New(strings.TrimSpace(e.FormattedMessage)))
		}
	}
	return errors.Join(errs...)
}

func parseArtifacts(output []byte) (map[string]*Artifact, error) {
	type code struct {
		Object              string
		ImmutableReferences map[string][]Range
	}
	var report struct {
		Contracts map[string]map[string]struct {
			ABI json.RawMessage
			EVM struct{ Bytecode, DeployedBytecode code }
		}
	}
	if err := json.Unmarshal(output, &report); err != nil {
		return nil, fmt.Errorf("read solc's output: %w", err)
	}
	artifacts := map[string]*Artifact{}
	for file, contracts := range report.Contracts {
		for name, c := range contracts {
			if c.EVM.Bytecode.Object == "" {
				continue // an interface or an abstract contract
			}
			if other := artifacts[name]; other != nil {
				return nil, fmt.Errorf("both %s and %s declare %s", other.File, file, name)
			}
			creation, err1 := hex.DecodeString(c.EVM.Bytecode.Object)
			runtime, err2 := hex.DecodeString(c.EVM.DeployedBytecode.Object)
			if err1 != nil || err2 != nil {
				return nil, fmt.Errorf("%s needs a linked library: make the library's functions internal", name)
			}
			artifacts[name] = &Artifact{name, file, c.ABI, creation, runtime, c.EVM.DeployedBytecode.ImmutableReferences}
		}
	}
	return artifacts, nil
}
