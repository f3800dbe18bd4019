// Command indexer follows Uniswap's logs into a SQLite index, and reads it.
package main

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/passport"
	"github.com/hookline/hookline/store"
)

func main() { cli.Main(newRoot()) }

func newRoot() *cobra.Command {
	var flags settings.Chain
	root := &cobra.Command{
		Use:   "indexer",
		Short: "Index every Uniswap v4 hook on the chain, and look into the index",
	}
	flags.Bind(root.PersistentFlags())
	root.AddCommand(
		runCommand(&flags), serveCommand(&flags), verifyCommand(&flags), importCommand(&flags), exportCommand(&flags),
		statusCommand(&flags), hooksCommand(&flags), passportCommand(&flags), pinCommand(&flags), auditCommand(&flags), sqlCommand(&flags),
		doctorCommand(&flags),
	)
	return root
}

// session is what a command works with.
type session struct {
	profile *chain.Profile
	client  *chain.Client
	index   *store.Store
	log     *slog.Logger
}

// inspector reads the chain through the given client, which may be a background one.
func (s session) inspector(client *chain.Client, trustAge time.Duration) *passport.Inspector {
	return passport.NewInspector(client, s.profile, s.index, passport.Options{
		TrustAge: trustAge, BlockscoutKey: settings.BlockscoutKey(), Logger: s.log,
	})
}

// opener is store.Open or store.OpenReader.
type opener func(context.Context, string, *chain.Profile) (*store.Store, error)

// with opens what the flags name, without touching the network, for one piece of work.
func with(ctx context.Context, flags *settings.Chain, open opener, log *slog.Logger, work func(session) error) error {
	profile, err := flags.Profile()
	if err != nil {
		return err
	}
	path, err := flags.IndexPath(profile)
	if err != nil {
		return err
	}
	client, err := chain.NewClient(profile, chain.Options{UserAgent: "hookline/" + cli.Version(), LimitsFile: settings.LimitsPath(path), Logger: log})
	if err != nil {
		return err
	}
	index, err := open(ctx, path, profile)
	if err != nil {
		return err
	}
	err = work(session{profile, client, index, log})
	return errors.Join(err, index.Close())
}
