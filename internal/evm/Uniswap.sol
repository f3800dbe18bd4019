// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

// The parts of Uniswap's and the chain's interfaces that our lenses call.

// A swap runs until one unit inside the range of prices.
uint160 constant LOWEST_PRICE = 4295128740;
uint160 constant HIGHEST_PRICE = 1461446703485210103287273052203988822378723970341;

struct PoolKey {
    address currency0;
    address currency1;
    uint24 fee;
    int24 tickSpacing;
    address hooks;
}

struct SwapParams {
    bool zeroForOne;
    int256 amountSpecified; // negative for an exact input, the reverse of v3
    uint160 sqrtPriceLimitX96;
}

interface IPoolManager {
    function unlock(bytes calldata data) external returns (bytes memory);
    /// Returns the caller's change in currency0 in the high 128 bits and in currency1 in the low.
    function swap(PoolKey calldata key, SwapParams calldata params, bytes calldata hookData) external returns (int256);
    function sync(address currency) external;
    function settle() external payable returns (uint256 paid);
    function take(address currency, address to, uint256 amount) external;
    function extsload(bytes32 slot) external view returns (bytes32);
}

interface IStateView {
    function getSlot0(bytes32 id) external view returns (uint160 sqrtPriceX96, int24 tick, uint24 protocolFee, uint24 lpFee);
    function getLiquidity(bytes32 id) external view returns (uint128);
    function getTickBitmap(bytes32 id, int16 word) external view returns (uint256);
    function getTickLiquidity(bytes32 id, int24 tick) external view returns (uint128 gross, int128 net);
}

interface IV3Pool {
    /// The pool returns more fields after these.
    function slot0() external view returns (uint160 sqrtPriceX96, int24 tick);
    function liquidity() external view returns (uint128);
    function tickBitmap(int16 word) external view returns (uint256);
    /// The pool returns more fields after these.
    function ticks(int24 tick) external view returns (uint128 gross, int128 net);
    function swap(address to, bool zeroForOne, int256 amountSpecified, uint160 sqrtPriceLimitX96, bytes calldata data)
        external
        returns (int256 amount0, int256 amount1);
}

interface IERC20 {
    function balanceOf(address owner) external view returns (uint256);
}

/// On a Nitro chain block.number is the parent chain's height, and ArbSys has the real one.
function blockNumber() view returns (uint256) {
    (bool ok, bytes memory reply) = address(0x64).staticcall{gas: 50_000}(abi.encodeWithSignature("arbBlockNumber()"));
    return ok && reply.length == 32 ? abi.decode(reply, (uint256)) : block.number;
}
