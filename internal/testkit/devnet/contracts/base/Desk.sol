// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {IPoolManager} from "@uniswap/v4-core/src/interfaces/IPoolManager.sol";
import {BalanceDelta} from "@uniswap/v4-core/src/types/BalanceDelta.sol";
import {Currency} from "@uniswap/v4-core/src/types/Currency.sol";
import {PoolKey} from "@uniswap/v4-core/src/types/PoolKey.sol";
import {ModifyLiquidityParams, SwapParams} from "@uniswap/v4-core/src/types/PoolOperation.sol";
import {Token} from "./Tokens.sol";

interface V3Pool {
    function token0() external view returns (address);
    function token1() external view returns (address);
    function mint(address owner, int24 lower, int24 upper, uint128 liquidity, bytes calldata) external;
    function burn(int24 lower, int24 upper, uint128 liquidity) external;
    function swap(address to, bool zeroForOne, int256 amount, uint160 limit, bytes calldata)
        external
        returns (int256, int256);
}

/// Provides liquidity and trades on any pool, minting whatever it owes.
contract Desk {
    uint160 private constant LOWEST_PRICE = 4295128740;
    uint160 private constant HIGHEST_PRICE = 1461446703485210103287273052203988822378723970341;

    IPoolManager private immutable manager;
    address private immutable weth;

    event Received(int256 amount);

    constructor(IPoolManager manager_, address weth_) {
        (manager, weth) = (manager_, weth_);
    }

    receive() external payable {}

    /// Runs the call once more inside the PoolManager's lock.
    modifier unlocked() {
        if (msg.sender == address(this)) _;
        else manager.unlock(msg.data);
    }

    function unlockCallback(bytes calldata data) external returns (bytes memory) {
        (bool ok, bytes memory reason) = address(this).call(data);
        assembly {
            if iszero(ok) { revert(add(reason, 32), mload(reason)) }
        }
        return "";
    }

    function give(address token, address to, uint256 amount) public {
        if (token == address(0)) {
            (bool ok,) = to.call{value: amount}("");
            require(ok, "ETH refused");
        } else {
            Token(token).mint{value: token == weth ? amount : 0}(to, amount);
        }
    }

    function modifyV4(PoolKey calldata key, int24 lower, int24 upper, int256 liquidity) external unlocked {
        (BalanceDelta delta,) = manager.modifyLiquidity(key, ModifyLiquidityParams(lower, upper, liquidity, 0), "");
        settle(key.currency0, delta.amount0());
        settle(key.currency1, delta.amount1());
    }

    function swapV4(PoolKey calldata key, bool zeroForOne, int256 amountIn, bytes calldata hookData) external unlocked {
        BalanceDelta delta = manager.swap(key, SwapParams(zeroForOne, -amountIn, limit(zeroForOne)), hookData);
        settle(key.currency0, delta.amount0());
        settle(key.currency1, delta.amount1());
        emit Received(zeroForOne ? delta.amount1() : delta.amount0());
    }

    /// Gives a hook reserves, as claims on the PoolManager.
    function fund(address hook, Currency currency, int128 amount) external unlocked {
        manager.mint(hook, currency.toId(), uint128(amount));
        settle(currency, -amount);
    }

    function modifyV3(V3Pool pool, int24 lower, int24 upper, int256 liquidity) external {
        if (liquidity > 0) pool.mint(address(this), lower, upper, uint128(uint256(liquidity)), "");
        else pool.burn(lower, upper, uint128(uint256(-liquidity)));
    }

    function swapV3(V3Pool pool, bool zeroForOne, int256 amountIn) external {
        (int256 amount0, int256 amount1) = pool.swap(address(this), zeroForOne, amountIn, limit(zeroForOne), "");
        emit Received(zeroForOne ? -amount1 : -amount0);
    }

    function uniswapV3SwapCallback(int256 owed0, int256 owed1, bytes calldata data) external {
        uniswapV3MintCallback(owed0 > 0 ? uint256(owed0) : 0, owed1 > 0 ? uint256(owed1) : 0, data);
    }

    function uniswapV3MintCallback(uint256 owed0, uint256 owed1, bytes calldata) public {
        if (owed0 > 0) give(V3Pool(msg.sender).token0(), msg.sender, owed0);
        if (owed1 > 0) give(V3Pool(msg.sender).token1(), msg.sender, owed1);
    }

    function settle(Currency currency, int128 delta) private {
        if (delta > 0) manager.take(currency, address(this), uint128(delta));
        if (delta >= 0) return;
        manager.sync(currency);
        if (!currency.isAddressZero()) give(Currency.unwrap(currency), address(manager), uint128(-delta));
        manager.settle{value: currency.isAddressZero() ? uint128(-delta) : 0}();
    }

    function limit(bool zeroForOne) private pure returns (uint160) {
        return zeroForOne ? LOWEST_PRICE : HIGHEST_PRICE;
    }
}
