package passport

import (
	"cmp"
	"context"
)

// RunDue runs each of the indexer's jobs once, and returns 0 when nothing more is due.
func (i *Inspector) RunDue(ctx context.Context, _ int) (done int, err error) {
	for _, job := range []func(context.Context) (bool, error){i.CheckPins, i.RunProbes, i.LookUpSources} {
		more, failure := job(ctx)
		if err = cmp.Or(err, failure); more {
			done++
		}
	}
	return done, err
}
