package payments

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/payments/provider"
)

// patienceMeter is a provider that is down, and notes how long it would have been waited for.
type patienceMeter struct {
	provider.Lister
	wait time.Duration
}

func (*patienceMeter) Name() string { return "meter" }

func (m *patienceMeter) Chains(ctx context.Context) ([]provider.Chain, error) {
	deadline, _ := ctx.Deadline()
	m.wait = time.Until(deadline)
	return nil, provider.Errorf(provider.Unavailable, "it is down")
}

func TestThePageDoesNotWaitForACoinThatItKnows(t *testing.T) {
	profile := chain.Robinhood()
	for _, query := range []string{"chain=base", "chain=robinhood&token=" + profile.Contracts.USDG.Address.Hex(), "chain=4663&token=" + profile.Contracts.WETH.Address.Hex()} {
		meter := &patienceMeter{}
		s := &Service{public: []provider.Lister{meter}, known: profileTokens(profile), timeout: time.Hour}
		invoice, err := s.ReadLink(t.Context(), query+"&amount=5&recipient=0xfB6916095ca1df60bB79Ce92cE3Ea74c37c5d359")
		assert.NoError(t, err, query)
		assert.NotNil(t, invoice.DirectURI, query)
		assert.LessOrEqual(t, meter.wait, pageOfferWait, query)
	}
}
