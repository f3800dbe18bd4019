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
