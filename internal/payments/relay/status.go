package relay

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hookline/hookline/internal/payments/provider"
	"github.com/hookline/hookline/internal/text"
)

var requestID = regexp.MustCompile(`^[0-9A-Za-z_-]{1,128}$`)

type statusReply struct {
	Status, Details              string
	FailReason, RefundFailReason string
	InTxHashes, TxHashes         text.List[string]
}

// Status reports on an order by its request id.
func (c *Client) Status(ctx context.Context, id string) (provider.Status, error) {
	if !requestID.MatchString(id) {
		return provider.Status{}, provider.Errorf(provider.NotFound, "%q is not the id of a Relay order", text.Sanitize(id, 48))
	}
	var reply statusReply
	call := provider.Call{Path: "/intents/status/v3", Query: url.Values{"requestId": {id}}}
	if err := c.api.Do(ctx, call, &reply); err != nil {
		return provider.Status{}, err
	}
	return reply.status(), nil
}

func (r statusReply) status() provider.Status {
	s := provider.Status{
		State: provider.Pending, Stage: text.Sanitize(r.Status, 32),
		InTxs: provider.Hashes(r.InTxHashes...), OutTxs: provider.Hashes(r.TxHashes...),
	}
	switch r.Status {
	case "waiting", "depositing", "pending", "submitted":
	case "success":
		s.State = provider.Success
	case "refund":
		s.State, s.Detail = provider.Refunded, "Relay returned the deposit to the refund address, less gas."
		if !blank(r.RefundFailReason) {
			s.State, s.Detail = provider.Failed, "Relay did not fill the order, and its refund did not go through. Contact Relay's support with this id."
		}
	case "failure":
		s.State, s.Detail = provider.Failed, "Relay did not fill the order and reports no refund. Contact Relay's support with this id."
	default:
		s.Detail = "Relay reports a status that is not known here. Check the id, and do not send again."
	}
	if reasons := slices.DeleteFunc([]string{r.RefundFailReason, r.FailReason, r.Details}, blank); len(reasons) > 0 && s.Detail != "" {
		s.Detail += " Relay says: " + strconv.Quote(text.Sanitize(strings.Join(reasons, "; "), 240))
	}
	return s
}

// blank reports whether a reason is absent, for which Relay writes "N/A".
func blank(reason string) bool { return reason == "" || reason == "N/A" }
