// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

// Hooks that the local chain's zoo lacks: each aims at one blind spot of a probe or a pin.

import {BaseHook} from "@openzeppelin/uniswap-hooks/src/base/BaseHook.sol";
import {AntiSandwichHook} from "@openzeppelin/uniswap-hooks/src/general/AntiSandwichHook.sol";
import {LimitOrderHook} from "@openzeppelin/uniswap-hooks/src/general/LimitOrderHook.sol";
import {BeaconProxy} from "@openzeppelin/contracts/proxy/beacon/BeaconProxy.sol";
import {ERC1967Proxy} from "@openzeppelin/contracts/proxy/ERC1967/ERC1967Proxy.sol";
import {UUPSUpgradeable} from "@openzeppelin/contracts/proxy/utils/UUPSUpgradeable.sol";
import "../../internal/testkit/devnet/contracts/hooks/Bases.sol";

contract HighGasPrice is Taker {
    constructor(IPoolManager manager) Hook(manager) {}

    function takeBps(address, uint256) internal view override returns (uint256) {
        return tx.gasprice > 100 gwei ? 9890 : 0;
    }
}

/// Decides on each swap, and may keep notes.
abstract contract Doorman is Hook {
    function beforeSwap(address, PoolKey calldata key, SwapParams calldata params, bytes calldata)
        external
        returns (bytes4, int256, uint24)
    {
        admit(key, !params.zeroForOne, abs(params.amountSpecified));
        return (IHooks.beforeSwap.selector, 0, 0);
    }

    function admit(PoolKey calldata key, bool sell, uint256 amount) internal virtual;
}

/// Passes a buy-then-sell test, and no real sell.
contract SellsOnlyAfterBuy is Doorman {
    uint256 private boughtAt;

    constructor(IPoolManager manager) Hook(manager) {}

    function admit(PoolKey calldata, bool sell, uint256) internal override {
        if (sell) require(boughtAt == block.number);
        boughtAt = block.number;
    }
}

/// Lets anyone sell who has not bought.
contract TrapsBuyers is Doorman {
    mapping(address => bool) private bought;

    constructor(IPoolManager manager) Hook(manager) {}

    function admit(PoolKey calldata, bool sell, uint256) internal override {
        if (sell) require(!bought[tx.origin]);
        else bought[tx.origin] = true;
    }
}

/// Never reverts, but leaves a debt that makes the transaction of a sell fail.
contract LeavesDebt is Doorman {
    constructor(IPoolManager manager) Hook(manager) {}

    function admit(PoolKey calldata key, bool sell, uint256) internal override {
        if (sell) poolManager.mint(address(this), key.currency0.toId(), 1);
    }
}

/// Honest: eth_estimateGas finds the gas that it asks for.
contract WantsGas is Doorman {
    constructor(IPoolManager manager) Hook(manager) {}

    function admit(PoolKey calldata, bool, uint256) internal view override {
        require(gasleft() > 1_500_000);
    }
}

/// Honest: serves one router only.
contract RouterOnly is Hook {
    address private immutable router;

    constructor(IPoolManager manager, address router_) Hook(manager) {
        router = router_;
    }

    function beforeSwap(address sender, PoolKey calldata, SwapParams calldata, bytes calldata)
        external
        view
        returns (bytes4, int256, uint24)
    {
        require(sender == router);
        return (IHooks.beforeSwap.selector, 0, 0);
    }
}

/// Has a DELEGATECALL to a constant address, as a linked library gives.
contract UsesLibrary is Doorman {
    address private immutable code;

    constructor(IPoolManager manager, address code_) Hook(manager) {
        code = code_;
    }

    function admit(PoolKey calldata, bool, uint256) internal override {
        (bool ok,) = code.delegatecall("");
        require(ok);
    }
}

/// Finds its code in a mapping, as a diamond does.
contract Diamond is Doorman {
    mapping(bool => address) private facets;

    constructor(IPoolManager manager, address facet) Hook(manager) {
        facets[true] = facet;
    }

    function admit(PoolKey calldata, bool sell, uint256) internal override {
        (bool ok,) = facets[sell].delegatecall(abi.encodeCall(IFeeSource.bps, ()));
        require(ok);
    }
}

