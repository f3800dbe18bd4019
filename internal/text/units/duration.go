package units

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/hookline/hookline/internal/text"
)

var days = regexp.MustCompile(`^([0-9]{1,5}(?:\.[0-9]+)?)d$`)

// ParseDuration is time.ParseDuration with days, as in "30d", and no negatives.
func ParseDuration(s string) (time.Duration, error) {
	s = strings.ToLower(strings.TrimSpace(s))
	if match := days.FindStringSubmatch(s); match != nil {
		n, err := strconv.ParseFloat(match[1], 64)
		return time.Duration(n * float64(24*time.Hour)), err
	}
	d, err := time.ParseDuration(s)
	if err != nil || d < 0 {
		return 0, fmt.Errorf("%q is not a length of time such as 30d, 12h or 90m", text.Sanitize(s, 40))
	}
	return d, nil
}

// ParseSince reads a moment as a length of time before now, a date in UTC, or an
// RFC 3339 time. An empty string is the zero time.
func ParseSince(s string, now time.Time) (time.Time, error) {
	if s = strings.TrimSpace(s); s == "" {
		return time.Time{}, nil
	}
	if ago, err := ParseDuration(s); err == nil {
		return now.Add(-ago), nil
	}
	for _, layout := range []string{time.DateOnly, time.DateTime, time.RFC3339} {
		if moment, err := time.Parse(layout, s); err == nil {
			return moment, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is neither a length of time such as 7d nor a date such as 2026-12-31", text.Sanitize(s, 40))
}
