package passport

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/text"
)

const (
	hooklistCredit = "Uniswap hooklist, https://github.com/Uniswap/hooklist"

	maxHooklistSize = 64 << 20
	maxListedName   = 80
	maxDescription  = 600
	maxAuditURL     = 500
)

// ImportHooklist stores the names, descriptions and audit links in the
// hooklist.json of github.com/Uniswap/hooklist, or in one of its single-hook
// files, and returns how many hooks of this chain it had. Being listed changes
// no score and no pin. A bad entry is logged and skipped; a file of nothing else
// is an error.
func (i *Inspector) ImportHooklist(ctx context.Context, data []byte) (int, error) {
	listings, skipped, err := parseHooklist(data, i.profile.ChainID)
	if err != nil {
		return 0, fmt.Errorf("hooklist: %w", err)
	}
	if len(skipped) > 0 {
		i.log.Warn("skipped hooklist entries that cannot be read", "count", len(skipped), "first", skipped[0])
	}
	if err := i.store.SaveListings(ctx, listings); err != nil {
		return 0, err
	}
	return len(listings), nil
}

type hooklistEntry struct {
	Hook *struct {
		Address, Name, Description, AuditURL string
		ChainID                              json.Number
	}
}

func parseHooklist(data []byte, chainID uint64) (listings []trust.Listing, skipped []error, err error) {
	entries, err := hooklistEntries(data)
	if err != nil {
		return nil, nil, err
	}
	position := map[common.Address]int{}
	for n, entry := range entries {
		listing, ours, err := parseListing(entry, chainID)
		if err != nil {
			skipped = append(skipped, fmt.Errorf("entry %d: %w", n+1, err))
		} else if earlier, repeated := position[listing.Address]; ours && repeated {
			listings[earlier] = listing
		} else if ours {
			position[listing.Address], listings = len(listings), append(listings, listing)
		}
	}
	if len(entries) > 0 && len(skipped) == len(entries) {
		return nil, nil, skipped[0]
	}
	return listings, skipped, nil
}

func parseListing(raw json.RawMessage, chainID uint64) (listing trust.Listing, ours bool, err error) {
	var entry hooklistEntry
	if err := text.UnmarshalJSON(raw, &entry); err != nil {
		return listing, false, err
	}
	h := entry.Hook
	if h == nil {
		return listing, false, errors.New(`it has no "hook" object`)
	}
	id, err := h.ChainID.Float64()
	if err != nil {
		return listing, false, errors.New(`it has no "chainId"`)
	}
	if id != float64(chainID) {
		return listing, false, nil
	}
	address, err := text.Address(h.Address)
	return trust.Listing{
		Address: address, Name: text.Sanitize(h.Name, maxListedName),
		Description: text.Sanitize(h.Description, maxDescription), AuditURL: webLink(h.AuditURL),
	}, err == nil, err
}

func hooklistEntries(data []byte) (entries []json.RawMessage, err error) {
	if len(data) > maxHooklistSize {
		return nil, errors.New("the file is larger than 64 MiB")
	}
	if data, err = text.Decode(data); err != nil {
		return nil, err
	}
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return []json.RawMessage{data}, nil
	}
	err = text.UnmarshalOuterJSON(data, &entries)
	return entries, err
}

// webLink drops anything but a plain web address, since a page will link to it.
func webLink(link string) string {
	link = strings.TrimSpace(link)
	u, err := url.Parse(link)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" || text.Sanitize(link, maxAuditURL) != link {
		return ""
	}
	return link
}
