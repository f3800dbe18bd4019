package signer

import (
	"cmp"
	"crypto/ecdsa"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/text/units"
)

// The variables whose names come from hood-mcp.
const (
	envEnable      = "HOOD_MCP_ENABLE_TRADING"
	envEligibility = "HOOD_MCP_ACKNOWLEDGE_ELIGIBILITY"
	envPerCall     = "HOOD_MCP_MAX_SPEND_USDG"
	envSession     = "HOOD_MCP_MAX_SESSION_USDG"
	envNetwork     = "HOOD_MCP_NETWORK"
	envKey         = "ROBINHOOD_CHAIN_PRIVATE_KEY"
)

// maxReceiptSeconds leaves time to report the hash before a call's own deadline.
const maxReceiptSeconds = 45

// Config is what the operator has allowed.
type Config struct {
	// Eligible lets the wallet acquire Stock Tokens.
	Eligible         bool
	PerCall, Session policy.USD
	// ReceiptWait is how long a call waits for a transaction to be mined.
	ReceiptWait time.Duration

	key *ecdsa.PrivateKey
}

// LoadConfig reads the environment, starting with the kill switch: while that
// is off, no key is read. No error repeats a value, since a key may have been
// pasted into the wrong variable.
func LoadConfig() (c Config, err error) {
	if os.Getenv(envEnable) != "1" {
		return c, errors.New("trading is off: this server signs and sends transactions, and starts only with " + envEnable + "=1")
	}
	c.Eligible = os.Getenv(envEligibility) == "1"
	if c.PerCall, err = readCap(envPerCall, "25"); err != nil {
		return c, err
	}
	if c.Session, err = readCap(envSession, "100"); err != nil {
		return c, err
	}
	seconds, err := strconv.Atoi(cmp.Or(settings.Get("RECEIPT_SECONDS"), "30"))
	if err != nil || seconds < 1 || seconds > maxReceiptSeconds {
		return c, fmt.Errorf("HOOKLINE_RECEIPT_SECONDS must be a whole number from 1 to %d", maxReceiptSeconds)
	}
	c.ReceiptWait = time.Duration(seconds) * time.Second
	c.key, err = loadKey()
	return c, err
}

// CheckNetwork stops a client entry that was written for hood-mcp's testnet
// from spending real money.
func CheckNetwork(profile *chain.Profile) error {
	network := strings.ToLower(cmp.Or(strings.TrimSpace(os.Getenv(envNetwork)), "mainnet"))
	if network == "mainnet" || network == "testnet" && profile.ChainID != chain.Robinhood().ChainID {
		return nil
	}
	return errors.New(envNetwork + " must be mainnet, where money is real, or testnet with that chain's profile in --chain")
}

func readCap(name, fallback string) (policy.USD, error) {
	const decimals, maxBits = 6, 59 // millionths, and far from overflowing a sum
	micros, err := units.Parse(cmp.Or(strings.TrimSpace(os.Getenv(name)), fallback), decimals)
	if err != nil || micros.BitLen() > maxBits {
		return 0, fmt.Errorf("%s must be a plain number of dollars, such as 25 or 12.50", name)
	}
	return policy.USD(micros.Int64()), nil
}
