package tools

import (
	"context"
	"errors"
	"net/http"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/passport"
)

type tokenPassportInput struct {
	Token string `json:"token" jsonschema:"The token's address. Symbols are not accepted."`
}

type tokenPassportResult struct {
	passport.TokenPassport
	Note string `json:"note,omitempty"`
}

func (t Trading) tokenPassport() *Operation {
	return Define(Spec{
		Name:  "token_passport",
		Title: "Check whether a token is safe to buy",
		Description: "Buys a token and sells it back in a simulation, at once and up to a year later. Says whether it is sellable " +
			"(null: it could not be tested), its taxes, the cost of a round trip, how much can be sold, what its controller can do, " +
			"whether it is an impostor, its pools' verdicts, and a score from 0 to 100 with the rules behind it. A high score is no audit.",
		Group: GroupQuote, Method: http.MethodGet, Path: "/tokens/{token}/passport",
	}, func(ctx context.Context, in tokenPassportInput) (tokenPassportResult, error) {
		token, err := policy.ParseToken(in.Token)
		if err != nil {
			return tokenPassportResult{}, Errorf(CodeInvalid, "token: %v; find_token looks up a symbol", err)
		}
		p, err := t.Trade.TokenPassport(ctx, token)
		if errors.Is(err, passport.ErrNotAToken) {
			return tokenPassportResult{}, Errorf(CodeInvalid, "%v", err)
		} else if err != nil {
			return tokenPassportResult{}, err
		}
		return tokenPassportResult{*p, t.indexProblem(ctx)}, nil
	})
}
