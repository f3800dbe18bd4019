package devnet

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/testkit/devnet/toolchain"
)

//go:embed contracts
var solidity embed.FS

// Each directory is compiled by itself, and only when a contract is not in an earlier one.
var contractDirs = []string{"base", "hooks", "tokens", "openzeppelin", "feeds"}

// published says where Uniswap's npm packages keep each compiled contract.
var published = map[string]string{
	"PoolManager":      "@uniswap/v4-core/out/PoolManager.sol/PoolManager.json",
	"StateView":        "@uniswap/v4-periphery/foundry-out/StateView.sol/StateView.json",
	"V4Quoter":         "@uniswap/v4-periphery/foundry-out/V4Quoter.sol/V4Quoter.json",
	"UniswapV3Factory": "@uniswap/v3-core/artifacts/contracts/UniswapV3Factory.sol/UniswapV3Factory.json",
	"UniswapV3Pool":    "@uniswap/v3-core/artifacts/contracts/UniswapV3Pool.sol/UniswapV3Pool.json",
	"QuoterV2":         "@uniswap/v3-periphery/artifacts/contracts/lens/QuoterV2.sol/QuoterV2.json",
	"UniversalRouter":  "@uniswap/universal-router/artifacts/contracts/UniversalRouter.sol/UniversalRouter.json",
}

// library finds contracts by name, and keeps them for the life of the process.
type library struct {
	busy      chan struct{} // a mutex that a context can give up on
	artifacts map[string]*Artifact
	compiled  int // how many of contractDirs are in artifacts
}

var contracts = library{busy: make(chan struct{}, 1), artifacts: map[string]*Artifact{}}

func (l *library) get(ctx context.Context, name string) (*Artifact, error) {
	select {
	case l.busy <- struct{}{}:
		defer func() { <-l.busy }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	for l.artifacts[name] == nil {
		if err := l.loadMore(ctx, name); err != nil {
			return nil, fmt.Errorf("contract %s: %w", name, err)
		}
	}
	return l.artifacts[name], nil
}

func (l *library) loadMore(ctx context.Context, name string) (err error) {
	if path, ok := published[name]; ok {
		l.artifacts[name], err = readPublished(ctx, name, path)
		return err
	}
	if l.compiled == len(contractDirs) {
		return fs.ErrNotExist
	}
	artifacts, err := toolchain.Compile(ctx, toolchain.Build{Sources: sourcesIn(contractDirs[l.compiled]), Metadata: true})
	if err != nil {
		return err
	}
	for name, artifact := range artifacts {
		l.artifacts[name] = artifact
	}
	l.compiled++
	return nil
}

func sourcesIn(dir string) map[string]string {
	sources := map[string]string{}
	files, _ := solidity.ReadDir("contracts/" + dir) // embedded files cannot fail to read
	for _, file := range files {
		content, _ := solidity.ReadFile("contracts/" + dir + "/" + file.Name())
		sources[dir+"/"+file.Name()] = string(content)
	}
	return sources
}

func readModuleFile(ctx context.Context, path string) ([]byte, error) {
	modules, err := toolchain.Install(ctx, toolchain.Core)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(modules, path))
}

func readPublished(ctx context.Context, name, path string) (*Artifact, error) {
	data, err := readModuleFile(ctx, path)
	if err != nil {
		return nil, err
	}
	var file struct{ ABI, Bytecode json.RawMessage }
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	// Hardhat writes the code as a string, and Foundry as an object.
	var code struct{ Object string }
	if json.Unmarshal(file.Bytecode, &code.Object) != nil {
		if err := json.Unmarshal(file.Bytecode, &code); err != nil {
			return nil, err
		}
	}
	return &Artifact{Name: name, ABI: file.ABI, Creation: common.FromHex(code.Object)}, nil
}

var hexLiteral = regexp.MustCompile(`hex"([0-9a-f]+)"`)

// permit2Code is Permit2's runtime code, which Uniswap publishes only inside a test script.
func permit2Code(ctx context.Context) ([]byte, error) {
	source, err := readModuleFile(ctx, "@uniswap/v4-periphery/lib/permit2/test/utils/DeployPermit2.sol")
	if err != nil {
		return nil, err
	}
	match := hexLiteral.FindSubmatch(source)
	if match == nil {
		return nil, fmt.Errorf("no code in DeployPermit2.sol: %w", fs.ErrNotExist)
	}
	return common.FromHex(string(match[1])), nil
}
