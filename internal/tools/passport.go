package tools

import (
	"context"
	"fmt"
	"net/http"

	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/passport"
)

type passportInput struct {
	Hook string `json:"hook" jsonschema:"The hook's address."`
	Full bool   `json:"full,omitempty" jsonschema:"Return all of up to 50 pools and every function selector, however long that is."`
}

type passportResult struct {
	passport.Passport
	Note string `json:"note,omitempty"`
}

func (t Trading) hookPassport() *Operation {
	return Define(Spec{
		Name:  "hook_passport",
		Title: "Show a hook's passport",
		Description: "Says what a Uniswap v4 hook can do and what it was measured to do: its permissions, proxy, owner, published source, " +
			"the share that it takes from a swap, and a score from 0 to 100 with the rules behind it. A high score is no audit.",
		Group: GroupQuote, Method: http.MethodGet, Path: "/hooks/{hook}/passport",
	}, func(ctx context.Context, in passportInput) (passportResult, error) {
		hook, err := text.Address(in.Hook)
		if err != nil {
			return passportResult{}, Errorf(CodeInvalid, "hook: %v", err)
		}
		p, err := t.Inspector.Passport(ctx, hook)
		if err != nil {
			return passportResult{}, err
		}
		result := passportResult{Passport: *p}
		if !in.Full {
			result = result.shrunk()
		}
		result.Note = sentences(t.indexProblem(ctx), result.Note)
		return result, nil
	})
}

// shrunk cuts the two lists that can be long. No finding is ever cut.
func (whole passportResult) shrunk() passportResult {
	const leastPools = 5
	pools, selectors := whole.Activity.Pools, whole.Bytecode.Selectors
	within := func(p, s int) passportResult {
		short := whole
		short.Activity.Pools, short.Bytecode.Selectors = pools[:min(p, len(pools))], selectors[:s]
		return short
	}
	s := fitting(len(selectors), func(n int) any { return within(leastPools, n) })
	short := within(max(leastPools, fitting(len(pools), func(n int) any { return within(n, s) })), s)
	if p := len(short.Activity.Pools); p < len(pools) || s < len(selectors) {
		short.Note = fmt.Sprintf("Cut to %d of %d pools and %d of %d selectors to stay short; set full for the rest.", p, len(pools), s, len(selectors))
	}
	return short
}
