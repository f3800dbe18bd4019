package policy

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/text"
)

const (
	defaultName = "trading-agent"

	// maxFileBytes holds an allowlist of about ten thousand tokens.
	maxFileBytes = 1 << 20
)

// Load reads the policy in file, or else the inline JSON, or else returns the
// built-in default. A policy that is given but broken never falls back.
func Load(file, inline string, profile *chain.Profile) (*Policy, error) {
	switch {
	case file != "":
		data, err := text.ReadFile(file, maxFileBytes)
		if err != nil {
			return nil, fmt.Errorf("policy file: %w", err)
		}
		return parseFrom("policy file "+file, data, profile)
	case inline != "":
		return parseFrom("inline policy", []byte(inline), profile)
	}
	return Default(profile), nil
}

// Default is the built-in policy: small trades between ETH and USDG.
func Default(profile *chain.Profile) *Policy {
	d := defaults()
	d.PerTradeUSD, d.DailyUSD = new(250.0), new(1000.0)
	d.MaxSlippageBps, d.MaxPriceImpactPct = new(50.0), new(1.0)
	d.Allowlist = []ListedToken{
		{Symbol: "ETH", Address: "ETH"},
		{Symbol: "USDG", Address: profile.Contracts.USDG.Address.Hex()},
	}
	p, err := d.compile(profile)
	if err != nil {
		panic("the built-in policy is invalid: " + err.Error())
	}
	p.Source = "built-in default"
	return p
}

// Parse reads a policy from the bytes of a file.
func Parse(raw []byte, profile *chain.Profile) (*Policy, error) {
	if len(raw) > maxFileBytes {
		return nil, fmt.Errorf("larger than the limit of %d bytes", maxFileBytes)
	}
	data, err := text.Decode(raw)
	if err != nil {
		return nil, err
	}
	var fields map[string]json.RawMessage
	if err := text.UnmarshalJSON(data, &fields); err != nil {
		return nil, err
	}
	warnings, err := vetFields(fields)
	if err != nil {
		return nil, err
	}
	d := defaults()
	if err := text.UnmarshalJSON(data, &d); err != nil {
		return nil, err
	}
	p, err := d.compile(profile)
	if err != nil {
		return nil, err
	}
	p.Warnings = warnings
	return p, nil
}

func parseFrom(source string, raw []byte, profile *chain.Profile) (*Policy, error) {
	p, err := Parse(raw, profile)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	p.Source = source
	return p, nil
}

func defaults() Document {
	return Document{Hooks: true, PinnedHooksOnly: true, RequireSimulation: true}
}

func number(f float64) string { return strconv.FormatFloat(f, 'g', 12, 64) }

// abridge keeps a list of complaints short enough to read.
func abridge(lines []string) []string {
	const most = 8
	if len(lines) <= most {
		return lines
	}
	return append(lines[:most:most], fmt.Sprintf("and %d more", len(lines)-most))
}
