package paycode

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/hookline/hookline/internal/payments/address"
	"github.com/hookline/hookline/internal/text/units"
)

// plainDecimal is Solana Pay's amount: a leading zero before the point, and no exponent.
var plainDecimal = regexp.MustCompile(`^[0-9]{1,78}(\.[0-9]{1,78})?$`)

// parseSolana reads a Solana Pay transfer request.
func parseSolana(rest string) (Code, error) {
	target, query, _ := strings.Cut(rest, "?")
	if strings.ContainsAny(target, ":%") {
		return Code{}, errors.New("this is an interactive Solana Pay request, which only a wallet can answer; its link was not fetched")
	}
	params, err := parseQuery(plusAsSpace(query), "amount", "spl-token", "label", "message", "memo")
	if err != nil {
		return Code{}, err
	}
	c := Code{
		Chain: "solana", Amount: params.Get("amount"),
		Label: params.Get("label"), Message: params.Get("message"), Memo: params.Get("memo"),
	}
	if c.Recipient, err = address.Solana.Check(target); err != nil {
		return Code{}, err
	}
	if err := c.readToken(address.Solana, params, "spl-token"); err != nil {
		return Code{}, err
	}
	if c.References, err = checkReferences(params["reference"]); err != nil {
		return Code{}, err
	}
	if params.Has("amount") {
		err = checkDecimal(c.Amount)
	}
	if err == nil && c.Amount != "" && c.Token == "" {
		_, err = units.Parse(c.Amount, 9)
	}
	return c, err
}

func checkDecimal(amount string) error {
	if !plainDecimal.MatchString(amount) {
		return fmt.Errorf("amount %q is not a plain decimal such as \"0.5\"", shown(amount))
	}
	return nil
}

func checkReferences(references []string) (checked []string, err error) {
	for _, reference := range references {
		if reference, err = address.Solana.Check(reference); err != nil {
			return nil, fmt.Errorf("reference: %w", err)
		}
		checked = append(checked, reference)
	}
	return checked, nil
}

func (c Code) solanaURI() string {
	pairs := append([]string{"amount", c.Amount, "spl-token", c.Token}, c.referencePairs()...)
	return "solana:" + c.Recipient + encodeQuery(append(pairs, "label", c.Label, "message", c.Message, "memo", c.Memo)...)
}
