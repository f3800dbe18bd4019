package adapt

import (
	"slices"
	"time"
)

const (
	// queueShare is how much of a limit all queued requests may take together.
	// The rest of the rate, and nearly all of the endpoint's burst, is for
	// quotes, which another process may be making.
	queueShare = 0.8
	// In seconds of that rate: how much may be saved up while nothing is sent, how
	// much an urgent request may borrow, and the most that can be owed.
	savings   = 2
	overdraft = 3
	maxDebt   = officialBurst
)

// Queue decides which waiting request goes next, and when. Urgent ones go first.
// Within each class, jobs get equal units however large their requests are: this
// is start-time fair queueing in front of a token bucket.
type Queue struct {
	limit       *Limit
	concurrency int

	paidAt  time.Time // when the requests sent so far will have been paid for
	waiting []*Ticket
	classes [2]class
	jobs    map[string]*account
}

// class is the urgent requests, or the others.
type class struct {
	inFlight int
	progress float64 // the start of the last request admitted
}

type account struct {
	finish float64   // where the job's next request starts, in units of its class's progress
	paidAt time.Time // as the queue's, at the job's own share
}

// Ticket is one request's place in a queue.
type Ticket struct {
	Job    string
	Urgent bool
	// Share is the most of the limit that the job may take. Zero is any.
	Share float64
	Units float64

	start float64
}

// NewQueue paces requests under a limit, with so many of each class in flight at most.
func NewQueue(limit *Limit, concurrency int) *Queue {
	return &Queue{limit: limit, concurrency: concurrency, jobs: map[string]*account{}}
}

func (q *Queue) class(t *Ticket) *class {
	if t.Urgent {
		return &q.classes[1]
	}
	return &q.classes[0]
}

// Join adds a ticket, which must later Leave.
func (q *Queue) Join(t *Ticket) {
	if q.jobs[t.Job] == nil {
		q.jobs[t.Job] = new(account)
	}
	job := q.jobs[t.Job]
	t.start = max(q.class(t).progress, job.finish)
	job.finish = t.start + t.Units
	q.waiting = append(q.waiting, t)
}

// Admit lets a request go if it is its turn. If not, ask again after the wait, or
// as soon as another ticket is admitted or leaves. A wait of zero has no end.
func (q *Queue) Admit(now time.Time, t *Ticket) (admitted bool, wait time.Duration) {
	job, class := q.jobs[t.Job], q.class(t)
	if wait := job.paidAt.Sub(now); wait > 0 {
		return false, wait
	}
	if q.next(now) != t {
		return false, 0
	}
	if wait = q.debt(now, q.paidAt); t.Urgent {
		wait -= overdraft * q.limit.second
	}
	if wait > 0 {
		return false, wait
	}
	q.Charge(now, t.Units)
	if t.Share > 0 && q.limit.Rate > 0 {
		job.paidAt = now.Add(q.debt(now, job.paidAt) + q.timeToPay(t.Units, t.Share))
	}
	q.waiting = slices.DeleteFunc(q.waiting, func(other *Ticket) bool { return other == t })
	class.inFlight, class.progress = class.inFlight+1, max(class.progress, t.start)
	return true, 0
}

// next is the first of the tickets that neither their share nor the concurrency holds back.
func (q *Queue) next(now time.Time) (first *Ticket) {
	for _, t := range q.waiting {
		if q.jobs[t.Job].paidAt.After(now) || q.class(t).inFlight >= q.concurrency {
			continue
		}
		if first == nil || t.Urgent && !first.Urgent || t.Urgent == first.Urgent && t.start < first.start {
			first = t
		}
	}
	return first
}

// Leave ends a request, or gives up its place.
func (q *Queue) Leave(t *Ticket) {
	if i := slices.Index(q.waiting, t); i >= 0 {
		q.waiting = slices.Delete(q.waiting, i, i+1)
		q.jobs[t.Job].finish -= t.Units
	} else {
		q.class(t).inFlight--
	}
}

// Charge makes the queue give way to a request that did not wait in it.
func (q *Queue) Charge(now time.Time, units float64) {
	if q.limit.Rate == 0 {
		return
	}
	q.paidAt = now.Add(q.debt(now, q.paidAt) + q.timeToPay(units, queueShare))
}

// debt is negative while there are savings.
func (q *Queue) debt(now, paidAt time.Time) time.Duration {
	return min(max(paidAt.Sub(now), -savings*q.limit.second), maxDebt*q.limit.second)
}

func (q *Queue) timeToPay(units, share float64) time.Duration {
	return time.Duration(units / (share * q.limit.Rate) * float64(q.limit.second))
}
