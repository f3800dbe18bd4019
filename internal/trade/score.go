package trade

import (
	"context"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/passport"
)

// TokenPassport returns a recent passport of a token. Its error may wrap [passport.ErrNotAToken].
func (s *Service) TokenPassport(ctx context.Context, token common.Address) (*passport.TokenPassport, error) {
	return s.tester.Passport(ctx, token)
}

// tokenScores reads the passports that minTokenScore asks for. One that cannot be had
// is no error, since allowExits may let the token be sold without it.
func (t *priced) tokenScores(ctx context.Context) map[common.Address]*policy.TokenScore {
	scores := map[common.Address]*policy.TokenScore{}
	for _, token := range []erc20.Token{t.in, t.out} {
		if !t.policy.NeedsScore(token) {
			continue
		}
		p, err := t.trial.Passport(ctx, token.Address)
		if err != nil {
			scores[token.Address] = &policy.TokenScore{Why: err.Error()}
			continue
		}
		var rules []string
		for _, rule := range p.Risk.Rules {
			rules = append(rules, rule.ID)
		}
		scores[token.Address] = &policy.TokenScore{Score: &p.Risk.Score, Why: strings.Join(rules, ", ")}
	}
	return scores
}
