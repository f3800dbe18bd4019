// Package doctor examines a setup as the commands would find it, and says what
// to do about each fault. It changes nothing.
package doctor

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/app/settings"
)

// stageLimit bounds each of the two stages, whatever hangs.
const stageLimit = 28 * time.Second

// exam is one examination. Each check of the first stage fills in fields of its
// own, for the second stage to build on.
type exam struct {
	flags   settings.Chain
	profile *chain.Profile
	endpointFacts
	indexFacts
	spendingFacts
}

// Examine checks what the flags and variables name.
func Examine(ctx context.Context, flags settings.Chain) Report {
	profile, err := flags.Profile()
	if err != nil {
		return newReport(one(failure("profile", "Mend the file, or drop --chain and HOOKLINE_CHAIN_FILE to use Robinhood Chain.", "%s", err)))
	}
	path, err := flags.IndexPath(profile)
	if err != nil {
		return newReport(one(failure("index", "Name a file with --db or HOOKLINE_DB.", "%s", err)))
	}
	e := &exam{flags: flags, profile: profile, indexFacts: indexFacts{indexPath: path}}
	defer leaveNoSideFiles(path)()
	return newReport(slices.Concat(
		one(passed("profile", "%s, chain %d", profile.Name, profile.ChainID)),
		stage(ctx, e.checkEndpoints, e.checkSourcify, e.checkBlockscout, e.checkSpending, e.checkDisk, e.checkIndex),
		stage(ctx, e.checkProgress, e.checkMarket, e.checkReplay),
	))
}

// stage runs checks side by side, and keeps their order.
func stage(ctx context.Context, checks ...func(context.Context) []Check) []Check {
	ctx, cancel := context.WithTimeout(ctx, stageLimit)
	defer cancel()
	results := make([][]Check, len(checks))
	var all sync.WaitGroup
	for i, check := range checks {
		all.Go(func() { results[i] = check(ctx) })
	}
	all.Wait()
	return slices.Concat(results...)
}
