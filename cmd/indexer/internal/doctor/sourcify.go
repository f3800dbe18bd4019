package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-resty/resty/v2"

	"github.com/hookline/hookline/internal/text"
)

const (
	sourcifyTimeout = 8 * time.Second
	maxSourcifyBody = 1 << 20
)

// checkSourcify only warns: without it, passports lack names and sources, and all else works.
func (e *exam) checkSourcify(ctx context.Context) []Check {
	const fix = "Passports go without verified source until it answers. Check your network, and sourcifyUrl in the chain profile."
	if e.profile.SourcifyURL == "" {
		return one(skipped("sourcify", "a sourcifyUrl in the chain profile"))
	}
	client := resty.New().SetTimeout(sourcifyTimeout).SetResponseBodyLimit(maxSourcifyBody).SetDisableWarn(true)
	reply, err := client.R().SetContext(ctx).SetHeader("User-Agent", "hookline").Get(fmt.Sprintf("%s/v2/contract/%d/%s",
		strings.TrimRight(e.profile.SourcifyURL, "/"), e.profile.ChainID, text.Hex(e.profile.Contracts.PoolManager.Address)))
	if err != nil { // which holds the URL, and so perhaps a key
		return one(warning("sourcify", fix, "it could not be reached"))
	}
	// A contract that is not verified is a 404 too, but one with a null match.
	var contract struct{ Match json.RawMessage }
	status := reply.StatusCode()
	if json.Unmarshal(reply.Body(), &contract) != nil || contract.Match == nil || status != http.StatusOK && status != http.StatusNotFound {
		return one(warning("sourcify", fix, "it answered HTTP %d, with no verdict on a contract of chain %d", status, e.profile.ChainID))
	}
	return one(passed("sourcify", "it answers for chain %d", e.profile.ChainID))
}

// checkBlockscout asks nothing of the service: a passport's note says if it fails.
func (e *exam) checkBlockscout(context.Context) []Check {
	if e.profile.BlockscoutURL != "" {
		return one(passed("blockscout", "it is asked for source that Sourcify lacks"))
	}
	return one(passed("blockscout", "it is off, and most of Robinhood Chain's hooks are verified only there. To turn it on, set blockscoutUrl in the chain profile "+
		"to https://api.blockscout.com/%d, and HOOKLINE_BLOCKSCOUT_API_KEY to your key", e.profile.ChainID))
}
