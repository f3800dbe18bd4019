// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {IHooks} from "@uniswap/v4-core/src/interfaces/IHooks.sol";
import {IPoolManager} from "@uniswap/v4-core/src/interfaces/IPoolManager.sol";
import {BalanceDelta} from "@uniswap/v4-core/src/types/BalanceDelta.sol";
import {BeforeSwapDelta} from "@uniswap/v4-core/src/types/BeforeSwapDelta.sol";
import {Currency} from "@uniswap/v4-core/src/types/Currency.sol";
import {PoolKey} from "@uniswap/v4-core/src/types/PoolKey.sol";
import {SwapParams} from "@uniswap/v4-core/src/types/PoolOperation.sol";

abstract contract Hook {
    IPoolManager public immutable poolManager;

    constructor(IPoolManager manager) {
        poolManager = manager;
    }

    modifier onlyManager() {
        require(msg.sender == address(poolManager), "not the PoolManager");
        _;
    }

    function abs(int256 amount) internal pure returns (uint256) {
        return uint256(amount < 0 ? -amount : amount);
    }

    /// The currency whose amount the trader named, and the other one.
    function sides(PoolKey calldata key, SwapParams calldata params)
        internal
        pure
        returns (Currency specified, Currency unspecified)
    {
        bool named0 = params.amountSpecified < 0 == params.zeroForOne;
        return named0 ? (key.currency0, key.currency1) : (key.currency1, key.currency0);
    }

    /// Keeps a share of the amount as a claim on the PoolManager.
    function keep(Currency currency, uint256 amount, uint256 bps) internal returns (int128) {
        uint256 fee = amount * bps / 10_000;
        if (fee != 0) poolManager.mint(address(this), currency.toId(), fee);
        return int128(int256(fee));
    }
}

/// Keeps a share of the unspecified amount: the output, for an exact input.
abstract contract Taker is Hook {
    function afterSwap(address sender, PoolKey calldata key, SwapParams calldata params, BalanceDelta delta, bytes calldata)
        external
        onlyManager
        returns (bytes4, int128)
    {
        (, Currency currency) = sides(key, params);
        uint256 amount = abs(currency == key.currency0 ? delta.amount0() : delta.amount1());
        return (IHooks.afterSwap.selector, keep(currency, amount, takeBps(sender, abs(delta.amount0()))));
    }

    function takeBps(address sender, uint256 amount0) internal view virtual returns (uint256);
}

/// Sees each swap before it runs, and may refuse it or set its LP fee.
abstract contract Gate is Hook {
    uint24 internal constant OVERRIDE_FEE = 0x400000;

    function beforeSwap(address, PoolKey calldata key, SwapParams calldata params, bytes calldata hookData)
        external
        view
        onlyManager
        returns (bytes4, BeforeSwapDelta, uint24)
    {
        return (IHooks.beforeSwap.selector, BeforeSwapDelta.wrap(0), admit(key, !params.zeroForOne, hookData));
    }

    /// A sell is a swap into currency0, which is ETH in any pool that has it.
    function admit(PoolKey calldata key, bool sell, bytes calldata hookData) internal view virtual returns (uint24 fee);
}

abstract contract Owned {
    address public owner;

    constructor(address owner_) {
        owner = owner_;
    }

    modifier onlyOwner() {
        require(msg.sender == owner, "not the owner");
        _;
    }

    function transferOwnership(address next) external onlyOwner {
        owner = next;
    }
}
