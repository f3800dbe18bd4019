// Command solc compiles a contract that the product embeds. It is run by go:generate:
//
//	go run ./internal/testkit/devnet/solc -out lens.bin Lens.sol:Lens
//
// The file holds the runtime code as raw bytes, with no metadata, so it is reproducible.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"

	"github.com/hookline/hookline/internal/testkit/devnet/toolchain"
)

func main() {
	out := flag.String("out", "", "write the code to this `file`")
	abi := flag.String("abi", "", "also write the ABI to this `file`")
	creation := flag.Bool("creation", false, "write the creation code in place of the runtime code")
	flag.Parse()
	if *out == "" || flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: solc -out FILE [-abi FILE] [-creation] File.sol:Contract")
		os.Exit(2)
	}
	if err := generate(flag.Arg(0), *out, *abi, *creation); err != nil {
		fmt.Fprintln(os.Stderr, "solc:", err)
		os.Exit(1)
	}
}

func generate(target, codeFile, abiFile string, creation bool) error {
	artifact, err := toolchain.CompileFile(context.Background(), target)
	if err != nil {
		return err
	}
	code := artifact.Runtime
	if creation {
		code = artifact.Creation
	} else if len(artifact.Immutables) > 0 {
		return fmt.Errorf("%s has immutables, which only its constructor can fill in: use -creation", artifact.Name)
	}
	if abiFile != "" {
		if err := os.WriteFile(abiFile, append(artifact.ABI, '\n'), 0o644); err != nil {
			return err
		}
	}
	return os.WriteFile(codeFile, code, 0o644)
}
