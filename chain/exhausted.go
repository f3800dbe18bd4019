package chain

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hookline/hookline/chain/internal/refusal"
)

// ErrUnavailable is wrapped by the error of a call to which no endpoint gave a usable answer.
var ErrUnavailable = errors.New("no RPC endpoint could answer")

// ErrPruned is wrapped by the error of a call for a block or a state that an endpoint no longer keeps.
var ErrPruned = errors.New("the endpoint no longer keeps that block")

// ErrRefused is wrapped by the error of a call that an endpoint turned down as it
// was asked: not for its speed, its blocks or a lost connection.
var ErrRefused = errors.New("the endpoint refuses this request")

// exhausted is the error of an operation that no endpoint could do. It holds each one's last fault.
type exhausted struct {
	name   string
	faults []*fault
}

func giveUp(name string, candidates []*candidate) error {
	err := &exhausted{name: name}
	for _, k := range candidates {
		f := k.last
		if f == nil {
			var rest time.Duration
			if k.locked(func() { rest = k.restLeft(false) }); rest > 0 {
				f = k.fault(refusal.Throttle, "rate limited for another %s", rest.Round(time.Second))
			} else {
				f = k.fault(refusal.Unreachable, "no time was left to try it")
			}
		}
		err.faults = append(err.faults, f)
	}
	return err
}

func (e *exhausted) Error() string {
	causes := make([]string, len(e.faults))
	for i, f := range e.faults {
		causes[i] = f.Error()
	}
	return fmt.Sprintf("RPC %s failed: %s", e.name, strings.Join(causes, "; "))
}

func (e *exhausted) Is(target error) bool {
	switch target {
	case ErrWrongChain:
		return !slices.ContainsFunc(e.faults, func(f *fault) bool { return !f.wrongChain })
	case ErrPruned:
		return failedWith(e, refusal.Pruned)
	case ErrRefused:
		kinds := []refusal.Kind{refusal.Invalid, refusal.Unsupported, refusal.Denied, refusal.Range, refusal.Results, refusal.Broken, refusal.Unknown}
		return slices.ContainsFunc(e.faults, func(f *fault) bool { return !f.wrongChain && slices.Contains(kinds, f.Kind) })
	case ErrStuck:
		return slices.ContainsFunc(e.faults, func(f *fault) bool { return f.stuck })
	}
	return target == ErrUnavailable
}

// failedWith says whether some endpoint's last word on an operation was of this kind.
func failedWith(err error, kind refusal.Kind) bool {
	e, ok := errors.AsType[*exhausted](err)
	return ok && slices.ContainsFunc(e.faults, func(f *fault) bool { return f.Kind == kind })
}
