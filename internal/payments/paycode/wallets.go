package paycode

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/hookline/hookline/internal/payments/address"
	"github.com/hookline/hookline/internal/payments/network"
)

// schemes are wallets' names for a chain, beside its key and NEAR's short name:
// Trust Wallet's schemes, and the EIP-3770 prefixes that Safe puts before an address.
var schemes = map[string]string{
	"smartchain": "bsc", "bnb": "bsc", "avalanchec": "avalanche", "xdai": "gnosis",
	"arb1": "arbitrum", "oeth": "optimism", "matic": "polygon", "gno": "gnosis", "scr": "scroll",
}

func schemeNetwork(scheme string) (network.Network, bool) {
	if strings.Trim(scheme, "0123456789") == "" { // "0:" begins a raw TON address
		return network.Network{}, false
	}
	return network.Named(cmp.Or(schemes[scheme], scheme))
}

// parseWalletLink reads a link that opens a wallet's send screen, given without its scheme.
func parseWalletLink(link string) (c Code, ok bool, err error) {
	host, path, _ := strings.Cut(link, "/")
	switch strings.ToLower(host) {
	case "app.tonkeeper.com", "tonhub.com", "my.tt":
		c, err = parseTON(path)
		return c, true, err
	case "metamask", "metamask.app.link", "link.metamask.io":
		if path, ok = strings.CutPrefix(path, "send/"); ok {
			c, err = parseEthereum(path, 0)
		}
	case "trust", "link.trustwallet.com":
		if path, ok = strings.CutPrefix(path, "send?"); ok {
			c, err = parseTrust(path)
		}
	}
	return c, ok, err
}

// trustCoins are Trust Wallet's numbers for the chains.
var trustCoins = map[string]string{
	"0": "bitcoin", "2": "litecoin", "3": "dogecoin", "60": "ethereum", "195": "tron", "501": "solana", "607": "ton",
	"966": "polygon", "8453": "base", "534352": "scroll", "10000070": "optimism", "10000100": "gnosis",
	"10009000": "avalanche", "10042221": "arbitrum", "20000714": "bsc",
}

// parseTrust reads asset=c<coin>[_t<token>], or the older coin and token_id. The amount is in whole coins.
func parseTrust(query string) (Code, error) {
	params, err := parseQuery(plusAsSpace(query), "asset", "coin", "address", "amount", "memo", "data")
	if err != nil {
		return Code{}, err
	}
	if params.Get("data") != "" {
		return Code{}, errors.New("the code carries a contract call, which only a wallet can send")
	}
	coin, token, hasToken := strings.Cut(strings.TrimPrefix(params.Get("asset"), "c"), "_t")
	coin = cmp.Or(coin, params.Get("coin"))
	n, ok := network.Named(trustCoins[coin])
	if !ok {
		return Code{}, fmt.Errorf("the link's coin %q is not on a supported chain", shown(coin))
	}
	if params.Del("asset"); hasToken {
		params.Add("token", token)
	}
	c := Code{Chain: n.Key, Memo: params.Get("memo")}
	if n.Format == address.EVM { // where a transfer has no memo
		c.Message, c.Memo = c.Memo, ""
	}
	if err := c.readToken(n.Format, params, "token"); err != nil {
		return Code{}, err
	}
	err = c.readPayeeAndAmount(n.Format, params.Get("address"), params.Get("amount"))
	return c, err
}

// parseTron reads tron:<address>?amount=&token=, which wallets agree on without a standard.
func parseTron(rest string) (Code, error) {
	target, query, _ := strings.Cut(rest, "?")
	params, err := parseQuery(query, "amount", "label", "message", "memo")
	if err != nil {
		return Code{}, err
	}
	c := Code{Chain: "tron", Label: params.Get("label"), Message: params.Get("message"), Memo: params.Get("memo")}
	if err := c.readToken(address.Tron, params, "token"); err != nil {
		return Code{}, err
	}
	c.doubtCoin() // BTCPay asks for USDT without naming it
	err = c.readPayeeAndAmount(address.Tron, target, params.Get("amount"))
	return c, err
}

// parseMonero reads monero:<address>?tx_amount=. No swap ends there, but the user learns what is asked.
func parseMonero(rest string) (Code, error) {
	target, query, _ := strings.Cut(rest, "?")
	params, err := parseQuery(plusAsSpace(query), "tx_amount", "recipient_name", "tx_description", "tx_payment_id")
	if err != nil {
		return Code{}, err
	}
	c := Code{Chain: "monero", Label: params.Get("recipient_name"), Message: params.Get("tx_description"), Memo: params.Get("tx_payment_id")}
	err = c.readPayeeAndAmount(address.Monero, target, params.Get("tx_amount"))
	return c, err
}

func (c *Code) readPayeeAndAmount(format address.Format, payee, amount string) (err error) {
	if c.Recipient, err = format.Check(payee); err == nil {
		c.Amount, err = parseWhole(amount, anyDecimals)
	}
	return err
}
