// Package monero chains two exchanges so that no public ledger links sender and
// recipient: Exolix turns the deposit into Monero and pays it straight to
// ChangeNOW, which turns it into the coin asked for.
//
// The first leg has a fixed rate, so that ChangeNOW gets the Monero it expects. The
// second floats, because a fixed rate would expire while Monero confirms. A
// cushion of 3% covers that leg's drift, but nothing enforces it.
package monero

import (
	"cmp"
	"context"
	"math/big"
	"regexp"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/internal/payments/address"
	"github.com/hookline/hookline/internal/payments/provider"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/text/units"
)

// Name is the provider's name in tool calls.
const Name = "xmr"

const (
	floorBps = 9700
	eta      = 30 * time.Minute
	// window is our own advice: Exolix states no deadline for its fixed rate.
	window = 15 * time.Minute

	floatNote  = "The second leg's rate floats. minAmountOut leaves a 3% cushion, which no one enforces: a larger move delivers less."
	refundNote = "If the first leg fails, Exolix refunds to the refund address. If the second fails, ChangeNOW holds the Monero until you ask its support, with the second half of the id. Either may hold funds for an identity check."
)

// Client implements provider.Provider.
type Client struct {
	first  exolix
	second *changeNOW
}

// New makes a client. Both endpoints need a key.
func New(exolixAt, changeNOWAt provider.Endpoint) *Client {
	exolixAt.URL = cmp.Or(exolixAt.URL, "https://exolix.com/api/v2")
	changeNOWAt.URL = cmp.Or(changeNOWAt.URL, "https://api.changenow.io/v2")
	return &Client{
		first:  exolix{provider.NewClient("Exolix", exolixAt, "HOOKLINE_EXOLIX_API_KEY", "Authorization", "")},
		second: &changeNOW{api: provider.NewClient("ChangeNOW", changeNOWAt, "HOOKLINE_CHANGENOW_API_KEY", "x-changenow-api-key", "")},
	}
}

// Name is the provider's name in tool calls.
func (*Client) Name() string { return Name }

// plan is both legs, priced.
type plan struct {
	from, to     coin
	in, xmr, out *big.Int
}

// Quote prices both legs.
func (c *Client) Quote(ctx context.Context, r provider.Request) (provider.Quote, error) {
	p, err := c.plan(ctx, r)
	if err != nil {
		return provider.Quote{}, err
	}
	return p.quote(r)
}

func (c *Client) plan(ctx context.Context, r provider.Request) (p plan, err error) {
	lookups, lookupCtx := errgroup.WithContext(ctx)
	lookups.Go(func() (err error) { p.from, err = c.first.coin(lookupCtx, r.From); return err })
	lookups.Go(func() (err error) { p.to, err = c.second.coin(lookupCtx, r.To); return err })
	if err := lookups.Wait(); err != nil {
		return p, err
	}
	var in, xmr *big.Int
	if r.ExactOutput {
		xmr, err = c.second.cost(ctx, p.to, p.to.roundUp(provider.Cushioned(r.Amount)))
	} else if in = r.Amount; p.from.roundUp(in).Cmp(in) != 0 {
		err = provider.Errorf(provider.NoRoute, "the Monero route takes amounts of at most %d decimals", precision)
	}
	if err != nil {
		return p, err
	}
	if p.in, p.xmr, err = c.first.rate(ctx, p.from, in, xmr); err != nil {
		return p, err
	}
	p.out, err = c.second.yield(ctx, p.to, p.xmr)
	return p, err
}

func (p plan) quote(r provider.Request) (provider.Quote, error) {
	q := provider.Quote{
		AmountIn: p.in, AmountOut: p.out, MinOut: provider.Scale(p.out, floorBps), ETA: eta, AtLeast: true,
		Notes: []string{floatNote, "The exchanges' spreads and network fees are in the rate. About " + units.Format(p.xmr, xmrDecimals) + " XMR passes between them."},
	}
	if r.ExactOutput {
		q.MinOut = r.Amount
		// The two estimates come from different rates, and may disagree a little.
		if p.out.Cmp(provider.Scale(r.Amount, 10_200)) < 0 {
			return q, provider.Errorf(provider.NoRoute, "ChangeNOW's floating rate leaves too little of the 3%% cushion")
		}
	}
	agreed := provider.Agreement{Provider: "Exolix"}
	agreed.Amounts(r, q)
	return q, agreed.Err()
}

// Create opens the second leg first, since the first pays into it. If the first
// then fails, the second is never funded and lapses.
func (c *Client) Create(ctx context.Context, r provider.Request) (provider.Order, error) {
	p, err := c.plan(ctx, r)
	if err != nil {
		return provider.Order{}, err
	}
	deadline := time.Now().Add(window)
	second, err := c.second.create(ctx, p, r)
	if err != nil {
		return provider.Order{}, err
	}
	if _, err := address.Monero.Check(second.address); err != nil || second.memo != "" {
		return provider.Order{}, provider.Errorf(provider.Mismatch, "ChangeNOW did not give a plain, valid Monero address, so its order was dropped")
	}
	first, err := c.first.create(ctx, p, r, second.address)
	if err != nil {
		return provider.Order{}, err
	}
	if !legID.MatchString(first.id) || !legID.MatchString(second.id) {
		return provider.Order{}, provider.Errorf(provider.BadReply, "an exchange sent no usable order id")
	}
	// The fixed rate may have moved since the estimate, and the payout moves with it.
	p.out = new(big.Int).Mul(second.out, first.out)
	p.out.Quo(p.out, p.xmr)
	p.in, p.xmr = first.in, first.out
	q, err := p.quote(r)
	return provider.Order{
		Quote: q, ID: first.id + idSeparator + second.id, DepositAddress: first.address, Memo: first.memo,
		Deadline: deadline, RefundNote: refundNote,
	}, err
}

// leg is one exchange's order.
type leg struct {
	id, address, memo string
	in, out           *big.Int
}

const idSeparator = "~"

var legID = regexp.MustCompile(`^[0-9A-Za-z_-]{1,64}$`)

// Status follows the money: the second leg counts once the first has paid it.
func (c *Client) Status(ctx context.Context, id string) (provider.Status, error) {
	firstID, secondID, _ := strings.Cut(id, idSeparator)
	if !legID.MatchString(firstID) || !legID.MatchString(secondID) {
		return provider.Status{}, provider.Errorf(provider.NotFound, "%q is not the id of a swap through Monero", text.Sanitize(id, 48))
	}
	first, err := c.first.status(ctx, firstID)
	if err != nil || first.State != provider.Success {
		return first, err
	}
	second, err := c.second.status(ctx, secondID)
	second.InTxs = first.InTxs
	return second, err
}
