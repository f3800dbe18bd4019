// Package tools defines each operation once, for every transport: its name, its
// schemas, its limits and its handler.
package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/hookline/hookline/internal/text"
)

// defaultTimeout ends a call before the official MCP clients give up on it at
// 60 s, so that the agent learns the cause.
const defaultTimeout = 45 * time.Second

// Group names the per-client allowance that a call draws on over HTTP.
type Group string

// The limit groups.
const (
	GroupRead  Group = "read"
	GroupQuote Group = "quote"
	GroupSwap  Group = "swap"
)

// Effect is what a call does to the world. Clients ask their user for consent by it.
type Effect int

// The effects, mildest first.
const (
	ReadOnly    Effect = iota
	Additive           // records or creates something, anew on each call
	Destructive        // moves funds
)

// Spec is what transports and clients know about an operation.
type Spec struct {
	Name, Title, Description string

	Effect  Effect
	Local   bool // answers from this machine alone
	Group   Group
	Private bool // needs the bearer token where strangers can connect

	// PrivateWhile, if set, makes it private whenever it returns true.
	PrivateWhile func() bool

	// Method and Path are the REST route below /api/v1, such as GET and
	// /hooks/{hook}. A GET takes its arguments from the path and the query string,
	// a POST from its JSON body. Without a Path the operation is MCP only.
	Method, Path string

	Timeout time.Duration // zero: 45 s
}

// Operation is a Spec with its schemas and its handler.
type Operation struct {
	Spec
	Input, Output *jsonschema.Schema

	summarized bool
	run        func(ctx context.Context, arguments []byte) (Result, error)
}

// Define makes an operation whose result is one JSON block, and whose failure
// is JSON with an "error" field. In and Out are structs; see describer for how
// their fields become schemas. Like regexp.MustCompile, Define panics on a type
// that it cannot describe.
//
// A handler picks the code of a failure by returning an *Error.
func Define[In, Out any](spec Spec, handler func(context.Context, In) (Out, error)) *Operation {
	return DefineSummarized(spec, handler, nil)
}

// DefineSummarized is Define for an operation whose text is a one-line summary
// and then the JSON, and whose failure reads "Error (code): message". The JSON has
// the summary too, since some clients show their model nothing else.
func DefineSummarized[In, Out any](spec Spec, handler func(context.Context, In) (Out, error), summary func(Out) string) *Operation {
	spec.Timeout = cmp.Or(spec.Timeout, defaultTimeout)
	spec.Group = cmp.Or(spec.Group, GroupRead)
	input := newArguments(reflect.TypeFor[In]())
	run := func(ctx context.Context, arguments []byte) (Result, error) {
		var in In
		if err := input.decode(arguments, &in); err != nil {
			return Result{}, Invalid(err)
		}
		out, err := handler(ctx, in)
		if err != nil {
			return Result{}, err
		}
		body, err := encode(out)
		if err != nil {
			return Result{}, Errorf(CodeInternal, "the result cannot be written as JSON: %v", err)
		}
		if summary == nil {
			return Result{JSON: body, Text: string(body)}, nil
		}
		line := text.Sanitize(summary(out), maxMessage)
		body = joinObjects(map[string]string{"summary": line}, body)
		return Result{JSON: body, Text: fmt.Sprintf("%s\n%s", line, body)}, nil
	}
	output := new(describer).describe(reflect.TypeFor[Out]())
	if summary != nil {
		output.Properties["summary"] = &jsonschema.Schema{Type: "string", Description: "The result in one line."}
	}
	return &Operation{
		Spec:       spec,
		Input:      input.schema,
		Output:     output,
		summarized: summary != nil,
		run:        run,
	}
}

// Result is the outcome of a call, ready for any transport.
type Result struct {
	JSON json.RawMessage // the result object, or the failure's
	Text string          // what a model reads
	Err  *Error          // nil on success
}

// Failure words an error in the operation's style.
func (op *Operation) Failure(e *Error) Result {
	body := e.JSON()
	if op.summarized {
		return Result{JSON: body, Text: fmt.Sprintf("Error (%s): %s", e.Code, e.line()), Err: e}
	}
	return Result{JSON: body, Text: string(body), Err: e}
}
