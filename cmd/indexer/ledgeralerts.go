package main

import (
	"context"

	"github.com/hookline/hookline/internal/app"
	"github.com/hookline/hookline/internal/app/settings"
)

// postLedgerAlerts lets an owner who has set the webhook for the indexer alone hear
// of the servers' refusals too. The indexer needs no ledger, so none stops it.
func postLedgerAlerts(ctx context.Context, flags settings.Chain, s session) (stop func()) {
	if settings.Get("WEBHOOK_URL") == "" {
		return func() {}
	}
	book, err := app.OpenLedger(flags, s.profile)
	if err == nil {
		stop, err = app.PostAlerts(ctx, book.Passive(), s.profile, s.log)
	}
	if err != nil {
		s.log.Debug("the ledger's alerts are not posted", "cause", err)
		return func() {}
	}
	return stop
}
