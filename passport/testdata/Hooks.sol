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

    constructor(IPoolManager manager) Hook(manager) {}

    function admit(PoolKey calldata, bool sell, uint256) internal override {
        (bool ok,) = facets[sell].delegatecall("");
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
