package devnet

import (
	"context"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
)

// ProxyKind is the way from a hook's address to its code. It is empty for a hook that is no proxy.
type ProxyKind string

// The kinds of proxy.
const (
	EIP1967 ProxyKind = "eip1967"
	Beacon  ProxyKind = "beacon"
	EIP1822 ProxyKind = "eip1822"
	EIP1167 ProxyKind = "eip1167"
	// EIP1967OfClone points at an EIP-1167 clone of the implementation.
	EIP1967OfClone ProxyKind = "eip1967>eip1167"
	// CloneOfEIP1967 is a clone of a proxy's code. The slot that counts is in the clone's own storage.
	CloneOfEIP1967 ProxyKind = "eip1167>eip1967"
	// OwnSlot keeps the implementation where no standard looks, so it cannot be resolved.
	OwnSlot ProxyKind = "own slot"
)

var (
	implementationSlot = slot1967("implementation")
	adminSlot          = slot1967("admin")
	beaconSlot         = slot1967("beacon")
	proxiableSlot      = crypto.Keccak256Hash([]byte("PROXIABLE"))
)

func slot1967(name string) common.Hash {
	hash := crypto.Keccak256Hash([]byte("eip1967.proxy." + name)).Big()
	return common.BigToHash(hash.Sub(hash, big.NewInt(1)))
}

// cloneOf returns the runtime code that EIP-1167 specifies.
func cloneOf(target common.Address) []byte {
	return slices.Concat(common.FromHex("363d3d373d3d3d363d73"), target[:], common.FromHex("5af43d82803e903d91602b57fd5bf3"))
}

func (s *script) deployProxy(h Hook) {
	shell := func(contract string, target common.Address) {
		code := s.deploy(h.Address, s.artifact(contract), target)
		if h.Verified {
			s.verify(h.Address, contract, code)
		}
	}
	middle := partOf(h.Address, "middle")
	switch h.Proxy {
	case EIP1967:
		shell("Proxy1967", h.Implementation)
	case EIP1822:
		shell("Proxy1822", h.Implementation)
	case OwnSlot:
		shell("OwnSlotProxy", h.Implementation)
	case Beacon:
		s.deploy(middle, s.artifact("Beacon"), h.Implementation)
		shell("BeaconProxy", middle)
	case EIP1167:
		s.setCode(h.Address, cloneOf(h.Implementation))
	case EIP1967OfClone:
		s.setCode(middle, cloneOf(h.Implementation))
		shell("Proxy1967", middle)
	case CloneOfEIP1967:
		// The shared proxy's own slot leads elsewhere, to mislead whoever reads the wrong storage.
		s.deploy(middle, s.artifact("Proxy1967"), s.Profile.Contracts.PositionManager.Address)
		s.setCode(h.Address, cloneOf(middle))
		s.rpc(nil, "anvil_setStorageAt", h.Address, implementationSlot, common.BytesToHash(h.Implementation[:]))
		s.rpc(nil, "anvil_setStorageAt", h.Address, adminSlot, common.BytesToHash(h.Owner[:]))
	}
}

// Upgrade points a proxy at another implementation, by a transaction from its admin.
// For a beacon proxy, such as a Stock Token, it upgrades the beacon.
func (c *Chain) Upgrade(ctx context.Context, proxy, implementation common.Address) error {
	s := c.script(ctx)
	s.upgrade(proxy, implementation)
	return s.commit()
}

func (s *script) upgrade(proxy, implementation common.Address) {
	if beacon, ok := s.pointer(proxy, beaconSlot); ok {
		proxy = beacon
	}
	if _, ok := s.pointer(proxy, proxiableSlot); ok {
		s.call(proxy, "updateCodeAddress(address)", implementation)
	} else {
		s.call(proxy, "upgradeTo(address)", implementation)
	}
}

// UpgradeHook puts new, unverified code that takes this share behind a hook's proxy, and returns its address.
// Upgrade with the hook's Implementation changes it back.
func (c *Chain) UpgradeHook(ctx context.Context, h Hook, takeBps int) (common.Address, error) {
	if h.Proxy == "" || h.Proxy == EIP1167 {
		return common.Address{}, fmt.Errorf("hook %s cannot be upgraded", h.Name)
	}
	s, next := c.script(ctx), c.freshAddress()
	s.deployLogic(next, Hook{Contract: h.Contract, TakeBps: takeBps})
	s.upgrade(h.Address, next)
	return next, s.commit()
}

// UpgradeToken gives WETH, USDG or all Stock Tokens an implementation that has another
// address and codehash but behaves the same, and returns its address.
func (c *Chain) UpgradeToken(ctx context.Context, token common.Address) (common.Address, error) {
	_, current, err := c.resolveProxy(ctx, token)
	if err != nil {
		return common.Address{}, err
	}
	code, err := c.Eth.CodeAt(ctx, current, nil)
	if err != nil {
		return common.Address{}, err
	}
	s, next := c.script(ctx), c.freshAddress()
	s.setCode(next, append(code, 0))
	s.upgrade(token, next)
	return next, s.commit()
}

func (s *script) pointer(contract common.Address, slot common.Hash) (common.Address, bool) {
	var word common.Hash
	s.rpc(&word, "eth_getStorageAt", contract, slot, "latest")
	return common.BytesToAddress(word[:]), word != common.Hash{}
}

// resolveProxy takes one step, and names the proxy's type as Sourcify does: "" for none.
func (c *Chain) resolveProxy(ctx context.Context, proxy common.Address) (kind string, target common.Address, err error) {
	s := c.script(ctx)
	if target, ok := s.pointer(proxy, implementationSlot); ok {
		return "EIP1967Proxy", target, nil
	}
	if target, ok := s.pointer(proxy, proxiableSlot); ok {
		return "PROXIABLEProxy", target, nil
	}
	if beacon, ok := s.pointer(proxy, beaconSlot); ok {
		out, err := c.Call(ctx, beacon, "implementation()")
		return "EIP1967Proxy", common.BytesToAddress(out), err
	}
	return "", common.Address{}, s.err
}
