// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {toBeforeSwapDelta} from "@uniswap/v4-core/src/types/BeforeSwapDelta.sol";
import "./Fills.sol";

/// Charges 1% to all but the members of a tier. It knows a trader as tx.origin, as the router's caller, or as the router.
contract TierHook is Taker {
    mapping(address => mapping(uint256 => bool)) private member;
    uint256 private immutable knownAs;

    constructor(IPoolManager manager, uint256 knownAs_) Hook(manager) {
        knownAs = knownAs_;
    }

    function set(address account, bool value) external {
        member[account][1] = value;
    }

    function takeBps(address sender, uint256) internal view override returns (uint256) {
        return member[[tx.origin, Router(payable(sender)).msgSender(), sender][knownAs]][1] ? 0 : 100;
    }
}

/// Fills exact inputs from reserves that it keeps in storage.
contract ReserveHook is Hook {
    uint256[2] private reserves = [uint256(100e18), 300_000e6];
    uint256 private bps;

    constructor(IPoolManager manager) Hook(manager) {}

    function set(uint256 value) external {
        bps = value;
    }

    function withdraw(uint256 amount0, uint256 amount1) external {
        reserves = [reserves[0] - amount0, reserves[1] - amount1];
    }

    function beforeSwap(address, PoolKey calldata key, SwapParams calldata params, bytes calldata) external returns (bytes4, BeforeSwapDelta, uint24) {
        uint256 i = params.zeroForOne ? 0 : 1;
        uint256 paid = abs(params.amountSpecified);
        uint256 got = reserves[1 - i] * paid / (reserves[i] + paid) * (10_000 - bps) / 10_000;
        reserves[i] += paid;
        reserves[1 - i] -= got;
        poolManager.mint(address(this), (i == 0 ? key.currency0 : key.currency1).toId(), paid);
        poolManager.burn(address(this), (i == 0 ? key.currency1 : key.currency0).toId(), got);
        return (IHooks.beforeSwap.selector, toBeforeSwapDelta(int128(int256(paid)), -int128(int256(got))), 0);
    }
}

/// Sells what it holds of currency1 ahead of a swap, once that is over a threshold. That swap then pays an LP fee.
contract SellerHook is Hook {
    uint256 private threshold = 1000e6;
    uint256 private bps;

    constructor(IPoolManager manager) Hook(manager) {}

    function set(uint256 value) external {
        bps = value;
    }

    function setThreshold(uint256 value) external {
        threshold = value;
    }

    function beforeSwap(address, PoolKey calldata key, SwapParams calldata, bytes calldata) external returns (bytes4, BeforeSwapDelta, uint24 fee) {
        uint256 held = key.currency1.balanceOfSelf();
        if (held > threshold) {
            BalanceDelta delta = poolManager.swap(key, SwapParams(false, -int256(held), HIGHEST_PRICE), "");
            poolManager.sync(key.currency1);
            key.currency1.transfer(address(poolManager), held);
            poolManager.settle();
            poolManager.mint(address(this), key.currency0.toId(), abs(delta.amount0()));
            fee = uint24(bps * 100);
        }
        return (IHooks.beforeSwap.selector, BeforeSwapDelta.wrap(0), fee | 0x400000);
    }
}

/// Keeps its LP fee in one slot with a surge, which only sales of ETH wear down.
contract SurgeHook is Hook {
    uint16 private bps;
    uint16 private surge;

    constructor(IPoolManager manager) Hook(manager) {}

    function set(uint256 value) external {
        bps = uint16(value);
    }

    function push(uint256 value) external {
        surge = uint16(value);
    }

    function beforeSwap(address, PoolKey calldata, SwapParams calldata params, bytes calldata) external returns (bytes4, BeforeSwapDelta, uint24) {
        uint24 fee = uint24(bps + surge) * 100;
        if (params.zeroForOne) surge /= 256;
        return (IHooks.beforeSwap.selector, BeforeSwapDelta.wrap(0), fee | 0x400000);
    }
}

/// Adds a share to the output of a purchase of ETH.
contract RebateHook is Hook {
    uint256 private bps = 100;

    constructor(IPoolManager manager) Hook(manager) {}

    function set(uint256 value) external {
        bps = value;
    }

    function afterSwap(address, PoolKey calldata key, SwapParams calldata, BalanceDelta delta, bytes calldata) external returns (bytes4, int128) {
        uint256 rebate = abs(delta.amount0()) * bps / 10_000;
        poolManager.burn(address(this), key.currency0.toId(), rebate);
        return (IHooks.afterSwap.selector, -int128(int256(rebate)));
    }
}

/// A dial whose setters are named like a swap and a transfer. One that pays out and logs it passes for an exchange.
contract NamedDial is Dial {
    event Swap(address indexed sender, uint256 in0, uint256 in1, uint256 out0, uint256 out1, address indexed to);

    function swap(uint256 value, uint256 logs, address token, bytes calldata) external {
        bps = value;
        if (token != address(0)) Mintable(token).mint(msg.sender, 1);
        if (logs != 0) emit Swap(msg.sender, 0, 0, 0, 1, msg.sender);
    }

    function swap(address, bool, int256 value, uint160, bytes calldata) external {
        bps = uint256(value);
    }

    function transfer(address, uint256 value) external {
        bps = value;
    }
}

/// Reads its take from what a keeper has approved in the PoolManager.
contract ApprovalHook is Taker {
    address private immutable keeper;

    constructor(IPoolManager manager, address keeper_) Hook(manager) {
        keeper = keeper_;
    }

    function takeBps(address, uint256) internal view override returns (uint256) {
        return poolManager.isOperator(keeper, address(this)) ? 500 : poolManager.allowance(keeper, address(this), 0);
    }
}
