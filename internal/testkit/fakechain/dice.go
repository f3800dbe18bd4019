package fakechain

import (
	"encoding/binary"
	"math"
)

// dice is a SplitMix64 stream. Starting one costs next to nothing, so every
// block, pool and swap has its own and can be computed without its neighbours.
type dice uint64

// What a stream is for, so that streams with equal numbers differ.
const (
	forBlock = iota + 1
	forCount
	forPool
	forSwap
	forRank
	forTransaction
	forPrice
	forFault
	forAddress // and one more for each role
)

func newDice(seed, purpose, number uint64) dice {
	return dice(mix(mix(seed+purpose<<56) + number))
}

func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func (d *dice) next() uint64 {
	*d += 0x9e3779b97f4a7c15
	return mix(uint64(*d))
}

func (d *dice) below(n int) int { return int(d.next() % uint64(n)) }

// unit is in [0, 1).
func (d *dice) unit() float64 { return float64(d.next()>>11) / (1 << 53) }

func (d *dice) chance(p float64) bool { return p > 0 && d.unit() < p }

// spread is between low and high, as likely in one decade as in another.
func (d *dice) spread(low, high float64) float64 { return low * math.Exp(d.unit()*math.Log(high/low)) }

// zipf is below n, with k about as likely as 1/(k+1).
func (d *dice) zipf(n int) int { return min(int(d.spread(1, float64(n+1))), n) - 1 }

func (d *dice) fill(b []byte) {
	for len(b) > 0 {
		var word [8]byte
		binary.BigEndian.PutUint64(word[:], d.next())
		b = b[copy(b, word[:]):]
	}
}

func pick[T any](d *dice, choices ...T) T { return choices[d.below(len(choices))] }
