package passport_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/store"
)

// A passport for an address that no index knows yet is built live. The example
// runs on a local chain; for mainnet, the profile is chain.Robinhood().
func Example() {
	ctx := context.Background()
	local, err := devnet.Start(ctx, devnet.Options{Bare: true})
	if err != nil {
		log.Fatal(err)
	}
	defer local.Close()
	hook, err := local.NewHook(ctx, "proxy-beacon")
	if err != nil {
		log.Fatal(err)
	}

	client, err := chain.NewClient(local.Profile, chain.Options{})
	if err != nil {
		log.Fatal(err)
	}
	index, err := store.OpenReader(ctx, filepath.Join(os.TempDir(), "no-index-yet.db"), local.Profile)
	if err != nil {
		log.Fatal(err)
	}
	defer index.Close()

	p, err := passport.NewInspector(client, local.Profile, index, passport.Options{}).Passport(ctx, hook.Address)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(*p.Source.Name, "behind a", p.Proxy.Kind, "proxy")
	fmt.Println(p.Risk.Rules[0].ID, p.Risk.Rules[0].Weight)
	// Output:
	// FeeHook behind a beacon proxy
	// upgradeable 25
}
