package doctor

import (
	"context"
	"errors"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/index/fills"
	"github.com/hookline/hookline/passport/audit"
)

// checkReplay replays the chain's newest swap, which shows whether fills can be audited on these endpoints.
func (e *exam) checkReplay(ctx context.Context) []Check {
	const name, without = "replay", "Fills are audited only where a replay works. "
	if len(e.usable) == 0 {
		return one(skipped(name, "a usable endpoint"))
	}
	profile := *e.profile
	profile.RPCURLs = e.usable
	client, err := chain.NewClient(&profile, chain.Options{})
	var audited []fills.Fill
	if err == nil {
		audited, err = audit.New(client, &profile).Newest(ctx)
	}
	switch {
	case errors.Is(err, chain.ErrPruned):
		return one(warning(name, without+"Try a provider that keeps more state"+where, "the endpoint no longer has the state before the newest swap"))
	case err != nil:
		return one(warning(name, without+"Try another provider"+where, "the newest swap could not be replayed: %s", err))
	case len(audited) == 0:
		return one(skipped(name, "a recent swap on the chain"))
	case audited[0].Trade == nil:
		return one(warning(name, without+"Ask again, for another swap. If none comes out right, please report it.", "%s", audited[0].Detail))
	}
	return one(passed(name, "transaction %s in block %d came out as it did on the chain", audited[0].TxHash, audited[0].Block))
}
