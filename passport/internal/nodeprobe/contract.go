package nodeprobe

import (
	"context"
	_ "embed"
	"fmt"
	"math/big"
	"strings"
	"sync"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/evm"
)

//go:generate go run ../../../internal/testkit/devnet/solc -out prober.bin -abi prober.abi Prober.sol:Prober

var (
	//go:embed prober.bin
	proberCode []byte
	//go:embed prober.abi
	proberJSON string
	proberABI  = sync.OnceValues(func() (abi.ABI, error) { return abi.JSON(strings.NewReader(proberJSON)) })
)

// The enums and structs below mirror those of Prober.sol.
const (
	modeDirect uint8 = iota
	modeReference
	modeQuoter
)

const (
	skipped uint8 = iota
	reverted
	done
)

type job struct {
	Mode                       uint8
	Manager, StateView, Quoter common.Address
	Key                        poolKey
	HookData                   []byte
}

type poolKey struct {
	Currency0, Currency1 common.Address
	Fee, TickSpacing     *big.Int
	Hooks                common.Address
}

type trial struct {
	ZeroForOne    bool
	Amount, Limit *big.Int
	Gas           uint64
}

type swap struct {
	Status         uint8
	Paid, Received *big.Int
	Gas            uint64
}

type result struct {
	There, Back   swap
	Price, Growth *big.Int
}

// sample is a trial and what came of it.
type sample struct {
	trial
	result
}

// filled reports whether the pool took the whole amount.
func (s sample) filled() bool { return s.There.Status == done && s.There.Paid.Cmp(s.Amount) == 0 }

// bought reports whether the trial got enough to be worth selling back.
func (s sample) bought() bool { return s.filled() && s.There.Received.Cmp(dust) >= 0 }

func (s sample) soldBack() bool { return s.Back.Status == done && s.Back.Received.Sign() > 0 }

// run is one eth_call: some trials in one setting.
type run struct {
	setting
	trials  []trial
	samples []sample // one for each trial, once sent
}

// send makes the runs in one round trip.
func (p *poolProbe) send(ctx context.Context, runs ...*run) error {
	contract, err := proberABI()
	if err != nil {
		return err
	}
	node, err := evm.NewNode(ctx, p.client)
	if err != nil {
		return err
	}
	tasks, outputs := make([]evm.Task, len(runs)), make([][]byte, len(runs))
	for i, r := range runs {
		input, err := contract.Pack("run", p.job(r.setting), r.trials)
		if err != nil {
			return err
		}
		tasks[i] = evm.Task{Code: proberCode, Input: input, Env: r.env, Finish: func(output []byte) ([]evm.Task, error) {
			outputs[i] = output
			return nil, nil
		}}
	}
	if err := node.Run(ctx, p.block, tasks); err != nil {
		return err
	}
	for i, r := range runs {
		output := outputs[i]
		var results []result
		if err := contract.UnpackIntoInterface(&results, "run", output); err != nil || len(results) != len(r.trials) {
			return fmt.Errorf("the endpoint's answer of %d bytes is not the prober's", len(output))
		}
		for n, result := range results {
			r.samples = append(r.samples, sample{r.trials[n], result})
		}
	}
	return nil
}

func (p *poolProbe) job(s setting) job {
	return job{
		Mode:      s.mode,
		Manager:   p.contracts.PoolManager.Address,
		StateView: p.contracts.StateView.Address,
		Quoter:    p.contracts.V4Quoter.Address,
		Key:       poolKey{p.key.Currency0, p.key.Currency1, big.NewInt(int64(p.key.Fee)), big.NewInt(int64(p.key.TickSpacing)), p.key.Hooks},
		HookData:  s.hookData,
	}
}
