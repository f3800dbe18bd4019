package payments

import (
	"context"
	"strings"

	"github.com/hookline/hookline/internal/payments/provider"
)

const pollSeconds = 15

// StatusInput is the input of get_swap_status.
type StatusInput struct {
	Provider string `json:"provider" jsonschema:"As create_deposit_swap returned it."`
	ID       string `json:"id" min:"1" max:"256" jsonschema:"As create_deposit_swap returned it."`
}

// Status is the result of get_swap_status.
type Status struct {
	Provider         string   `json:"provider"`
	ID               string   `json:"id"`
	Status           string   `json:"status" enum:"pending,success,refunded,failed"`
	ProviderStatus   string   `json:"providerStatus" jsonschema:"The provider's own word for it."`
	Detail           string   `json:"detail,omitempty" jsonschema:"What the user should know or do."`
	DepositTxs       []string `json:"depositTxs"`
	PayoutTxs        []string `json:"payoutTxs"`
	AmountOut        string   `json:"amountOut,omitempty"`
	AmountRefunded   string   `json:"amountRefunded,omitempty"`
	PollAfterSeconds int      `json:"pollAfterSeconds,omitempty" jsonschema:"Absent once the status is final."`
}

// Status asks a provider how far an order has come.
func (s *Service) Status(ctx context.Context, in StatusInput) (Status, error) {
	p, err := s.provider(in.Provider)
	if err != nil {
		return Status{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	id := strings.TrimSpace(in.ID)
	status, err := p.Status(ctx, id)
	if err != nil {
		return Status{}, allFailed(failureOf(p, err))
	}
	out := Status{
		Provider: p.Name(), ID: id, Status: string(status.State), ProviderStatus: status.Stage, Detail: status.Detail,
		DepositTxs: status.InTxs, PayoutTxs: status.OutTxs, AmountOut: status.Delivered, AmountRefunded: status.Refund,
	}
	if status.State == provider.Pending {
		out.PollAfterSeconds = pollSeconds
	}
	return out, nil
}
