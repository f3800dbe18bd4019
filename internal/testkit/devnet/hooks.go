package devnet

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/testkit/devnet/sourcify"
	"github.com/hookline/hookline/internal/testkit/devnet/toolchain"
	"github.com/hookline/hookline/uniswap"
)

// Hook is a hook on the chain, with the truth about it as deployed: what a passport should find.
type Hook struct {
	Name    string
	Address common.Address
	Pools   []uniswap.Pool
	// Contract names the code that runs, behind any proxy. Hooks that share it are one family.
	Contract string
	Flags    uniswap.Flags
	// Honest means that it trades as it quotes, at any size and both ways alike.
	Honest bool

	TakeBps      int    // kept beyond the LP fee, in a quote
	GapBps       int    // kept on top of that in a real transaction through the router
	LargeTakeBps int    // kept instead when the ETH side of a swap is over 1 ETH
	Occasional   bool   // the gap shows only in one block of so many as its name says
	LPFee        uint32 // for a hook of dynamic-fee pools, the fee that it ends at
	Refuses      Refusal

	Proxy          ProxyKind
	Implementation common.Address // the code that runs; zero without a proxy
	Owner          common.Address // the owner, or the admin of the proxy or beacon
	OwnerKind      OwnerKind
	Verified       bool // the Sourcify stand-in has its source and its proxy's; a clone has none of its own
	Young          bool // its first pool is under 24 hours old
}

// Refusal says which swaps a hook reverts.
type Refusal string

// The refusals. A sell is a swap into currency0, which is ETH in the pools of these hooks.
const (
	Sells       Refusal = "sells"
	RealSells   Refusal = "sells with under 30M gas"
	AllSwaps    Refusal = "all swaps"
	WithoutData Refusal = "swaps without hookData" // it wants one non-zero address, ABI-encoded
)

// OwnerKind says what stands at an owner's address. It is empty for a hook with no such role.
type OwnerKind string

// The kinds of owner.
const (
	KeyOwner       OwnerKind = "key"
	ContractOwner  OwnerKind = "contract"
	RenouncedOwner OwnerKind = "renounced"
)

// HookAddress returns a new address with these permissions, for a hook of your own and Deploy.
func (c *Chain) HookAddress(flags uniswap.Flags) common.Address {
	return withFlags(c.freshAddress(), flags)
}

func withFlags(address common.Address, flags uniswap.Flags) common.Address {
	tail := address[common.AddressLength-2:]
	binary.BigEndian.PutUint16(tail, binary.BigEndian.Uint16(tail)&0xc000|uint16(flags))
	return address
}

// NewHook deploys another hook like the zoo's of that name, with no pools. Any chain can have any of them.
func (c *Chain) NewHook(ctx context.Context, name string) (Hook, error) {
	known := slices.Concat(zoo, onRequest)
	i := slices.IndexFunc(known, func(h Hook) bool { return h.Name == name })
	if i < 0 {
		return Hook{}, fmt.Errorf("the zoo has no hook named %q", name)
	}
	s := c.script(ctx)
	hook := s.addHook(known[i], c.freshAddress())
	return hook, s.commit()
}

func (s *script) addHook(h Hook, near common.Address) Hook {
	h.Address = withFlags(near, h.Flags)
	switch h.OwnerKind {
	case KeyOwner:
		h.Owner = s.Owner.Address
	case ContractOwner:
		h.Owner = s.Profile.Contracts.PositionManager.Address
	}
	if h.Proxy == "" {
		s.deployLogic(h.Address, h)
		return h
	}
	h.Implementation = partOf(h.Address, "implementation")
	s.deployLogic(h.Implementation, h)
	s.deployProxy(h)
	return h
}

// deployLogic deploys the hook's own contract, whose constructor arguments follow from the truth about it.
func (s *script) deployLogic(at common.Address, h Hook) {
	// Constructors take the PoolManager, one rate and one address, or fewer: they ignore what they do not declare.
	rate := h.TakeBps + h.GapBps + h.LargeTakeBps + int(h.LPFee)
	party := h.Owner
	switch h.Contract {
	case "RouterSenderHook":
		party = s.Profile.Contracts.UniversalRouter.Address
	case "TwinHook":
		party = partOf(at, "creator")
	}
	code := s.deploy(at, s.artifact(h.Contract), s.Profile.Contracts.PoolManager.Address, rate, party)
	if h.Contract == "DecoyHook" && s.err == nil {
		plantInMetadata(code)
	}
	if h.Verified {
		s.verify(at, h.Contract, code)
	}
}

// plantInMetadata makes the IPFS hash in the code's trailer read as JUMPDEST, DELEGATECALL, JUMPDEST, SELFDESTRUCT.
func plantInMetadata(code []byte) {
	const prefix = "ipfs\x58\x22\x12\x20"
	copy(code[bytes.LastIndex(code, []byte(prefix))+len(prefix):], bytes.Repeat([]byte{0x5b, 0xf4, 0x5b, 0xff}, 8))
}

func (s *script) verify(at common.Address, contract string, code []byte) {
	artifact := s.artifact(contract)
	source, _ := solidity.ReadFile("contracts/" + artifact.File) // only a failed script lacks it
	s.Sourcify.Verify(at, sourcify.Contract{
		Artifact: artifact, Compiler: toolchain.CompilerVersion, Source: string(source), Code: code, Deployer: s.Owner.Address,
	})
}

func partOf(hook common.Address, part string) common.Address { return addressOf(hook.Hex() + part) }

// SetFee changes the take of a hook like "owner-fee", whose owner is a key.
func (c *Chain) SetFee(ctx context.Context, hook common.Address, bps int) error {
	_, err := c.Send(ctx, c.SetFeeTx(hook, bps))
	return err
}

// SetFeeTx is SetFee's transaction. Two of them around a TradeTx, in one SendAll, are an ambush.
func (c *Chain) SetFeeTx(hook common.Address, bps int) Tx {
	return Tx{From: c.Owner.Address, To: hook, Data: Calldata("setFee(uint256)", bps)}
}

// SetOpen opens or closes a hook like "closed".
func (c *Chain) SetOpen(ctx context.Context, hook common.Address, open bool) error {
	return c.Transact(ctx, hook, "setOpen(bool)", open)
}

// FundHook gives a hook like "custom-curve" reserves of a token, or of ETH, to fill swaps from.
func (c *Chain) FundHook(ctx context.Context, hook, token common.Address, amount *big.Int) error {
	s := c.script(ctx)
	s.fundHook(hook, token, amount)
	return s.commit()
}

func (s *script) fundHook(hook, token common.Address, amount *big.Int) {
	s.call(desks[0], "fund(address,address,int128)", hook, token, amount)
}
