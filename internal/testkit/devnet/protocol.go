package devnet

import (
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/hookline/hookline/chain"
)

var (
	arbSys = common.BytesToAddress([]byte{0x64})
	// desks trade and provide liquidity for the helpers. There are several so that Swap logs have several senders.
	desks = []common.Address{addressOf("desk 0"), addressOf("desk 1"), addressOf("desk 2")}
	// treasure is more ETH than any pool can hold.
	treasure = new(big.Int).Lsh(big.NewInt(1), 200)
)

// deployProtocol puts every contract of the profile at its address, and records the codehashes.
func (s *script) deployProtocol() {
	at := &s.Profile.Contracts
	s.setBalance(s.Owner.Address, ether.Amount(1e6))
	s.deployUniswap(at)
	s.deployRouter(at)
	at.Multicall3 = chain.Contract{}
	s.setCode(at.PositionManager.Address, s.artifact("PoolKeys").Runtime)
	s.setCode(arbSys, s.artifact("ArbSys").Runtime)
	for _, desk := range desks {
		s.deploy(desk, s.artifact("Desk"), at.PoolManager.Address, at.WETH.Address)
		s.setBalance(desk, treasure)
	}
	s.deployHubTokens()
	s.flush()

	for _, contract := range []*chain.Contract{
		&at.PoolManager, &at.StateView, &at.V4Quoter, &at.V3Factory, &at.V3Quoter,
		&at.UniversalRouter, &at.Permit2, &at.WETH, &at.USDG,
	} {
		var code hexutil.Bytes
		s.rpc(&code, "eth_getCode", contract.Address, "latest")
		contract.Codehash = crypto.Keccak256Hash(code)
	}
	s.Profile.StockTokens.ProxyCodehash = crypto.Keccak256Hash(s.artifact("BeaconProxy").Runtime)
}

func (s *script) deployUniswap(at *chain.Contracts) {
	manager := at.PoolManager.Address
	s.deploy(manager, s.artifact("PoolManager"), s.Owner.Address)
	s.deploy(at.StateView.Address, s.artifact("StateView"), manager)
	s.deploy(at.V4Quoter.Address, s.artifact("V4Quoter"), manager)
	s.call(manager, "setProtocolFeeController(address)", s.Owner.Address)

	s.deploy(at.V3Factory.Address, s.artifact("UniswapV3Factory"))
	s.deploy(at.V3Quoter.Address, s.artifact("QuoterV2"), at.V3Factory.Address, at.WETH.Address)
	s.call(at.V3Factory.Address, "enableFeeAmount(uint24,int24)", 100, 1)
}

func (s *script) deployRouter(at *chain.Contracts) {
	code, err := permit2Code(s.ctx)
	s.fail(err)
	s.setCode(at.Permit2.Address, code)

	var unused common.Address // v2, the v3 position manager and the Across bridge
	router := addressOf("router 2.1.0")
	s.deploy(router, s.artifact("UniversalRouter"),
		at.Permit2.Address, at.WETH.Address, unused, at.V3Factory.Address, common.Hash{}, s.v3PoolCodehash(),
		at.PoolManager.Address, unused, at.PositionManager.Address, unused)
	s.deploy(at.UniversalRouter.Address, s.artifact("RouterAdapter"), router)
}

func (s *script) v3PoolCodehash() common.Hash {
	return crypto.Keccak256Hash(s.artifact("UniswapV3Pool").Creation)
}
