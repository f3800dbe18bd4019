package main

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestGrowthIsToldFromNoise(t *testing.T) {
	memory, wal := gauge{name: "memory", slack: 5}, gauge{name: "WAL", ceiling: 128}
	warmUp, steady := quarter{memory: {10}, wal: {1}}, quarter{memory: {50, 90, 52}, wal: {96, 0}}
	assert.Empty(t, growth([]quarter{warmUp, steady, steady, steady}))

	leaking := quarter{memory: {70, 71, 72}, wal: {200}}
	assert.EqualError(t, errors.Join(growth([]quarter{warmUp, steady, steady, leaking})...),
		"WAL: reached 200.0 in quarter 4\nmemory: grew from 52.0 to 71.0")
}