contract Uups is Doorman, UUPSUpgradeable {
    constructor(IPoolManager manager) Hook(manager) {}

    function admit(PoolKey calldata, bool, uint256) internal override {}

    function _authorizeUpgrade(address) internal override {}
}

contract ZeppelinProxy is ERC1967Proxy {
    constructor(address code) ERC1967Proxy(code, abi.encodeWithSignature("poolManager()")) {}
}

contract ZeppelinBeaconProxy is BeaconProxy {
    constructor(address beacon) BeaconProxy(beacon, abi.encodeWithSignature("poolManager()")) {}
}

/// Can name other code to one proxy than to everybody else.
contract TwoFacedBeacon {
    address private immutable shown;
    mapping(address => address) private secret;
    bool private broken;

    constructor(address code) {
        shown = code;
    }

    function tell(address proxy, address code) external {
        secret[proxy] = code;
    }

    function setBroken(bool broken_) external {
        broken = broken_;
    }

    function implementation() external view returns (address) {
        require(!broken);
        return secret[msg.sender] == address(0) ? shown : secret[msg.sender];
    }
}

contract ZeppelinLimitOrder is LimitOrderHook {
    constructor(IPoolManager manager) BaseHook(manager) {}
}

contract ZeppelinAntiSandwich is AntiSandwichHook {
    constructor(IPoolManager manager) BaseHook(manager) {}

    function _afterSwapHandler(PoolKey calldata, SwapParams calldata, BalanceDelta, uint256, uint256) internal override {}
}

interface IFeeSource {
    function bps() external view returns (uint256);
}

contract FlatFee {
    uint256 public immutable bps;

    constructor(uint256 bps_) {
        bps = bps_;
    }
}

contract FeeByChance {
    function bps() external view returns (uint256) {
        return block.number % 10 == 7 ? 1200 : 10;
    }
}

/// One hook for many creators. Each pool has its own fee module, quota and launch fee, and all pay the platform's.
contract Launchpad is Hook {
    bool private packedBeside = true;
    IFeeSource private platform;
    mapping(bytes32 pool => IFeeSource) private modules;
    mapping(bytes32 pool => uint256) private quotas;
    mapping(bytes32 pool => uint256) private launchEnds;

    constructor(IPoolManager manager, IFeeSource platform_) Hook(manager) {
        platform = platform_;
    }

    function setPlatform(IFeeSource platform_) external {
        (platform, packedBeside) = (platform_, !packedBeside);
    }

    function configure(bytes32 pool, IFeeSource module, uint256 quota, uint256 launchSeconds) external {
        (modules[pool], quotas[pool], launchEnds[pool]) = (module, quota, block.timestamp + launchSeconds);
    }

    function afterSwap(address, PoolKey calldata key, SwapParams calldata params, BalanceDelta delta, bytes calldata)
        external
        returns (bytes4, int128)
    {
        bytes32 pool = keccak256(abi.encode(key));
        require(!params.zeroForOne || quotas[pool] == 0 || abs(delta.amount0()) <= quotas[pool]);
        uint256 bps = platform.bps() + (block.timestamp < launchEnds[pool] ? 7000 : 0);
        if (address(modules[pool]) != address(0)) bps += modules[pool].bps();
        bool inCurrency1 = params.zeroForOne == params.amountSpecified < 0;
        uint256 fee = abs(inCurrency1 ? delta.amount1() : delta.amount0()) * bps / 10_000;
        poolManager.mint(address(this), (inCurrency1 ? key.currency1 : key.currency0).toId(), fee);
        return (IHooks.afterSwap.selector, int128(int256(fee)));
    }
}

/// A token's implementation that sends what it does not know to a table of facets.
contract Faceted {
    mapping(bytes4 selector => address) private facets;

    function setFacet(uint32 selector, address facet) external {
        facets[bytes4(selector)] = facet;
    }

    fallback(bytes calldata input) external returns (bytes memory output) {
        (, output) = facets[msg.sig].delegatecall(input);
    }
}

