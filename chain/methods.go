package chain

import (
	"errors"
	"slices"

	"github.com/hookline/hookline/chain/internal/refusal"
)

// refusalsToDoubt is how many requests must fail before background work stops
// waiting for a method that has never worked.
const refusalsToDoubt = 4

// methodRecord is how an endpoint has dealt with one method. Not every endpoint
// says that it lacks one: some answer in words of their own, or with "0x" or null.
type methodRecord struct {
	answered bool
	refusals int
}

// noteMethods learns from the answered calls of one request.
func (e *endpoint) noteMethods(calls []*Call) {
	e.mu.Lock()
	defer e.mu.Unlock()
	var counted []string
	for _, call := range calls {
		record := e.methods[call.Method]
		if record == nil {
			record = new(methodRecord)
			e.methods[call.Method] = record
		}
		if _, failed := errors.AsType[*fault](call.Err); !failed {
			record.answered = true
		} else if refusedAlone(call) && !slices.Contains(counted, call.Method) {
			record.refusals++
			counted = append(counted, call.Method)
		}
	}
}

// refusedAlone says whether a call failed by itself, for no reason that time cures.
func refusedAlone(call *Call) bool {
	f, failed := errors.AsType[*fault](call.Err)
	return failed && !f.whole && (f.null || f.Kind == refusal.Unknown || f.Kind == refusal.Broken || f.Kind == refusal.Denied)
}

// neverAnswers says whether trying these calls again looks futile. Every call
// still gets one try, so a method that begins to work is noticed.
func (e *endpoint) neverAnswers(calls []*Call) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return !slices.ContainsFunc(calls, func(call *Call) bool {
		record := e.methods[call.Method]
		return record == nil || record.answered || record.refusals < refusalsToDoubt || !refusedAlone(call)
	})
}
