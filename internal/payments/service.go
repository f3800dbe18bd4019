// Package payments funds a wallet from any chain, and reads and writes requests
// for payment. It holds no key and no funds and adds no fee: the user sends to a
// provider's one-time deposit address, and the provider pays the recipient.
//
// The methods of Service take and return the JSON of the payment tools.
package payments

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/ledger"
	"github.com/hookline/hookline/internal/payments/monero"
	"github.com/hookline/hookline/internal/payments/near"
	"github.com/hookline/hookline/internal/payments/provider"
	"github.com/hookline/hookline/internal/payments/relay"
	"github.com/hookline/hookline/internal/policy"
)

const (
	defaultTimeout = 10 * time.Second
	// defaultPublicURL only gives a link its shape. Any server can read the link.
	defaultPublicURL = "http://localhost"
)

// Config says where the providers are. A zero URL means the provider's own.
type Config struct {
	Relay, Near, Exolix, ChangeNOW provider.Endpoint

	NearSigningKey string        // replaces NEAR's published key
	PublicURL      string        // where payers reach this server's /pay page
	Timeout        time.Duration // for one provider to answer one question; an order gets twice that

	Profile *chain.Profile // if given, its USDG and WETH are known without a provider
	Policy  *policy.Policy // nil, or without a payments section: no limits
	Ledger  *ledger.Ledger // needed with a payments section
}

// ConfigFromEnv reads the HOOKLINE_ variables. The caller adds the profile, the policy and the ledger.
func ConfigFromEnv() (Config, error) {
	endpoint := func(name, key string) provider.Endpoint {
		return provider.Endpoint{URL: settings.Get(name + "_URL"), Key: settings.Get(name + "_" + key)}
	}
	c := Config{
		Relay: endpoint("RELAY", "API_KEY"), Near: endpoint("NEAR", "TOKEN"),
		Exolix: endpoint("EXOLIX", "API_KEY"), ChangeNOW: endpoint("CHANGENOW", "API_KEY"),
		NearSigningKey: settings.Get("NEAR_SIGNING_KEY"), PublicURL: settings.Get("PUBLIC_URL"),
	}
	var err error
	c.Timeout, err = time.ParseDuration(cmp.Or(settings.Get("PROVIDER_TIMEOUT"), defaultTimeout.String()))
	if err != nil || c.Timeout <= 0 {
		return Config{}, errors.New("HOOKLINE_PROVIDER_TIMEOUT must be a positive duration such as 10s")
	}
	return c, nil
}

// Service answers the payment tools. It is safe for concurrent use.
type Service struct {
	public  []provider.Lister
	private provider.Provider // nil unless both exchanges have keys

	known []provider.Asset // the profile's tokens

	publicURL string
	timeout   time.Duration
	policy    *policy.Policy // nil without a ledger
	ledger    *ledger.Ledger
}

// New makes a service. It does no I/O.
func New(c Config) (*Service, error) {
	if err := c.checkURLs(); err != nil {
		return nil, err
	}
	intents, err := near.New(c.Near, c.NearSigningKey)
	if err != nil {
		return nil, err
	}
	s := &Service{
		public: []provider.Lister{relay.New(c.Relay), intents}, known: profileTokens(c.Profile),
		publicURL: c.PublicURL, timeout: cmp.Or(c.Timeout, defaultTimeout),
	}
	if c.Exolix.Key != "" && c.ChangeNOW.Key != "" {
		s.private = monero.New(c.Exolix, c.ChangeNOW)
	}
	if c.Ledger != nil {
		s.policy, s.ledger = c.Policy, c.Ledger
	} else if c.Policy != nil && c.Policy.Payments != nil {
		return nil, errors.New("a policy with a payments section needs a ledger")
	}
	return s, nil
}

// checkURLs never quotes a URL, which may hold a secret.
func (c Config) checkURLs() error {
	for _, setting := range [][2]string{
		{"RELAY", c.Relay.URL}, {"NEAR", c.Near.URL}, {"EXOLIX", c.Exolix.URL}, {"CHANGENOW", c.ChangeNOW.URL}, {"PUBLIC", c.PublicURL},
	} {
		if setting[1] == "" {
			continue
		}
		u, err := url.Parse(setting[1])
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.RawQuery+u.Fragment != "" {
			return fmt.Errorf("HOOKLINE_%s_URL must be an http or https URL without a query", setting[0])
		}
		if setting[0] == "PUBLIC" && u.User != nil {
			return errors.New("HOOKLINE_PUBLIC_URL goes into every payment link, so it must hold no password")
		}
	}
	return nil
}

// provider finds a provider by the name that its routes carry.
func (s *Service) provider(name string) (provider.Provider, error) {
	for _, p := range s.public {
		if p.Name() == name {
			return p, nil
		}
	}
	switch {
	case name != monero.Name:
		return nil, invalid("provider must be relay, near or xmr, not %q", shown(name))
	case s.private == nil:
		return nil, errorf(CodePrivacyOff, "%s", privacyOff)
	}
	return s.private, nil
}
