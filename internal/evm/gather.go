package evm

import (
	"context"
	"errors"
)

// Gather runs an experiment of many transactions in about as few rounds as one
// takes. The experiment gets a fork on which nothing waits for the node: what is
// missing is guessed, then fetched all at once, and the experiment starts again.
// The result is that of the first run without a guess.
//
// So the experiment must be repeatable, stay on one goroutine, and bear wrong
// values, as must its tracers. It may not keep the fork.
func Gather[T any](ctx context.Context, s *State, experiment func(*State) (T, error)) (T, error) {
	var result T
	var failure error
	err := s.untilFetched(ctx, func() []miss {
		return s.guessing(func(fork *State) { result, failure = experiment(fork) })
	})
	if err != nil {
		var none T
		return none, err
	}
	return result, failure
}

// CannotRun reports whether an error lies with the code that was run, and not with the endpoint.
func CannotRun(err error) bool {
	_, unsupported := errors.AsType[*UnsupportedError](err)
	return unsupported || errors.Is(err, ErrLimit)
}

// Warm makes the first round of [Gather] alone, for an experiment like one that will follow.
func (s *State) Warm(ctx context.Context, experiment func(*State)) error {
	return s.base.machine.fetch(ctx, s.guessing(experiment))
}

func (s *State) guessing(experiment func(*State)) (misses []miss) {
	fork := s.Fork()
	fork.guessed = &misses
	experiment(fork)
	return misses
}
