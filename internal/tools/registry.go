package tools

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"time"
)

// Set is a group of operations that are offered together.
type Set struct {
	Name         string // as --tools spells it
	Instructions string // teaches a model how the operations fit together
	Operations   []*Operation
	Resources    []Resource
}

// Resource is a document that a client may put in its model's context.
type Resource struct {
	URI, Name, Description, MIMEType string

	Read func(context.Context) (string, error)
}

// Registry holds everything that one server offers.
type Registry struct {
	Instructions string
	Operations   []*Operation
	Resources    []Resource

	log *slog.Logger
}

// NewRegistry joins tool sets. It refuses two operations with one name or route.
func NewRegistry(log *slog.Logger, sets ...Set) (*Registry, error) {
	r := &Registry{log: log}
	names, routes := map[string]bool{}, map[string]bool{}
	for _, set := range sets {
		r.Instructions = strings.TrimSpace(r.Instructions + "\n\n" + set.Instructions)
		r.Resources = append(r.Resources, set.Resources...)
		for _, op := range set.Operations {
			route := op.Method + " " + op.Path
			if names[op.Name] || (op.Path != "" && routes[route]) {
				return nil, fmt.Errorf("tool set %s: the name or route of %s is taken", set.Name, op.Name)
			}
			names[op.Name], routes[route] = true, true
			r.Operations = append(r.Operations, op)
		}
	}
	return r, nil
}

// Call runs an operation on its JSON arguments, under its deadline. Whatever
// goes wrong, a panic included, comes back as a Result.
func (r *Registry) Call(ctx context.Context, op *Operation, arguments []byte) (result Result) {
	ctx, cancel := context.WithTimeout(ctx, op.Timeout)
	defer cancel()
	started := time.Now()
	defer func() {
		if cause := recover(); cause != nil {
			r.log.Error("tool panicked", "tool", op.Name, "panic", cause, "stack", string(debug.Stack()))
			result = op.Failure(Errorf(CodeInternal, "%s failed on a fault of the server; its log has the details", op.Name))
		}
		outcome := "ok"
		if result.Err != nil {
			outcome = result.Err.Code
		}
		r.log.Debug("tool called", "tool", op.Name, "outcome", outcome, "took", time.Since(started))
	}()

	result, err := op.run(ctx, arguments)
	if err != nil {
		return op.Failure(explain(ctx, err, op.Timeout))
	}
	return result
}
