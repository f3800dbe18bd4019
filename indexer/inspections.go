package indexer

import (
	"context"
	"time"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/passport"
)

// pinShare is the most of the rate limit that pin checks take, ahead of all other jobs.
const pinShare = 0.3

// inspections are separate jobs, so that no batch of probes delays the alert of an upgrade.
func inspections(i *passport.Inspector) []Job {
	checkPins := func(ctx context.Context) (bool, error) {
		return i.CheckPins(chain.WithJob(ctx, chain.Job{Name: "pins", Urgent: true, Share: pinShare}))
	}
	return []Job{
		{Name: "pins", Every: 5 * time.Second, Run: checkPins, Critical: true},
		{Name: "new hooks", Every: 2 * time.Second, Run: i.RunUrgentProbes, Critical: true},
		{Name: "probes", Every: 5 * time.Second, Run: i.RunProbes, Critical: true},
		{Name: "sources", Every: 5 * time.Second, Run: i.LookUpSources},
	}
}
