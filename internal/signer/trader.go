// Package signer is the only code of the product that signs or sends. It offers
// the trader's tools, behind four gates: the kill switch, eligibility for Stock
// Tokens, the caps, and a confirmation that is tied to its preview.
package signer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/big"
	"path/filepath"
	"strconv"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/internal/app"
	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/tools"
	"github.com/hookline/hookline/internal/trade"
)

const etherDecimals = 18

// ether is native ETH's address.
var ether common.Address

// Trader trades from one wallet. It is safe for concurrent use.
type Trader struct {
	config   Config
	market   *app.Market
	wallet   *wallet
	caps     caps
	previews previews
}

// New returns a trader for a Config from LoadConfig. It does no I/O.
func New(config Config, market *app.Market, log *slog.Logger) *Trader {
	address := crypto.PubkeyToAddress(config.key.PublicKey)
	name := fmt.Sprintf("pending-%d-%s.json", market.Profile.ChainID, text.Hex(address))
	return &Trader{
		config: config, market: market, caps: caps{perCall: config.PerCall, session: config.Session},
		wallet: &wallet{
			key: config.key, address: address, profile: market.Profile, client: market.Client, log: log,
			journalPath: filepath.Join(filepath.Dir(market.Ledger.Path()), name), receiptWait: config.ReceiptWait,
		},
	}
}

// Address is the wallet's address.
func (t *Trader) Address() common.Address { return t.wallet.address }

// order is a swap or a transfer, whose terms as shown to the caller are a T.
type order[T any] struct {
	kind    ledger.Kind
	request request
	// preview runs every rule, spends nothing, and returns the least that would arrive.
	preview func(ctx context.Context) (terms T, minimum *big.Int, err error)
	// build runs every rule again, and records the spend in the ledger.
	build func(ctx context.Context, turn *turn, minimum *big.Int) (T, payment, error)
	// inspect may read more about a transaction that was mined. It runs while the
	// journal still lists it, so a call that is cut off there can be repeated.
	inspect func(ctx context.Context, hash common.Hash)
}

// payment is a transaction whose spend is in the ledger.
type payment struct {
	call     trade.Call
	size     policy.USD
	ledgerID int64
}

// run previews an order, or with confirm carries it out.
func run[T any](ctx context.Context, t *Trader, o order[T], confirm bool) (terms T, outcome Outcome, err error) {
	if !confirm {
		terms, minimum, err := o.preview(ctx)
		if err != nil {
			return terms, outcome, err
		}
		t.previews.add(o.request.Meaning, minimum)
		message := "Nothing was sent. To go ahead, repeat this call with confirm: true within two minutes."
		return terms, Outcome{Caps: t.caps.view(), Message: message}, nil
	}

	minimum, previewed := t.previews.take(o.request.Meaning)
	if err := t.checkPause(ctx, o.kind, o.request.Meaning); err != nil {
		return terms, outcome, err
	}
	turn, err := t.wallet.takeTurn(ctx)
	if err != nil {
		return terms, outcome, err
	}
	defer turn.end()
	done, err := turn.catchUp(ctx, o.request)
	repeated := done != nil
	switch {
	case err != nil, repeated:
	case previewed:
		done, err = pay(ctx, t, turn, o, minimum)
	default:
		if _, _, err = o.preview(ctx); err == nil { // an earlier gate gives the better reason
			err = t.block(ctx, o.kind, o.request.Meaning, "Confirm", tools.Errorf(codeNoPreview, "nothing was sent: confirm needs a preview "+
				"of the same arguments from the last two minutes, and each preview serves once. Call again without confirm"))
		}
	}
	if err != nil {
		return terms, outcome, err
	}
	if o.inspect != nil {
		o.inspect(ctx, done.Hash)
	}
	if outcome, err = t.report(ctx, turn, done, repeated); err != nil {
		return terms, outcome, err
	}
	err = json.Unmarshal(done.Terms, &terms)
	return terms, outcome, err
}

// pay builds, signs and sends an order. Its spend is given back only if the
// transaction never left the process.
func pay[T any](ctx context.Context, t *Trader, turn *turn, o order[T], minimum *big.Int) (*mined, error) {
	terms, p, err := o.build(ctx, turn, minimum)
	if err != nil {
		return nil, err
	}
	var (
		done *mined
		left bool
	)
	encoded, err := json.Marshal(terms)
	if err == nil {
		done, left, err = turn.submit(ctx, p.call, o.request, encoded)
	}
	if !left {
		return nil, errors.Join(err, t.market.Ledger.Release(context.WithoutCancel(ctx), p.ledgerID, "not sent"))
	}
	t.caps.spend(p.size)
	return done, err
}

// report words the outcome of a mined transaction, and closes its case.
func (t *Trader) report(ctx context.Context, turn *turn, done *mined, repeated bool) (Outcome, error) {
	if ctx.Err() == nil { // else the caller may never hear of it, and its retry must find it
		turn.forget(done.sent)
	}
	block := strconv.FormatUint(uint64(*done.BlockNumber), 10)
	if !done.succeeded() {
		return Outcome{}, turn.failure(codeReverted, done.sent, "the transaction reverted in block "+block+": it cost gas and moved nothing else")
	}
	outcome := Outcome{
		Caps: t.caps.view(), Confirmed: true, Status: "success", TransactionHash: done.Hash.Hex(), Explorer: turn.link(done.Hash),
		BlockNumber: block, GasUsed: strconv.FormatUint(uint64(done.GasUsed), 10), SessionSpentUSD: new(t.caps.spent().Float()),
	}
	if repeated {
		outcome.Message = "This is the outcome of an earlier call with the same arguments. Nothing new was sent."
	}
	return outcome, nil
}
