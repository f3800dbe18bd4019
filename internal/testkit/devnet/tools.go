package devnet

import (
	"context"

	"github.com/hookline/hookline/internal/testkit/devnet/toolchain"
)

// Artifact is one compiled contract.
type Artifact = toolchain.Artifact

// Compile compiles a target such as "Lens.sol:Lens" exactly as the solc command does,
// so that a test can prove that committed bytes match their source.
func Compile(ctx context.Context, target string) (*Artifact, error) {
	return toolchain.CompileFile(ctx, target)
}

// NodeModules returns a node_modules directory with @modelcontextprotocol/sdk and
// @uniswap/universal-router-sdk, installing them on first use. Give it to a CommonJS script as NODE_PATH.
func NodeModules(ctx context.Context) (string, error) {
	return toolchain.Install(ctx, toolchain.Clients)
}
