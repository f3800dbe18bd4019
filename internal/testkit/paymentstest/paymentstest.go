// Package paymentstest starts the payment service on the providers' stand-ins.
package paymentstest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/payments"
	"github.com/hookline/hookline/internal/testkit/standin"
)

// Start sets the test's environment to fresh stand-ins, and makes a service from it.
func Start(t *testing.T) (*payments.Service, *standin.Providers) {
	providers := standin.Start(t)
	for name, value := range providers.Env() {
		t.Setenv(name, value)
	}
	config, err := payments.ConfigFromEnv()
	require.NoError(t, err)
	config.Profile = chain.Robinhood() // only its tokens are read
	service, err := payments.New(config)
	require.NoError(t, err)
	return service, providers
}
