package paycode

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/hookline/hookline/internal/payments/address"
)

// parseTON reads ton://transfer/<address>. Its amount is in base units of the coin or jetton.
func parseTON(rest string) (Code, error) {
	path, query, _ := strings.Cut(rest, "?")
	target, ok := strings.CutPrefix(strings.TrimSuffix(path, "/"), "transfer/")
	// Outside a transfer link, no standard says what unit an amount is in.
	if _, err := address.TON.Check(target); !ok && (err != nil || query != "") {
		return Code{}, errors.New("of the ton: links, only ton://transfer/ is a payment")
	}
	target, err := unescape(target)
	if err != nil {
		return Code{}, err
	}
	params, err := parseQuery(plusAsSpace(query), "amount", "jetton", "text", "exp")
	if err != nil {
		return Code{}, err
	}
	if params.Has("bin") || params.Has("init") || params.Has("stateinit") || params.Has("nft") {
		return Code{}, errors.New("the code carries a contract call, which only a wallet can send")
	}
	c := Code{Chain: "ton"}
	if c.Memo, _, err = oneOf(params, "text", "comment", "memo"); err != nil {
		return Code{}, err
	}
	if c.Recipient, err = address.TON.Check(target); err != nil {
		return Code{}, err
	}
	if err := c.readToken(address.TON, params, "jetton"); err != nil {
		return Code{}, err
	}
	if c.Expires, err = parseExpiry(params.Get("exp")); err != nil {
		return Code{}, err
	}
	c.AmountRaw, err = parseRaw(params.Get("amount"))
	return c, err
}

func parseExpiry(s string) (time.Time, error) {
	if s == "" {
		return time.Time{}, nil
	}
	seconds, err := strconv.ParseUint(s, 10, 36)
	if err != nil {
		return time.Time{}, fmt.Errorf("exp %q is not a Unix time in seconds", shown(s))
	}
	return time.Unix(int64(seconds), 0).UTC(), nil
}

func (c Code) expiryText() string {
	if c.Expires.IsZero() {
		return ""
	}
	return strconv.FormatInt(c.Expires.Unix(), 10)
}

func (c Code) tonURI() string {
	return "ton://transfer/" + c.Recipient + encodeQuery("jetton", c.Token, "amount", c.rawText(), "text", c.Memo, "exp", c.expiryText())
}
