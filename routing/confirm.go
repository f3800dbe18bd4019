package routing

import (
	"context"
	"fmt"
	"slices"

	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/routing/internal/graph"
	"github.com/hookline/hookline/routing/internal/snapshot"
	"github.com/hookline/hookline/uniswap"
)

const (
	// maxConfirmations bounds how often a quote searches again after its best plan failed on the chain.
	maxConfirmations = 3
	// worthARoundTrip is the gain, as a share of the trade, for which it does so although a stand-in worked.
	worthARoundTrip = 2e-4
)

// confirm runs the best plan and its stand-ins on the chain, and returns those that worked: the third round trip.
func (s *Survey) confirm(ctx context.Context, chooser graph.Chooser) (confirmed []*graph.Option, failed []uniswap.Pool, err error) {
	for range maxConfirmations {
		options := chooser.Shortlist()
		if len(options) == 0 || !promises(options[0], chooser.Pick(confirmed...), chooser.GasCost) {
			break
		}
		plans := make([][]snapshot.Step, len(options))
		for i, o := range options {
			plans[i] = o.Steps
		}
		fills, err := s.session.Confirm(ctx, plans, chooser.ExactOutput)
		if err != nil {
			return nil, nil, fmt.Errorf("confirm the plan: %w", err)
		}
		for i, o := range options {
			if pool := o.Confirm(fills[i]); pool != nil {
				failed = append(failed, pool.Pool)
			} else {
				confirmed = append(confirmed, o)
			}
		}
		if slices.Contains(confirmed, options[0]) {
			break
		}
		chooser.Drop(func(p uniswap.Pool) bool { return slices.Contains(failed, p) })
	}
	return confirmed, failed, nil
}

// promises reports whether an option is worth confirming beside one that worked, which may be nil.
func promises(o, confirmed *graph.Option, gasCost float64) bool {
	return confirmed == nil || o.Net(gasCost)-confirmed.Net(gasCost) > worthARoundTrip*snapshot.Float(confirmed.Sought())
}

func (s *Survey) noPlan(chooser graph.Chooser, failed []uniswap.Pool, otherMode bool) error {
	e := &RouteError{Excluded: s.excluded(), barred: chooser.Unbarred() != nil, OtherMode: otherMode}
	switch dead := s.graph.DeadEnd(); {
	case otherMode && s.req.ExactOutput:
		e.Err = fmt.Errorf("%w: the pools take only swaps that name their input", ErrNoRoute)
	case otherMode:
		e.Err = fmt.Errorf("%w: the pools take only swaps that name their output", ErrNoRoute)
	case chooser.OverLimits():
		e.Err = fmt.Errorf("%w: every route charges more than the limit on fees", ErrNoRoute)
	case len(failed) > 0:
		e.Err = fmt.Errorf("%w: the swap fails in pool %s", ErrNoRoute, failed[len(failed)-1])
	case s.graph.TooSmall():
		e.Err = fmt.Errorf("%w: the amount is too small to buy anything", ErrNoRoute)
	case s.graph.Connected():
		e.Err = fmt.Errorf("%w: the pools cannot fill the whole amount", ErrTooLarge)
	case e.barred:
		e.Err = ErrNoRoute
	case dead != nil:
		e.Err = fmt.Errorf("%w: every sample swap fails in pool %s, of hook %s", ErrNoRoute, dead.Pool, text.Hex(dead.Key.Hooks))
	default:
		e.Err = fmt.Errorf("%w: no working pools join the two tokens within three hops", ErrNoRoute)
	}
	return e
}
