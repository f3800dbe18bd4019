package trade

import (
	"context"
	"encoding/hex"
	"math/big"
	"strconv"
	"strings"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/text/units"
	"github.com/hookline/hookline/routing"
)

const (
	// maxCalldataBytes is the largest transaction that a node's pool takes.
	maxCalldataBytes = 128 << 10

	// maxReason bounds a revert reason, which is a contract's own words.
	maxReason = 300
)

// Simulate runs any transaction without sending it. A revert is a result, not an error.
func (s *Service) Simulate(ctx context.Context, in SimulateInput) (SimulateResult, error) {
	run, err := parseSimulation(in)
	if err != nil {
		return SimulateResult{}, err
	}
	outcome, err := s.cfg.Router.Simulate(ctx, run)
	if err != nil {
		return SimulateResult{}, err
	}
	result := SimulateResult{OK: outcome.OK, Overridden: outcome.Funded, From: run.From.Hex(), To: run.To.Hex(), Value: run.Value.String()}
	if outcome.OK {
		result.GasEstimate = new(strconv.FormatUint(outcome.Gas, 10))
	} else {
		result.Error = new(text.Sanitize(outcome.Reason, maxReason))
	}
	return result, nil
}

func parseSimulation(in SimulateInput) (run routing.Simulation, err error) {
	run = routing.Simulation{Fund: in.FundEth, Value: new(big.Int)}
	if run.From, err = text.Address(in.From); err != nil {
		return run, invalid("from: %v", err)
	}
	if run.To, err = text.Address(in.To); err != nil {
		return run, invalid("to: %v", err)
	}
	if len(in.Data) > len("0x")+2*maxCalldataBytes {
		return run, invalid("data is larger than the limit of %d bytes", maxCalldataBytes)
	}
	digits, prefixed := strings.CutPrefix(strings.ToLower(strings.TrimSpace(in.Data)), "0x")
	if run.Data, err = hex.DecodeString(digits); err != nil || !prefixed && digits != "" {
		return run, invalid("data must be 0x and an even number of hex digits")
	}
	if wei, err := hexutil.DecodeBig(strings.TrimSpace(in.Value)); err == nil { // as wallets write it
		run.Value = wei
	} else if in.Value != "" {
		if run.Value, err = units.Parse(in.Value, 0); err != nil {
			return run, invalid("value %q is not a whole number of wei", text.Sanitize(in.Value, 40))
		}
	}
	return run, nil
}

// SimulateInput is any transaction.
type SimulateInput struct {
	From    string `json:"from" jsonschema:"The sender's address."`
	To      string `json:"to" jsonschema:"The address called."`
	Data    string `json:"data" jsonschema:"The calldata, as 0x hex."`
	Value   string `json:"value,omitempty" jsonschema:"ETH to send, in wei, as a decimal string. Defaults to 0."`
	FundEth bool   `json:"fundEth,omitempty" jsonschema:"Pretend that the sender holds enough ETH."`
}

// SimulateResult is how a transaction would end.
type SimulateResult struct {
	OK          bool    `json:"ok"`
	GasEstimate *string `json:"gasEstimate"`
	Error       *string `json:"error"`
	Overridden  bool    `json:"overridden"` // the sender's balance was pretended
	From        string  `json:"from"`
	To          string  `json:"to"`
	Value       string  `json:"value"`
}
