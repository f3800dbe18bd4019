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
// no score and no pin. A file with a bad entry for this chain stores nothing.
func (i *Inspector) ImportHooklist(ctx context.Context, data []byte) (int, error) {
	listings, err := parseHooklist(data, i.profile.ChainID)
	if err != nil {
		return 0, fmt.Errorf("hooklist: %w", err)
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

func parseHooklist(data []byte, chainID uint64) ([]trust.Listing, error) {
	entries, err := hooklistEntries(data)
	if err != nil {
		return nil, err
	}
	var listings []trust.Listing
	position := map[common.Address]int{}
	for n, entry := range entries {
		h := entry.Hook
		if h == nil {
			return nil, fmt.Errorf(`entry %d has no "hook" object`, n+1)
		}
		id, err := h.ChainID.Float64()
		if err != nil {
			return nil, fmt.Errorf(`entry %d has no "chainId"`, n+1)
		}
		if id != float64(chainID) {
			continue
		}
		address, err := text.Address(h.Address)
		if err != nil {
			return nil, fmt.Errorf("entry %d: %w", n+1, err)
		}
		listing := trust.Listing{
			Address: address, Name: text.Sanitize(h.Name, maxListedName),
			Description: text.Sanitize(h.Description, maxDescription), AuditURL: webLink(h.AuditURL),
		}
		if earlier, repeated := position[address]; repeated {
			listings[earlier] = listing
			continue
		}
		position[address], listings = len(listings), append(listings, listing)
	}
	return listings, nil
}

func hooklistEntries(data []byte) (entries []hooklistEntry, err error) {
	if len(data) > maxHooklistSize {
		return nil, errors.New("the file is larger than 64 MiB")
	}
	if data, err = text.Decode(data); err != nil {
		return nil, err
	}
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		entries = make([]hooklistEntry, 1)
		return entries, text.UnmarshalJSON(data, &entries[0])
	}
	err = text.UnmarshalJSON(data, &entries)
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
