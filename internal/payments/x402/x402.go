// Package x402 reads what a server asks for when it answers 402 Payment Required,
// in versions 1 and 2 of the protocol. It pays nothing and fetches nothing.
package x402

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"github.com/hookline/hookline/internal/text"
)

const (
	// MaxLength is the longest body or header that is read, in bytes.
	MaxLength = 256 << 10
	// maxAccepts is the protocol's own limit.
	maxAccepts = 1024
)

// Option is one of the ways to pay that the server accepts.
type Option struct {
	Scheme, Network string // as the server wrote them
	Chain           string // "solana", or "eip155:" and an id
	Asset, PayTo    string // not checked yet
	Amount          *big.Int

	// Err says why this option cannot be funded. The others may still be good.
	Err error
}

// Demand is a server's whole answer.
type Demand struct {
	Version int
	Options []Option
}

type requirement struct {
	Scheme            string `json:"scheme"`
	Network           string `json:"network"`
	Asset             string `json:"asset"`
	PayTo             string `json:"payTo"`
	Amount            string `json:"amount"`
	MaxAmountRequired string `json:"maxAmountRequired"`
}

var fromURLSafe = strings.NewReplacer("-", "+", "_", "/", "=", "")

// ParseHeader reads the PAYMENT-REQUIRED header, with or without its name.
func ParseHeader(header string) (Demand, error) {
	if len(header) > MaxLength {
		return Demand{}, fmt.Errorf("the 402 header is longer than %d bytes", MaxLength)
	}
	if name, value, ok := strings.Cut(header, ":"); ok && strings.EqualFold(strings.TrimSpace(name), "payment-required") {
		header = value
	}
	body, err := base64.RawStdEncoding.DecodeString(fromURLSafe.Replace(strings.TrimSpace(header)))
	if err != nil {
		return Demand{}, errors.New("the 402 header is not base64; pass the value of PAYMENT-REQUIRED")
	}
	return ParseBody(body)
}

// ParseBody reads the JSON of either version.
func ParseBody(body []byte) (Demand, error) {
	if len(body) > MaxLength {
		return Demand{}, fmt.Errorf("the 402 body is longer than %d bytes", MaxLength)
	}
	var doc struct {
		Version int               `json:"x402Version"`
		Accepts []json.RawMessage `json:"accepts"`
	}
	body, err := text.Decode(body)
	if err == nil {
		err = text.UnmarshalOuterJSON(body, &doc)
	}
	switch {
	case err != nil:
		return Demand{}, fmt.Errorf("the 402 answer is not x402 JSON: %s", text.Sanitize(err.Error(), 200))
	case doc.Version != 1 && doc.Version != 2:
		return Demand{}, errors.New("x402Version must be 1 or 2; version 2 is in the PAYMENT-REQUIRED header")
	case len(doc.Accepts) == 0 || len(doc.Accepts) > maxAccepts:
		return Demand{}, fmt.Errorf("accepts must list between 1 and %d ways to pay", maxAccepts)
	}
	demand := Demand{Version: doc.Version}
	for _, entry := range doc.Accepts {
		demand.Options = append(demand.Options, readOption(entry, doc.Version))
	}
	return demand, nil
}

var positive = regexp.MustCompile(`^0*[1-9][0-9]{0,76}$`)

func readOption(entry json.RawMessage, version int) Option {
	var r requirement
	if err := text.UnmarshalOuterJSON(entry, &r); err != nil {
		return Option{Err: fmt.Errorf("an entry of accepts is malformed: %w", err)}
	}
	o := Option{Scheme: r.Scheme, Network: r.Network, Asset: r.Asset, PayTo: r.PayTo}
	amount := r.Amount
	if version == 1 {
		amount = r.MaxAmountRequired
	}
	o.Chain, o.Err = chainOf(r.Network)
	switch {
	case o.Err != nil:
	case r.Scheme != "exact" && r.Scheme != "upto":
		// In these two, the amount is the most that the wallet must hold.
		o.Err = fmt.Errorf("scheme %q is not exact or upto", text.Sanitize(r.Scheme, 32))
	case !positive.MatchString(amount):
		o.Err = fmt.Errorf("amount %q is not a positive whole number", text.Sanitize(amount, 32))
	case r.Asset == "" || r.PayTo == "":
		o.Err = errors.New("asset or payTo is missing")
	default:
		o.Amount, _ = new(big.Int).SetString(amount, 10)
	}
	return o
}
