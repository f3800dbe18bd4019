package chain

import (
	"errors"
	"fmt"
	"time"
)

// ErrBlockAge is wrapped by the error of [Profile.CheckBlockAge].
var ErrBlockAge = errors.New("the latest block is not current")

// CheckBlockAge refuses a latest block whose time is further from now, either
// way, than the profile's maxBlockAgeSeconds. Its prices would be stale, or a
// deadline counted from now would be wrong. From here one cannot tell which.
func (p *Profile) CheckBlockAge(head Header, now time.Time) error {
	limit, age := p.maxBlockAge(), head.age(now)
	switch {
	case limit == 0 || age.Abs() <= limit:
		return nil
	case age > 0:
		return fmt.Errorf("%w: block %d is %s old, and the profile's maxBlockAgeSeconds is %d; either the RPC endpoint is stuck or this machine's clock is fast",
			ErrBlockAge, head.Number, age, p.MaxBlockAgeSeconds)
	}
	return fmt.Errorf("%w: block %d is dated %s in the future, and the profile's maxBlockAgeSeconds is %d; either this machine's clock is slow or the RPC endpoint is wrong",
		ErrBlockAge, head.Number, age.Abs(), p.MaxBlockAgeSeconds)
}

func (h Header) age(now time.Time) time.Duration {
	return now.Truncate(time.Second).Sub(time.Unix(int64(h.Time), 0))
}

func (p *Profile) maxBlockAge() time.Duration {
	return time.Duration(p.MaxBlockAgeSeconds) * time.Second
}