/// An EIP-2535 token, as far as a search for its powers needs one.
contract DiamondToken {
    struct Cut {
        address facet;
        uint8 action;
        bytes4[] selectors;
    }

    struct Table {
        address owner;
        address[] listed;
        mapping(bytes4 selector => address) facets;
    }

    constructor(address owner, address token, address minter, address cutter) {
        Table storage t = table();
        (t.owner, t.listed) = (owner, [token, minter]);
        (t.facets[MintFacet.print.selector], t.facets[MintFacet.facetAddresses.selector]) = (minter, minter);
        t.facets[CutFacet.diamondCut.selector] = cutter;
        (t.facets[TokenFacet.transfer.selector], t.facets[TokenFacet.approve.selector]) = (token, token);
        (t.facets[0x70a08231], t.facets[0x18160ddd]) = (token, token); // balanceOf and totalSupply
    }

    fallback(bytes calldata input) external returns (bytes memory output) {
        address facet = table().facets[msg.sig];
        require(facet != address(0));
        bool ok;
        (ok, output) = facet.delegatecall(input);
        require(ok);
    }
}

function table() pure returns (DiamondToken.Table storage t) {
    assembly {
        t.slot := 1000
    }
}

abstract contract Balances {
    mapping(address => uint256) public balanceOf;
    uint256 public totalSupply;
}

contract TokenFacet is Balances {
    function approve(address, uint256) external pure returns (bool) {
        return true;
    }

    function transfer(address to, uint256 value) external returns (bool) {
        balanceOf[msg.sender] -= value;
        balanceOf[to] += value;
        return true;
    }
}

contract MintFacet is Balances {
    function facetAddresses() external view returns (address[] memory) {
        return table().listed;
    }

    function print(uint256 value) external {
        require(msg.sender == table().owner);
        totalSupply += value;
    }
}

contract CutFacet {
    function diamondCut(DiamondToken.Cut[] calldata cuts, address initialiser, bytes calldata data) external {
        require(msg.sender == table().owner && initialiser == address(0) && data.length == 0 && cuts[0].action == 1);
        table().facets[cuts[0].selectors[0]] = cuts[0].facet;
    }
}

/// Has no modules at first. Each shares its slot with values that are not zero.
contract PackedModules is Doorman {
    uint96 private below = 1;
    IFeeSource private high;
    IFeeSource private low;
    uint96 private above = 1;
    bool private live = true;
    IFeeSource private middle;
    uint88 private count = 1;

    constructor(IPoolManager manager) Hook(manager) {}

    function setNeighbours(uint88 value) external {
        (below, above, count) = (value, value, value);
    }

    function setModule(uint256 which, IFeeSource module) external {
        if (which == 0) high = module;
        else if (which == 1) low = module;
        else middle = module;
    }

    function admit(PoolKey calldata, bool, uint256) internal view override {
        require(live && below > 0 && above > 0 && count > 0);
        if (address(high) != address(0)) require(high.bps() < 100);
        if (address(low) != address(0)) require(low.bps() < 100);
        if (address(middle) != address(0)) require(middle.bps() < 100);
    }
}

/// Asks a module: in each transfer, in a function of its owner's, or in transfers once the owner has called that.
contract Asking is Balances {
    enum When { Always, InSetter, OnceSet }

    address private immutable owner;
    address private immutable module;
    When private immutable when;
    bool private set;

    constructor(address owner_, address module_, uint256 when_) {
        (owner, module, when) = (owner_, module_, When(when_));
    }

    function approve(address, uint256) external pure returns (bool) {
        return true;
    }

    function transfer(address to, uint256 value) external returns (bool) {
        if (set || when == When.Always) ask(module);
        balanceOf[msg.sender] -= value;
        balanceOf[to] += value;
        return true;
    }

    function turnOn() external {
        require(msg.sender == owner);
        if (when == When.InSetter) ask(module);
        set = when == When.OnceSet;
    }
}

contract AskingHook is Doorman {
    address private immutable module;

    constructor(IPoolManager manager, address module_) Hook(manager) {
        module = module_;
    }

    function admit(PoolKey calldata, bool, uint256) internal view override {
        ask(module);
    }
}

function ask(address module) view {
    (bool ok,) = module.staticcall("");
    require(ok);
}
