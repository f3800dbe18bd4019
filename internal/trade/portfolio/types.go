// Package portfolio says what a wallet holds, what that cost by the ledger's fills,
// and what selling it would bring.
package portfolio

import (
	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/trade"
	"github.com/hookline/hookline/internal/trade/fills"
	"github.com/hookline/hookline/store"
)

var ether common.Address

// Service answers the tools that look back on trades. Every field is required.
type Service struct {
	Client  *chain.Client
	Profile *chain.Profile
	Store   *store.Store
	Policy  *policy.Policy
	Trade   *trade.Service
	Fills   *fills.Tracker
}

// Portfolio is a wallet at one block.
type Portfolio struct {
	Wallet        string     `json:"wallet"`
	Block         uint64     `json:"block"`
	TotalUSD      float64    `json:"totalUsd" jsonschema:"The sum of valueUsd."`
	RealizedUSD   float64    `json:"realizedUsd" jsonschema:"What sales brought above their average cost, gas apart."`
	UnrealizedUSD float64    `json:"unrealizedUsd" jsonschema:"The same for what was bought here and is still held."`
	GasUSD        float64    `json:"gasUsd" jsonschema:"Paid for the ledger's swaps."`
	Positions     []Position `json:"positions"`
	Warnings      []string   `json:"warnings,omitempty"`
}

// Position is a holding of one token, in whole tokens.
type Position struct {
	Address    string `json:"address"`
	Symbol     string `json:"symbol"`
	Balance    string `json:"balance"`
	Impostor   bool   `json:"impostor,omitempty" jsonschema:"It is named like a genuine token that it is not."`
	Shares     string `json:"shares,omitempty" jsonschema:"A Stock Token's balance times its multiplier."`
	Multiplier string `json:"uiMultiplier,omitempty"`

	PriceUSD      *float64 `json:"priceUsd"`
	ValueUSD      *float64 `json:"valueUsd"`
	ExitUSD       *float64 `json:"exitUsd" jsonschema:"What selling all of it for USDG would bring now, after fees and price impact."`
	CostUSD       *float64 `json:"costUsd" jsonschema:"By the ledger's fills. Null if any of it came from elsewhere."`
	UnrealizedUSD *float64 `json:"unrealizedUsd"`
	RealizedUSD   float64  `json:"realizedUsd,omitzero"`
	Bought        *Bought  `json:"bought,omitempty" jsonschema:"The part with a known cost, where the rest came from elsewhere."`
	Note          string   `json:"note,omitempty"`

	IsStock bool `json:"-"`
}

// Bought is the part of a position that the ledger's fills account for.
type Bought struct {
	Balance       string   `json:"balance"`
	CostUSD       float64  `json:"costUsd"`
	UnrealizedUSD *float64 `json:"unrealizedUsd"`
}
