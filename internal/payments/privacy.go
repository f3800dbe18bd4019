package payments

import "context"

const (
	privacyMonero = "xmr"
	privacyOff    = "the Monero route is off: the operator must set HOOKLINE_EXOLIX_API_KEY and HOOKLINE_CHANGENOW_API_KEY"
)

// Privacy is the result of get_privacy_options.
type Privacy struct {
	Modes []PrivacyMode `json:"modes"`
}

// PrivacyMode is one value of the privacy argument.
type PrivacyMode struct {
	Mode        string   `json:"mode"`
	Available   bool     `json:"available"`
	Reason      string   `json:"reason,omitempty" jsonschema:"Why it is not available."`
	Description string   `json:"description"`
	Cost        string   `json:"cost"`
	Time        string   `json:"time"`
	Trusts      []string `json:"trusts" jsonschema:"Who sees what, and who holds the funds."`
	Limits      []string `json:"limits"`
	MinimumUSD  int      `json:"minimumUsd,omitempty" jsonschema:"A rough figure."`
	Delivery    string   `json:"delivery,omitempty"`
}

// PrivacyOptions describes the modes.
func (s *Service) PrivacyOptions(context.Context, struct{}) (Privacy, error) {
	public := PrivacyMode{
		Mode: "none", Available: true,
		Description: "The default: one swap by Relay or NEAR Intents.",
		Cost:        "The provider's fees and spread, shown as costBps. Hookline adds nothing.",
		Time:        "Seconds to minutes after the deposit confirms.",
		Trusts: []string{
			"The provider holds the funds from deposit to payout, and sees both addresses, the amounts and this server's IP address.",
			"Both providers see every quote, with any addresses in it.",
		},
		Limits: []string{"No privacy: anyone can link sender and recipient from the chains and the providers' explorers."},
	}
	private := PrivacyMode{
		Mode: privacyMonero, Available: s.private != nil, MinimumUSD: 50, Delivery: "at_least",
		Description: "Exolix turns the deposit into Monero and pays it to ChangeNOW, which pays the recipient. No public ledger links the two ends.",
		Cost:        "Two exchanges' spreads and network fees, shown as costBps. With amountOut, 3% more is sent as a cushion, and the recipient keeps what is left of it.",
		Time:        "About 15–30 minutes.",
		Trusts: []string{
			"Exolix holds the funds in the first leg. It sees the sender, the refund address, the amount and ChangeNOW's Monero address.",
			"ChangeNOW holds the funds in the second leg. It sees the recipient and the amount.",
			"Both see this server's IP address and the operator's key. Together, or under a legal order, they can link the two ends.",
			"This server, its ledger, your MCP client and its model's host see both ends. Relay is asked about any token that is on no list.",
		},
		Limits: []string{
			"Both exchanges are custodial. Either may freeze the funds and demand identity documents.",
			"The second leg's rate floats. The 3% cushion is a margin, not a guarantee.",
			"If the second leg fails, the money is Monero at ChangeNOW, and only its support can return it.",
			"Matching amounts and times can still link the two ends.",
			"It needs about $50, and coins that the exchanges list. It does not reach Robinhood Chain.",
		},
	}
	if !private.Available {
		private.Reason = privacyOff
	}
	return Privacy{Modes: []PrivacyMode{public, private}}, nil
}
