package settings

import (
	"fmt"
	"time"

	"github.com/hookline/hookline/internal/text/units"
)

// TrustAge reads a flag's value, or else HOOKLINE_TRUST_AGE, as
// passport.Options takes it: zero if unset, and negative for no wait.
func TrustAge(flag string) (time.Duration, error) {
	name, value := "--trust-age", flag
	if value == "" {
		name, value = "HOOKLINE_TRUST_AGE", Get("TRUST_AGE")
	}
	if value == "" {
		return 0, nil
	}
	age, err := units.ParseDuration(value)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", name, err)
	}
	if age == 0 {
		return -1, nil
	}
	return age, nil
}

// BlockscoutKey is the API key for the profile's Blockscout, if any.
func BlockscoutKey() string { return Get("BLOCKSCOUT_API_KEY") }
