// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {StateLibrary} from "@uniswap/v4-core/src/libraries/StateLibrary.sol";
import {ModifyLiquidityParams} from "@uniswap/v4-core/src/types/PoolOperation.sol";
import "../../../internal/testkit/devnet/contracts/hooks/Bases.sol";

uint160 constant LOWEST_PRICE = 4295128740;
uint160 constant HIGHEST_PRICE = 1461446703485210103287273052203988822378723970341;

interface Mintable {
    function mint(address to, uint256 amount) external;
}

/// A router that Hookline knows nothing of. It mints what it owes, or pays in ETH that it holds.
contract Router {
    IPoolManager private immutable manager;

    constructor(IPoolManager manager_) {
        manager = manager_;
    }

    receive() external payable {}

    modifier unlocked() {
        if (msg.sender == address(this)) {
            _;
        } else {
            assembly { tstore(0, caller()) }
            manager.unlock(msg.data);
        }
    }

    function msgSender() external view returns (address account) {
        assembly { account := tload(0) }
    }

    function unlockCallback(bytes calldata data) external returns (bytes memory) {
        (bool ok,) = address(this).call(data);
        require(ok);
        return "";
    }

    function swap(PoolKey calldata key, bool zeroForOne, int256 amount, uint256 times) external unlocked {
        for (uint256 i; i < times; i++) {
            settle(key, manager.swap(key, SwapParams(zeroForOne, amount, zeroForOne ? LOWEST_PRICE : HIGHEST_PRICE), "referrer"));
        }
    }

    function provide(PoolKey calldata key, int256 liquidity) external unlocked {
        (BalanceDelta delta,) = manager.modifyLiquidity(key, ModifyLiquidityParams(-887220, 887220, liquidity, 0), "");
        settle(key, delta);
    }

    function settle(PoolKey calldata key, BalanceDelta delta) private {
        for (uint256 i; i < 2; i++) {
            (Currency currency, int128 amount) = i == 0 ? (key.currency0, delta.amount0()) : (key.currency1, delta.amount1());
            if (amount > 0) manager.take(currency, address(this), uint128(amount));
            if (amount >= 0) continue;
            manager.sync(currency);
            if (i == 1) Mintable(Currency.unwrap(currency)).mint(address(manager), uint128(-amount));
            manager.settle{value: i == 0 ? uint128(-amount) : 0}();
        }
    }
}

/// Makes two calls in one transaction.
contract Bundler {
    function both(address a, bytes calldata first, address b, bytes calldata second) external {
        (bool ok,) = a.call(first);
        (bool too,) = b.call(second);
        require(ok && too);
    }
}

contract Dial {
    uint256 public bps = 30;

    function set(uint256 value) external {
        bps = value;
    }
}

/// Asks another contract for its take.
contract DialHook is Taker {
    Dial private immutable dial;

    constructor(IPoolManager manager, Dial dial_) Hook(manager) {
        dial = dial_;
    }

    function takeBps(address, uint256) internal view override returns (uint256) {
        return dial.bps();
    }
}

/// Keeps its take in one slot with a count of swaps.
contract PackedHook is Taker {
    uint32 private swaps;
    uint16 private bps;

    constructor(IPoolManager manager) Hook(manager) {}

    function set(uint256 value) external {
        bps = uint16(value);
    }

    function beforeSwap(address, PoolKey calldata, SwapParams calldata, bytes calldata) external returns (bytes4, BeforeSwapDelta, uint24) {
        swaps++;
        return (IHooks.beforeSwap.selector, BeforeSwapDelta.wrap(0), 0);
    }

    function takeBps(address, uint256) internal view override returns (uint256) {
        return bps;
    }
}

/// Has no say in a swap, but sets the LP fee that the PoolManager stores.
contract StoredFeeHook is Hook {
    constructor(IPoolManager manager) Hook(manager) {}

    function setFee(PoolKey calldata key, uint256 bps) external {
        poolManager.updateDynamicLPFee(key, uint24(bps * 100));
    }
}

/// Charges 1% to all but its members.
contract ClubHook is Taker {
    mapping(address => bool) private member;

    constructor(IPoolManager manager) Hook(manager) {}

    function set(address account, bool value) external {
        member[account] = value;
    }

    function takeBps(address, uint256) internal view override returns (uint256) {
        return member[tx.origin] ? 0 : 100;
    }
}

contract DiceHook is Taker {
    constructor(IPoolManager manager) Hook(manager) {}

    function takeBps(address, uint256) internal view override returns (uint256) {
        return block.number % 7 == 0 ? 1200 : 0;
    }
}

/// Raises the LP fee with the price's move since the block began, and for one block after a large move.
contract VolatilityHook is Hook {
    uint64 private seenBlock;
    int24 private opening;
    uint24 private surge;

    constructor(IPoolManager manager) Hook(manager) {}

    function beforeSwap(address, PoolKey calldata key, SwapParams calldata, bytes calldata) external returns (bytes4, BeforeSwapDelta, uint24) {
        (, int24 tick,,) = StateLibrary.getSlot0(poolManager, key.toId());
        if (seenBlock != block.number) {
            surge = seenBlock + 1 == block.number && abs(tick - opening) > 5 ? 20_000 : 0;
            (seenBlock, opening) = (uint64(block.number), tick);
        }
        uint256 moved = abs(tick - opening) * 100;
        return (IHooks.beforeSwap.selector, BeforeSwapDelta.wrap(0), uint24(500 + surge + (moved < 50_000 ? moved : 50_000)) | 0x400000);
    }
}

/// Keeps 1% of each swap, and spends half of what it kept of currency0 in the same pool.
contract BuybackHook is Hook {
    constructor(IPoolManager manager) Hook(manager) {}

    function afterSwap(address, PoolKey calldata key, SwapParams calldata params, BalanceDelta delta, bytes calldata)
        external
        returns (bytes4, int128 kept)
    {
        (, Currency currency) = sides(key, params);
        kept = keep(currency, abs(currency == key.currency0 ? delta.amount0() : delta.amount1()), 100);
        if (currency == key.currency0 && kept > 1) {
            delta = poolManager.swap(key, SwapParams(true, -kept / 2, LOWEST_PRICE), "");
            poolManager.burn(address(this), key.currency0.toId(), abs(delta.amount0()));
            poolManager.mint(address(this), key.currency1.toId(), abs(delta.amount1()));
        }
        return (IHooks.afterSwap.selector, kept);
    }
}
